// Command lines in the manner of other programs. Each of these throws with the one to type, or
// returns if it sees no such habit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace halfpixel::cli {

/// For words that start with no command's name.
void refuse_foreign_command(std::span<const std::string> words);

/// For flags with one dash that would not run in the order typed.
void refuse_typed_order(const Command& command, const Arguments& arguments);

/// For the arguments that are no flag's: too few, too many, or values that lost their flag.
void refuse_misplaced_names(const Arguments& arguments);

}  // namespace halfpixel::cli
