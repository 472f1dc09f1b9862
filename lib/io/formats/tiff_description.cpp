#include "io/formats/tiff_description.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace halfpixel::io {
namespace {

using Text = std::string_view;
using Entries = std::map<Text, Text>;

constexpr std::int64_t most_planes = 1 << 22;
/// In the order of `Counts`.
constexpr Text stack_letters = "TCD";
using Counts = std::array<std::int64_t, 3>;

Text entry_of(const Entries& entries, Text key, Text fallback = {}) {
  const auto found = entries.find(key);
  return found == entries.end() ? fallback : found->second;
}

double number_of(const Entries& entries, Text key, double fallback) {
  const Text text = entry_of(entries, key);
  double number = 0;
  const bool is_read = std::from_chars(text.begin(), text.end(), number).ec == std::errc{};
  return is_read && std::isfinite(number) ? number : fallback;
}

/// -1 for what cannot be one.
std::int64_t count_of(const Entries& entries, Text key, double fallback) {
  const double count = number_of(entries, key, fallback);
  return count >= 0 && count <= most_planes ? static_cast<std::int64_t>(count) : -1;
}

std::string unit_named(Text name) {
  constexpr auto microns = std::to_array<Text>(
      {"micron", "microns", "\\u00B5m", "\\u00b5m", "µm", "μm", "\xb5m", "&#181;m", "&#xB5;m"});
  if (std::ranges::count(microns, name) != 0) return "um";
  if (name == "meter") return "m";
  if (name == "in") return "inch";
  const bool is_plain = std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
  return is_plain && name != "unit" ? std::string(name) : "";
}

/// Puts every size in the unit of X.
void unite_units(const std::array<std::string, 3>& units, Scan& scan) {
  scan.unit = units[0];
  for (std::size_t k = 1; k < 3; ++k) {
    if (units.at(k) == units[0]) continue;
    const std::optional<double> own = millimetres_in(units.at(k));
    const std::optional<double> common = millimetres_in(units[0]);
    scan.spacing.at(k) *= own && common ? *own / *common : 0;
  }
}

/// `order` has the three letters, with the one that changes from page to page first.
void set_planes(const Counts& counts, Text order, StackDescription& stack) {
  const auto [times, channels, slices] = counts;
  if (std::ranges::min(counts) < 1 || times * channels > most_planes / slices) {
    stack.obstacle = "a TIFF stack whose description is damaged";
    return;
  }
  Counts strides{};
  std::int64_t stride = 1;
  for (const char letter : order) {
    const std::size_t axis = stack_letters.find(letter);
    strides.at(axis) = std::exchange(stride, stride * counts.at(axis));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (counts.at(axis) == 1) continue;
    stack.scan.axes += stack_letters[axis];
    stack.lengths.push_back(counts.at(axis));
  }
  for (std::int64_t plane = 0; plane < stride; ++plane) {
    stack.pages.push_back((plane / slices / channels * strides[0]) +
                          (plane / slices % channels * strides[1]) + (plane % slices * strides[2]));
  }
}

/// A tag's fraction reaches us as float32, whose last digit is noise.
double pixel_size(const Tiff& tiff, ttag_t tag) {
  const double per_unit = tiff.field<float>(tag, 0);
  if (per_unit <= 0 || !std::isfinite(per_unit)) return 0;
  const double scale = std::pow(10, 5 + std::ceil(std::log10(per_unit)));
  const double plain = std::round(scale / per_unit) / scale;
  return std::abs((plain * per_unit) - 1) < 2e-7 ? plain : 1 / per_unit;
}

StackDescription from_imagej(Text text, const Tiff& tiff, std::int64_t pages) {
  constexpr auto lasting = std::to_array<Text>({"mode", "loop", "fps", "finterval", "tunit"});
  constexpr auto of_values =
      std::to_array<Text>({"min", "max", "cf", "c0", "c1", "c2", "c3", "c4", "vunit"});
  StackDescription stack{.may_share_a_directory = true};
  Scan& scan = stack.scan;
  Entries entries;
  for (const Text line : split(text, '\n')) {
    const Text key = line.substr(0, line.find('='));
    if (key == line) continue;
    entries.emplace(key, line.substr(key.size() + 1));
    if (std::ranges::count(lasting, key) != 0) scan.stack.lines += concat(line, "\n");
    if (std::ranges::count(of_values, key) != 0) scan.stack.value_lines += concat(line, "\n");
  }
  const std::int64_t images = count_of(entries, "images", static_cast<double>(pages));
  Counts counts{count_of(entries, "frames", 1), count_of(entries, "channels", 1),
                count_of(entries, "slices", 1)};
  // A plane that was taken out of a stack may still name its axes.
  if (counts == Counts{1, 1, 1} || images == 1) counts = {1, 1, images};
  set_planes(counts, "CDT", stack);
  if (stack.obstacle.empty() && std::ssize(stack.pages) != images)
    stack.obstacle = "an ImageJ stack whose axes do not match its number of images";

  const Text unit = entry_of(entries, "unit", "pixel");
  if (!unit.starts_with("pixel") || entries.contains("spacing")) {
    scan.spacing = {pixel_size(tiff, TIFFTAG_XRESOLUTION), pixel_size(tiff, TIFFTAG_YRESOLUTION),
                    std::abs(number_of(entries, "spacing", 1))};
    std::replace(scan.spacing.begin(), scan.spacing.end() - 1, 0.0, 1.0);
    unite_units({unit_named(unit), unit_named(entry_of(entries, "yunit", unit)),
                 unit_named(entry_of(entries, "zunit", unit))},
                scan);
  }
  scan.stack.origin = {number_of(entries, "xorigin", 0), number_of(entries, "yorigin", 0),
                       number_of(entries, "zorigin", 0)};
  if (entry_of(entries, "tunit", "s").starts_with('s'))
    scan.seconds_per_frame = number_of(entries, "finterval", 0);
  return stack;
}

/// The attributes of each XML element of that name, whatever its namespace.
std::vector<Entries> elements_named(Text xml, Text name) {
  std::vector<Entries> elements;
  for (std::size_t at = 0; (at = xml.find('<', at)) != Text::npos;) {
    const std::size_t end = std::min(xml.find_first_of(" \t\r\n/><", ++at), xml.size());
    const Text own = xml.substr(at, end - at);
    if (own.substr(own.find(':') + 1) != name) continue;
    Entries& attributes = elements.emplace_back();
    for (at = end;;) {
      const std::size_t open = xml.find_first_of("\"'><", at);
      if (open == Text::npos || xml[open] == '>' || xml[open] == '<') break;
      const std::size_t close = xml.find(xml[open], open + 1);
      if (close == Text::npos) return elements;
      Text key = xml.substr(at, open - at);
      key.remove_prefix(std::min(key.find_first_not_of(" \t\r\n"), key.size()));
      attributes.emplace(key.substr(0, key.find_first_of(" =")),
                         xml.substr(open + 1, close - open - 1));
      at = close + 1;
    }
  }
  return elements;
}

/// TiffData elements may put any plane on any page. False unless they cover each plane once.
bool follow_tiff_data(Text xml, const Counts& counts, std::int64_t pages, StackDescription& stack) {
  const std::vector<Entries> runs = elements_named(xml, "TiffData");
  if (runs.empty()) return true;
  const std::int64_t planes = std::ssize(stack.pages);
  std::vector<std::int64_t> page_at(planes, -1);
  for (const Entries& run : runs) {
    std::int64_t plane = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t index =
          count_of(run, std::array{"FirstT", "FirstC", "FirstZ"}.at(axis), 0);
      if (index < 0 || index >= counts.at(axis)) return false;
      plane = (plane * counts.at(axis)) + index;
    }
    const std::int64_t first = stack.pages[plane];
    const std::int64_t page = count_of(run, "IFD", 0);
    const std::int64_t count =
        count_of(run, "PlaneCount", run.contains("IFD") ? 1 : static_cast<double>(planes));
    if (page < 0 || first + count > planes || page + count > pages) return false;
    for (std::int64_t k = 0; k < count; ++k) {
      if (std::exchange(page_at[first + k], page + k) != -1) return false;
    }
  }
  for (std::int64_t& page : stack.pages) page = page_at[page];
  return std::ranges::count(page_at, -1) == 0;
}

std::optional<StackDescription> from_ome(Text xml, const Tiff& tiff, std::int64_t pages) {
  const std::vector<Entries> images = elements_named(xml, "Pixels");
  if (images.empty()) return std::nullopt;
  const Entries& pixels = images[0];
  StackDescription stack;
  Scan& scan = stack.scan;
  scan.stack.is_ome = true;
  std::array<std::string, 3> units;
  for (std::size_t k = 0; k < 3; ++k) {
    const std::string key = concat("PhysicalSize", "XYZ"[k]);
    scan.spacing.at(k) = std::abs(number_of(pixels, key, 0));
    units.at(k) = unit_named(entry_of(pixels, key + "Unit", "um"));
  }
  unite_units(units, scan);
  const Text time_unit = entry_of(pixels, "TimeIncrementUnit", "s");
  scan.seconds_per_frame = number_of(pixels, "TimeIncrement", 0) *
                           (time_unit == "s" ? 1 : (time_unit == "ms" ? 1e-3 : 0));
  // One plane of a set of files is a picture.
  if (pages == 1) return stack;
  for (const Entries& channel : elements_named(xml, "Channel"))
    scan.stack.channel_names.emplace_back(entry_of(channel, "Name"));

  std::string order(entry_of(pixels, "DimensionOrder", "XYZCT"));
  std::erase_if(order, [](char letter) { return letter == 'X' || letter == 'Y'; });
  std::ranges::replace(order, 'Z', 'D');
  const int colors = std::max<int>(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1), 1);
  const Counts counts{count_of(pixels, "SizeT", 1), count_of(pixels, "SizeC", 1) / colors,
                      count_of(pixels, "SizeZ", 1)};
  set_planes(std::ranges::is_permutation(order, stack_letters) ? counts : Counts{}, order, stack);
  if (images.size() > 1) {
    stack.obstacle = "an OME-TIFF of several images";
  } else if (std::ssize(stack.pages) == pages && !follow_tiff_data(xml, counts, pages, stack)) {
    stack.obstacle = "an OME-TIFF whose planes are not all in this file";
  }
  return stack;
}

/// tifffile's JSON has the array's shape, and perhaps letters for its axes.
std::optional<StackDescription> from_shape(Text json, const Tiff& tiff, std::int64_t pages) {
  const auto between = [&](Text start, char closer) {
    const Text rest = json.substr(std::min(json.find(start), json.size()));
    return rest.empty() ? rest
                        : rest.substr(start.size(), rest.find(closer, start.size()) - start.size());
  };
  Shape shape;
  for (const Text length : split(between("\"shape\": [", ']'), ','))
    shape.push_back(count_of({{"", length}}, "", -1));
  if (std::ranges::min(shape) < 1) return std::nullopt;
  // What a page holds is taken off the end.
  double left = static_cast<double>(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0)) *
                tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0) *
                tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  for (; left > 1 && !shape.empty(); shape.pop_back()) left /= static_cast<double>(shape.back());
  std::string order(between("\"axes\": \"", '"').substr(0, shape.size()));
  std::ranges::replace(order, 'Z', 'D');
  order.resize(shape.size(), '?');
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) order.erase(axis, 1);
  }
  std::erase(shape, 1);
  StackDescription stack{.may_share_a_directory = json.find("\"truncated\": true") != Text::npos};
  // Arrays that were appended one by one each have a description of their own.
  if (left != 1 || (shape.empty() && pages > 1)) return std::nullopt;
  if (pages == 1 && !stack.may_share_a_directory) return std::nullopt;
  if (shape.size() > 3) return StackDescription{.obstacle = "a TIFF stack of over five axes"};
  if (!std::ranges::all_of(order, [&](char letter) {
        return stack_letters.find(letter) != Text::npos && std::ranges::count(order, letter) == 1;
      })) {
    order = stack_letters.substr(3 - shape.size());
  }
  Counts counts{1, 1, 1};
  for (std::size_t k = 0; k < shape.size(); ++k) counts.at(stack_letters.find(order[k])) = shape[k];
  std::ranges::reverse(order);
  set_planes(counts, order, stack);
  return stack;
}

std::string imagej_text(const Scan& scan, const Counts& counts) {
  const auto [times, channels, slices] = counts;
  std::string text = concat("ImageJ=1.11a\nimages=", times * channels * slices, "\n");
  const auto add = [&](bool matters, Text key, const auto& value) {
    if (matters) text += concat(key, "=", value, "\n");
  };
  add(channels > 1, "channels", channels);
  add(slices > 1, "slices", slices);
  add(times > 1, "frames", times);
  add(std::ranges::count(counts, 1) < 2, "hyperstack", "true");
  add(scan.spacing[0] != 0, "unit",
      scan.unit.empty() ? "unit" : (scan.unit == "um" ? "micron" : scan.unit));
  add(scan.spacing[2] != 0 && scan.spacing[0] != 0, "spacing", scan.spacing[2]);
  for (std::size_t k = 0; k < 3; ++k) {
    const double origin = scan.stack.origin.at(k);
    add(origin != 0 && !scan.nifti, concat("xyz"[k], "origin"), origin);
  }
  add(times > 1 && scan.seconds_per_frame > 0 && scan.stack.lines.empty(), "finterval",
      scan.seconds_per_frame);
  return concat(text, scan.stack.lines, scan.keeps_values ? scan.stack.value_lines : "");
}

std::string ome_text(const Scan& scan, const Counts& counts, const View& stack) {
  const auto [times, channels, slices] = counts;
  if (stack.dtype == DType::int64 || stack.dtype == DType::float16)
    fail("OME-TIFF cannot hold ", stack.dtype, "; --dtype int32 or --dtype float32 converts it");
  Text type = stack.dtype == DType::float64 ? "double" : name_of(stack.dtype);
  if (stack.dtype == DType::float32) type = "float";
  std::string xml = concat(
      R"(<?xml version="1.0" encoding="UTF-8"?>)",
      R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0">)",
      R"(<Pixels ID="Pixels:0" DimensionOrder="XYCZT")");
  const auto add = [&](Text key, const auto& value) {
    std::string text = to_text(value);
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '<'; });
    xml += concat(" ", key, "=\"", text, "\"");
  };
  add("Type", type);
  add("SizeX", stack.shape[4]);
  add("SizeY", stack.shape[3]);
  add("SizeZ", slices);
  add("SizeC", channels * stack.shape[5]);
  add("SizeT", times);
  for (std::size_t k = 0; k < 3; ++k) {
    if (scan.spacing.at(k) == 0) continue;
    const std::string key = concat("PhysicalSize", "XYZ"[k]);
    add(key, scan.spacing.at(k));
    if (scan.unit == "um") continue;
    add(key + "Unit",
        millimetres_in(scan.unit) ? (scan.unit == "inch" ? "in" : scan.unit) : "reference frame");
  }
  if (times > 1 && scan.seconds_per_frame > 0) add("TimeIncrement", scan.seconds_per_frame);
  xml += ">";
  const std::vector<std::string>& names = scan.stack.channel_names;
  for (std::int64_t k = 0; k < channels; ++k) {
    xml += "<Channel";
    add("ID", concat("Channel:0:", k));
    add("SamplesPerPixel", stack.shape[5]);
    if (std::ssize(names) == channels && !names[k].empty()) add("Name", names[k]);
    xml += "/>";
  }
  xml += "<TiffData";
  add("IFD", 0);
  add("PlaneCount", times * channels * slices);
  return xml + "/></Pixels></Image></OME>";
}

}  // namespace

std::optional<StackDescription> read_description(const Tiff& tiff, std::int64_t pages) {
  const Text text = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  if (text.starts_with("ImageJ=")) return from_imagej(text, tiff, pages);
  if (text.starts_with("{\"shape\": [")) return from_shape(text, tiff, pages);
  if (text.find("OME>") != Text::npos) return from_ome(text, tiff, pages);
  return std::nullopt;
}

void write_description(Tiff& tiff, const Scan& scan, const View& stack, bool as_ome) {
  const Counts counts{stack.shape[1], stack.shape[0], stack.shape[2]};
  tiff.set(TIFFTAG_IMAGEDESCRIPTION,
           (as_ome ? ome_text(scan, counts, stack) : imagej_text(scan, counts)).c_str());
  if (as_ome || scan.spacing[0] == 0 || scan.spacing[1] == 0) return;
  tiff.set(TIFFTAG_XRESOLUTION, 1 / scan.spacing[0]);
  tiff.set(TIFFTAG_YRESOLUTION, 1 / scan.spacing[1]);
  tiff.set(TIFFTAG_RESOLUTIONUNIT, scan.unit == "inch"
                                       ? RESUNIT_INCH
                                       : (scan.unit == "cm" ? RESUNIT_CENTIMETER : RESUNIT_NONE));
}

}  // namespace halfpixel::io
