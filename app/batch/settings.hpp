// Everything that a flag of `resize` or a key of a job says about one file.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "dataset/options.hpp"
#include "halfpixel/options.hpp"
#include "io/policy.hpp"
#include "models/preprocessor.hpp"

namespace halfpixel::batch {

struct Settings : io::FileRequest {
  /// The word given to --format, which is also an extension.
  std::string format;
  bool overwrite = false;
  /// The file that the request came from, if any.
  std::string preprocessor;
  /// The report that the file counts towards, if any.
  std::string report;
  dataset::Options data_set;
  /// The file options that shape the output, and the request's canonical flags.
  std::string meaning;
};

/// The options that concern files rather than pixels. They have no `set`.
std::span<const Option> file_options();

/// The message with a job's keys in place of flags.
std::string with_keys(const Error& error);

/// Throws if a value is wrong in itself. The message starts with the flag.
void check_option(const std::string& name, const std::string& value);

/// From file options and request options. Throws if they cannot go together.
Settings make_settings(RequestText text);

/// The format that an output is written in.
io::Format output_format(const Settings& settings, const std::string& output);

}  // namespace halfpixel::batch
