// Turns a reader's rules into conversions.
#pragma once

#include "io/conversions.hpp"

namespace halfpixel::io {

ReadingRules rules_of(std::string_view reader, Format format);

/// What makes the stored samples into those that the reader gives. `losses` gains, for people,
/// what the native reader would have kept.
Conversions conversions_for(const StoredHeader& stored, const ReadingRules& rules, Form form,
                            std::vector<std::string>& losses);

}  // namespace halfpixel::io
