#include "golden/golden.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/limits.hpp"
#include "core/nesting.hpp"
#include "core/text.hpp"
#include "files/walk.hpp"
#include "models/named_model.hpp"
#include "models/preprocessor.hpp"
#include "plan/catalog.hpp"
#include "plan/parse.hpp"

namespace halfpixel::golden {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int known_format = 1;

/// The top 32 bits of SplitMix64's output number `index`, as a fraction of 1.
double random_fraction(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + ((index + 1) * 0x9E3779B97F4A7C15U);
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 32U) * 0x1p-32;
}

Tensor empty_tensor(const Json& entry) {
  const Shape shape = entry.at("shape");
  if (std::ranges::any_of(shape, [](std::int64_t length) { return length < 0; })) {
    fail("the shape ", shape, " has a negative length");
  }
  const DType dtype = parse_dtype(entry.at("dtype").get<std::string>());
  check_limit("an array", dtype, shape);
  return {dtype, shape};
}

void fill_from_seed(Tensor& input, const Json& entry) {
  static constexpr std::array<std::string_view, 2> patterns{"noise", "extremes"};
  const bool noise = parse_choice("pattern", entry.at("pattern").get<std::string>(), patterns) == 0;
  const std::uint64_t seed = entry.at("seed");
  const double low = entry.at("low");
  const double high = entry.at("high");
  for (std::int64_t at = 0; at < input.size(); ++at) {
    const double fraction = random_fraction(seed, at);
    double value = fraction < 0.5 ? low : high;
    if (noise) {
      value = low + (is_float(input.dtype()) ? (high - low) * fraction
                                             : std::floor((high - low + 1) * fraction));
    }
    input.set(at, input.dtype() == DType::float16 ? static_cast<float>(value) : value);
  }
}

Tensor read_input(const Json& entry) {
  Tensor input = empty_tensor(entry);
  if (!entry.contains("values")) {
    fill_from_seed(input, entry);
    return input;
  }
  const Json& values = entry.at("values");
  if (std::ssize(values) != input.size()) {
    fail(values.size(), " values do not fill the shape ", input.shape());
  }
  for (std::int64_t at = 0; at < input.size(); ++at) {
    const Json& value = values.at(at);
    input.set(at, value.is_boolean() ? (value.get<bool>() ? 1 : 0) : value.get<double>());
  }
  return input;
}

Tensor read_output(const Json& entry, std::ifstream& outputs) {
  static_assert(std::endian::native == std::endian::little);
  Tensor output = empty_tensor(entry);
  outputs.seekg(entry.at("offset").get<std::int64_t>());
  if (!outputs.read(output.data<char>(), output.byte_size())) {
    fail("its .bin file is missing or too short");
  }
  return output;
}

OptionValues flags_in(const Json& group) {
  OptionValues flags;
  for (const auto& [flag, value] : group.items()) {
    if (flag != "steps" && flag != "preprocessor") flags[flag] = value;
  }
  return flags;
}

std::string flags_text(const Json& request) {
  std::vector<std::string> parts;
  for (const auto& [flag, value] : request.items()) {
    if (flag == "steps") continue;
    parts.push_back(
        concat("--", flag, " ", value.is_string() ? value.get<std::string>() : value.dump()));
  }
  std::vector<std::string> groups;
  for (const Json& group : request.value("steps", Json())) groups.push_back(flags_text(group));
  if (!groups.empty()) parts.push_back(join(groups, " --then "));
  return join(parts, " ");
}

Request read_request(const Json& request) {
  RequestText text{flags_in(request)};
  for (const Json& group : request.value("steps", Json())) text.steps.push_back(flags_in(group));
  if (request.contains("preprocessor"))
    text = with_processor_settings(request["preprocessor"], text);
  expand_model(text);
  return parse_request(text);
}

Case read_case(const Json& entry, std::ifstream& outputs) {
  Case golden{.flags = flags_text(entry.at("request")), .label = entry.value("label", "")};
  try {
    golden.request = read_request(entry.at("request"));
  } catch (const Error& error) {
    golden.problem = error.what();
  }
  if (golden.label.empty()) {
    const std::string& like = golden.request.like;
    golden.label = like.empty() ? "other" : profile_info(like).mode.label;
  }
  golden.input = read_input(entry.at("input"));
  if (entry.contains("rejected")) {
    golden.rejection = entry.at("rejected");
  } else {
    golden.output = read_output(entry.at("output"), outputs);
  }
  const Json further = entry.value("further", Json::object());
  for (const auto& [name, array] : further.items())
    golden.further[name] = read_output(array, outputs);
  return golden;
}

Recording read_document(const Json& document, const fs::path& path) {
  if (!document.contains("format") || !document.contains("cases")) fail("not a golden file");
  if (document.at("format") != known_format) {
    fail("its format is ", document.at("format").dump(), "; this build reads ", known_format);
  }
  Recording recording{path, document.at("framework"), document.at("evidence") == "recorded",
                      document.at("library").at("version")};
  std::ifstream outputs(fs::path(path).replace_extension(".bin"), std::ios::binary);
  for (const Json& entry : document.at("cases")) {
    recording.cases.push_back(read_case(entry, outputs));
  }
  if (recording.cases.empty()) fail("it has no cases");
  return recording;
}

}  // namespace

std::vector<fs::path> find_recordings(const fs::path& place) {
  if (!fs::exists(place)) fail(place.string(), ": no such folder");
  if (!fs::is_directory(place)) return {place};
  std::vector<fs::path> paths;
  for (const std::string& name : files::files_below(place)) {
    if (name.ends_with(".json")) paths.push_back(place / name);
  }
  if (paths.empty()) fail(place.string(), " holds no goldens; scripts/record writes them");
  std::ranges::sort(paths);
  return paths;
}

Recording read_recording(const fs::path& path) {
  try {
    std::ifstream file(path);
    if (!file) fail("cannot be read");
    return read_document(Json::parse(file, limit_nesting), path);
  } catch (const Json::exception& error) {
    fail(path.string(), ": not a valid golden file: ", error.what());
  } catch (const Error& error) {
    fail(path.string(), ": ", error.what());
  }
}

Verification verify(const fs::path& place, std::string_view framework, int threads) {
  // scripts/record gives each framework and each set of chains a folder, which spares reading the
  // others.
  std::string only = lower_case(framework);
  const bool has_folder = !only.empty() && fs::is_directory(place / only);
  if (!only.empty() && !has_folder) only = framework_info(only).name;
  Verification all;
  for (const auto& path : find_recordings(has_folder ? place / only : place)) {
    const Recording recording = read_recording(path);
    if (only.empty() || recording.framework == only) all.add(recording, threads);
  }
  if (all.frameworks.empty()) fail(place.string(), " holds no goldens of ", only);
  return all;
}

}  // namespace halfpixel::golden
