// Finds, without an input, the steps that cannot work. It plans for imagined inputs that differ in
// every way. A refusal names the size, type or channels that cause it, so one that they all meet
// in the same words is the pipeline's own.
#include <algorithm>
#include <set>

#include "plan/make_recipe.hpp"
#include "plan/parse.hpp"
#include "plan/resolve.hpp"

namespace halfpixel {
namespace {

struct InputKind {
  std::string_view layout;
  std::int64_t channels;
  DType dtype;
};

constexpr auto kinds = std::to_array<InputKind>({{"HWC", 3, DType::uint8},
                                                 {"HW", 1, DType::uint8},
                                                 {"HWC", 4, DType::uint16},
                                                 {"HW", 1, DType::float32},
                                                 {"NCHW", 3, DType::float32},
                                                 {"NCHW", 7, DType::float64},
                                                 {"NCW", 2, DType::float32},
                                                 {"NCDHW", 2, DType::float32}});
constexpr std::size_t picture_kinds = 6;
constexpr auto imagined_sizes = std::to_array<Size>({{64, 48}, {1, 2}, {9000, 7000}});

struct Refusal {
  /// How many steps went through.
  std::size_t passed = 0;
  std::string message;
  std::size_t kind = 0;
  std::size_t size = 0;
};

TensorType imagined(std::string_view layout, const InputKind& kind, Size size) {
  TensorType type{kind.dtype};
  for (const char letter : layout) {
    const std::int64_t other = letter == 'C' ? kind.channels : 1 + (size.height % 3);
    type.shape.push_back(letter == 'W' ? size.width : (letter == 'H' ? size.height : other));
  }
  return type;
}

/// A file may state any, so it is taken to be near the one that is asked for.
double imagined_spacing(const Pipeline& pipeline) {
  for (const step::Resize* resize : pipeline.all<step::Resize>()) {
    if (const auto* spacing = std::get_if<Spacing>(&resize->geometry))
      return std::ranges::min(spacing->sizes);
  }
  return 1;
}

/// Such a list may hold the number of channels or frames, and then suits no imagined input.
bool lists_lengths(const Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.all<step::Resize>(), [](const step::Resize* resize) {
    return std::holds_alternative<ListedLengths>(resize->geometry);
  });
}

/// Empty where the first `count` steps can run.
std::string refusal_of(Pipeline pipeline, std::size_t count, const TensorType& input) {
  pipeline.steps.resize(count);
  try {
    make_recipe(pipeline, input);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

/// Signals and volumes have objections of their own, so only pictures need to agree.
bool is_unanimous(std::vector<Refusal>& refusals) {
  std::erase_if(refusals, [](const Refusal& refusal) { return refusal.kind >= picture_kinds; });
  std::set<std::size_t> seen_kinds;
  std::set<std::size_t> seen_sizes;
  for (const Refusal& refusal : refusals) {
    if (refusal.message != refusals[0].message) return false;
    seen_kinds.insert(refusal.kind);
    seen_sizes.insert(refusal.size);
  }
  return seen_kinds.size() > 1 && seen_sizes.size() > 1;
}

}  // namespace

void check_request(const Request& request) {
  const Pipeline given = lower(request);
  const std::size_t count = given.steps.size();
  if (count < 2 || lists_lengths(given)) return;
  const auto trial = [&](std::size_t kind, std::size_t size) {
    Pipeline pipeline = given;
    if (pipeline.input.layout.empty()) pipeline.input.layout = kinds.at(kind).layout;
    if (pipeline.input.spacing.empty()) pipeline.input.spacing = {imagined_spacing(given)};
    TensorType input = imagined(pipeline.input.layout, kinds.at(kind), imagined_sizes.at(size));
    return std::pair(std::move(pipeline), std::move(input));
  };

  std::vector<Refusal> furthest;
  for (std::size_t size = 0; size < imagined_sizes.size(); ++size) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const auto [pipeline, input] = trial(kind, size);
      Refusal refusal{count - 1, refusal_of(pipeline, count, input), kind, size};
      if (refusal.message.empty()) return;
      while (refusal.passed > 0 && !refusal_of(pipeline, refusal.passed, input).empty())
        --refusal.passed;
      if (!furthest.empty() && refusal.passed < furthest[0].passed) continue;
      if (!furthest.empty() && refusal.passed > furthest[0].passed) furthest.clear();
      furthest.push_back(std::move(refusal));
    }
  }
  if (!is_unanimous(furthest)) return;
  // Planning it again throws the error with its own type.
  const auto [pipeline, input] = trial(furthest[0].kind, furthest[0].size);
  make_recipe(pipeline, input);
}

}  // namespace halfpixel
