#include "analysis/measure/step_text.hpp"

#include <algorithm>
#include <array>

#include "analysis/measure/wording.hpp"
#include "core/overloaded.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

std::string store_text(const Store& store) {
  if (is_float(store.dtype)) return to_text(store.dtype);
  constexpr std::array roundings{"rounded half to even", "rounded half away from zero",
                                 "rounded half up", "truncated", "rounded down"};
  return concat(store.dtype, " (", roundings.at(static_cast<std::size_t>(store.rounding)),
                store.overflow == Overflow::wrap ? ", wrapping around)" : ", saturated)");
}

std::string sum_text(const Arithmetic& arithmetic) {
  constexpr std::array precisions{"int32", "int64", "float32", "float64"};
  std::string text =
      concat("summed in ", precisions.at(static_cast<std::size_t>(arithmetic.precision)));
  if (arithmetic.sum == Sum::high_halves) text += " after dropping 16 bits of each product";
  if (arithmetic.shift != 0) text += concat(", shifted right by ", arithmetic.shift, " bits");
  if (arithmetic.factor != 1) text += concat(", times ", significant(arithmetic.factor, 7));
  if (arithmetic.bias != 0) text += concat(", plus ", arithmetic.bias);
  return concat(text, ", stored as ", store_text(arithmetic.store));
}

std::string gather_text(const Gather& gather) {
  if (std::ranges::count(gather.indices, Gather::outside) == 0) return "samples copied";
  return concat("samples copied, or ", join(gather.fill, ","), " outside the input");
}

std::string convert_text(const Convert& convert) {
  std::string text = "each value ";
  if (convert.factor != 1) text += concat("times ", significant(convert.factor, 7), ", ");
  if (convert.clamp) {
    text += concat("kept within ", convert.clamp->lowest, " to ", convert.clamp->highest, ", ");
  }
  return concat(text, "stored as ", store_text(convert.store));
}

std::string cell_text(const std::vector<Joint::Axis>& axes, const std::string& layout,
                      std::string_view what) {
  std::vector<std::string> names;
  std::vector<std::int64_t> counts;
  for (const auto& [axis, taps] : axes) {
    names.push_back(axis_name(layout, axis));
    counts.push_back(taps.most_taps());
  }
  return concat(join(names, " and "), ": ", what, "up to ", join(counts, " x "));
}

}  // namespace

std::string axis_name(const std::string& layout, int axis) {
  return layout.empty() ? concat("axis ", axis) : to_text(layout[axis]);
}

std::string step_text(const Step& step, const std::string& layout) {
  return std::visit(
      Overloaded{
          [&](const Gather& gather) {
            return concat(axis_name(layout, gather.axis), ": ", gather_text(gather));
          },
          [&](const Filter& filter) {
            return concat(axis_name(layout, filter.axis), ": up to ", filter.taps.most_taps(),
                          " taps, ", sum_text(filter.arithmetic),
                          filter.tail ? "; the end of each row is " : "",
                          filter.tail ? sum_text(filter.tail->arithmetic) : "");
          },
          [&](const Joint& joint) {
            return concat(cell_text(joint.axes, layout,
                                    joint.mean == Joint::Mean::none ? "" : "the mean of "),
                          " taps, ", sum_text(joint.arithmetic));
          },
          [&](const Pool& pool) {
            constexpr std::array rules{"the largest of ", "the smallest of ", "the commonest of "};
            return concat(
                cell_text(pool.axes, layout, rules.at(static_cast<std::size_t>(pool.rule))),
                " samples");
          },
          [](const Convert& convert) { return convert_text(convert); },
          [](const Alpha& alpha) {
            const bool multiplies = alpha.action == Alpha::Action::multiply ||
                                    alpha.action == Alpha::Action::multiply_bytes;
            return concat("colours ", multiplies ? "multiplied" : "divided", " by alpha");
          },
          [](const Blend&) { return to_text("colours laid over the background"); },
          [](const Normalize&) { return to_text("each value normalised in float32"); },
          [&](const SplinePrefilter& prefilter) {
            return concat(axis_name(layout, prefilter.axis),
                          ": samples turned into B-spline coefficients, in float64");
          },
          [](const WeighValid& weigh) {
            return concat("samples of ", weigh.missing, " given no weight, in ", weigh.dtype);
          },
          [](const DivideValid& divide) {
            return concat("each sum divided by its weight, or ", divide.missing, " below one half");
          },
          [](const Rearrange&) { return to_text("the axes rearranged"); },
          [](const Reshape& reshape) { return concat("the samples seen as ", reshape.shape); },
          [](const Stack& stack) {
            return concat(stack.pieces.size(), " tiles from a canvas of ",
                          stack.canvas->output.shape, ", each taken through the later steps");
          },
          [](const Keep&) { return to_text("the smallest and largest values noted"); },
          [](const Clip&) { return to_text("each value clipped to the noted range"); },
      },
      step);
}

}  // namespace halfpixel::diagnosis
