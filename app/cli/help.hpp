// What --help prints: examples first, and no line over 100 columns.
#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace halfpixel::cli {

std::string overview(std::span<const Command> commands);
std::string help_of(const Command& command);

/// The flags that the help, the man page and the completions list, under their headings in turn.
std::vector<Flag> listed_flags(const Command& command);

/// Such as "-o" and "--output". None for a positional argument.
std::vector<std::string> spellings(const Flag& flag);

}  // namespace halfpixel::cli
