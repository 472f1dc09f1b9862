#pragma once

#include "cli/command.hpp"

namespace halfpixel::cli {

/// Throws what `resize` would before it looks at any input.
void check_resize_flags(const Arguments& arguments);

}  // namespace halfpixel::cli
