#include "io/formats/nifti.hpp"

#include <algorithm>
#include <cmath>

#include "core/element.hpp"
#include "io/bytes.hpp"
#include "io/formats/gzip.hpp"

namespace halfpixel::io {
namespace {

constexpr std::int64_t most_extension_bytes = 64 << 20;
/// Some writers fill a file up to a whole block.
constexpr std::int64_t most_nifti_padding = 512;

[[noreturn]] void refuse_nifti(const auto&... what) {
  fail("the NIfTI header is inconsistent: ", what...);
}

/// A header starts with its own size, which tells its version and its byte order.
std::optional<std::pair<int, std::endian>> nifti_kind(std::string_view head) {
  if (head.size() < 4) return std::nullopt;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::uint32_t size = Cursor(head, order).number(4);
    if (size == sizeof(nifti_1_header)) return std::pair(1, order);
    if (size == sizeof(nifti_2_header)) return std::pair(2, order);
  }
  return std::nullopt;
}

/// A file's bytes from its start, unpacked if they are gzipped.
class NiftiBytes {
 public:
  explicit NiftiBytes(Source& source) : source_(source) {
    if (is_gzip(source.head(2))) packed_.emplace(source);
  }

  [[nodiscard]] std::int64_t position() const { return position_; }

  std::int64_t read_some(void* to, std::int64_t count) {
    const std::int64_t done = packed_ ? packed_->read(static_cast<std::byte*>(to), count)
                                      : source_.read_at(position_, to, count);
    position_ += done;
    return done;
  }

  void read(void* to, std::int64_t count) {
    if (read_some(to, count) < count) fail_truncated();
  }

  void skip_to(std::int64_t position) {
    if (!packed_) position_ = position;
    std::array<std::byte, 1 << 16> passed;
    while (position_ < position)
      read(passed.data(), std::min(position - position_, std::ssize(passed)));
  }

  /// Refuses at once a file that cannot hold so many bytes.
  void expect(std::int64_t total) {
    constexpr std::int64_t best_ratio = 1032;
    const std::optional<std::int64_t> size = source_.size();
    if (!size || *size >= (packed_ ? total / best_ratio : total)) return;
    fail("the file is truncated: its header declares ", total, " bytes, and it has ", *size);
  }

 private:
  Source& source_;
  std::optional<GzipReader> packed_;
  std::int64_t position_ = 0;
};

/// The rows are those of the world.
WorldTransform transform_of(const nifti_dmat44& matrix, int space) {
  WorldTransform transform{.space = space};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t k = 0; k < 3; ++k) transform.steps.at(k).at(row) = matrix.m[row][k];
    transform.origin.at(row) = matrix.m[row][3];
    if (!std::ranges::all_of(matrix.m[row], [](double part) { return std::isfinite(part); }))
      refuse_nifti("its qform or sform is not finite");
  }
  return transform;
}

void read_grid(const nifti_2_header& header, Scan& scan) {
  Triple& sizes = scan.spacing;
  for (std::size_t k = 0; k < 3; ++k)
    sizes.at(k) = std::isfinite(header.pixdim[k + 1]) ? std::abs(header.pixdim[k + 1]) : 0;
  NiftiFacts& facts = *scan.nifti;
  if (header.qform_code > 0) {
    const Triple turn{header.quatern_b, header.quatern_c, header.quatern_d};
    if (std::hypot(turn[0], turn[1], turn[2]) > 1.001) refuse_nifti("its qform is no rotation");
    facts.qform =
        transform_of(nifti_quatern_to_dmat44(turn[0], turn[1], turn[2], header.qoffset_x,
                                             header.qoffset_y, header.qoffset_z, sizes[0], sizes[1],
                                             sizes[2], header.pixdim[0] < 0 ? -1 : 1),
                     header.qform_code);
  }
  if (header.sform_code <= 0) return;
  nifti_dmat44 matrix{};
  for (int k = 0; k < 4; ++k) {
    matrix.m[0][k] = header.srow_x[k];
    matrix.m[1][k] = header.srow_y[k];
    matrix.m[2][k] = header.srow_z[k];
  }
  facts.sform = transform_of(matrix, header.sform_code);
  const Triple lengths = facts.sform->lengths();
  for (std::size_t k = 0; k < 3; ++k) {
    if (lengths.at(k) == 0 && header.dim[k + 1] > 1) refuse_nifti("its sform has an empty axis");
    // Those who write only an sform often leave the sizes as they were.
    const bool is_stale =
        !facts.qform && std::abs(sizes.at(k) - lengths.at(k)) > 1e-4 * sizes.at(k);
    if (is_stale || sizes.at(k) == 0) sizes.at(k) = lengths.at(k);
  }
}

/// As in nifti_clib, the list ends at the first entry that makes no sense.
void read_extensions(std::string_view bytes, std::endian order, NiftiFacts& facts) {
  constexpr std::array with_grids{NIFTI_ECODE_AFNI, NIFTI_ECODE_JIMDIMINFO, NIFTI_ECODE_FREESURFER};
  if (bytes.size() < 4 || bytes[0] == 0) return;
  Cursor at(bytes.substr(4), order);
  while (at.rest().size() >= 8) {
    const std::size_t size = at.number(4);
    const auto code = static_cast<int>(at.number(4));
    if (size < 8 || size - 8 > at.rest().size()) break;
    if (code == NIFTI_ECODE_CIFTI) fail("is a CIFTI file, which holds no grid of voxels");
    (std::ranges::count(with_grids, code) != 0 ? facts.grid_extensions : facts.extensions)
        .push_back({code, std::string(at.take(size - 8))});
  }
}

class NiftiDecoder final : public Decoder {
 public:
  NiftiDecoder(Source& source, const DecodeOptions& options) : bytes_(source) {
    Scan& scan = header_.scan.emplace();
    read_fields(scan.nifti.emplace());
    read_type();
    read_shape(scan, options);
    read_grid(fields_, scan);
    const unsigned units = fields_.xyzt_units;
    if ((units & 7U) < nifti_units.size()) scan.unit = nifti_units.at(units & 7U);
    const unsigned time_unit = units & 0x38U;
    if (time_unit >= NIFTI_UNITS_SEC && time_unit <= NIFTI_UNITS_USEC && fields_.pixdim[4] > 0)
      scan.seconds_per_frame = as_typed(fields_.pixdim[4]) / std::pow(1e3, (time_unit >> 3U) - 1);
    scan.labels = means_labels(fields_.intent_code);

    std::string extensions(fields_.vox_offset - bytes_.position(), '\0');
    bytes_.read(extensions.data(), std::ssize(extensions));
    read_extensions(extensions, order_, *scan.nifti);
  }

 private:
  template <class Fields>
  Fields read_header(std::string_view start, int version) {
    Fields fields{};
    auto* const bytes = reinterpret_cast<char*>(&fields);
    start.copy(bytes, start.size());
    bytes_.read(bytes + start.size(), sizeof fields - start.size());
    if (order_ != std::endian::native) swap_nifti_header(&fields, version);
    if (std::string_view(fields.magic, 3) != concat("n+", version))
      fail("is the header of a .hdr and .img pair, or damaged; save the scan as one .nii file");
    if (!(fields.vox_offset >= 0 && fields.vox_offset <= most_extension_bytes))
      refuse_nifti("its voxels start at byte ", static_cast<double>(fields.vox_offset));
    return fields;
  }

  void read_fields(NiftiFacts& facts) {
    std::string start(4, '\0');
    start.resize(bytes_.read_some(start.data(), 4));
    const auto kind = nifti_kind(start);
    if (!kind) fail("is a gzip file that holds no NIfTI scan; unpack it first");
    std::tie(facts.version, order_) = *kind;
    fields_ = facts.version == 2
                  ? read_header<nifti_2_header>(start, 2)
                  : nifti_header_as<nifti_2_header>(read_header<nifti_1_header>(start, 1));
    // Old writers leave it at zero.
    if (fields_.vox_offset == 0) fields_.vox_offset = bytes_.position() + 4;
    if (fields_.vox_offset < bytes_.position()) refuse_nifti("its voxels start inside it");
    if (fields_.dim[0] < 1 || fields_.dim[0] > 7) refuse_nifti(+fields_.dim[0], " axes");
    for (int k = 1; k < 8; ++k) {
      if (k > fields_.dim[0]) fields_.dim[k] = 1;
      if (fields_.dim[k] < 1) refuse_nifti("an axis has the length ", +fields_.dim[k]);
    }
    facts.header.assign(reinterpret_cast<const char*>(&fields_), sizeof fields_);
  }

  void read_type() {
    const auto* const type = std::ranges::find(nifti_types, +fields_.datatype, &NiftiType::code);
    if (type == nifti_types.end()) {
      fail("a NIfTI of type ", +fields_.datatype, " (", nifti_datatype_string(fields_.datatype),
           ") cannot be resized");
    }
    type_ = *type;
    if (fields_.bitpix != 0 && fields_.bitpix != 8 * size_of(type_.dtype) * type_.colors)
      refuse_nifti(+fields_.bitpix, " bits for ", nifti_datatype_string(type_.code));
    header_.dtype = type_.code == DT_UINT32 ? DType::int64 : type_.dtype;

    const double slope = fields_.scl_slope;
    const double intercept = fields_.scl_inter;
    if (slope == 0 || !std::isfinite(slope) || type_.colors > 1) return;
    if (!std::isfinite(intercept)) refuse_nifti("it has a slope, and no finite intercept");
    is_scaled_ = slope != 1 || intercept != 0;
    if (!is_scaled_) return;
    // Beside a large intercept, float32 would merge neighbouring levels.
    const bool fits = size_of(type_.dtype) <= 2 ? std::abs(intercept / slope) < 0x1p20
                                                : type_.dtype == DType::float32 && intercept == 0;
    header_.dtype = fits ? DType::float32 : DType::float64;
    header_.remarks.push_back(concat("the slope and intercept are applied, so the ", type_.dtype,
                                     " voxels are read as ", header_.dtype));
  }

  void read_shape(Scan& scan, const DecodeOptions& options) {
    if (fields_.dim[6] > 1 || fields_.dim[7] > 1 || (fields_.dim[5] > 1 && type_.colors > 1))
      fail("a NIfTI of over five axes, as CIFTI has, cannot be resized");
    Shape all{fields_.dim[5], fields_.dim[4], fields_.dim[3],
              fields_.dim[2], fields_.dim[1], type_.colors};
    const std::int64_t stored = element_count(all) * size_of(type_.dtype);
    end_ = fields_.vox_offset + stored;
    start_ = fields_.vox_offset;
    header_.frames = all[0] * all[1];
    if (options.frame && header_.frames > 1) {
      check_frame(options.frame, header_.frames);
      start_ += *options.frame * (stored / header_.frames);
      all[0] = all[1] = 1;
    }
    constexpr std::string_view letters = "CTDHWC";
    for (std::size_t k = 0; k < all.size(); ++k) {
      const bool is_needed = k == 3 || k == 4 || (k == 2 && fields_.dim[0] > 2);
      if (all[k] == 1 && !is_needed) continue;
      scan.axes += letters[k];
      header_.shape.push_back(all[k]);
    }
    header_.samples = Samples::array;
    check_limit("the scan", header_.dtype, header_.shape, options.max_bytes);
    bytes_.expect(end_);
  }

  template <class Stored, class Sample>
  void convert(const Tensor& stored, std::int64_t count, Sample* to) const {
    const auto* const from = stored.data<Stored>();
    if constexpr (std::is_integral_v<Sample>) {
      std::copy_n(from, count, to);
    } else {
      const double slope = fields_.scl_slope;
      const double intercept = fields_.scl_inter;
      for (std::int64_t k = 0; k < count; ++k)
        to[k] = static_cast<Sample>((static_cast<double>(from[k]) * slope) + intercept);
    }
  }

  template <class Sample>
  void scale(const Tensor& stored, std::int64_t count, Sample* to) const {
    switch (type_.code) {
      case DT_UINT8: return convert<std::uint8_t>(stored, count, to);
      case DT_INT8: return convert<std::int8_t>(stored, count, to);
      case DT_UINT16: return convert<std::uint16_t>(stored, count, to);
      case DT_INT16: return convert<std::int16_t>(stored, count, to);
      case DT_UINT32: return convert<std::uint32_t>(stored, count, to);
      case DT_INT32: return convert<std::int32_t>(stored, count, to);
      case DT_UINT64: return convert<std::uint64_t>(stored, count, to);
      case DT_INT64: return convert<std::int64_t>(stored, count, to);
      case DT_FLOAT32: return convert<float>(stored, count, to);
      default: return convert<double>(stored, count, to);
    }
  }

  void read_stored(std::int64_t count, std::byte* to) {
    bytes_.read(to, count * size_of(type_.dtype));
    convert_byte_order(to, count * size_of(type_.dtype), type_.dtype, order_);
  }

  void read_converted(std::int64_t count, std::byte* to) {
    Tensor piece(type_.dtype, {1 << 15});
    for (std::int64_t done = 0; done < count; done += piece.size()) {
      const std::int64_t part = std::min(piece.size(), count - done);
      read_stored(part, piece.data());
      if (!is_scaled_) {
        convert<std::uint32_t>(piece, part, reinterpret_cast<std::int64_t*>(to) + done);
      } else if (header_.dtype == DType::float32) {
        scale(piece, part, reinterpret_cast<float*>(to) + done);
      } else {
        scale(piece, part, reinterpret_cast<double*>(to) + done);
      }
    }
  }

  /// Reading to the end also verifies a gzipped file's checksum.
  void check_end() {
    bytes_.skip_to(end_);
    std::array<std::byte, most_nifti_padding + 1> rest;
    if (bytes_.read_some(rest.data(), std::ssize(rest)) > most_nifti_padding)
      refuse_nifti("the file holds more than the voxels that it declares");
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    if (first == 0) bytes_.skip_to(start_);
    const std::int64_t samples = count * row_bytes() / size_of(header_.dtype);
    is_scaled_ || type_.code == DT_UINT32 ? read_converted(samples, to) : read_stored(samples, to);
    if (type_.code == DT_UINT64 && !is_scaled_ &&
        std::ranges::min(std::span(reinterpret_cast<std::int64_t*>(to), samples)) < 0) {
      fail("a uint64 voxel is too large for int64");
    }
    if (first + count == rows()) check_end();
  }

  NiftiBytes bytes_;
  std::endian order_ = std::endian::little;
  nifti_2_header fields_{};
  NiftiType type_{};
  bool is_scaled_ = false;
  /// Of the voxels that are wanted, and of all.
  std::int64_t start_ = 0;
  std::int64_t end_ = 0;
};

constexpr Capacity nifti_capacity{.arrays = true, .scans = true, .dtypes = ~types(DType::float16)};

}  // namespace

extern constexpr Codec nifti_codec{
    .name = "NIfTI",
    .extensions = {"nii"},
    .recognizes = [](std::string_view head) { return nifti_kind(head).has_value(); },
    .open = open_as<NiftiDecoder>,
    .encode = encode_nifti,
    .holds = nifti_capacity,
};

extern constexpr Codec gzipped_nifti_codec{
    .name = "gzipped NIfTI",
    .extensions = {"nii.gz"},
    .recognizes = is_gzip,
    .open = open_as<NiftiDecoder>,
    .encode = encode_gzipped_nifti,
    .holds = nifti_capacity,
};

}  // namespace halfpixel::io
