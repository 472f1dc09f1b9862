#include "cli/parser.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <iostream>
#include <utility>

#include "cli/habits.hpp"
#include "cli/help.hpp"
#include "core/text.hpp"
#include "io/about.hpp"
#include "plan/spelling.hpp"

namespace halfpixel::cli {
namespace {

using Text = std::string_view;

/// Those that only the program has. Jobs and Python share the rest.
constexpr auto flag_aliases = std::to_array<Alias>({
    {"resume", "skip-existing"},
    {"out", "output"},
    {"force", "overwrite"},
    {"jobs", "threads"},
    {"workers", "threads"},
    {"num-threads", "threads"},
    {"Q", "quality"},
    {"w", "width"},
    {"page", "frame"},
});

/// Null if the command has none of this name or letter.
const Flag* find_flag(const Command& command, Text name) {
  static const Flag json = json_flag();
  static const Flag help{.name = "help", .letter = 'h'};
  const auto is_it = [&](const Flag& flag) {
    if (is_positional(flag)) return false;
    return flag.name == name || (name.size() == 1 && name[0] == flag.letter) ||
           (flag.negatable && name.starts_with("no-") && name.substr(3) == flag.name);
  };
  if (is_it(json)) return &json;
  if (is_it(help)) return &help;
  const auto found = std::ranges::find_if(command.flags, is_it);
  return found == command.flags.end() ? nullptr : &*found;
}

std::string plain_flag_name(const Command& command, Text typed) {
  if (find_flag(command, typed) != nullptr) return std::string(typed);
  const std::string name = plain_name(typed);
  const auto* const alias = std::ranges::find(flag_aliases, name, &Alias::name);
  return alias == flag_aliases.end() ? name : std::string(alias->meaning);
}

bool is_flag(Text word) {
  return word.size() > 1 && word[0] == '-' && word[1] != '.' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

/// One word that starts with a dash, or with two. A flag that is unknown stays as it is.
Phrase flag_phrase(const Command& command, const std::string& word) {
  const std::size_t dashes = word[1] == '-' ? 2 : 1;
  const std::size_t equals = word.find('=');
  const std::string name = plain_flag_name(command, Text(word).substr(dashes, equals - dashes));
  if (const Flag* const flag = find_flag(command, name)) {
    std::string plain = (name.size() == 1 ? "-" : "--") + name;
    if (equals == Text::npos) return {flag->name, {plain}};
    if (flag->placeholder.empty()) return {flag->name, {plain + word.substr(equals)}};
    return {flag->name, {plain, word.substr(equals + 1)}};
  }
  // As in -q90 and -oout.png. With only letters after it, as in -quiet, it is another program's
  // flag.
  const Flag* const flag = dashes == 1 ? find_flag(command, word.substr(1, 1)) : nullptr;
  const bool is_attached = flag != nullptr && !flag->placeholder.empty() &&
                           (flag->letter == 'o' || word.find_first_of("0123456789") == 2);
  if (is_attached) return {flag->name, {word.substr(0, 2), word.substr(2)}};
  return {word, {word}};
}

/// A value may start with a dash, as -inf does, but not spell a flag.
bool is_no_value(const Command& command, const std::string& word) {
  return word.starts_with("--") ||
         (is_flag(word) && find_flag(command, plain_flag_name(command, word.substr(1))) != nullptr);
}

[[noreturn]] void refuse_flag(const Command& command, const std::string& word) {
  if (word.starts_with("--out") && word.find("dir") != Text::npos)
    fail("unknown flag '", word, "'; -o takes a folder, as in -o small/");
  std::vector<std::string> names;
  for (const Flag& flag : listed_flags(command)) {
    for (const std::string& spelling : spellings(flag)) {
      if (spelling.starts_with("--")) names.push_back(spelling);
    }
  }
  const std::string name = word.substr(0, word.find('='));
  std::string message = unknown_word("flag", name, std::vector<Text>(names.begin(), names.end()));
  if (message.find(';') == Text::npos)
    message += concat("; see 'halfpixel ", command.name, " --help'");
  fail(message);
}

/// A switch may be spelled --name=false.
std::string value_of(const Flag& flag, const Phrase& phrase) {
  const std::string& word = phrase.words[0];
  if (!flag.placeholder.empty()) {
    if (phrase.words.size() < 2) {
      const bool takes_color = flag.name == "fill" || flag.name == "background";
      fail(word, " needs a value", takes_color ? "; a shell needs quotes around '#ff8000'" : "");
    }
    return phrase.words[1];
  }
  const std::size_t equals = word.find('=');
  if (equals != Text::npos && flag.name == "then") fail("--then takes no value");
  const bool is_on = equals == Text::npos || io::about("--" + flag.name, [&] {
                       return parse_bool(word.substr(equals + 1));
                     });
  return is_on != word.starts_with("--no-" + flag.name) ? "true" : "false";
}

void add_flags(const Command& command, Arguments& arguments) {
  if (std::ranges::count(arguments.phrases, "then", &Phrase::flag) != 0)
    arguments.groups.emplace_back();
  for (const Phrase& phrase : arguments.phrases) {
    if (phrase.flag.empty()) continue;
    const Flag* const flag = find_flag(command, phrase.flag);
    if (flag == nullptr) refuse_flag(command, phrase.flag);
    const std::string& name = flag->name;
    std::string value = value_of(*flag, phrase);
    const bool is_of_group = !arguments.groups.empty() && is_request_option(name);
    const bool is_known =
        is_of_group ? arguments.groups.back().contains(name) : arguments.value(name).has_value();
    if (is_known && !flag->placeholder.empty() && !flag->repeats)
      fail("--", name, " is given twice");
    if (name == "then") {
      arguments.groups.emplace_back();
    } else if (is_of_group) {
      arguments.groups.back()[name] = std::move(value);
    } else {
      arguments.add(name, std::move(value));
    }
  }
}

void add_positionals(const Command& command, Arguments& arguments) {
  auto next = std::ranges::find_if(command.flags, is_positional);
  bool has_ended_flags = false;
  for (const Phrase& phrase : arguments.phrases) {
    if (!phrase.flag.empty()) continue;
    if (phrase.words[0] == "--" && !std::exchange(has_ended_flags, true)) continue;
    if (next == command.flags.end()) fail("unexpected argument '", phrase.words[0], "'");
    arguments.add(next->name, phrase.words[0]);
    if (!next->repeats) next = std::find_if(next + 1, command.flags.end(), is_positional);
  }
}

}  // namespace

std::vector<Phrase> phrases_of(const Command& command, std::span<const std::string> words) {
  std::vector<Phrase> phrases;
  bool has_ended_flags = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    has_ended_flags = has_ended_flags || *word == "--";
    if (has_ended_flags || !is_flag(*word)) {
      phrases.push_back({"", {*word}});
    } else if (*word != "-i" && *word != "--input") {
      Phrase& phrase = phrases.emplace_back(flag_phrase(command, *word));
      const Flag* const flag = find_flag(command, phrase.flag);
      const bool lacks_value =
          flag != nullptr && !flag->placeholder.empty() && phrase.words.size() == 1;
      if (lacks_value && word + 1 != words.end() && !is_no_value(command, word[1]))
        phrase.words.push_back(*++word);
    }
  }
  return phrases;
}

std::optional<Arguments> parse_arguments(const Command& command,
                                         std::span<const std::string> words) {
  Arguments arguments;
  arguments.command = command.name;
  arguments.words.assign(words.begin(), words.end());
  arguments.phrases = phrases_of(command, words);
  if (std::ranges::count(arguments.phrases, "help", &Phrase::flag) != 0) {
    std::cout << help_of(command);
    return std::nullopt;
  }
  refuse_typed_order(command, arguments);
  // A misspelt flag explains a missing one better than the reverse, so it is reported first.
  add_flags(command, arguments);
  refuse_misplaced_names(arguments);
  add_positionals(command, arguments);
  for (const Flag& flag : command.flags) {
    if (flag.required && !arguments.value(flag.name)) {
      fail(is_positional(flag) ? "" : "--", flag.name, " is required; see 'halfpixel ",
           command.name, " --help'");
    }
  }
  return arguments;
}

}  // namespace halfpixel::cli
