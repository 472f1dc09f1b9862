#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

// clang-format off: the first needs <cstdio>, and the second needs the first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "io/bytes.hpp"
#include "io/codecs.hpp"
#include "io/escape.hpp"

namespace halfpixel::io {
namespace {

constexpr int default_quality = 90;
/// Real files have about ten. Each takes a pass over the whole image, however few its bytes.
constexpr int most_scans = 500;

[[noreturn]] void jump(j_common_ptr self, const char* message) {
  static_cast<Escape*>(self->client_data)->jump(message);
}

[[noreturn]] void on_error(j_common_ptr self) {
  char message[JMSG_LENGTH_MAX];
  self->err->format_message(self, message);
  jump(self, self->err->msg_code == JWRN_JPEG_EOF ? "the file is truncated" : message);
}

/// libjpeg only warns when it makes up pixels, so most warnings are errors here.
void on_message(j_common_ptr self, int level) {
  constexpr std::array harmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM,
                                JWRN_NOT_SEQUENTIAL, JWRN_BOGUS_ICC};
  if (level < 0 && std::ranges::count(harmless, self->err->msg_code) == 0) on_error(self);
}

/// libjpeg's state for one file.
template <class State>
struct Jpeg {
  explicit Jpeg(const char* prefix) : escape(prefix) {
    state.err = jpeg_std_error(&errors);
    state.client_data = &escape;
    errors.error_exit = on_error;
    errors.emit_message = on_message;
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

  Escape escape;
  jpeg_error_mgr errors{};
  State state{};
};

using Reader = Jpeg<jpeg_decompress_struct>;

void count_scans(j_common_ptr self) {
  if (reinterpret_cast<j_decompress_ptr>(self)->input_scan_number > most_scans) {
    jump(self, "too many progressive scans");
  }
}

void read_markers(Reader& reader, Decoded& image) {
  std::string_view exif;
  std::string_view xmp;
  for (auto* marker = reader.state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif") && exif.empty()) exif = data;
    if (data.starts_with("http://ns.adobe.com/xap/1.0/")) xmp = data;
    if (data.starts_with({"MPF\0", 4}) && lists_several_views(data.substr(4))) {
      refuse_frames("a JPEG of several views (MPO)");
    }
  }
  image.orientation = exif_orientation(exif, xmp);
  JOCTET* icc = nullptr;
  unsigned size = 0;
  reader.escape.guard([&] { jpeg_read_icc_profile(&reader.state, &icc, &size); });
  const std::unique_ptr<JOCTET, void (*)(void*)> owner(icc, std::free);
  image.color_space.icc.assign(icc, icc + size);
}

Content::Draft choose_draft(const jpeg_decompress_struct& state, Orientation turn,
                            const ReadOptions& options) {
  if (!options.orient) turn = {};
  Size full{state.image_width, state.image_height};
  if (turn.transposes) std::swap(full.width, full.height);
  const Size least =
      options.draft(image_shape(full.height, full.width, std::min(state.num_components, 3)));
  int factor = 8;
  while (factor > 1 && (full.width / factor < least.width || full.height / factor < least.height)) {
    factor /= 2;
  }
  return {full, factor, turn.mirrors_x, turn.mirrors_y};
}

std::vector<JSAMPROW> rows_of(const Tensor& image) {
  std::vector<JSAMPROW> rows(image.shape()[0]);
  const std::int64_t stride = image.size() / image.shape()[0];
  // libjpeg's row type is not const, even for reading.
  auto* const first = const_cast<JSAMPLE*>(image.data<JSAMPLE>());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = first + (row * stride);
  return rows;
}

/// Collects the output through a small buffer.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr() {
    init_destination = [](j_compress_ptr self) { keep(self, 0); };
    empty_output_buffer = [](j_compress_ptr self) -> boolean {
      keep(self, sizeof(buffer));
      return TRUE;
    };
    term_destination = [](j_compress_ptr self) {
      keep(self, sizeof(buffer) - self->dest->free_in_buffer);
    };
  }

  static void keep(j_compress_ptr self, std::size_t count) {
    auto& to = *static_cast<Destination*>(self->dest);
    if (!try_append(to.file, to.buffer, count)) ERREXIT1(self, JERR_OUT_OF_MEMORY, 0);
    to.next_output_byte = to.buffer;
    to.free_in_buffer = sizeof(buffer);
  }

  std::string file;
  JOCTET buffer[1 << 15];
};

}  // namespace

Decoded decode_jpeg(std::string_view file, const ReadOptions& options) {
  Reader reader("cannot decode the JPEG: ");
  jpeg_decompress_struct& state = reader.state;
  jpeg_progress_mgr progress{.progress_monitor = count_scans};
  reader.escape.guard([&] {
    jpeg_create_decompress(&state);
    state.progress = &progress;
    jpeg_mem_src(&state, reinterpret_cast<const JOCTET*>(file.data()), file.size());
    jpeg_save_markers(&state, JPEG_APP0 + 1, 0xffff);
    jpeg_save_markers(&state, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(&state, TRUE);
  });
  Decoded image;
  read_markers(reader, image);
  if (state.out_color_space == JCS_UNKNOWN) fail("the JPEG is not grey, colour or CMYK");
  check_limit("the image", DType::uint8,
              {state.image_height, state.image_width, state.num_components}, options.max_bytes);
  if (options.draft) {
    image.draft = choose_draft(state, image.orientation, options);
    state.scale_denom = image.draft->factor;
  }
  reader.escape.guard([&] { jpeg_start_decompress(&state); });

  image.tensor = new_image(DType::uint8, state.output_height, state.output_width,
                           state.output_components, options);
  std::vector<JSAMPROW> rows = rows_of(image.tensor);
  reader.escape.guard([&] {
    while (state.output_scanline < rows.size()) {
      jpeg_read_scanlines(&state, &rows[state.output_scanline],
                          rows.size() - state.output_scanline);
    }
    jpeg_finish_decompress(&state);
  });
  if (state.out_color_space == JCS_CMYK) image.tensor = rgb_from_inks(image.tensor, true);
  return image;
}

std::string encode_jpeg(const Tensor& image, const WriteOptions& options) {
  Jpeg<jpeg_compress_struct> writer("cannot encode as JPEG: ");
  jpeg_compress_struct& state = writer.state;
  Destination destination;
  std::vector<JSAMPROW> rows = rows_of(image);
  const std::string& icc = options.color_space.icc;
  writer.escape.guard([&] {
    jpeg_create_compress(&state);
    state.dest = &destination;
    state.image_height = image.shape()[0];
    state.image_width = image.shape()[1];
    state.input_components = static_cast<int>(channels_of(image.shape()));
    state.in_color_space = state.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, options.quality.value_or(default_quality), TRUE);
    jpeg_start_compress(&state, TRUE);
    if (!icc.empty()) {
      jpeg_write_icc_profile(&state, reinterpret_cast<const JOCTET*>(icc.data()), icc.size());
    }
    jpeg_write_scanlines(&state, rows.data(), rows.size());
    jpeg_finish_compress(&state);
  });
  return std::move(destination.file);
}

}  // namespace halfpixel::io
