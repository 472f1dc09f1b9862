#pragma once

#include "engine/rows.hpp"
#include "engine/stage.hpp"

namespace halfpixel {

/// A stage's input that is not held whole.
class Feed {
 public:
  virtual ~Feed() = default;
  /// Copies bytes of the dense tensor.
  virtual void read(std::int64_t offset, std::int64_t bytes, std::byte* to) = 0;
};

/// One thread's part of the output of a stage, made a strip at a time as the next stage reads it.
class StageFeed final : public Feed {
 public:
  /// The rows in a strip. Each strip starts the stage's ring afresh, so it should not be short.
  static std::int64_t strip_rows(std::int64_t row_bytes);

  /// `input` and `upstream` are as in `Sweep`. The reader is likely to want `share` of the rows.
  StageFeed(const Stage& stage, View input, Feed* upstream, const TensorType& output, Share share);

  void read(std::int64_t offset, std::int64_t bytes, std::byte* to) override;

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
