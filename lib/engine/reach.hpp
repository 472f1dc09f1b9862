// Which samples of their input some steps read.
#pragma once

#include <optional>

#include "recipe/recipe.hpp"

namespace halfpixel {

/// For each axis of the input, a range that holds every sample on which the output depends.
std::vector<Span> region_read(const Recipe& recipe);

/// How many bytes a stage of these steps may go back in its dense input, from the furthest that it
/// has read. `restarts` says that it makes its rows in several sweeps. Nothing if there is no
/// bound.
std::optional<std::int64_t> bytes_read_again(std::span<const Step> steps, const TensorType& input,
                                             bool restarts);

}  // namespace halfpixel
