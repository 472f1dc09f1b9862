#pragma once

#include "analysis/identify/example.hpp"

namespace halfpixel::diagnosis {

/// If the outputs could be whole pictures in one row, those pictures, in the shape and the order
/// that leave them smoothest.
std::optional<Reading> unflattened(const Reading& reading);

}  // namespace halfpixel::diagnosis
