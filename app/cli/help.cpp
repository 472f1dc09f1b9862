#include "cli/help.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace halfpixel::cli {
namespace {

constexpr std::size_t help_columns = 100;

/// `start`, and then the text from column `indent` on. Each broken line ends with `ending`.
std::string wrapped(std::string start, std::size_t indent, std::string_view text,
                    std::string_view ending = "") {
  std::string lines;
  std::string line = std::move(start);
  if (!line.empty() && line.size() + 2 > indent) lines = std::exchange(line, "") + "\n";
  line.resize(indent, ' ');
  const std::size_t hanging = ending.empty() ? indent : indent + 2;
  const auto words = split(text, ' ');
  line += words[0];
  for (const std::string_view& word : std::span(words).subspan(1)) {
    const std::size_t room = help_columns - (&word == &words.back() ? 0 : ending.size());
    if (line.size() + 1 + word.size() > room) {
      lines += concat(std::exchange(line, std::string(hanging - 1, ' ')), ending, "\n");
    }
    line += concat(" ", word);
  }
  return concat(lines, line, "\n");
}

std::string examples_text(std::span<const std::string> examples) {
  std::string text = "Examples:\n";
  for (const std::string& example : examples) text += wrapped("", 2, "halfpixel " + example, " \\");
  return text;
}

std::string usage_of(const Command& command) {
  std::string usage = "halfpixel " + command.name;
  for (const Flag& flag : command.flags) {
    const std::string name = flag.name + (flag.repeats ? "..." : "");
    if (is_positional(flag)) {
      usage += flag.required ? concat(" ", name) : concat(" [", name, "]");
    } else if (flag.required) {
      usage += concat(" ", spellings(flag)[0], " ", flag.placeholder);
    }
  }
  return usage + " [FLAGS]";
}

}  // namespace

std::string overview(std::span<const Command> commands) {
  const std::vector<std::string> examples{"resize photos/*.jpg -o small/ --fit 256",
                                          "resize cat.jpg -o x.npy --preset imagenet",
                                          "diff training.png serving.png"};
  std::string text = concat(
      examples_text(examples),
      "\nResize images and tensors exactly as any framework does, and say why two results differ.\n"
      "Usage: halfpixel COMMAND [ARGUMENTS]\n\nCommands:\n");
  for (const Command& command : commands) text += wrapped("  " + command.name, 13, command.summary);
  return text +
         "\n'halfpixel COMMAND --help' gives its examples and flags; --version describes this "
         "build.\n";
}

std::string help_of(const Command& command) {
  std::string text = concat(examples_text(command.examples), "\n", command.summary,
                            ".\nUsage: ", usage_of(command), "\n");
  std::string heading;
  for (const Flag& flag : listed_flags(command)) {
    if (flag.group != heading) text += concat("\n", heading = flag.group, ":\n");
    std::string name = is_positional(flag) ? flag.name : join(spellings(flag), ", ");
    if (!flag.placeholder.empty()) name += " " + flag.placeholder;
    text += wrapped("  " + name, 28, flag.help);
  }
  return text;
}

std::vector<Flag> listed_flags(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.push_back(json_flag());
  flags.push_back({.name = "help", .help = "Print the examples and flags", .letter = 'h'});
  std::erase_if(flags, [](const Flag& flag) { return flag.help.empty(); });
  std::vector<std::string> headings{"Arguments", "Options", "Geometry", "Method"};
  for (Flag& flag : flags) {
    if (is_positional(flag)) flag.group = headings[0];
    headings.push_back(flag.group);
  }
  std::ranges::stable_sort(
      flags, {}, [&](const Flag& flag) { return std::ranges::find(headings, flag.group); });
  return flags;
}

std::vector<std::string> spellings(const Flag& flag) {
  if (is_positional(flag)) return {};
  std::vector<std::string> result;
  if (flag.letter != 0) result.push_back(concat("-", flag.letter));
  result.push_back("--" + flag.name);
  if (flag.negatable) result.push_back("--no-" + flag.name);
  return result;
}

}  // namespace halfpixel::cli
