#include "live/opencv.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "core/strided.hpp"
#include "core/text.hpp"
#include "live/module.hpp"

namespace halfpixel::live {
namespace {

using compare::PictureCall;

/// Null in a build without it, such as the wheel's.
const Module* load_module() {
  std::error_code unknown;
  auto prefix = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  if (prefix.filename() == "bin") prefix = prefix.parent_path();
  const auto path = prefix / "lib/halfpixel/opencv.so";
  if (unknown || !std::filesystem::exists(path, unknown)) return nullptr;
  void* const library = ::dlopen(path.c_str(), RTLD_NOW);
  void* const entry = library == nullptr ? nullptr : ::dlsym(library, "halfpixel_opencv");
  if (entry == nullptr) fail("cannot load OpenCV: ", ::dlerror());
  return reinterpret_cast<decltype(&halfpixel_opencv)>(entry)();
}

const Module* opencv_module() {
  static const Module* const loaded = load_module();
  return loaded;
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

Picture resize_image(const View& image, const PictureCall& call) {
  const Module& opencv = *opencv_module();
  const std::int64_t channels = call.channel_axis ? image.shape[2] : 1;
  if (!opencv.takes(image.dtype)) fail("the linked OpenCV does not resize ", image.dtype);
  if (channels > opencv.most_channels)
    fail("the linked OpenCV takes at most ", opencv.most_channels, " channels");
  Tensor source(image.dtype, image.shape);
  copy(image, source.mutable_view());
  try {
    return opencv.resize(
        {image.dtype, static_cast<int>(image.shape[0]), static_cast<int>(image.shape[1]),
         static_cast<int>(channels), source.data()},
        call);
  } catch (const std::invalid_argument& error) {
    fail("the linked OpenCV rejects this resize: ", error.what());
  }
}

}  // namespace

bool has_opencv() { return opencv_module() != nullptr; }

std::string opencv_version() {
  const Module* const opencv = opencv_module();
  if (opencv == nullptr) return "none";
  return concat(opencv->version, opencv->uses_ipp ? ", with IPP" : ", without IPP");
}

std::string opencv_profile(std::string_view mode) {
  const Module* const opencv = opencv_module();
  if (opencv == nullptr) return concat("opencv:", mode);
  // nearest_exact changed in 4.8 and in 5.0.
  const std::pair linked(opencv->major, opencv->minor);
  const std::string_view version = linked < std::pair(4, 8)   ? "4.6"
                                   : linked < std::pair(5, 0) ? "4.13"
                                   : linked < std::pair(5, 1) ? "5.0"
                                                              : "5.1";
  return concat("opencv:", mode, ",version=", version,
                ",ipp=", opencv->uses_ipp ? "true" : "false");
}

Tensor opencv_resize(const View& input, const Request& request) {
  const PictureCall call = compare::picture_call(request, input);
  const std::int64_t images =
      element_count(input.shape) / element_count(image_at(input, call, 0).shape);
  Tensor output;
  for (std::int64_t index = 0; index < images; ++index) {
    const Picture result = resize_image(image_at(input, call, index), call);
    if (index == 0) {
      Shape shape = input.shape;
      shape[call.height_axis] = result.height;
      shape[call.width_axis] = result.width;
      output = Tensor(input.dtype, shape);
    }
    const MutableView image = image_at(output.mutable_view(), call, index);
    copy({result.data, image.dtype, image.shape}, image);
  }
  return output;
}

}  // namespace halfpixel::live
