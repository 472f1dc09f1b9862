// Mutated text would hardly ever be a valid request, so the bytes choose among options and values.
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <stdexcept>

#include "core/text.hpp"
#include "engine/regroup.hpp"
#include "halfpixel/halfpixel.hpp"
#include "kernels/reference.hpp"
#include "profiles/profile.hpp"
#include "targets.hpp"

namespace halfpixel::fuzz {
namespace {

using Text = std::string_view;
using Flags = std::vector<std::pair<Text, std::string>>;

/// Turns bytes into choices. Once they run out, each choice is the first.
class Draw {
 public:
  explicit Draw(Text bytes) : rest_(bytes) {}

  std::size_t below(std::size_t count) {
    if (rest_.empty()) return 0;
    const auto byte = static_cast<unsigned char>(rest_[0]);
    rest_.remove_prefix(1);
    return byte % count;
  }

  template <class Items>
  auto one_of(const Items& items) {
    return items[below(items.size())];
  }

  std::int64_t length() {
    constexpr auto rare = std::to_array<std::int64_t>(
        {64, 65, 127, 257, 1000, 1 << 24, 1 << 30, std::int64_t{1} << 31, INT64_MAX});
    return below(8) == 7 ? one_of(rare) : static_cast<std::int64_t>(below(40)) + 1;
  }

  std::string number() {
    constexpr auto rare = std::to_array<double>(
        {0, -1, 255, 1e-3, 1e-9, 1e-40, 1e-320, 1e4, -1e4, 0x1p31, -0x1p31, 1e19, 1e39, -1e308});
    if (below(4) == 3) return to_text(one_of(rare));
    return to_text((static_cast<double>(below(80)) - 8) / 24);
  }

  template <class Item>
  std::string list(std::size_t count, Text separator, Item item) {
    std::vector<std::string> items(count);
    for (std::string& text : items) text = to_text((this->*item)());
    return join(items, separator);
  }

  std::int64_t axis() { return static_cast<std::int64_t>(below(8)) - 3; }

 private:
  Text rest_;
};

constexpr auto layouts =
    std::to_array<Text>({"HW", "HWC", "CHW", "NCHW", "NHWC", "NCW", "DHW", "NCDHW", "NDHWC"});

std::string draw_profile(Draw& draw, std::size_t rank) {
  const Framework& framework = *draw.one_of(frameworks());
  const FrameworkMode mode = draw.one_of(framework.modes);
  std::string text = concat(framework.name, mode.name.empty() ? "" : ":", mode.name);
  for (const Key& key : framework.keys) {
    if (draw.below(2) == 0) continue;
    text += concat(",", key.name, "=");
    switch (key.kind) {
      case Key::Kind::choice: text += draw.one_of(key.values); break;
      case Key::Kind::toggle: text += to_text(draw.below(2)); break;
      case Key::Kind::number: text += draw.number(); break;
      case Key::Kind::numbers: text += draw.list(draw.below(rank) + 1, ":", &Draw::number);
    }
  }
  return text;
}

std::string draw_value(Draw& draw, const Option& option, std::size_t rank) {
  if (!option.choices.empty()) return std::string(draw.one_of(option.choices));
  if (option.name == "like") return draw_profile(draw, rank);
  if (option.name == "depth") return draw.below(2) == 0 ? "8" : "16";
  if (option.placeholder == "WxH") return draw.list(2, "x", &Draw::length);
  if (option.placeholder == "LAYOUT") return std::string(draw.one_of(layouts));
  if (option.placeholder == "TYPE") return to_text(static_cast<DType>(draw.below(10)));
  const std::size_t count = draw.one_of(std::array<std::size_t, 6>{rank, 1, 2, 3, 4, 2 * rank});
  switch (option.kind) {
    case Option::Kind::toggle: return to_text(draw.below(2));
    case Option::Kind::integer: return to_text(draw.length());
    case Option::Kind::number: return draw.number();
    case Option::Kind::integers:
      return draw.list(count, ",", option.name == "axes" ? &Draw::axis : &Draw::length);
    default: return draw.list(count, ",", &Draw::number);
  }
}

Flags draw_flags(Draw& draw, Text layout) {
  Flags flags{{"layout", std::string(layout)}};
  if (draw.below(4) != 0) flags.emplace_back("like", draw_profile(draw, layout.size()));
  const auto add = [&](const Option& option) {
    flags.emplace_back(option.name, draw_value(draw, option, layout.size()));
  };
  add(draw.one_of(request_options().first(3)));  // --size, --shape or --scale
  for (std::size_t more = draw.below(5); more > 0; --more) add(draw.one_of(request_options()));
  return flags;
}

/// The engine must give what the reference gives for the steps that it runs.
void check_run(const Plan& plan, DType dtype, const Shape& shape) {
  Tensor input(dtype, shape);
  for (std::int64_t k = 0; k < input.size(); ++k) input.set(k, static_cast<double>(k * 89 % 256));
  const Tensor actual = plan.run(input.view(), 1);
  const Recipe& recipe = plan.recipe();
  const Tensor expected = run_reference(regrouped(recipe), input.view());
  for (std::int64_t k = 0; k < actual.size(); ++k) {
    if (actual.at(k) != expected.at(k) && !std::isnan(expected.at(k))) {
      throw std::logic_error(concat("element ", k, " is ", actual.at(k), ", not ", expected.at(k),
                                    ", from ", join(plan.kernels(), ", ")));
    }
  }
}

}  // namespace

void request_to_plan(Text bytes) {
  constexpr std::int64_t most_run_elements = 4096;
  Draw draw(bytes);
  const auto dtype = static_cast<DType>(draw.below(10));
  const Text layout = draw.one_of(layouts);
  Shape shape;
  for (const char letter : layout) {
    const bool spatial = letter != 'N' && letter != 'C';
    shape.push_back(spatial ? draw.length() : static_cast<std::int64_t>(draw.below(5)) + 1);
  }
  Request request;
  request.image = draw.below(2) == 1 && layout.starts_with("HW");
  const Flags flags = draw_flags(draw, layout);
  if (std::getenv("HALFPIXEL_FUZZ_SHOW") != nullptr) {
    std::cerr << concat(request.image ? "image " : "array ", dtype, " ", shape);
    for (const auto& [name, value] : flags) std::cerr << " --" << name << ' ' << value;
    std::cerr << '\n';
  }
  for (const auto& [name, value] : flags) set_option(request, name, value);

  const Plan plan(request, shape, dtype);
  std::ignore = plan.mapping();
  if (std::max(element_count(shape), element_count(plan.output_shape())) <= most_run_elements) {
    check_run(plan, dtype, shape);
  }
}

}  // namespace halfpixel::fuzz
