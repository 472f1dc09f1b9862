// The OpenCV that this program is linked with, really called.
#pragma once

#include <string>
#include <string_view>

#include "halfpixel/request.hpp"

namespace halfpixel::live {

/// Each of these loads it, if this build has it.
bool has_opencv();

/// Such as "4.6.0, without IPP", or "none".
std::string opencv_version();

/// The profile that stands for the linked library, such as "opencv:area,version=4.6,ipp=false".
std::string opencv_profile(std::string_view mode);

/// cv::resize on each image of the input, in any layout with H and W, with the request's geometry
/// and the mode of its `opencv` profile. Throws Error where OpenCV does. Needs `has_opencv`.
Tensor opencv_resize(const View& input, const Request& request);

}  // namespace halfpixel::live
