#include "cli/correction.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/text.hpp"
#include "files/names.hpp"
#include "plan/spelling.hpp"

namespace halfpixel::cli {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && word[0] != '=' && std::ranges::all_of(word, is_plain)) return word;
  // Messages replace what cannot be printed, and the shell would then get another name.
  const bool escapes = files::printable(word) != word;
  std::string text = escapes ? "$'" : "'";
  for (const char c : word) {
    if (escapes && !is_plain(c)) {
      text += "\\x" + files::to_hex({&c, 1});
    } else {
      text += c == '\'' ? "'\\''" : to_text(c);
    }
  }
  return text + "'";
}

/// A pattern may have given thousands of names, which would hide the rest.
std::string short_command_line(const Words& words) {
  constexpr std::size_t most_names = 8;
  std::string line = "halfpixel";
  std::size_t names = 0;
  for (std::size_t k = 0; k < words.size(); ++k) {
    names = words[k].starts_with('-') ? 0 : names + 1;
    if (words.size() < 50 || names <= most_names) {
      line += " " + shell_word(words[k]);
    } else if (names == most_names + 1) {
      line += " ...";
    }
  }
  return line;
}

}  // namespace

std::string command_line(std::span<const std::string> words) {
  Words quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

void refuse_with(std::string_view reason, const std::vector<Words>& commands) {
  Words lines(commands.size());
  std::ranges::transform(commands, lines.begin(), short_command_line);
  fail(reason, "; write: ", join(lines, "  or: "));
}

void refuse_misspelt(const Arguments& arguments, std::size_t group, const Misspelt& error) {
  std::vector<Words> commands;
  for (const OptionValues& choice : error.choices) {
    Words& words = commands.emplace_back(1, arguments.command);
    Words replacement = words_of(choice);
    std::size_t at = 0;
    for (const auto& [name, typed] : arguments.phrases) {
      at += name == "then" ? 1 : 0;
      if (at == group && std::ranges::count(error.wrong, name) != 0) {
        std::ranges::move(std::exchange(replacement, {}), std::back_inserter(words));
      } else {
        words.insert(words.end(), typed.begin(), typed.end());
      }
    }
  }
  refuse_with(error.reason, commands);
}

}  // namespace halfpixel::cli
