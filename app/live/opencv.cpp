#include "live/opencv.hpp"

#include <map>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "analysis/compare/live.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"

namespace halfpixel::live {
namespace {

using compare::PictureCall;

int interpolation_of(std::string_view mode) {
  static const std::map<std::string_view, int> flags{
      {"nearest", cv::INTER_NEAREST},  {"nearest_exact", cv::INTER_NEAREST_EXACT},
      {"linear", cv::INTER_LINEAR},    {"linear_exact", cv::INTER_LINEAR_EXACT},
      {"cubic", cv::INTER_CUBIC},      {"area", cv::INTER_AREA},
      {"lanczos4", cv::INTER_LANCZOS4}};
  return flags.at(mode);
}

int type_of(DType dtype, std::int64_t channels) {
  static const std::map<DType, int> depths{{DType::uint8, CV_8U},   {DType::int8, CV_8S},
                                           {DType::uint16, CV_16U}, {DType::int16, CV_16S},
                                           {DType::int32, CV_32S},  {DType::float32, CV_32F},
                                           {DType::float64, CV_64F}};
  if (!depths.contains(dtype)) fail("the linked OpenCV does not resize ", dtype);
  if (channels > CV_CN_MAX) fail("the linked OpenCV takes at most ", CV_CN_MAX, " channels");
  return CV_MAKETYPE(depths.at(dtype), static_cast<int>(channels));
}

/// One image of a batch, as HW or HWC.
template <class Void>
BasicView<Void> image_at(const BasicView<Void>& batch, const PictureCall& call,
                         std::int64_t index) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  Shape others = batch.shape;
  Shape shape;
  Shape strides;
  std::vector axes{call.height_axis, call.width_axis};
  if (call.channel_axis) axes.push_back(*call.channel_axis);
  for (const int axis : axes) {
    shape.push_back(batch.shape[axis]);
    strides.push_back(batch.strides[axis]);
    others[axis] = 1;
  }
  Byte* first = static_cast<Byte*>(batch.data) + strided_offset(index, others, batch.strides);
  return {first, batch.dtype, shape, strides};
}

cv::Mat resize_image(const View& image, const PictureCall& call) {
  const auto [width, height] = call.size.value_or(Size{});
  cv::Mat result;
  try {
    cv::Mat source(static_cast<int>(image.shape[0]), static_cast<int>(image.shape[1]),
                   type_of(image.dtype, call.channel_axis ? image.shape[2] : 1));
    copy(image, {source.data, image.dtype, image.shape});
    cv::resize(source, result, {static_cast<int>(width), static_cast<int>(height)},
               call.width_scale, call.height_scale, interpolation_of(call.mode));
  } catch (const cv::Exception& error) {
    fail("the linked OpenCV rejects this resize: ", error.err);
  }
  return result;
}

}  // namespace

std::string opencv_version() {
  return concat(cv::getVersionString(), cv::ipp::useIPP() ? ", with IPP" : ", without IPP");
}

std::string opencv_profile(std::string_view mode) {
  // nearest_exact changed in 4.8 and in 5.0.
  const std::pair linked(cv::getVersionMajor(), cv::getVersionMinor());
  const std::string_view version = linked < std::pair(4, 8)   ? "4.6"
                                   : linked < std::pair(5, 0) ? "4.13"
                                   : linked < std::pair(5, 1) ? "5.0"
                                                              : "5.1";
  return concat("opencv:", mode, ",version=", version,
                ",ipp=", cv::ipp::useIPP() ? "true" : "false");
}

Tensor opencv_resize(const View& input, const Request& request) {
  const PictureCall call = compare::picture_call(request, input);
  const std::int64_t images =
      element_count(input.shape) / element_count(image_at(input, call, 0).shape);
  Tensor output;
  for (std::int64_t index = 0; index < images; ++index) {
    const cv::Mat result = resize_image(image_at(input, call, index), call);
    if (index == 0) {
      Shape shape = input.shape;
      shape[call.height_axis] = result.rows;
      shape[call.width_axis] = result.cols;
      output = Tensor(input.dtype, shape);
    }
    const MutableView image = image_at(output.mutable_view(), call, index);
    copy({result.data, image.dtype, image.shape}, image);
  }
  return output;
}

}  // namespace halfpixel::live
