#pragma once

#include <new>
#include <string_view>

#include "core/text.hpp"

namespace halfpixel::io {

/// Calls `work`, and starts the message of any failure with `subject`: a file, a flag or a key.
template <class Work>
auto about(std::string_view subject, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    fail(subject, ": out of memory");
  } catch (const std::exception& error) {
    fail(subject, ": ", error.what());
  }
}

inline std::string_view input_name(std::string_view path) {
  return path == "-" ? "standard input" : path;
}
inline std::string_view output_name(std::string_view path) {
  return path == "-" ? "standard output" : path;
}

}  // namespace halfpixel::io
