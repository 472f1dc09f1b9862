#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>

// clang-format off: the first needs <cstdio>, and the second needs the first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"
#include "io/formats/escape.hpp"

namespace halfpixel::io {
namespace {

constexpr int default_quality = 90;
/// Real files have about ten. Each takes a pass over the whole image, however few its bytes.
constexpr int most_scans = 500;

struct Trouble : Escape {
  using Escape::Escape;
  /// The file ended, and libjpeg went on as if it had found the end marker.
  bool ran_out = false;
};

Trouble& trouble_of(j_common_ptr self) { return *static_cast<Trouble*>(self->client_data); }

[[noreturn]] void on_error(j_common_ptr self) {
  char message[JMSG_LENGTH_MAX];
  self->err->format_message(self, message);
  trouble_of(self).jump(trouble_of(self).ran_out ? "the file is truncated" : message);
}

/// libjpeg only warns when it makes up pixels, so most warnings are errors here.
void on_message(j_common_ptr self, int level) {
  constexpr std::array harmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM,
                                JWRN_NOT_SEQUENTIAL,  JWRN_BOGUS_ICC,  JWRN_JPEG_EOF};
  if (level >= 0) return;
  if (self->err->msg_code == JWRN_JPEG_EOF) trouble_of(self).ran_out = true;
  if (std::ranges::count(harmless, self->err->msg_code) == 0) on_error(self);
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

  Trouble escape;
  jpeg_error_mgr errors{};
  State state{};
};

void count_scans(j_common_ptr self) {
  if (reinterpret_cast<j_decompress_ptr>(self)->input_scan_number > most_scans) {
    trouble_of(self).jump("too many progressive scans");
  }
}

void read_markers(Jpeg<jpeg_decompress_struct>& reader, Header& image) {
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
  const jpeg_decompress_struct& state = reader.state;
  image.resolution =
      Resolution::in_tiff_unit(state.X_density, state.Y_density, state.density_unit + 1);
  if (!image.resolution) image.resolution = exif_resolution(exif);
  JOCTET* icc = nullptr;
  unsigned size = 0;
  reader.escape.guard([&] { jpeg_read_icc_profile(&reader.state, &icc, &size); });
  const std::unique_ptr<JOCTET, void (*)(void*)> owner(icc, std::free);
  image.color_space.icc.assign(icc, icc + size);
}

/// Whether the scans so far gave every coefficient in full. libjpeg notices a cut within a scan,
/// unless the coding is arithmetic, but not one between scans.
bool has_every_scan(const jpeg_decompress_struct& state) {
  for (int k = 0; k < state.num_components; ++k) {
    if (state.comp_info[k].quant_table == nullptr) return false;
    if (state.coef_bits != nullptr && std::ranges::count(state.coef_bits[k], 0) != DCTSIZE2)
      return false;
  }
  return state.arith_code == FALSE;
}

std::vector<JSAMPROW> rows_of(const std::byte* first, std::int64_t count, std::int64_t stride) {
  std::vector<JSAMPROW> rows(count);
  // libjpeg's row type is not const, even for reading.
  auto* const start = reinterpret_cast<JSAMPLE*>(const_cast<std::byte*>(first));
  for (std::int64_t row = 0; row < count; ++row) rows[row] = start + (row * stride);
  return rows;
}

/// Hands libjpeg the file a piece at a time.
struct Supply : jpeg_source_mgr {
  explicit Supply(Source& file) : jpeg_source_mgr(), source(file) {
    init_source = term_source = [](j_decompress_ptr) {};
    resync_to_restart = jpeg_resync_to_restart;
    fill_input_buffer = [](j_decompress_ptr self) -> boolean {
      auto& supply = *static_cast<Supply*>(self->src);
      if (!supply.try_fill()) ERREXIT(self, JERR_FILE_READ);
      if (supply.bytes_in_buffer > 0) return TRUE;
      static constexpr std::array<JOCTET, 2> end_marker{0xff, JPEG_EOI};
      WARNMS(self, JWRN_JPEG_EOF);
      supply.next_input_byte = end_marker.data();
      supply.bytes_in_buffer = end_marker.size();
      return TRUE;
    };
    skip_input_data = [](j_decompress_ptr self, long count) {
      auto& supply = *static_cast<Supply*>(self->src);
      if (count <= 0) return;
      const long at_hand = std::min(count, static_cast<long>(supply.bytes_in_buffer));
      supply.next_input_byte += at_hand;
      supply.bytes_in_buffer -= at_hand;
      supply.offset += count - at_hand;
    };
  }

  bool try_fill() noexcept {
    try {
      const std::string_view piece = source.from(offset);
      next_input_byte = reinterpret_cast<const JOCTET*>(piece.data());
      bytes_in_buffer = piece.size();
      offset += std::ssize(piece);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  Source& source;
  /// Of the next piece.
  std::int64_t offset = 0;
};

class JpegDecoder final : public Decoder {
 public:
  JpegDecoder(Source& source, const DecodeOptions& options) : supply_(source) {
    source.length();  // Refuses a file that is too long in its own words.
    jpeg_decompress_struct& state = jpeg_.state;
    jpeg_.escape.guard([&] {
      jpeg_create_decompress(&state);
      state.progress = &progress_;
      state.src = &supply_;
      jpeg_save_markers(&state, JPEG_APP0 + 1, 0xffff);
      jpeg_save_markers(&state, JPEG_APP0 + 2, 0xffff);
      jpeg_read_header(&state, TRUE);
    });
    if (jpeg_.escape.ran_out) fail_truncated();
    read_markers(jpeg_, header_);
    if (state.out_color_space == JCS_UNKNOWN) fail("the JPEG is not grey, colour or CMYK");
    if (state.out_color_space == JCS_CMYK) header_.samples = Samples::inks;
    if (options.makes_gray && state.out_color_space == JCS_RGB)
      state.out_color_space = JCS_GRAYSCALE;
    if (options.fast_transform) state.dct_method = JDCT_IFAST;
    declare(DType::uint8, state.image_height, state.image_width,
            state.out_color_space == JCS_GRAYSCALE ? 1 : state.num_components, options);
  }

  bool shrink(int factor) override {
    jpeg_.state.scale_denom = factor;
    jpeg_.escape.guard([&] { jpeg_calc_output_dimensions(&jpeg_.state); });
    header_.shape[0] = jpeg_.state.output_height;
    header_.shape[1] = jpeg_.state.output_width;
    return true;
  }

  void narrow_to(Span rows, Span columns) override {
    // libjpeg interpolates chroma as if the image ended where the crop does.
    constexpr std::int64_t margin = 8;
    // It smooths the blocks of a progressive file across that edge too.
    if (jpeg_has_multiple_scans(&jpeg_.state) == TRUE || jpeg_.state.scale_denom != 1) return;
    wanted_rows_ = rows;
    left_ = std::max<std::int64_t>(columns.begin - margin, 0);
    width_ = std::min(columns.end + margin, header_.shape[1]) - left_;
  }

  void stop_early() override { stops_early_ = true; }

 private:
  /// `to` is the place of the first of them. Rows that are passed over are only entropy-decoded.
  void read_lines(Span part, std::byte* to) {
    if (part.size() <= 0) return;
    jpeg_decompress_struct& state = jpeg_.state;
    std::vector<JSAMPROW> lines =
        rows_of(to + (left_ * channels_of(header_.shape)), part.size(), row_bytes());
    jpeg_.escape.guard([&] {
      if (state.output_scanline < part.begin)
        jpeg_skip_scanlines(&state, part.begin - state.output_scanline);
      for (std::int64_t done = 0; done < part.size();) {
        done += jpeg_read_scanlines(&state, &lines[done], part.size() - done);
      }
    });
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    jpeg_decompress_struct& state = jpeg_.state;
    if (first == 0) {
      jpeg_.escape.guard([&] {
        jpeg_start_decompress(&state);
        if (width_ != 0) jpeg_crop_scanline(&state, &left_, &width_);
      });
    }
    const std::int64_t end = first + count;
    const Span part{std::clamp(wanted_rows_.begin, first, end), std::min(wanted_rows_.end, end)};
    read_lines(part, to + ((part.begin - first) * row_bytes()));
    const bool checks_rest = end == rows() && (!stops_early_ || state.output_scanline == end);
    // Skipping to the very end would leave the rest of the file unchecked.
    if (checks_rest && state.output_scanline < end)
      read_lines({end - 1, end}, to + ((count - 1) * row_bytes()));
    if (jpeg_.escape.ran_out && !has_every_scan(state)) fail_truncated();
    if (checks_rest) jpeg_.escape.guard([&] { jpeg_finish_decompress(&state); });
    if (header_.samples == Samples::inks) complement(to, count * row_bytes());
  }

  Supply supply_;
  Span wanted_rows_{0, JPEG_MAX_DIMENSION};
  bool stops_early_ = false;
  /// The columns that are decoded. Without a width, all are.
  JDIMENSION left_ = 0;
  JDIMENSION width_ = 0;
  Jpeg<jpeg_decompress_struct> jpeg_{"cannot decode the JPEG: "};
  jpeg_progress_mgr progress_{.progress_monitor = count_scans};
};

/// JFIF has whole numbers. Where these would distort the pixels' shape, only that is stated.
void set_density(jpeg_compress_struct& state, const Resolution& resolution) {
  double x = std::round(resolution.x);
  double y = std::round(resolution.y);
  const bool fits = resolution.per_inch && std::min(x, y) >= 1 && std::max(x, y) <= 0xffff &&
                    std::abs((x / y * resolution.y / resolution.x) - 1) < 0.01;
  if (!fits) {
    const double factor = 10000 / std::max(resolution.x, resolution.y);
    x = std::round(resolution.x * factor);
    y = std::round(resolution.y * factor);
  }
  state.density_unit = fits ? 1 : 0;
  state.X_density = static_cast<UINT16>(std::max(x, 1.0));
  state.Y_density = static_cast<UINT16>(std::max(y, 1.0));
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

Encoded encode_jpeg(const Tensor& image, const WriteOptions& options) {
  Jpeg<jpeg_compress_struct> writer("cannot encode as JPEG: ");
  jpeg_compress_struct& state = writer.state;
  Destination destination;
  std::vector<JSAMPROW> rows =
      rows_of(image.data(), image.shape()[0], image.size() / image.shape()[0]);
  const std::string exif = std::string("Exif\0\0", 6) + exif_block(options.orientation);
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
    if (options.resolution) set_density(state, *options.resolution);
    jpeg_start_compress(&state, TRUE);
    if (options.orientation.turns()) {
      jpeg_write_marker(&state, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()),
                        exif.size());
    }
    if (!icc.empty()) {
      jpeg_write_icc_profile(&state, reinterpret_cast<const JOCTET*>(icc.data()), icc.size());
    }
    jpeg_write_scanlines(&state, rows.data(), rows.size());
    jpeg_finish_compress(&state);
  });
  return {std::move(destination.file)};
}

}  // namespace

extern constexpr Codec jpeg_codec{
    .name = "JPEG",
    .extensions = {"jpg", "jpeg", "jfif"},
    .recognizes = [](std::string_view head) { return head.starts_with("\xff\xd8\xff"); },
    .open = open_as<JpegDecoder>,
    .encode = encode_jpeg,
    .holds = {.longest_side = JPEG_MAX_DIMENSION,
              .icc = true,
              .orientation = true,
              .resolution = true},
    .loss = Loss::always,
};

}  // namespace halfpixel::io
