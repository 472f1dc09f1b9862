#include "onnx/arithmetic/resize.hpp"

#include "onnx/arithmetic/products.hpp"
#include "onnx/arithmetic/rules.hpp"
#include "profiles/torch_interpolate.hpp"

namespace halfpixel::graph {
namespace {

/// The resize as the framework that does it sees it, and that framework's rule.
std::pair<AnySizeResize, AnySizeRule> with_rule(AnySizeResize resize) {
  Call& call = resize.call;
  if (!call.like) refuse_any_size("a resize by native settings");
  if (call.profile().framework().name == "torchvision" && call.profile().value("input") == "pil")
    call.like = pillow_profile_of(call.profile());
  if (call.missing) refuse_any_size("--nodata");
  if (!call.resize.box.empty()) refuse_any_size("--box");
  if (call.input.dtype != DType::uint8 && call.input.dtype != DType::float32)
    refuse_any_size(halfpixel::concat("a resize of ", call.input.dtype));
  if (call.spatial().size() != 2) refuse_any_size("a resize of other axes than height and width");

  const std::string_view name = call.profile().framework().name;
  if (name == "pillow" && call.may_have_alpha()) refuse_any_size("a picture with alpha");
  if (name == "pillow") return {std::move(resize), pillow_rule};
  if (name == "torch" || name == "torchvision") return {std::move(resize), torch_rule};
  if (name == "opencv") return {std::move(resize), opencv_rule};
  refuse_any_size(name);
}

}  // namespace

void refuse_any_size(std::string_view what) {
  fail(what, " has an exact graph only for one input size; give --from-size WxH");
}

Resizing::Resizing(const AnySizeResize& resize, const HeightWidth<Window>& windows,
                   const Target& target)
    : x_(samples_of(resize.x, target)),
      axes_(positions_of(resize.call)),
      windows_(windows),
      setting_{target, resize.is_rounded_later} {}

Samples Resizing::picked(const HeightWidth<Int>& indices) const {
  Expr values = x_.values;
  for (std::size_t side = 0; side < 2; ++side) {
    const auto& [first, count] = window(side);
    values = samples_at(values, axes_.at(side), slice(indices.at(side), 0, first, count));
  }
  return x_.with(values);
}

Resizing::Passes Resizing::passes(const Table& down, const Table& across) const {
  Samples x = x_;
  const auto cut = [&](std::size_t side, const Table& whole) -> AxisTable {
    const int axis = axes_.at(side);
    const auto& [first, count] = window(side);
    if (is_same_length(count, whole.outputs())) return {axis, whole};
    Table table = keep_outputs(whole, first, count);
    const Int last = length_of(x.values, axis) - 1;
    const Int start = clamped(Int(smallest(table.indices)), 0, last);
    x.values =
        slice(x.values, axis, start, clamped(Int(largest(table.indices)), 0, last) - start + 1);
    table.indices = table.indices - start;
    return {axis, std::move(table)};
  };
  AxisTable rows = cut(0, down);
  AxisTable columns = cut(1, across);
  return {x, std::move(rows), std::move(columns)};
}

Samples Resizing::filtered(const Samples& x, const AxisTable& first,
                           const Arithmetic& first_arithmetic, const AxisTable& second,
                           const Arithmetic& second_arithmetic) const {
  const Setting before{setting_.target,
                       setting_.is_rounded_later || rounds_floats(second_arithmetic.store)};
  return graph::filtered(graph::filtered(x, first, first_arithmetic, before), second,
                         second_arithmetic, setting_);
}

Double accumulated(const Double& first, const Double& step, const Int& count) {
  return Double(running_sums(select(Int(range(count)) == 0, first, step)));
}

Samples choose(const Bool& condition, const Samples& if_true, const Samples& if_false) {
  return if_true.with(choose(condition, if_true.values, if_false.values));
}

HeightWidth<ResizedAxis> axes_of(const AnySizeResize& resize) {
  const auto [own, rule] = with_rule(resize);
  return rule.axes(own);
}

Expr resized(const AnySizeResize& resize, const HeightWidth<Window>& windows,
             const Target& target) {
  const auto [own, rule] = with_rule(resize);
  return result_of(rule.resize(own, Resizing(own, windows, target)));
}

}  // namespace halfpixel::graph
