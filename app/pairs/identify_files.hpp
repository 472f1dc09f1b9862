// identify on files, for the program and for Python.
#pragma once

#include "halfpixel/identify.hpp"
#include "io/files.hpp"

namespace halfpixel::pairs {

/// `input` and `output` are two files, or two folders whose files pair up by stem. With
/// `tries_readers`, other readers than that of `reading` are searched too.
Identification identify_files(const std::string& input, const std::string& output,
                              const io::ReadOptions& reading, bool tries_readers,
                              IdentifyOptions options);

}  // namespace halfpixel::pairs
