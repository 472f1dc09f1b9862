#pragma once

#include "profiles/call.hpp"

namespace halfpixel {

/// The flags of the native method that are given.
std::vector<std::string_view> native_flags(const Request& request);

/// Refuses options that cannot go together, whatever the input.
void check_combination(const Request& request);

/// Checks a request against an input, and works out its layout, its profile and the length asked
/// for on each axis. The call refers to `request`, which must outlive it.
Call resolve(const Request& request, const TensorType& input);

}  // namespace halfpixel
