#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/formats/tiff_handle.hpp"

namespace halfpixel::io {
namespace {

/// Whether libtiff knows these, and so how it passes them, depends on its version.
enum Tag : std::uint16_t {
  pixel_scale = 33550,
  tie_points = 33922,
  transformation = 34264,
  geo_keys = 34735,
  geo_numbers = 34736,
  geo_text = 34737,
  gdal_metadata = 42112,
  gdal_nodata = 42113,
  camera_model = 50844,
};

template <class List>
constexpr TIFFDataType type_of = std::is_same_v<List, std::string>           ? TIFF_ASCII
                                 : std::is_same_v<List, std::vector<double>> ? TIFF_DOUBLE
                                                                             : TIFF_SHORT;

template <class List>
void read_list(const Tiff& tiff, Tag tag, List& list) {
  const TIFFField* const field = TIFFFindField(tiff, tag, type_of<List>);
  if (field == nullptr) return;
  const typename List::value_type* values = nullptr;
  std::uint32_t count = 0;
  if (TIFFFieldPassCount(field) == 0) {
    TIFFGetField(tiff, tag, &values);
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(tiff, tag, &count, &values);
  } else {
    std::uint16_t short_count = 0;
    TIFFGetField(tiff, tag, &short_count, &values);
    count = short_count;
  }
  if (values == nullptr) return;
  list.assign(values, values + count);
  if constexpr (type_of<List> == TIFF_ASCII)
    list = std::string(count == 0 && TIFFFieldPassCount(field) == 0 ? values : list.c_str());
}

template <class List>
void write_list(Tiff& tiff, Tag tag, const List& list) {
  if (list.empty()) return;
  constexpr bool is_text = type_of<List> == TIFF_ASCII;
  constexpr short length = is_text ? TIFF_VARIABLE : TIFF_VARIABLE2;
  static std::string name = "GeoTIFF";
  const TIFFFieldInfo info{tag,          length, length,   type_of<List>,
                           FIELD_CUSTOM, 1,      !is_text, name.data()};
  tiff.check(TIFFMergeFieldInfo(tiff, &info, 1) == 0);
  if (TIFFFieldPassCount(TIFFFieldWithTag(tiff, tag)) == 0) {
    tiff.set(tag, list.data());
  } else {
    tiff.set(tag, static_cast<std::uint32_t>(list.size() + (is_text ? 1 : 0)), list.data());
  }
}

/// The statistics that GDAL keeps beside the bands' descriptions are of the input alone.
std::string without_statistics(std::string_view xml) {
  constexpr std::string_view start = "<Item name=\"STATISTICS_";
  constexpr std::string_view end = "</Item>";
  std::string kept;
  for (std::size_t at = xml.find(start); at != xml.npos; at = xml.find(start)) {
    const std::size_t close = xml.find(end, at);
    if (close == xml.npos) break;
    kept += xml.substr(0, at);
    xml.remove_prefix(close + end.size());
  }
  return kept.append(xml);
}

std::optional<double> parse_nodata(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

void read_geotiff(const Tiff& tiff, Metadata& metadata) {
  Georeference place;
  read_list(tiff, pixel_scale, place.scale);
  read_list(tiff, tie_points, place.tie_points);
  read_list(tiff, transformation, place.matrix);
  read_list(tiff, geo_keys, place.keys);
  read_list(tiff, geo_numbers, place.key_numbers);
  read_list(tiff, geo_text, place.key_text);
  if (!place.tie_points.empty() || !place.matrix.empty() || !place.keys.empty()) {
    metadata.georeference = std::move(place);
  }
  std::string nodata;
  read_list(tiff, gdal_nodata, nodata);
  metadata.nodata = parse_nodata(nodata);
  read_list(tiff, gdal_metadata, metadata.band_descriptions);
  metadata.band_descriptions = without_statistics(metadata.band_descriptions);
  std::vector<double> coefficients;
  read_list(tiff, camera_model, coefficients);
  if (!coefficients.empty()) metadata.left_behind.emplace_back("the RPC camera model");
}

}  // namespace

void read_metadata(const Tiff& tiff, Metadata& metadata) {
  metadata.orientation = {tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION, 1)};
  std::uint32_t icc_size = 0;
  const char* icc = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &icc_size, &icc) != 0)
    metadata.color_space.icc.assign(icc, icc_size);
  metadata.resolution = Resolution::in_tiff_unit(
      tiff.field<float>(TIFFTAG_XRESOLUTION, 0), tiff.field<float>(TIFFTAG_YRESOLUTION, 0),
      tiff.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH));
  read_geotiff(tiff, metadata);
}

void write_metadata(Tiff& tiff, const Metadata& metadata) {
  if (metadata.orientation.turns()) tiff.set(TIFFTAG_ORIENTATION, metadata.orientation.tag);
  if (const std::string& icc = metadata.color_space.icc; !icc.empty()) {
    tiff.set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(icc.size()), icc.data());
  }
  if (const std::optional<Resolution>& resolution = metadata.resolution) {
    tiff.set(TIFFTAG_XRESOLUTION, resolution->x);
    tiff.set(TIFFTAG_YRESOLUTION, resolution->y);
    tiff.set(TIFFTAG_RESOLUTIONUNIT, resolution->per_inch ? RESUNIT_INCH : RESUNIT_NONE);
  }
  if (const std::optional<Georeference>& place = metadata.georeference) {
    write_list(tiff, pixel_scale, place->scale);
    write_list(tiff, tie_points, place->tie_points);
    write_list(tiff, transformation, place->matrix);
    write_list(tiff, geo_keys, place->keys);
    write_list(tiff, geo_numbers, place->key_numbers);
    write_list(tiff, geo_text, place->key_text);
  }
  write_list(tiff, gdal_metadata, metadata.band_descriptions);
  if (const std::optional<double> nodata = metadata.nodata) {
    write_list(tiff, gdal_nodata, std::isnan(*nodata) ? "nan" : to_text(*nodata));
  }
}

}  // namespace halfpixel::io
