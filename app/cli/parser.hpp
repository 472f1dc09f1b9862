#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace halfpixel::cli {

/// The words after the command's name, with each flag in its plain spelling. Checks nothing.
std::vector<Phrase> phrases_of(const Command& command, std::span<const std::string> words);

/// Reads the words after the command's name. For --help, prints it and returns nothing.
std::optional<Arguments> parse_arguments(const Command& command,
                                         std::span<const std::string> words);

}  // namespace halfpixel::cli
