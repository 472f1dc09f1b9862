#include <algorithm>
#include <cmath>

#include "io/bytes.hpp"
#include "io/formats/gzip.hpp"
#include "io/formats/nifti.hpp"

namespace halfpixel::io {
namespace {

/// The voxels as the file has them: the tensor's own memory, where that is in order.
class NiftiVoxels {
 public:
  NiftiVoxels(const Tensor& tensor, const Scan& scan, int stored_type)
      : view_(in_scan_order(tensor.view(), scan.axes)) {
    if (view_.dtype == DType::boolean) view_.dtype = DType::uint8;
    const std::int64_t colors = view_.shape[5];
    if (colors > 1 && (view_.dtype != DType::uint8 || colors == 2 || colors > 4))
      view_ = view_.transposed(std::array{5, 1, 2, 3, 4, 0});
    if (!view_.is_dense()) hold(Tensor(view_));
    type_ = std::ranges::find_if(nifti_types, [&](const NiftiType& type) {
              return type.dtype == view_.dtype && type.colors == view_.shape[5];
            })->code;
    if (type_ == DT_INT64 && stored_type == DT_UINT32) narrow_if_possible();
  }

  [[nodiscard]] std::string_view bytes() const {
    return {static_cast<const char*>(view_.data),
            static_cast<std::size_t>(element_count(view_.shape) * size_of(view_.dtype))};
  }
  [[nodiscard]] bool is_copy() const { return copy_.size() > 0; }

  void describe(nifti_2_header& header, bool has_depth) const {
    // A length of 1 that the input listed is listed again, unless --frame made it.
    const bool lists_too_many = header.dim[4] * header.dim[5] > view_.shape[0] * view_.shape[1];
    header.dim[0] = std::max<std::int64_t>(lists_too_many ? 0 : +header.dim[0], has_depth ? 3 : 2);
    for (int k = 1; k < 8; ++k) {
      header.dim[k] = k <= 5 ? view_.shape[5 - k] : 1;
      if (header.dim[k] > 1 && header.dim[0] < k) header.dim[0] = k;
    }
    header.datatype = static_cast<std::int16_t>(type_);
    header.bitpix = static_cast<std::int16_t>(8 * size_of(view_.dtype) * view_.shape[5]);
  }

 private:
  void hold(Tensor tensor) {
    copy_ = std::move(tensor);
    view_ = copy_.view();
  }

  /// Few programs read int64.
  void narrow_if_possible() {
    const std::span wide(static_cast<const std::int64_t*>(view_.data), element_count(view_.shape));
    if (!std::ranges::all_of(wide, std::in_range<std::uint32_t, std::int64_t>)) return;
    Tensor narrow(DType::int32, view_.shape);
    std::ranges::copy(wide, narrow.data<std::uint32_t>());
    hold(std::move(narrow));
    type_ = DT_UINT32;
  }

  View view_;
  Tensor copy_;
  int type_ = 0;
};

nifti_dmat44 matrix_of(const WorldTransform& transform, double factor) {
  nifti_dmat44 matrix{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t k = 0; k < 3; ++k) matrix.m[row][k] = transform.steps.at(k).at(row) * factor;
    matrix.m[row][3] = transform.origin.at(row) * factor;
  }
  return matrix;
}

void write_grid(const Scan& scan, nifti_2_header& header) {
  // Other units become the nearest that NIfTI has.
  const std::optional<double> length = millimetres_in(scan.unit);
  std::string_view unit = length ? std::string_view(scan.unit) : "";
  if (std::ranges::count(nifti_units, unit) == 0) unit = *length < 1 ? "um" : "mm";
  const double factor = length ? *length / *millimetres_in(unit) : 1;
  header.xyzt_units = (header.xyzt_units & 0x38) +
                      static_cast<int>(std::ranges::find(nifti_units, unit) - nifti_units.begin());

  Triple sizes = scan.spacing;
  double handedness = 1;
  if (const std::optional<WorldTransform>& qform = scan.nifti->qform) {
    Triple turn{};
    Triple origin{};
    nifti_dmat44_to_quatern(matrix_of(*qform, factor), turn.data(), &turn[1], &turn[2],
                            origin.data(), &origin[1], &origin[2], nullptr, nullptr, nullptr,
                            &handedness);
    header.qform_code = qform->space;
    header.quatern_b = turn[0];
    header.quatern_c = turn[1];
    header.quatern_d = turn[2];
    header.qoffset_x = origin[0];
    header.qoffset_y = origin[1];
    header.qoffset_z = origin[2];
  }
  header.pixdim[0] = handedness;
  for (std::size_t k = 0; k < 3; ++k) {
    if (sizes.at(k) == 0 && scan.nifti->qform) sizes.at(k) = scan.nifti->qform->lengths().at(k);
    header.pixdim[k + 1] = sizes.at(k) * factor;
  }
  if (const std::optional<WorldTransform>& sform = scan.nifti->sform) {
    const nifti_dmat44 matrix = matrix_of(*sform, factor);
    header.sform_code = sform->space;
    for (int k = 0; k < 4; ++k) {
      header.srow_x[k] = matrix.m[0][k];
      header.srow_y[k] = matrix.m[1][k];
      header.srow_z[k] = matrix.m[2][k];
    }
  }
}

/// Takes out of the input's header what no longer holds.
void revise(const Scan& scan, nifti_2_header& header) {
  header.scl_slope = 1;
  header.scl_inter = 0;
  if (!scan.keeps_values) header.cal_min = header.cal_max = 0;
  if (means_labels(header.intent_code)
          ? !scan.labels
          : header.intent_code <= NIFTI_LAST_STATCODE && !scan.keeps_values) {
    header.intent_code = NIFTI_INTENT_NONE;
    header.intent_p1 = header.intent_p2 = header.intent_p3 = 0;
    std::ranges::fill(header.intent_name, 0);
  }
  // Two bits each name the axes of frequency, phase and slices, from 1.
  const auto info = static_cast<std::uint8_t>(header.dim_info);
  const unsigned slices = (info >> 4U) & 3U;
  if (scan.moved.at(slices == 0 ? 2 : slices - 1)) {
    header.slice_code = 0;
    header.slice_start = header.slice_end = 0;
    header.slice_duration = 0;
  }
  if (scan.swapped_xy)
    header.dim_info = static_cast<char>(((info & 0x15U) << 1U) | ((info & 0x2aU) >> 1U));
}

nifti_2_header header_to_start_from(const Scan& scan) {
  nifti_2_header header{};
  if (scan.nifti->header.copy(reinterpret_cast<char*>(&header), sizeof header) != 0) return header;
  for (int k = 4; k < 8; ++k) header.pixdim[k] = 1;
  if (scan.seconds_per_frame > 0) {
    header.pixdim[4] = scan.seconds_per_frame;
    header.xyzt_units = NIFTI_UNITS_SEC;
  }
  return header;
}

std::string extension_bytes(const NiftiFacts& facts) {
  std::string bytes(4, '\0');
  for (const auto* list : {&facts.extensions, &facts.grid_extensions}) {
    for (const auto& [code, content] : *list) {
      const std::size_t size = (content.size() + 8 + 15) / 16 * 16;
      const std::array start{static_cast<std::int32_t>(size), code};
      bytes[0] = 1;
      bytes.append(reinterpret_cast<const char*>(start.data()), sizeof start);
      bytes.append(content).append(size - 8 - content.size(), '\0');
    }
  }
  return bytes;
}

template <class Fields>
std::string finished_header(Fields fields, std::string_view mark, const std::string& extensions) {
  fields.sizeof_hdr = sizeof fields;
  fields.vox_offset = static_cast<decltype(fields.vox_offset)>(sizeof fields + extensions.size());
  mark.copy(fields.magic, sizeof fields.magic);
  return std::string(reinterpret_cast<const char*>(&fields), sizeof fields) + extensions;
}

/// The file's header, and its voxels.
std::pair<std::string, NiftiVoxels> nifti_parts(const Tensor& tensor, const WriteOptions& options) {
  if (!options.scan || !options.scan->nifti) fail("NIfTI holds scans; name an image or .npy");
  const Scan& scan = *options.scan;
  nifti_2_header header = header_to_start_from(scan);
  NiftiVoxels voxels(tensor, scan, header.datatype);
  voxels.describe(header, scan.axes.find('D') != std::string::npos);
  // Without this, ITK refuses a fifth axis.
  if (scan.nifti->header.empty() && header.dim[5] > 1) header.intent_code = NIFTI_INTENT_VECTOR;
  write_grid(scan, header);
  revise(scan, header);

  const std::string extensions = extension_bytes(*scan.nifti);
  const bool fits_first_version = std::ranges::max(tensor.shape()) <= INT16_MAX;
  return {scan.nifti->version == 1 && fits_first_version
              ? finished_header(nifti_header_as<nifti_1_header>(header), "n+1", extensions)
              : finished_header(header, {"n+2\0\r\n\x1a\n", 8}, extensions),
          std::move(voxels)};
}

}  // namespace

Encoded encode_nifti(const Tensor& tensor, const WriteOptions& options) {
  auto [header, voxels] = nifti_parts(tensor, options);
  if (voxels.is_copy()) return {std::move(header += voxels.bytes())};
  return {std::move(header), voxels.bytes()};
}

Encoded encode_gzipped_nifti(const Tensor& tensor, const WriteOptions& options) {
  const auto [header, voxels] = nifti_parts(tensor, options);
  return {gzipped(std::array<std::string_view, 2>{header, voxels.bytes()}, options.threads)};
}

}  // namespace halfpixel::io
