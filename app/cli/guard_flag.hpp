// What the commands that write files share.
#pragma once

#include <span>

#include "cli/command.hpp"
#include "files/guard.hpp"
#include "onnx/file/destination.hpp"

namespace halfpixel::cli {

inline Flag overwrite_flag() { return {"overwrite", "", std::string(files::overwrite_help)}; }

inline files::Guard guard_of(const Arguments& arguments, std::span<const std::string> inputs = {}) {
  files::Guard guard(arguments.words, arguments.is_on("overwrite"));
  for (const std::string& input : inputs) guard.add_input(input);
  return guard;
}

/// A model goes to `path` if the guard allows it.
inline onnx::Destination guarded(const std::string& path, files::Guard guard) {
  return {path, [guard = std::move(guard)](const std::string& file, const auto& doubt) {
            guard.check(file, doubt);
          }};
}

}  // namespace halfpixel::cli
