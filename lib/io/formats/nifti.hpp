// nifti_clib has the headers, their byte orders and the quaternions. Its own reading and writing go
// by file name, through zlib, and print their complaints, so the bytes are moved here.
#pragma once

#include <nifti2_io.h>

#include <cstring>

#include "io/codec.hpp"

namespace halfpixel::io {

struct NiftiType {
  int code;
  DType dtype;
  /// Of a voxel.
  int colors = 1;
};

/// No `DType` is unsigned beyond 16 bits, so the last two are read as int64.
inline constexpr auto nifti_types = std::to_array<NiftiType>({{DT_UINT8, DType::uint8},
                                                              {DT_INT8, DType::int8},
                                                              {DT_INT16, DType::int16},
                                                              {DT_UINT16, DType::uint16},
                                                              {DT_INT32, DType::int32},
                                                              {DT_INT64, DType::int64},
                                                              {DT_FLOAT32, DType::float32},
                                                              {DT_FLOAT64, DType::float64},
                                                              {DT_RGB24, DType::uint8, 3},
                                                              {DT_RGBA32, DType::uint8, 4},
                                                              {DT_UINT32, DType::int32},
                                                              {DT_UINT64, DType::int64}});

/// By their codes.
inline constexpr std::array<std::string_view, 4> nifti_units{"", "m", "mm", "um"};

inline bool means_labels(int intent) {
  return intent == NIFTI_INTENT_LABEL || intent == NIFTI_INTENT_NEURONAME;
}

/// The header of one version as that of the other, but for its size and its mark.
template <class To, class From>
To nifti_header_as(const From& from) {
  To to{};
  // NOLINTBEGIN(bugprone-signed-char-misuse)
  for (int k = 0; k < 8; ++k) {
    to.dim[k] = from.dim[k];
    to.pixdim[k] = from.pixdim[k];
  }
  for (int k = 0; k < 4; ++k) {
    to.srow_x[k] = from.srow_x[k];
    to.srow_y[k] = from.srow_y[k];
    to.srow_z[k] = from.srow_z[k];
  }
  to.datatype = from.datatype;
  to.bitpix = from.bitpix;
  to.vox_offset = from.vox_offset;
  to.scl_slope = from.scl_slope;
  to.scl_inter = from.scl_inter;
  to.cal_min = from.cal_min;
  to.cal_max = from.cal_max;
  to.intent_code = from.intent_code;
  to.intent_p1 = from.intent_p1;
  to.intent_p2 = from.intent_p2;
  to.intent_p3 = from.intent_p3;
  to.dim_info = from.dim_info;
  to.slice_code = from.slice_code;
  to.slice_start = from.slice_start;
  to.slice_end = from.slice_end;
  to.slice_duration = from.slice_duration;
  to.toffset = from.toffset;
  to.xyzt_units = from.xyzt_units;
  to.qform_code = from.qform_code;
  to.sform_code = from.sform_code;
  to.quatern_b = from.quatern_b;
  to.quatern_c = from.quatern_c;
  to.quatern_d = from.quatern_d;
  to.qoffset_x = from.qoffset_x;
  to.qoffset_y = from.qoffset_y;
  to.qoffset_z = from.qoffset_z;
  // NOLINTEND(bugprone-signed-char-misuse)
  std::memcpy(to.descrip, from.descrip, sizeof to.descrip);
  std::memcpy(to.aux_file, from.aux_file, sizeof to.aux_file);
  std::memcpy(to.intent_name, from.intent_name, sizeof to.intent_name);
  return to;
}

Encoded encode_nifti(const Tensor& tensor, const WriteOptions& options);
Encoded encode_gzipped_nifti(const Tensor& tensor, const WriteOptions& options);

}  // namespace halfpixel::io
