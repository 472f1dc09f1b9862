#include <algorithm>
#include <csignal>
#include <iostream>
#include <new>

#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "cli/habits.hpp"
#include "cli/help.hpp"
#include "cli/parser.hpp"
#include "core/text.hpp"
#include "halfpixel/plan.hpp"
#include "live/opencv.hpp"

namespace halfpixel::cli {
namespace {

int run(std::vector<std::string> words) {
  const std::vector<Command> all = commands();
  if (words.empty()) {
    std::cerr << overview(all);
    return exit_bad_input;
  }
  if (words[0] == "help" && words.size() > 1) words = {words[1], "--help"};
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "-help" || words[0] == "help") {
    std::cout << overview(all);
    return exit_done;
  }
  if (words[0] == "--version" || words[0] == "-version" || words[0] == "-V" ||
      words[0] == "version") {
    std::cout << "halfpixel " HALFPIXEL_VERSION "\ninstruction set: " << instruction_set()
              << "\nOpenCV: " << live::opencv_version() << '\n';
    return exit_done;
  }
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Command& command : all) names.emplace_back(command.name);
  if (std::ranges::count(names, words[0]) == 0) refuse_foreign_command(words);
  const Command& command = all[parse_choice("command", words[0], names)];
  const auto arguments = parse_arguments(command, std::span(words).subspan(1));
  if (!arguments) return exit_done;
  const ByteLimit limit(read_options(*arguments).max_bytes);
  return command.run(*arguments);
}

}  // namespace
}  // namespace halfpixel::cli

int main(int argc, char** argv) {
  using namespace halfpixel::cli;
  // A limit on file size is then an error like a full disk, and the temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = run({argv + 1, argv + argc});
    if (!std::cout.flush()) halfpixel::fail("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    print_message("out of memory");
  } catch (const std::exception& error) {
    print_message(error.what());
  }
  return exit_bad_input;
}
