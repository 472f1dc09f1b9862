#include "io/file_request.hpp"

#include <algorithm>
#include <array>

#include "io/about.hpp"
#include "models/named_model.hpp"
#include "plan/parse.hpp"
#include "plan/reading.hpp"

namespace halfpixel::io {
namespace {

constexpr std::array opening_options{"reader", "orient", "draft", "frame"};

}  // namespace

bool is_input_option(std::string_view name) {
  return name == "preset" || name == "preprocessor" ||
         std::ranges::count(opening_options, name) != 0;
}

std::int64_t parse_frame(std::string_view text) {
  const std::int64_t frame = parse_integer(text);
  if (frame < 0) fail("frames count from 0, so there is no ", frame);
  return frame;
}

void set_input_option(FileOptions& options, std::string_view name, const std::string& value) {
  if (name == "reader") options.reader = parse_reader(value);
  if (name == "orient") options.orient = parse_bool(value);
  if (name == "draft") options.draft = parse_bool(value);
  if (name == "frame") options.frame = parse_frame(value);
}

void check_draft(const FileRequest& asked, std::string_view cause) {
  if (!asked.draft || drafts_as_pillow(asked.request)) return;
  const Pipeline pipeline = lower(asked.request);
  if (follows_a_profile(pipeline)) fail("--draft is not exact, so it cannot go with ", cause);
}

void parse_file_request(RequestText& text, FileRequest& asked) {
  const bool has_preset = text.own.contains("preset");
  const bool has_file = text.own.contains("preprocessor");
  const bool leaves_draft_open = !text.own.contains("draft");
  for (const char* name : opening_options) {
    if (const auto given = text.own.extract(name))
      about(concat("--", name), [&] { set_input_option(asked, name, given.mapped()); });
  }
  const std::string_view reader = expand_model(text);
  if (asked.reader.empty()) asked.reader = reader;
  asked.request = parse_request(text);
  if (has_preset && leaves_draft_open) asked.draft = drafts_as_pillow(asked.request);
  check_draft(asked, has_preset ? "--preset" : (has_file ? "--preprocessor" : "--like"));
}

}  // namespace halfpixel::io
