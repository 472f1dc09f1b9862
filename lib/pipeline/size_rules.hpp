// The sizes that particular models compute, in their own floating-point arithmetic. Rounding
// decides a length often enough that the general geometries cannot stand in for them.
#pragma once

#include <optional>
#include <string_view>

#include "pipeline/rule.hpp"

namespace halfpixel {

/// The value of `--size-rule`, `--crop-rule` or `--pad-rule`.
struct SizeRule {
  explicit SizeRule(std::string_view text);

  /// Throws Error where the model refuses the size, or a side would vanish.
  [[nodiscard]] Size operator()(Size from) const;
  /// The factor that the model gives its library in place of that size, if it does.
  [[nodiscard]] std::optional<double> factor(Size from) const;
  /// Whether it also says where its window starts.
  [[nodiscard]] bool has_corner() const;
  [[nodiscard]] const std::string& text() const { return rule.text(); }

  bool operator==(const SizeRule&) const = default;

  Rule rule;
};

}  // namespace halfpixel
