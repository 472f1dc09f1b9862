// Adapts cv::Mat. Only programs that include this header need OpenCV's core module.
#pragma once

#include <algorithm>
#include <opencv2/core.hpp>

#include "halfpixel/halfpixel.hpp"

namespace halfpixel {
namespace detail {

struct MatDepth {
  int depth;
  DType dtype;
};

inline constexpr MatDepth mat_depths[] = {
    {CV_8U, DType::uint8},     {CV_8S, DType::int8},     {CV_16U, DType::uint16},
    {CV_16S, DType::int16},    {CV_32S, DType::int32},   {CV_16F, DType::float16},
    {CV_32F, DType::float32},  {CV_64F, DType::float64},
#if CV_VERSION_MAJOR >= 5
    {CV_Bool, DType::boolean}, {CV_64S, DType::int64},
#endif
};

/// An uninitialised matrix. With `has_channels`, the last length counts them.
inline cv::Mat new_mat(const Shape& shape, DType dtype, bool has_channels) {
  const std::vector<int> lengths(shape.begin(), shape.end() - (has_channels ? 1 : 0));
  if (has_channels && shape.back() > CV_CN_MAX) throw Error("too many channels for a cv::Mat");
  const int channels = has_channels ? static_cast<int>(shape.back()) : 1;
  for (const MatDepth& known : mat_depths) {
    if (known.dtype == dtype) return cv::Mat(lengths, CV_MAKETYPE(known.depth, channels));
  }
  throw Error("a cv::Mat cannot hold " + std::string(name_of(dtype)));
}

}  // namespace detail

/// A matrix's own memory, regions of interest included. Two or more channels make a last axis.
inline MutableView view_of(const cv::Mat& mat) {
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < mat.dims; ++axis) {
    shape.push_back(mat.size[axis]);
    strides.push_back(static_cast<std::int64_t>(mat.step[axis]));
  }
  if (mat.channels() > 1) {
    shape.push_back(mat.channels());
    strides.push_back(static_cast<std::int64_t>(mat.elemSize1()));
  }
  for (const detail::MatDepth& known : detail::mat_depths) {
    if (known.depth == mat.depth()) return {mat.data, known.dtype, shape, strides};
  }
  throw Error("the cv::Mat has a depth that halfpixel lacks");
}

/// The result is an image if its layout is HW or HWC, and otherwise a blob as cv::dnn takes it.
/// `Request::color` takes the matrix to be BGR or BGRA, as cv::imread returns it.
inline cv::Mat resize(const cv::Mat& input, Request request, int threads = 0) {
  if (input.empty()) throw Error("the cv::Mat is empty");
  if (request.layout.empty() && input.dims == 2 && input.channels() > 1) request.layout = "HWC";

  cv::Mat source = input;
  const auto recolors = [](const Request& group) {
    return group.color != Color::keep && group.color != Color::index;
  };
  const bool names_colors = recolors(request) || std::ranges::any_of(request.steps, recolors);
  if (names_colors && (input.channels() == 3 || input.channels() == 4)) {
    constexpr int swap_red_and_blue[] = {0, 2, 1, 1, 2, 0, 3, 3};
    source = cv::Mat(input.dims, input.size.p, input.type());
    cv::mixChannels(&input, 1, &source, 1, swap_red_and_blue, input.channels());
  }

  const View view = view_of(source);
  const Plan plan = plan_for(view, request);
  const Shape& shape = plan.output_shape();
  const auto arranges = [](const Request& group) { return !group.out_layout.empty(); };
  const bool has_channels =
      shape.size() == 3 && (arranges(request) || std::ranges::any_of(request.steps, arranges)
                                ? plan.output_layout() == "HWC"
                                : input.dims == 2);
  cv::Mat output = detail::new_mat(shape, plan.output_dtype(), has_channels);
  plan.run(view, {output.data, plan.output_dtype(), shape}, threads);
  return output;
}

}  // namespace halfpixel
