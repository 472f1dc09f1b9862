// The flags of every command that reads images or arrays.
#pragma once

#include "cli/command.hpp"
#include "io/about.hpp"
#include "io/file_request.hpp"
#include "plan/reading.hpp"

namespace halfpixel::cli {

inline Flag max_bytes_flag() { return {"max-bytes", "SIZE", std::string(io::max_bytes_help)}; }

inline Flag reader_flag() {
  return {"reader", "NAME", "Whose way of opening a file to follow: " + join(reader_names(), ", ")};
}

inline Flag orient_flag() {
  return {.name = "orient",
          .help = "Turn images upright by their orientation, whatever the reader",
          .negatable = true};
}

inline Flag frame_flag() {
  return {"frame", "N", "One frame or page, from 0, of each file that has several"};
}

/// The defaults, with those of these flags that were given.
inline io::ReadOptions read_options(const Arguments& arguments) {
  io::ReadOptions options;
  if (const auto text = arguments.value("max-bytes")) {
    options.max_bytes = io::about("--max-bytes", [&] { return parse_byte_count(*text); });
  }
  if (const auto name = arguments.value("reader")) {
    options.reader = io::about("--reader", [&] { return parse_reader(*name); });
  }
  if (arguments.value("orient")) options.orient = arguments.is_on("orient");
  if (const auto text = arguments.value("frame")) {
    options.frame = io::about("--frame", [&] { return io::parse_frame(*text); });
  }
  return options;
}

}  // namespace halfpixel::cli
