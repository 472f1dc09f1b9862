#include <map>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "live/module.hpp"

namespace halfpixel::live {
namespace {

int interpolation_of(std::string_view mode) {
  static const std::map<std::string_view, int> flags{
      {"nearest", cv::INTER_NEAREST},  {"nearest_exact", cv::INTER_NEAREST_EXACT},
      {"linear", cv::INTER_LINEAR},    {"linear_exact", cv::INTER_LINEAR_EXACT},
      {"cubic", cv::INTER_CUBIC},      {"area", cv::INTER_AREA},
      {"lanczos4", cv::INTER_LANCZOS4}};
  return flags.at(mode);
}

const std::map<DType, int>& depths() {
  static const std::map<DType, int> all{{DType::uint8, CV_8U},   {DType::int8, CV_8S},
                                        {DType::uint16, CV_16U}, {DType::int16, CV_16S},
                                        {DType::int32, CV_32S},  {DType::float32, CV_32F},
                                        {DType::float64, CV_64F}};
  return all;
}

Picture resize_picture(const Picture& source, const compare::PictureCall& call) {
  const auto [width, height] = call.size.value_or(Size{});
  const auto result = std::make_shared<cv::Mat>();
  try {
    const int type = CV_MAKETYPE(depths().at(source.dtype), source.channels);
    cv::resize(cv::Mat(source.height, source.width, type, source.data), *result,
               {static_cast<int>(width), static_cast<int>(height)}, call.width_scale,
               call.height_scale, interpolation_of(call.mode));
  } catch (const cv::Exception& error) {
    throw std::invalid_argument(error.err);
  }
  return {source.dtype, result->rows, result->cols, source.channels, result->data, result};
}

}  // namespace

const Module* halfpixel_opencv() {
  static const Module opencv{cv::getVersionString(),
                             cv::getVersionMajor(),
                             cv::getVersionMinor(),
                             cv::ipp::useIPP(),
                             CV_CN_MAX,
                             [](DType dtype) { return depths().contains(dtype); },
                             resize_picture};
  return &opencv;
}

}  // namespace halfpixel::live
