// What the program gets from the module that links OpenCV. OpenCV and the libraries that it needs
// take longer to load than a small resize takes, so only the commands that call it load them.
#pragma once

#include <memory>
#include <string>

#include "analysis/compare/live.hpp"

namespace halfpixel::live {

/// HWC, without gaps.
struct Picture {
  DType dtype = DType::uint8;
  int height = 0;
  int width = 0;
  int channels = 1;
  void* data = nullptr;
  std::shared_ptr<void> owner;
};

struct Module {
  std::string version;
  int major = 0;
  int minor = 0;
  bool uses_ipp = false;
  int most_channels = 0;
  bool (*takes)(DType dtype) = nullptr;
  /// Throws std::invalid_argument with OpenCV's reason.
  Picture (*resize)(const Picture& source, const compare::PictureCall& call) = nullptr;
};

extern "C" [[gnu::visibility("default")]] const Module* halfpixel_opencv();

}  // namespace halfpixel::live
