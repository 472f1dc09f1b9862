#pragma once

#include <cstdint>

namespace halfpixel {

struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] Span times(std::int64_t factor) const { return {begin * factor, end * factor}; }
};

/// One thread's part of some work.
struct Share {
  int part = 0;
  int parts = 1;

  [[nodiscard]] Span of(std::int64_t items) const {
    return {(items / parts * part) + (items % parts * part / parts),
            (items / parts * (part + 1)) + (items % parts * (part + 1) / parts)};
  }
};

}  // namespace halfpixel
