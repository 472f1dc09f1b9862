// The outputs beside the pixels, as plan/named_outputs.cpp makes them for one size.
#include "onnx/export/picture.hpp"

namespace halfpixel::graph {
namespace {

Expr content_mask(const Picture& picture) {
  if (!picture.content) fail("a mask needs the pads to come after every resize, crop and turn");
  const auto& [corner, size] = *picture.content;
  const auto inside = [](const Int& length, const Int& first, const Int& count, int axis) {
    const Int index(along(range(length), axis, 2));
    return Int(index >= first && index < first + count);
  };
  return inside(picture.size.height, corner.height, size.height, 0) *
         inside(picture.size.width, corner.width, size.width, 1);
}

Expr patch_output(const Picture& picture, const PatchRule& rule, NamedOutput::Kind kind) {
  using enum NamedOutput::Kind;
  const Lengths grid = graph::patch_grid(picture, rule);
  if (kind == patch_count) return grid.area();
  if (kind == patch_grid) return vector_of({grid.height, grid.width});
  if (kind == patch_grid_thw) return vector_of({Int(1), grid.height, grid.width});
  const Int slot(range(rule.count != 0 ? Int(rule.count) : grid.area()));
  if (kind == patch_mask) return Int(slot < grid.area());
  const std::int64_t merge = rule.merge;
  const Int block = slot / (merge * merge);
  const auto column = [&](const Int& place) {
    return along(select(slot < grid.area(), place, -1), 0, 2);
  };
  return concat({column((block % (grid.width / merge) * merge) + (slot % merge)),
                 column((block / (grid.width / merge) * merge) + (slot / merge % merge))},
                1);
}

/// Nothing where it is the same for every size.
std::optional<Expr> varying_output(const Picture& picture, const Pipeline& pipeline,
                                   NamedOutput::Kind kind) {
  using enum NamedOutput::Kind;
  const Lengths& resized = picture.resized;
  switch (kind) {
    case input_size: return vector_of({picture.input.height, picture.input.width});
    case resized_size: return vector_of({resized.height, resized.width});
    case resized_height: return resized.height;
    case resized_width: return resized.width;
    case scale: return Float(resized.height) / Float(picture.input.height);
    case mask:
      return pipeline.has<step::Tile>() ? std::nullopt : std::optional(content_mask(picture));
    case patch_count:
    case patch_grid:
    case patch_grid_thw:
    case patch_mask:
    case patch_positions: return patch_output(picture, pipeline.all<step::Patch>()[0]->rule, kind);
    default: return std::nullopt;
  }
}

}  // namespace

Expr constant_output(const Constant& output) {
  Tensor values(output.type.dtype, output.type.shape);
  output.write(values.data());
  std::vector<double> numbers(values.size());
  for (std::int64_t k = 0; k < values.size(); ++k) numbers[k] = values.at(k);
  return constant(values.dtype(), values.shape(), std::move(numbers));
}

Expr further_output(const Picture& picture, const Pipeline& pipeline, const NamedOutput& output,
                    const Constant& imagined) {
  const std::optional<Expr> varying = varying_output(picture, pipeline, output.kind);
  if (!varying) return constant_output(imagined);
  const auto& [dtype, shape] = imagined.type;
  Expr values = *varying;
  if (output.per != 1) {
    const Float quotient = Float(values) / output.per;
    values = is_float(dtype) ? quotient : floor(quotient);
  }
  return with_leading_axes(cast(values, dtype), static_cast<int>(shape.size()));
}

}  // namespace halfpixel::graph
