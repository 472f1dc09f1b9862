// How a vision transformer wants a picture cut into patches.
#pragma once

#include <cstdint>
#include <string_view>

#include "pipeline/rule.hpp"

namespace halfpixel {

/// The value of `--patches`.
struct PatchRule {
  explicit PatchRule(std::string_view text);

  [[nodiscard]] std::string text() const;
  bool operator==(const PatchRule&) const = default;

  Size size;
  /// Patches are listed in blocks of so many by so many.
  std::int64_t merge = 1;
  /// Each patch is repeated so often along T, as the frames of a still clip.
  std::int64_t frames = 1;
  /// The letters C, T, H and W, slowest first. A dot starts another axis.
  std::string order;
  /// Patches of zeros are added up to this many.
  std::int64_t count = 0;
  /// How many axes of length 1 come before that of the patches.
  std::int64_t batch_axes = 0;

 private:
  Rule rule_;
};

}  // namespace halfpixel
