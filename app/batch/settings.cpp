#include "batch/settings.hpp"

#include <algorithm>

#include "files/guard.hpp"
#include "io/about.hpp"
#include "io/file_request.hpp"
#include "models/presets.hpp"
#include "plan/parse.hpp"
#include "plan/reading.hpp"
#include "plan/spelling.hpp"
#include "report/document.hpp"

namespace halfpixel::batch {
namespace {

int parse_quality(const std::string& text) {
  const std::int64_t quality =
      parse_integer(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (quality < 1 || quality > 100) fail(quality, " is not from 1 to 100");
  return static_cast<int>(quality);
}

bool is_file_option(const std::string& name) {
  return std::ranges::count(file_options(), name, &Option::name) != 0;
}

void set(Settings& settings, const std::string& name, const std::string& value) {
  // Any other option may change the output's bytes. A preprocessor counts by the steps it gives.
  if (name != "report" && name != "overwrite" && name != "max-bytes" &&
      !dataset::is_path_option(name))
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
    io::set_input_option(settings, name, value);
    dataset::set_option(settings.data_set, name, value);
    if (name == "overwrite") settings.overwrite = parse_bool(value);
    if (name == "preset") static_cast<void>(Rule(value, find_preset(value).keys));
    if (name == "preprocessor") settings.preprocessor = value;
    if (name == "report") settings.report = report::ReportFile(value).path();
    if (name == "max-bytes") settings.max_bytes = parse_byte_count(value);
  });
}

std::vector<Option> list_file_options() {
  using enum Option::Kind;
  std::vector<Option> options{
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
       "Whose way of opening a file to follow (default: that of --like or of the model)",
       nullptr,
       reader_names()},
      {"orient", {}, toggle, "", "Turn images upright by their orientation, whatever the reader"},
      {"draft", {}, toggle, "", "Let JPEG decoding shrink first: faster, but not exact"},
      {"frame",
       {},
       integer,
       "N",
       "One frame of an animation, page of a TIFF or array of an .npz, from 0"},
      {"preset",
       {},
       text,
       "NAME",
       "Do what a library does, as NAME[,key=value...]; see 'halfpixel list presets'"},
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
  options.insert(options.end(), dataset::options().begin(), dataset::options().end());
  return options;
}

}  // namespace

std::span<const Option> file_options() {
  static const std::vector<Option> options = list_file_options();
  return options;
}

std::string with_keys(const Error& error) {
  return message_for_keys(error, KeySyntax::json, file_options());
}

void check_option(const std::string& name, const std::string& value) {
  Settings unused;
  set(unused, name, value);
}

Settings make_settings(RequestText text) {
  Settings settings;
  for (const Option& option : file_options()) {
    const auto given = text.own.find(std::string(option.name));
    if (given == text.own.end()) continue;
    set(settings, given->first, given->second);
    if (!io::is_input_option(option.name)) text.own.erase(given);
  }
  dataset::check_options(settings.data_set);
  io::parse_file_request(text, settings);
  const ByteLimit limit(settings.max_bytes);
  check_request(settings.request);
  if (settings.data_set.is_used() && lower(settings.request).has<step::Tile>())
    fail("masks and annotations cannot follow a picture into tiles");
  settings.meaning += join(arguments_of(lower(settings.request)), " ");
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
