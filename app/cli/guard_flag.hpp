// What the commands that write files share.
#pragma once

#include <span>

#include "cli/command.hpp"
#include "files/guard.hpp"

namespace halfpixel::cli {

inline Flag overwrite_flag() { return {"overwrite", "", std::string(files::overwrite_help)}; }

inline files::Guard guard_of(const Arguments& arguments, std::span<const std::string> inputs = {}) {
  files::Guard guard(arguments.words, arguments.is_on("overwrite"));
  for (const std::string& input : inputs) guard.add_input(input);
  return guard;
}

}  // namespace halfpixel::cli
