// The lengths of a resize, as plan/resolve.cpp finds them for one size.
#include "core/overloaded.hpp"
#include "onnx/export/picture.hpp"
#include "pipeline/formulas/lengths.hpp"
#include "pipeline/formulas/model_rules.hpp"
#include "pipeline/ruled_box.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::graph {
namespace {

HeightWidth<Int> height_first(const Lengths& size) { return {size.height, size.width}; }

/// Fills in `asked` and `scales` from a list that names axes.
void read_listed(AnySizeResize& resize, const Picture& picture) {
  step::Resize bare = resize.call.resize;
  bare.rules = {};
  const Plane listed = resolve(bare, picture.imagined.subject()).plane();
  const bool has_factors = std::holds_alternative<Factors>(bare.geometry);
  for (const int k : {0, 1}) {
    const CallAxis& axis = k == 0 ? listed.height : listed.width;
    if (!axis.named) continue;
    resize.scales[k] = axis.scale;
    resize.asked[k] = has_factors ? formula::scaled_length(Double(resize.asked[k]), axis.scale,
                                                           resize.call.resize.rules.rounding)
                                  : Int(axis.output);
  }
}

void apply_size_rules(AnySizeResize& resize, const Picture& picture) {
  const Plane plane = resize.call.plane();
  const int first = plane.height.named ? 0 : 1;
  const int count = (plane.width.named ? 2 : 1) - first;
  const HeightWidth<Int> from = height_first(picture.size);
  formula::apply_rules<Int>(resize.call.resize.rules, std::span(resize.asked).subspan(first, count),
                            std::span(from).subspan(first, count));
}

/// A framework may round a factor's product down to nothing.
HeightWidth<ResizedAxis> checked_axes(const AnySizeResize& resize) {
  HeightWidth<ResizedAxis> axes = axes_of(resize);
  if (!resize.call.by_scale) return axes;
  for (ResizedAxis& axis : axes) axis.output = formula::checked_length("the output", axis.output);
  return axes;
}

}  // namespace

std::string_view flag_for_one_size(const Picture& picture, const step::Resize& step) {
  if (!step.box.empty()) return "--box";
  if (picks_box(step.geometry)) return "a --size-rule that picks a box";
  if (!step.roi.empty()) return "--roi";
  if (std::holds_alternative<Spacing>(step.geometry)) return "--spacing";
  return picture.imagined.recipe.missing ? "--nodata" : "";
}

AnySizeResize resize_of(const Picture& picture, const step::Resize& step) {
  if (const std::string_view flag = flag_for_one_size(picture, step); !flag.empty())
    fail(flag, " is exported only for one size; give --from-size");
  AnySizeResize resize{.call = resolve(step, picture.imagined.subject()),
                       .x = picture.pixels,
                       .asked = height_first(picture.size),
                       .scales = {1, 1}};
  std::visit(Overloaded{
                 [](const SameSize&) {},
                 [](const Spacing&) {},
                 [&](const ListedLengths&) { read_listed(resize, picture); },
                 [&](const Factors&) { read_listed(resize, picture); },
                 [&](const Ruled& ruled) {
                   resize.asked = height_first(size_by(ruled.rule, picture.size));
                   if (resize.call.by_scale)
                     resize.scales.fill(*factor_by(ruled.rule, picture.size));
                 },
                 [&](const auto& rule) {
                   resize.asked = height_first(size_for(rule, picture.size, step.rules.rounding));
                 },
             },
             step.geometry);
  if (step.rules.set_a_size() || !step.rules.enlarges) apply_size_rules(resize, picture);
  for (Int& length : resize.asked) length = formula::checked_length("the output", length);
  return resize;
}

Expr whole_result(const AnySizeResize& resize, const Target& target) {
  const auto [rows, columns] = checked_axes(resize);
  return resized(resize, {Window{0, rows.output}, Window{0, columns.output}}, target);
}

void add_resize(Picture& picture, const AnySizeResize& resize, Expr pixels) {
  const auto [rows, columns] = checked_axes(resize);
  const auto follow = [](Coordinates::Line& line, const Float& step, const Float& start) {
    line.move(step, start + ((1 - step) / 2));
  };
  follow(picture.coordinates.x, columns.step, columns.start);
  follow(picture.coordinates.y, rows.step, rows.start);
  picture.size = {columns.output, rows.output};
  picture.pixels = std::move(pixels);
}

}  // namespace halfpixel::graph
