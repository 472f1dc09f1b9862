#pragma once

#include "core/text.hpp"

namespace halfpixel {

/// A callback for the JSON parser. Copying, comparing and printing a value recurse, so a deep one
/// would overflow the stack.
inline constexpr auto limit_nesting = [](int depth, const auto&...) {
  constexpr int deepest = 16;
  if (depth > deepest) fail("is nested over ", deepest, " levels deep");
  return true;
};

}  // namespace halfpixel
