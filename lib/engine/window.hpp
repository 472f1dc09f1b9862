#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/feed.hpp"

namespace halfpixel {

/// The latest rows of a tensor that can only be made from top to bottom, such as a file's.
class Window final : public Feed {
 public:
  /// Is asked for every strip once, in order.
  using Make = std::function<void(Span rows, std::byte* to)>;
  struct Sizes {
    std::int64_t rows;
    std::int64_t row_bytes;
    std::int64_t strip_rows;
    /// How far the reader may go back from the furthest byte that it has read.
    std::int64_t history_bytes;
  };

  /// With `runs_ahead`, a thread of its own makes the strips while earlier ones are read.
  Window(Sizes sizes, Make make, bool runs_ahead);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override;

  void read(std::int64_t offset, std::int64_t bytes, std::byte* to) override;
  /// Makes the strips that were not read.
  void finish();

 private:
  void reach(std::int64_t strip);
  void make_strip(std::int64_t strip);
  void run_ahead();

  Sizes sizes_;
  Make make_;
  std::int64_t strip_bytes_;
  std::int64_t strips_;
  /// The strips behind the furthest that stay readable, and those that may be made before it is
  /// done.
  std::int64_t behind_;
  std::int64_t ahead_;
  Tensor slots_;

  /// The reader changes `furthest_`, and so needs no lock to look at it.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t furthest_ = -1;
  std::int64_t made_ = 0;
  bool is_abandoned_ = false;
  std::exception_ptr error_;
  std::jthread maker_;
};

}  // namespace halfpixel
