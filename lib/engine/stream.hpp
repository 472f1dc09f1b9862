#pragma once

#include <functional>

#include "engine/schedule.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

/// Runs a recipe on an image whose rows arrive from the top, holding few of them at a time. It
/// gives the bytes that a Plan gives.
class Stream {
 public:
  /// What makes the rows that arrive into the recipe's input: transposed first, then mirrored.
  struct Turn {
    bool transposes = false;
    bool mirrors_x = false;
    bool mirrors_y = false;
  };
  /// Gives the next `count` rows.
  using ReadRows = std::function<void(std::int64_t count, std::byte* to)>;

  Stream(const Recipe& recipe, Turn turn);

  /// False if the whole input has to be held after all.
  [[nodiscard]] bool saves_memory() const { return !histories_.empty() || crops(); }
  /// As `region_read`, of the rows as they arrive.
  [[nodiscard]] const std::vector<Span>& region() const { return region_; }

  /// Reads every row, needed or not. With several threads, `read_rows` is called on another one.
  void run(const ReadRows& read_rows, const MutableView& output, int threads) const;

 private:
  [[nodiscard]] bool crops() const { return recipe_.input != arriving_; }
  void find_histories();
  void run_stages(const ReadRows& read_rows, const MutableView& result, int threads) const;

  /// All that follows the crop.
  Recipe recipe_;
  TensorType arriving_;
  std::vector<Span> region_;
  /// The corner of the crop that comes first.
  std::array<std::int64_t, 2> corner_;
  Schedule schedule_;
  /// For each of the first stages, which hold no input whole, the bytes that it reads again.
  std::vector<std::int64_t> histories_;
};

}  // namespace halfpixel
