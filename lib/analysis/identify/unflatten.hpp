#pragma once

#include "analysis/identify/example.hpp"

namespace halfpixel::diagnosis {

/// If the outputs could be whole pictures of so many channels in one row, those pictures, in the
/// shape and the order that leave them smoothest.
std::optional<Reading> unflattened(const Reading& reading, std::int64_t channels);

}  // namespace halfpixel::diagnosis
