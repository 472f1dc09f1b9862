#include "batch/settings.hpp"

#include <algorithm>

#include "files/guard.hpp"
#include "io/about.hpp"
#include "plan/parse.hpp"
#include "plan/reading.hpp"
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
  // Any other option may change the output's bytes. A preprocessor counts by the steps it gives.
  if (name != "report" && name != "overwrite" && name != "max-bytes")
    settings.meaning += concat(name, "=", name == "preprocessor" ? "" : lower_case(value), " ");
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
    if (name == "reader") settings.reader = parse_reader(value);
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
      {"reader",
       {},
       text,
       "NAME",
       "Whose way of opening a file to follow (default: that of --like or --preprocessor)",
       nullptr,
       reader_names()},
      {"orient", {}, toggle, "", "Turn images upright by their orientation, whatever the reader"},
      {"draft", {}, toggle, "", "Let JPEG decoding shrink first: faster, but not exact"},
      {"preprocessor",
       {},
       text,
       "FILE",
       "Do what a Hugging Face image processor does: a model's folder, or its file"},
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

Settings make_settings(RequestText text) {
  Settings settings;
  const bool has_file = text.own.contains("preprocessor");
  for (const Option& option : file_options()) {
    if (const auto given = text.own.extract(std::string(option.name)))
      set(settings, given.key(), given.mapped());
  }
  if (has_file && settings.reader.empty()) settings.reader = "transformers";
  if (has_file) text = with_preprocessor(settings.preprocessor, text);
  settings.request = parse_request(text);
  const ByteLimit limit(settings.max_bytes);
  check_request(settings.request);
  const Pipeline pipeline = lower(settings.request);
  settings.meaning += join(arguments_of(pipeline), " ");
  const auto follows_profile = [](const step::Resize* resize) { return !resize->like.empty(); };
  if (settings.draft && std::ranges::any_of(pipeline.all<step::Resize>(), follows_profile)) {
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
