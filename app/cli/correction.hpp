// Refusals that print the command to type instead.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace halfpixel::cli {

using Words = std::vector<std::string>;

/// The words as a shell reads them back, with quotes only where they are needed.
std::string command_line(std::span<const std::string> words);

Words line_of(const std::string& command, const std::vector<Phrase>& phrases);

/// Throws "REASON; write: halfpixel ... or: halfpixel ...". Each command starts with its name.
[[noreturn]] void refuse_with(std::string_view reason, const std::vector<Words>& commands);

/// As `refuse_with`, but each command first becomes one for each meaning of its misspelt options,
/// so that none needs a second correction.
[[noreturn]] void refuse_with_settled(std::string reason, const std::string& command,
                                      const std::vector<std::vector<Phrase>>& lines);

}  // namespace halfpixel::cli
