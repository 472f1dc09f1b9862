#include "io/stb.hpp"

#include <cstdlib>
#include <memory>

#include "io/bytes.hpp"

namespace {

/// What stb_image allocated for this thread's file. It is compiled as C++ here, so an exception
/// can stop it at the end of the file, and this list then frees its memory.
thread_local std::vector<std::unique_ptr<void, void (*)(void*)>> blocks;

void* allocate(std::size_t size) {
  // A damaged TGA leaves pixels unset. Large blocks come zeroed at no cost.
  if (!blocks.emplace_back(std::calloc(size + 1, 1), std::free)) throw std::bad_alloc();
  return blocks.back().get();
}

}  // namespace

#define STBI_MALLOC(size) allocate(size)
#define STBI_REALLOC(block, size) nullptr  // Only for animations.
#define STBI_FREE(block) static_cast<void>(block)
#define STBI_ONLY_GIF
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

namespace halfpixel::io {
namespace {

struct Stream {
  explicit Stream(std::string_view file) : at(file, std::endian::little) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { blocks.clear(); }

  Cursor at;
  /// Where the first read went. Only a read into that buffer asks for more than it needs.
  const char* buffer = nullptr;
};

constexpr stbi_io_callbacks callbacks{
    .read =
        [](void* user, char* to, int count) {
          Stream& stream = *static_cast<Stream*>(user);
          if (stream.buffer == nullptr) stream.buffer = to;
          std::size_t size = count;
          if (to == stream.buffer)
            size = std::max<std::size_t>(std::min(size, stream.at.rest().size()), 1);
          return static_cast<int>(stream.at.take(size).copy(to, size));
        },
    .skip = [](void* user, int count) { static_cast<Stream*>(user)->at.take(count); },
    .eof = [](void* user) -> int { return static_cast<Stream*>(user)->at.rest().empty(); }};

}  // namespace

Tensor decode_with_stb(Format format, std::string_view file, const ReadOptions& options) {
  const auto refuse = [&] {
    fail("cannot decode the ", name_of(format), ": ", stbi_failure_reason());
  };
  int width = 0;
  int height = 0;
  int channels = 0;
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const int header_size = static_cast<int>(std::min<std::size_t>(file.size(), 1 << 20));
  Stream stream(file);
  if (stbi_info_from_memory(bytes, header_size, &width, &height, &channels) == 0) refuse();
  const DType dtype = format == Format::hdr ? DType::float32 : DType::uint8;
  Tensor image = new_image(dtype, height, width, channels, options);

  const void* pixels = nullptr;
  if (format == Format::hdr) {
    pixels = stbi_loadf_from_callbacks(&callbacks, &stream, &width, &height, &channels, 0);
  } else {
    pixels = stbi_load_from_callbacks(&callbacks, &stream, &width, &height, &channels, 0);
  }
  if (pixels == nullptr) refuse();
  copy({pixels, dtype, image_shape(height, width, channels)}, image.mutable_view());
  return image;
}

Decoded decode_hdr(std::string_view file, const ReadOptions& options) {
  return {{decode_with_stb(Format::hdr, file, options)}};
}

}  // namespace halfpixel::io
