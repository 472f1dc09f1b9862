// The man page and the shell completions, which the build writes from the command table.
#pragma once

#include <string>
#include <vector>

#include "cli/help.hpp"

namespace halfpixel::cli {

std::string man_page(const std::vector<Command>& all, std::string_view version);
std::string bash_completion(const std::vector<Command>& all);
std::string zsh_completion(const std::vector<Command>& all);

}  // namespace halfpixel::cli
