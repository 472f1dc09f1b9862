#include "cli/correction.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "cli/commands.hpp"
#include "cli/parser.hpp"
#include "cli/resize.hpp"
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

/// The request options of each group, as they were typed.
std::vector<OptionValues> typed_groups(const std::vector<Phrase>& phrases) {
  std::vector<OptionValues> groups(1);
  for (const auto& [name, words] : phrases) {
    if (name == "then") groups.emplace_back();
    if (!is_request_option(name)) continue;
    const std::size_t equals = words[0].find('=');
    const std::string toggle = equals == std::string::npos ? "true" : words[0].substr(equals + 1);
    const bool negates = words[0].starts_with("--no-" + name);
    groups.back().erase(negates ? name : "no-" + name);
    groups.back()[negates ? "no-" + name : name] = words.size() > 1 ? words[1] : toggle;
  }
  return groups;
}

/// With `choice` in place of the options at fault in one group.
std::vector<Phrase> replaced(const std::vector<Phrase>& phrases, std::size_t group,
                             const Words& wrong, OptionValues choice) {
  std::vector<Phrase> result;
  std::size_t at = 0;
  for (const Phrase& phrase : phrases) {
    at += phrase.flag == "then" ? 1 : 0;
    if (at != group || std::ranges::count(wrong, phrase.flag) == 0) {
      result.push_back(phrase);
    } else {
      std::ranges::move(phrases_of(resize_command(), words_of(std::exchange(choice, {}))),
                        std::back_inserter(result));
    }
  }
  return result;
}

class Settling {
 public:
  Settling(std::string reason, std::string command)
      : reasons_{std::move(reason)}, command_(std::move(command)) {}

  void add(const std::vector<Phrase>& phrases) {
    // The meanings multiply with each group.
    constexpr std::size_t most_commands = 6;
    constexpr int most_tries = 300;
    if (commands_.size() == most_commands || ++tries_ > most_tries) return;
    const std::vector<OptionValues> groups = typed_groups(phrases);
    std::size_t group = 0;
    try {
      for (; group < groups.size(); ++group) plain_options(groups[group]);
      keep(line_of(command_, phrases));
    } catch (const Misspelt& error) {
      if (error.choices.size() > 1 && std::ranges::count(reasons_, error.reason) == 0)
        reasons_.push_back(error.reason);
      for (const OptionValues& choice : error.choices)
        add(replaced(phrases, group, error.wrong, choice));
    } catch (const Error& error) {
      if (obstacle_.empty()) obstacle_ = error.what();
    }
  }

  [[noreturn]] void refuse() const {
    if (!commands_.empty()) refuse_with(join(reasons_, "; "), commands_);
    fail(reasons_[0], "; halfpixel ", command_, " would also refuse this: ", obstacle_);
  }

 private:
  void keep(Words line) {
    if (command_ == "resize") {
      if (const auto arguments = parse_arguments(resize_command(), std::span(line).subspan(1)))
        check_resize_flags(*arguments);
    }
    if (std::ranges::count(commands_, line) == 0) commands_.push_back(std::move(line));
  }

  Words reasons_;
  std::string command_;
  std::vector<Words> commands_;
  /// Why the first command that was dropped would not have run.
  std::string obstacle_;
  int tries_ = 0;
};

}  // namespace

Words line_of(const std::string& command, const std::vector<Phrase>& phrases) {
  Words words{command};
  for (const Phrase& phrase : phrases)
    words.insert(words.end(), phrase.words.begin(), phrase.words.end());
  return words;
}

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

void refuse_with_settled(std::string reason, const std::string& command,
                         const std::vector<std::vector<Phrase>>& lines) {
  Settling settling(std::move(reason), command);
  for (const std::vector<Phrase>& phrases : lines) settling.add(phrases);
  settling.refuse();
}

}  // namespace halfpixel::cli
