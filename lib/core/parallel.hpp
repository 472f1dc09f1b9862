// The library's only use of threads.
#pragma once

#include <functional>

#include "core/share.hpp"

namespace halfpixel {

/// The threads to use when `requested` are asked for. Zero asks for every core.
int available_threads(int requested);

/// Calls `work` once for each of `parts` shares, side by side, and rethrows the first exception.
void run_in_parallel(int parts, const std::function<void(Share)>& work);

}  // namespace halfpixel
