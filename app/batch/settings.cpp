#include "batch/settings.hpp"

#include <algorithm>

#include "files/guard.hpp"
#include "io/about.hpp"
#include "plan/geometry.hpp"
#include "report/document.hpp"

namespace halfpixel::batch {
namespace {

int parse_quality(const std::string& text) {
  const std::int64_t quality = parse_integer(text);
  if (quality < 1 || quality > 100) fail(quality, " is not from 1 to 100");
  return static_cast<int>(quality);
}

bool is_file_option(const std::string& name) {
  return std::ranges::count(file_options(), name, &Option::name) != 0;
}

void set(Settings& settings, const std::string& name, const std::string& value) {
  if (name != "report" && name != "overwrite" && name != "preprocessor")
    settings.given += concat(name, "=", value, " ");
  if (!is_file_option(name)) {
    set_option(settings.request, name, value);
    return;
  }
  io::about("--" + name, [&] {
    if (name == "format") {
      io::parse_output_format(value);
      settings.format = lower_case(value);
    }
    if (name == "quality") settings.quality = parse_quality(value);
    if (name == "orient") settings.orient = parse_bool(value);
    if (name == "draft") settings.draft = parse_bool(value);
    if (name == "overwrite") settings.overwrite = parse_bool(value);
    if (name == "preprocessor") settings.preprocessor = value;
    if (name == "report") settings.report = report::ReportFile(value).path();
    if (name == "max-bytes") settings.max_bytes = parse_byte_count(value);
  });
}

}  // namespace

std::span<const Option> file_options() {
  using enum Option::Kind;
  static const std::vector<Option> options{
      {"format",
       {},
       text,
       "FORMAT",
       "The output's format, where no extension names it",
       nullptr,
       io::output_format_words()},
      {"quality", {}, integer, "Q", "1 to 100 for JPEG (default 90) and WebP (default lossless)"},
      {"orient", {}, toggle, "", "Turn images upright by their EXIF orientation (the default)"},
      {"draft", {}, toggle, "", "Let JPEG decoding shrink first: faster, but not exact"},
      {"preprocessor",
       {},
       text,
       "FILE",
       "Take the settings of a Hugging Face preprocessor_config.json"},
      {"report",
       {},
       text,
       "FILE",
       "Also compare the frameworks on the inputs: .html, .md, .csv or .json"},
      {"overwrite", {}, toggle, "", files::overwrite_help},
      {"max-bytes", {}, text, "SIZE", io::max_bytes_help},
  };
  return options;
}

void check_option(const std::string& name, const std::string& value) {
  Settings unused;
  set(unused, name, value);
}

Settings make_settings(const OptionValues& values) {
  Settings settings;
  OptionValues for_request;
  for (const auto& [name, value] : values) {
    set(settings, name, value);
    if (!is_file_option(name)) for_request.emplace(name, value);
  }
  const bool has_file = values.contains("preprocessor");
  if (has_file) {
    settings.request = {};
    for (const auto& [name, value] : with_preprocessor(settings.preprocessor, for_request)) {
      set(settings, name, value);
    }
  }
  check_combination(settings.request);
  if (settings.draft && !settings.request.like.empty()) {
    fail("--draft is not exact, so it cannot go with ", has_file ? "--preprocessor" : "--like");
  }
  return settings;
}

io::Format output_format(const Settings& settings, const std::string& output) {
  if (settings.format.empty()) return io::output_format_of(output);
  const io::Format format = io::parse_output_format(settings.format);
  if (io::format_by_extension(output).value_or(format) != format) {
    fail("the extension contradicts --format ", settings.format);
  }
  return format;
}

}  // namespace halfpixel::batch
