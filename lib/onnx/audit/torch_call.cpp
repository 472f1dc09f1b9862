// The record reads:
// %y : [...] = call_function[target=torch.ops.aten.upsample_bilinear2d.vec](args = (%x, None,
// False, [1.7, 1.7]), kwargs = {})
#include "onnx/audit/torch_call.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.hpp"

namespace halfpixel::onnx::auditing {
namespace {

struct TorchOperator {
  std::string_view name;
  std::string_view profile;
  std::size_t axes = 2;
};

constexpr auto torch_operators = std::to_array<TorchOperator>({
    {"upsample_nearest1d", "torch:nearest", 1},
    {"upsample_nearest2d", "torch:nearest"},
    {"upsample_nearest3d", "torch:nearest", 3},
    {"_upsample_nearest_exact1d", "torch:nearest-exact", 1},
    {"_upsample_nearest_exact2d", "torch:nearest-exact"},
    {"_upsample_nearest_exact3d", "torch:nearest-exact", 3},
    {"upsample_linear1d", "torch:linear", 1},
    {"upsample_bilinear2d", "torch:bilinear"},
    {"upsample_trilinear3d", "torch:trilinear", 3},
    {"upsample_bicubic2d", "torch:bicubic"},
    {"_upsample_bilinear2d_aa", "torch:bilinear,antialias=true"},
    {"_upsample_bicubic2d_aa", "torch:bicubic,antialias=true"},
});

/// Empty unless both marks are there.
std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  const std::size_t end = text.find(after);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

/// Empty unless each is a positive number, rather than None or the name of a computed value.
Numbers literals_in(std::string_view text) {
  Numbers numbers;
  for (std::string_view word : split(text, ',')) {
    if (word.starts_with('[') || word.starts_with('(')) word.remove_prefix(1);
    double number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number);
    if (std::isnan(number) || number <= 0 || number >= 0x1p31) return {};
    numbers.push_back(number);
  }
  return numbers;
}

/// Takes the first argument off the list.
std::string_view next_argument(std::string_view& arguments) {
  const bool is_list = arguments.starts_with('[') || arguments.starts_with('(');
  const std::size_t end = arguments.find(", ", is_list ? arguments.find_first_of("])") : 0);
  const std::string_view first = arguments.substr(0, end);
  arguments.remove_prefix(end == std::string_view::npos ? arguments.size() : end + 2);
  return first;
}

/// Every overload takes the input, the sizes, `align_corners` unless it is nearest, and the
/// factors.
std::optional<Original> parsed_call(std::string_view record, const Resizing& node) {
  const auto* const called = std::ranges::find(
      torch_operators, between(record, "[target=torch.ops.aten.", "."), &TorchOperator::name);
  std::string_view arguments = between(record, "(args = (", "), kwargs = {})");
  if (called == torch_operators.end() || called->axes + 2 != node.input.size() ||
      arguments.empty()) {
    return std::nullopt;
  }
  next_argument(arguments);
  Original call{.profile = std::string(called->profile),
                .sizes = literals_in(next_argument(arguments))};
  if (!call.profile.starts_with("torch:nearest")) {
    const std::string_view aligns = next_argument(arguments);
    if (aligns != "True" && aligns != "False") return std::nullopt;
    if (aligns == "True") call.profile += ",align_corners=true";
  }
  call.scales = literals_in(arguments);
  // Factors that the graph computes are not in the record.
  if (arguments.find('%') != std::string_view::npos) return std::nullopt;
  for (const Numbers* numbers : {&call.sizes, &call.scales}) {
    if (!numbers->empty() && numbers->size() != called->axes) return std::nullopt;
  }
  if (call.scales.empty()) return call;
  // `interpolate` never gives the operator other sizes than those of the factors.
  for (std::size_t k = 0; k < call.sizes.size(); ++k) {
    const double length = std::floor(node.input[k + 2] * call.scales[k]);
    if (shapes::is_known(length) && length != call.sizes[k]) return std::nullopt;
  }
  call.sizes.clear();
  return call;
}

/// Empty if the node has none.
std::string_view record_on(const NodeProto& node) {
  constexpr std::size_t longest_record = 4096;
  constexpr int most_entries = 64;
  for (int k = 0; k < std::min(node.metadata_props_size(), most_entries); ++k) {
    const auto& entry = node.metadata_props(k);
    if (entry.key() == "pkg.torch.onnx.fx_node" && entry.value().size() <= longest_record)
      return entry.value();
  }
  return {};
}

/// The number that a factor was before it became float32. Without a record, that is a guess: a
/// simple fraction, such as 7/10 or 5/6.
std::optional<double> python_number(const shapes::Factor& factor) {
  constexpr int largest_denominator = 1000;
  const auto rounds_to_it = [&](double number) {
    return static_cast<float>(number) == factor.value;
  };
  std::string_view arguments = between(record_on(*factor.node), "operator.mul](args = (", ")");
  while (!arguments.empty()) {
    const Numbers literal = literals_in(next_argument(arguments));
    if (literal.size() == 1 && rounds_to_it(literal[0])) return literal[0];
  }
  for (int denominator = 1; denominator <= largest_denominator; ++denominator) {
    const double fraction = std::rint(factor.value * denominator) / denominator;
    if (rounds_to_it(fraction)) return fraction;
  }
  return std::nullopt;
}

}  // namespace

Numbers size_factors_of(const std::vector<Resizing>& calls,
                        const std::vector<shapes::Factor>& candidates) {
  const Resizing& first = calls.at(0);
  const std::size_t rank = first.input.size();
  if (!first.surroundings.is_from_pytorch || !first.attributes.axes.empty() ||
      first.attributes.aspect_policy != "stretch") {
    return {};
  }
  Numbers factors(rank, 1);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto gives_sizes = [&](double factor) {
      return std::ranges::all_of(calls, [&](const Resizing& call) {
        return call.input.size() == rank && call.sizes.size() == rank && factor < 0x1p31 &&
               call.sizes[axis] == narrow_product(call.input[axis], factor);
      });
    };
    if (gives_sizes(1)) continue;
    const auto found = std::ranges::find_if(candidates, gives_sizes, &shapes::Factor::value);
    const auto number = found == candidates.end() ? std::nullopt : python_number(*found);
    if (!number) return {};
    factors[axis] = *number;
  }
  const auto matters = [](double factor) { return first_miscounted(factor).has_value(); };
  return std::ranges::any_of(factors, matters) ? factors : Numbers{};
}

std::optional<Original> recorded_torch_call(const NodeProto& proto, const Resizing& node) {
  // A tool that moves the channels to the end keeps the record, which then says nothing of the
  // axes.
  if (node.input.size() < 3 || node.is_spatial(0) || node.is_spatial(1)) return std::nullopt;
  return parsed_call(record_on(proto), node);
}

}  // namespace halfpixel::onnx::auditing
