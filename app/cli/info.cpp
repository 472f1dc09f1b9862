#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "core/text.hpp"
#include "files/names.hpp"
#include "io/about.hpp"
#include "io/icc.hpp"
#include "io/input.hpp"
#include "json/scan.hpp"
#include "report/grids.hpp"

namespace halfpixel::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string_view channel_names(const io::InputFile& file) {
  constexpr std::array levels{"gray", "gray+alpha", "RGB", "RGBA"};
  switch (file.stored_samples()) {
    case io::Samples::array: return {};
    case io::Samples::bands: return "bands";
    case io::Samples::indices: return "palette";
    case io::Samples::inks: return "CMYK";
    default: return levels.at(io::channels_of(file.header().shape) - 1);
  }
}

Json profile_of(const io::ColorSpace& space) {
  if (!space.icc.empty()) return files::as_utf8(io::icc_description(space.icc).value_or("ICC"));
  std::vector<std::string> chunks;
  chunks.reserve(space.png_chunks.size());
  for (const std::string& chunk : space.png_chunks) chunks.push_back(chunk.substr(0, 4));
  return chunks.empty() ? Json() : Json(join(chunks, "+"));
}

/// From one sample to the next along x and y, in the units of the file's coordinate system.
Json spacing_of(const std::optional<io::Georeference>& place) {
  if (place && place->scale.size() >= 2) return {place->scale[0], place->scale[1]};
  if (!place || place->matrix.size() != 16) return {};
  const std::vector<double>& m = place->matrix;
  return {std::hypot(m[0], m[4]), std::hypot(m[1], m[5])};
}

/// JSON has no NaN or infinity.
Json nodata_of(std::optional<double> value) {
  if (!value) return {};
  return std::isfinite(*value) ? Json(*value) : Json(std::isnan(*value) ? "nan" : to_text(*value));
}

void add_scan(const io::Header& header, Json& info) {
  const io::Scan& scan = *header.scan;
  info["axes"] = scan.axes;
  for (const auto& [key, letter] : {std::pair("width", 'W'), {"height", 'H'}, {"depth", 'D'}}) {
    const std::size_t axis = scan.axes.find(letter);
    info[key] = axis == std::string::npos ? Json() : Json(header.shape[axis]);
  }
  const Json grid = json::to_json(io::Grid(scan));
  for (const auto& [key, value] : grid.items()) {
    if (info[key].is_null()) info[key] = value;
  }
}

/// The JSON, and for a scan its grid.
std::pair<Json, std::optional<io::Grid>> info_of(const std::string& path) {
  // Nothing is decoded, so the limit only has to hold for what a pipe makes us keep.
  const std::int64_t limit = path == "-" ? default_max_bytes : std::int64_t{1} << 59;
  const io::InputFile file(path, {.orient = false, .max_bytes = limit, .takes_first_frame = true});
  const io::Header& header = file.header();
  Shape shape = header.shape;
  if (header.orientation.transposes()) std::swap(shape[0], shape[1]);
  const bool is_array = header.samples == io::Samples::array;
  const bool has_dpi = header.resolution && header.resolution->per_inch;
  Json arrays;
  for (const std::string& name : file.array_names()) arrays.push_back(files::as_utf8(name));
  Json info{{"file", files::as_utf8(path)},
            {"format", io::name_of(header.format)},
            {"shape", shape},
            {"dtype", name_of(header.dtype)},
            {"width", is_array ? Json() : Json(shape[1])},
            {"height", is_array ? Json() : Json(shape[0])},
            {"channels", is_array ? Json() : Json(channel_names(file))},
            {"frames", header.frames},
            {"arrays", arrays},
            {"orientation", header.orientation.turns() ? header.orientation.tag : 1},
            {"profile", profile_of(header.color_space)},
            {"dpi", has_dpi ? Json{header.resolution->x, header.resolution->y} : Json()},
            {"spacing", spacing_of(header.georeference)},
            {"nodata", nodata_of(header.nodata)}};
  if (!header.scan) return {info, std::nullopt};
  add_scan(header, info);
  return {info, io::Grid(*header.scan)};
}

std::string pair_text(const Json& pair, double unit) {
  const auto text = [&](double value) {
    return to_text(unit == 0 ? value : std::round(value / unit) * unit);
  };
  return pair[0] == pair[1] ? text(pair[0]) : concat(text(pair[0]), "x", text(pair[1]));
}

std::string info_line(const Json& info, const std::optional<io::Grid>& grid) {
  const auto text = [&](const char* key) {
    const Json& value = info[key];
    if (value.is_string()) return value.get<std::string>();
    return value.is_number_float() ? to_text(value.get<double>()) : value.dump();
  };
  std::vector<std::string> parts{text("format")};
  if (!info["width"].is_null()) parts.push_back(concat(text("width"), "x", text("height")));
  if (grid && !info["depth"].is_null()) parts.back() += "x" + text("depth");
  if (!info["channels"].is_null()) parts.back() += " " + text("channels");
  parts.push_back(concat(text("dtype"), " ", info["shape"].get<Shape>()));
  if (grid) parts.back() += " " + text("axes");
  if (!info["arrays"].is_null()) {
    const auto names = info["arrays"].get<std::vector<std::string>>();
    parts.back() += " in " + names[0];
    if (names.size() > 1) parts.push_back(concat("of the arrays ", join(names, ", ")));
  } else if (info["frames"] != 1) {
    parts.push_back(text("frames") + " frames");
  }
  if (info["orientation"] != 1)
    parts.push_back("turned upright from orientation " + text("orientation"));
  if (!info["profile"].is_null()) parts.push_back("profile " + text("profile"));
  if (!info["dpi"].is_null()) parts.push_back(pair_text(info["dpi"], 1) + " dpi");
  if (grid && !grid->spacing.empty()) {
    parts.push_back("spacing " + report::spacing_text(*grid));
  } else if (!info["spacing"].is_null()) {
    parts.push_back("spacing " + pair_text(info["spacing"], 0));
  }
  if (grid && !grid->origin.empty()) {
    parts.push_back("origin " + report::vector_text(grid->origin));
    parts.push_back(concat(grid->is_oblique() ? "oblique " : "", grid->letters()));
  }
  if (!info["nodata"].is_null()) parts.push_back("no-data " + text("nodata"));
  return files::printable(concat(text("file"), ": ", join(parts, ", ")));
}

int run_info(const Arguments& arguments) {
  std::vector<std::string> notes;
  const auto inputs = inputs_of(arguments.values("FILE"), notes);
  for (const std::string& note : notes) print_message(note);
  Json all = Json::array();
  std::size_t failed = 0;
  for (const batch::Match& input : inputs) {
    try {
      auto [info, grid] =
          io::about(io::input_name(input.path), [&] { return info_of(input.path); });
      if (arguments.json()) {
        all.push_back(std::move(info));
      } else {
        std::cout << info_line(info, grid) << '\n';
      }
    } catch (const Error& error) {
      print_message(error.what());
      all.push_back(
          {{"file", files::as_utf8(input.path)}, {"error", files::as_utf8(error.what())}});
      ++failed;
    }
  }
  if (arguments.json()) std::cout << Json{{"files", all}}.dump(2) << '\n';
  if (failed == 0) return exit_done;
  return inputs.size() > 1 ? exit_differs : exit_bad_input;
}

}  // namespace

Command info_command() {
  return {
      .name = "info",
      .summary = "Describe images, scans and arrays from their headers",
      .examples = {"info cat.jpg", "info ct.nii.gz", "info photos/ logits.npy --json"},
      .flags = {{.name = "FILE",
                 .help =
                     "Images or arrays, folders of them, quoted patterns, or - for standard input",
                 .required = true,
                 .repeats = true}},
      .run = run_info};
}

}  // namespace halfpixel::cli
