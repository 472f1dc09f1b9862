// One file for each format. read.cpp and write.cpp choose among them.
#pragma once

#include <string>
#include <string_view>

#include "io/exif.hpp"
#include "io/files.hpp"
#include "io/source.hpp"

namespace halfpixel::io {

/// An image as it is stored: not yet upright, and with any palette's indices.
struct Decoded : Content {
  Orientation orientation;
};

/// Room for the pixels that a header declares, once the limit allows them.
Tensor new_image(DType dtype, std::int64_t height, std::int64_t width, std::int64_t channels,
                 const ReadOptions& options);

/// CMYK to RGB by Pillow's formula, with no profile. In `inverted` samples, zero is full ink.
Tensor rgb_from_inks(const Tensor& inks, bool inverted);

[[noreturn]] void refuse_frames(std::string_view what);

Tensor read_npy(Source& source, const ReadOptions& options);
Decoded decode_png(std::string_view file, const ReadOptions& options);
Decoded decode_jpeg(std::string_view file, const ReadOptions& options);
Decoded decode_tiff(std::string_view file, const ReadOptions& options);
Decoded decode_webp(std::string_view file, const ReadOptions& options);
Decoded decode_bmp(std::string_view file, const ReadOptions& options);
Decoded decode_netpbm(std::string_view file, const ReadOptions& options);
Decoded decode_gif(std::string_view file, const ReadOptions& options);
Decoded decode_tga(std::string_view file, const ReadOptions& options);
Decoded decode_hdr(std::string_view file, const ReadOptions& options);

/// TGA has no signature, so this judges whether the first bytes make sense as its header.
bool may_be_tga(std::string_view head);

// Encoders are given only what write.cpp knows their format to hold.

std::string npy_header(const Tensor& tensor);
std::string encode_png(const Tensor& image, const WriteOptions& options);
std::string encode_jpeg(const Tensor& image, const WriteOptions& options);
std::string encode_tiff(const Tensor& image, const WriteOptions& options);
std::string encode_webp(const Tensor& image, const WriteOptions& options);
std::string encode_bmp(const Tensor& image, const WriteOptions& options);
std::string encode_netpbm(const Tensor& image, Format format);

}  // namespace halfpixel::io
