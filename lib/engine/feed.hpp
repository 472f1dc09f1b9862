#pragma once

#include "engine/rows.hpp"
#include "engine/stage.hpp"

namespace halfpixel {

/// One thread's window on the output of a stage, made a strip at a time as the next stage reads it.
class Feed {
 public:
  /// The rows in a strip. Each strip starts the stage's ring afresh, so it should not be short.
  static std::int64_t strip_rows(std::int64_t row_bytes);

  /// `input` and `upstream` are as in `Sweep`. The reader is likely to want `share` of the rows.
  Feed(const Stage& stage, View input, Feed* upstream, const TensorType& output, Share share);

  /// Copies bytes of the dense output.
  void read(std::int64_t offset, std::int64_t bytes, std::byte* to);

 private:
  void make_strip_with(std::int64_t row);

  const Stage& stage_;
  View input_;
  Feed* upstream_;
  std::int64_t row_bytes_;
  std::int64_t likely_end_;
  WorkingMemory memory_;
  MutableView strip_;
  Span held_;
};

}  // namespace halfpixel
