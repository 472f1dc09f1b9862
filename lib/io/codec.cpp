#include "io/codec.hpp"

#include <algorithm>

namespace halfpixel::io {

void Decoder::declare(DType dtype, std::int64_t height, std::int64_t width, std::int64_t channels,
                      const DecodeOptions& options) {
  if (height < 1 || width < 1) fail("the header declares ", width, "x", height, " pixels");
  header_.dtype = dtype;
  header_.shape = image_shape(height, width, channels);
  check_limit("the image", dtype, header_.shape, options.max_bytes);
}

std::int64_t Decoder::declare_frames(std::int64_t count, std::string_view what,
                                     const DecodeOptions& options) {
  header_.frames = count;
  return count == 1 ? 0 : pick_frame(count, what, options);
}

std::int64_t Decoder::row_bytes() const {
  return element_count(header_.shape) / std::max<std::int64_t>(rows(), 1) * size_of(header_.dtype);
}

void Decoder::read_rows(std::int64_t count, std::byte* to) {
  const std::int64_t stride = row_bytes();
  for (std::int64_t wanted = count * stride; wanted > 0;) {
    const std::int64_t left = rows() - decoded_;
    const std::int64_t whole_blocks =
        wanted == left * stride ? left : wanted / stride / block_rows_ * block_rows_;
    std::int64_t given = 0;
    if (spare_bytes_ > 0) {
      given = std::min(wanted, spare_bytes_);
      std::copy_n(block_.data() + block_.size() - spare_bytes_, given, to);
      spare_bytes_ -= given;
    } else if (whole_blocks > 0) {
      decode(decoded_, whole_blocks, to);
      decoded_ += whole_blocks;
      given = whole_blocks * stride;
    } else {
      block_ = Tensor(DType::uint8, {std::min(block_rows_, left), stride});
      decode(decoded_, block_.shape()[0], block_.data());
      decoded_ += block_.shape()[0];
      spare_bytes_ = block_.size();
    }
    to += given;
    wanted -= given;
  }
}

std::int64_t pick_frame(std::int64_t count, std::string_view what, const DecodeOptions& options) {
  if (!options.frame && !options.takes_first_frame)
    fail("is ", what, "; --frame picks one of 0 to ", count - 1);
  check_frame(options.frame, count);
  return options.frame.value_or(0);
}

void check_frame(std::optional<std::int64_t> frame, std::int64_t count) {
  if (!frame || (*frame >= 0 && *frame < count)) return;
  fail("--frame ", *frame, ": the file has only ",
       count == 1 ? "frame 0" : concat("frames 0 to ", count - 1));
}

void refuse_tensor_file(std::string_view what, std::string_view loading) {
  fail("is ", what, "; save one array as .npy: numpy.save('x.npy', ", loading, ")");
}

void refuse_frames(std::string_view what) {
  fail("is ", what, ", and all but the first image would be lost; split it first");
}

}  // namespace halfpixel::io
