#include <fstream>

#include "cli/commands.hpp"
#include "manual/manual.hpp"

/// Writes the three files into the current folder.
int main() {
  using namespace halfpixel::cli;
  std::vector<Command> all = commands();
  for (Command& command : all) command.flags = listed_flags(command);
  const auto write = [](const char* name, const std::string& text) {
    return (std::ofstream(name) << text << std::flush).good();
  };
  const bool written = write("halfpixel.1", man_page(all, HALFPIXEL_VERSION)) &&
                       write("halfpixel.bash", bash_completion(all)) &&
                       write("halfpixel.zsh", zsh_completion(all));
  return written ? 0 : 1;
}
