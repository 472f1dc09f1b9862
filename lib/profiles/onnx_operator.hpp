// ONNX's Resize operator: the attributes and geometry that its implementations have in common.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <vector>

#include "profiles/call.hpp"

namespace halfpixel {

/// One axis of a Resize node.
struct OnnxAxis {
  int axis = no_axis;
  std::int64_t input = 1;
  std::int64_t output = 1;
  double scale = 1;
  float roi_start = 0;
  float roi_end = 1;
};

/// `coordinate_transformation_mode`, with these choices.
Key coordinate_key(std::initializer_list<Coord> choices);
Key nearest_mode_key();
/// Resize's attributes, followed by `others`.
std::vector<Key> resize_keys(std::initializer_list<Key> others);
Key opset_key();

int opset_of(const Profile& profile);
/// Refuses what a node of the profile's opset cannot say.
void check_opset(const Call& call);

Coord coord_of(const Profile& profile);
Nearest nearest_of(const Profile& profile);

/// Every axis, with ratios of lengths in the precision of Real. `--fit` and `--cover` are
/// `keep_aspect_ratio_policy`, under which height and width share one scale.
template <std::floating_point Real>
std::vector<OnnxAxis> onnx_axes(const Call& call);

/// The source coordinate of an output. `length` is the output's, as the formulas see it.
template <std::floating_point Real>
Real onnx_coordinate(Coord coord, const OnnxAxis& axis, std::int64_t output, Real length) {
  const auto x = static_cast<Real>(output);
  const auto scale = static_cast<Real>(axis.scale);
  const auto input = static_cast<Real>(axis.input);
  constexpr Real half = 0.5;
  switch (coord) {
    case Coord::asymmetric: return x / scale;
    case Coord::tf_half_pixel_for_nn: return (x + half) / scale;
    case Coord::align_corners: return length == 1 ? 0 : x * (input - 1) / (length - 1);
    case Coord::pytorch_half_pixel: return length == 1 ? 0 : (x + half) / scale - half;
    case Coord::half_pixel_symmetric: {
      const Real offset = input / 2 * (1 - static_cast<Real>(axis.output) / (scale * input));
      return static_cast<Real>(offset + (x + 0.5) / scale - 0.5);
    }
    case Coord::tf_crop_and_resize:
      if (length == 1)
        return static_cast<Real>(0.5 * (axis.roi_start + axis.roi_end) * (input - 1));
      return axis.roi_start * static_cast<float>(input - 1) +
             x * (axis.roi_end - axis.roi_start) * (input - 1) / (length - 1);
    default: return (x + half) / scale - half;
  }
}

/// The straight line through the source coordinates of an axis's outputs.
AxisMap map_through(const OnnxAxis& axis, std::span<const double> coordinates);

/// `extrapolation_value` if it is set, else `--fill`.
float extrapolation_value(const Call& call);
/// The outputs of an axis, with `Gather::outside` for those whose coordinates leave the input.
std::vector<std::int32_t> outputs_inside(const OnnxAxis& axis, std::span<const double> coordinates);

/// The call's axes that the node's `axes` lists. Empty where it has none.
std::vector<int> axes_attribute(const Call& call, int opset);
/// The call's axes as NCHW or NCDHW, where `no_axis` is a new one of length 1.
std::vector<int> channels_first_order(const Call& call);

/// NumPy's subscripts and transposes that put an array's axes in an order, and that undo it.
struct TurningCode {
  explicit TurningCode(const std::vector<int>& order);
  std::string forth;
  std::string back;
};

/// Python for a model of the call's node, from "x" to "y", with its axes in `order` if given.
std::string onnx_model_code(const Call& call, int opset, std::vector<int> order = {});

}  // namespace halfpixel
