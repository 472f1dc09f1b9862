// Refusals of what is too large. Sizes are doubles here, so that no product of lengths overflows.
#pragma once

#include <cstdint>
#include <string_view>

#include "halfpixel/limits.hpp"
#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// The longest axis, in or out, so that an index fits 32 bits.
inline constexpr std::int64_t longest_axis = std::int64_t{1} << 30;

/// A count of bytes, with an optional K, M, G or T for powers of 1024.
std::int64_t parse_byte_count(std::string_view text);

/// The value of --threads, where zero is every core. The message of a failure starts with the flag.
int parse_threads(std::string_view text);

/// Throws if `what` takes more than `max_bytes`.
void check_limit(std::string_view what, double bytes, std::int64_t max_bytes);
void check_limit(std::string_view what, DType dtype, const Shape& shape,
                 std::int64_t max_bytes = ByteLimit::current());

/// The limit on memory that the user never sees, of which even a tiny resize may need some.
std::int64_t working_limit();

/// Throws if one axis may not have so many taps.
void check_tap_count(double taps);

}  // namespace halfpixel
