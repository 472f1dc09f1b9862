// The one parser of requests, for flags, job keys and Python keywords.
#pragma once

#include "pipeline/text.hpp"

namespace halfpixel {

/// Throws for a value that is wrong in itself.
Request parse_request(const RequestText& text);

/// Refuses a request that no input could get through.
void check_request(const Request& request);

}  // namespace halfpixel
