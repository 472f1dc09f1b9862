#include "cli/inputs.hpp"

#include <filesystem>

#include "core/text.hpp"

namespace halfpixel::cli {

std::vector<batch::Match> inputs_of(const std::vector<std::string>& names,
                                    std::vector<std::string>& notes) {
  std::vector<batch::Match> inputs;
  for (const std::string& name : names) {
    if (name.empty()) fail("an input's name is empty");
    std::error_code ignored;
    if (batch::has_wildcards(name) ||
        (name != "-" && std::filesystem::is_directory(name, ignored))) {
      for (batch::Match& match : batch::find_inputs("", name, notes))
        inputs.push_back(std::move(match));
    } else {
      inputs.push_back(batch::literal_match(name));
    }
  }
  return inputs;
}

}  // namespace halfpixel::cli
