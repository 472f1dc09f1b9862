// identify on files, for the program and for Python.
#pragma once

#include "halfpixel/identify.hpp"
#include "io/files.hpp"

namespace halfpixel::pairs {

struct Answer : Identification {
  /// `input` is that of the first pair.
  Answer(Identification found, const View& input);

  /// The words of `halfpixel export` for the first match. Empty unless that is exact, can be
  /// exported, and was found on what a graph takes.
  std::vector<std::string> export_args;
};

/// `input` and `output` are two files, or two folders whose files pair up by stem. With
/// `tries_readers`, other readers than that of `reading` are searched too.
Answer identify_files(const std::string& input, const std::string& output,
                      const io::ReadOptions& reading, bool tries_readers, IdentifyOptions options);

}  // namespace halfpixel::pairs
