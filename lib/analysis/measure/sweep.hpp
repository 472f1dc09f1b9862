// The sizes on which two resizes are compared, and how they are compared on one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/measure/rounding.hpp"
#include "halfpixel/translate.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

struct SizeChange {
  Size from;
  Size to;
};

/// Shrinking, enlarging, whole ratios, ties, length 1 and long axes; the small ones first.
const std::vector<SizeChange>& core_sweep();
/// Covers every pair of lengths up to `longest`.
std::vector<SizeChange> dense_sweep(std::int64_t longest);

inline bool is_spatial(char letter) { return letter == 'D' || letter == 'H' || letter == 'W'; }

/// How a size becomes a shape.
struct Form {
  std::string layout;
  bool image = false;
  std::int64_t channels = 3;

  [[nodiscard]] Shape shape_of(Size size) const;
  /// `request` with this form, and no other geometry than resizing to `size`.
  [[nodiscard]] Request sized(const Request& request, Size size) const;
};

Sizes sizes_of(const Recipe& recipe);

struct Difference {
  Translation::Verdict verdict = Translation::Verdict::identical;
  /// The mean `weight_distance` of the outputs, summed over the axes.
  double distance = 0;
  double max_shift = 0;
  /// The largest of any one output.
  double worst_distance = 0;
  /// These two are measured on noise.
  double max_abs = 0;
  double share_off = 0;
};

/// A recipe that others of the same input and output shape are held against.
class Yardstick {
 public:
  Yardstick(Recipe recipe, int threads);

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }

  /// Says `identical` for the same weights, unless integers would be rounded in another way.
  [[nodiscard]] Difference compare_weights(const Recipe& other) const;
  /// Also runs both, unless the weights differ and `always_runs` is false.
  Difference compare(const Recipe& other, bool always_runs = false);
  /// The largest difference over far more noise than `compare` runs, for one that is rare.
  [[nodiscard]] double search_difference(const Recipe& other) const;

 private:
  [[nodiscard]] bool rounds_like(const Recipe& other) const;
  void compare_values(const Recipe& other, Difference& difference);

  Recipe recipe_;
  int threads_;
  std::vector<Taps> weights_;
  /// Worked out when it is first needed.
  mutable std::optional<ArithmeticPrint> print_;
  /// Noise, and what the recipe makes of it.
  std::vector<std::pair<Tensor, Tensor>> runs_;
  /// By fingerprint.
  std::map<std::uint64_t, Difference> known_;
};

}  // namespace halfpixel::diagnosis
