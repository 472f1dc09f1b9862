#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <iostream>

#include "core/text.hpp"
#include "io/about.hpp"
#include "pipeline/options.hpp"

namespace halfpixel::cli {
namespace {

bool is_positional(const Flag& flag) {
  return std::isupper(static_cast<unsigned char>(flag.name[0])) != 0;
}

std::string spelled(const Flag& flag) { return is_positional(flag) ? flag.name : "--" + flag.name; }

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  if (is_positional(flag)) {
    CLI::Option* option = app.add_option(flag.name, flag.help);
    return flag.repeats ? option->expected(1, -1)->allow_extra_args()->take_all() : option;
  }
  std::string names =
      concat(flag.letter != 0 ? concat("-", flag.letter, ",") : "", "--", flag.name);
  if (flag.negatable) names += concat(",!--no-", flag.name);
  CLI::Option* option = flag.placeholder.empty()
                            ? app.add_flag(names, flag.help)
                            : app.add_option(names, flag.help)->type_name(flag.placeholder);
  return option->take_all();
}

/// A switch may be spelled --name=false, and CLI11 turns --no-name into that.
std::string switch_value(const Flag& flag, const std::string& text) {
  return io::about("--" + flag.name, [&] { return parse_bool(text) ? "true" : "false"; });
}

[[noreturn]] void refuse_extra(const std::string& word, const std::vector<Flag>& flags) {
  if (!word.starts_with('-')) fail("unexpected argument '", word, "'");
  std::vector<std::string> names;
  for (const Flag& flag : flags) {
    names.push_back("--" + flag.name);
    if (flag.negatable) names.push_back("--no-" + flag.name);
  }
  const std::string name = word.substr(0, word.find('='));
  if ((name == "--width" || name == "--height") && std::ranges::count(names, "--size") != 0) {
    fail("unknown flag '", name, "'; --size is WxH, Wx or xH");
  }
  fail(unknown_word("flag", name, std::vector<std::string_view>(names.begin(), names.end())));
}

/// Declaring a flag takes CLI11 longer the more it has, so only those in use are declared.
std::vector<Flag> flags_in_use(const std::vector<Flag>& flags, std::span<const std::string> words) {
  const auto is_mentioned = [&](std::string_view name) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      return word.starts_with('-') && word.find(name) != std::string::npos;
    });
  };
  if (is_mentioned("-h")) return flags;
  std::vector<Flag> used;
  std::ranges::copy_if(flags, std::back_inserter(used), [&](const Flag& flag) {
    return is_positional(flag) || flag.letter != 0 || is_mentioned(flag.name);
  });
  return used;
}

/// Adds the words of one group to `arguments`, and its request options to `group` if there is one.
/// False if they ask for help.
bool parse_group(const Command& command, const std::vector<Flag>& known,
                 std::span<const std::string> words, Arguments& arguments, OptionValues* group) {
  const std::vector<Flag> flags = flags_in_use(known, words);
  CLI::App app(command.summary, "halfpixel " + command.name);
  app.allow_extras();
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  halfpixel " + example;
  app.footer(footer);
  std::vector<CLI::Option*> options;
  options.reserve(flags.size());
  for (const Flag& flag : flags) options.push_back(declare(app, flag)->group(flag.group));

  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    for (std::size_t k = 0; k < flags.size(); ++k) options[k]->required(flags[k].required);
    std::cout << app.help();
    return false;
  } catch (const CLI::ArgumentMismatch&) {
    fail(words.back(), " needs a value");
  } catch (const CLI::ParseError& error) {
    fail(error.what());
  }
  // A misspelt flag explains a missing one better than the reverse, so it is reported first.
  for (const std::string& word : app.remaining()) {
    if (word != "--") refuse_extra(word, known);
  }

  for (std::size_t k = 0; k < flags.size(); ++k) {
    const Flag& flag = flags[k];
    const bool is_switch = flag.placeholder.empty() && !is_positional(flag);
    const bool is_of_group = group != nullptr && find_option(flag.name) != nullptr;
    for (const std::string& text : options[k]->results()) {
      const bool is_known =
          is_of_group ? group->contains(flag.name) : arguments.value(flag.name).has_value();
      if (is_known && !is_switch && !flag.repeats) fail(spelled(flag), " is given twice");
      std::string value = is_switch ? switch_value(flag, text) : text;
      if (is_of_group) {
        (*group)[flag.name] = std::move(value);
      } else {
        arguments.add(flag.name, std::move(value));
      }
    }
  }
  return true;
}

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command,
                                         std::span<const std::string> words) {
  std::vector<Flag> flags = command.flags;
  flags.push_back(json_flag());
  // After "--", every word is a file's name.
  const bool takes_steps = std::ranges::count(flags, then_flag().name, &Flag::name) != 0;
  const auto last = takes_steps ? std::ranges::find(words, "--") : words.begin();
  const bool is_list = std::find(words.begin(), last, "--then") != last;

  Arguments arguments;
  arguments.words.assign(words.begin(), words.end());
  for (auto first = words.begin();; ++first) {
    const auto then = is_list ? std::find(first, last, "--then") : last;
    const std::span group(first, then == last ? words.end() : then);
    if (!parse_group(command, flags, group, arguments,
                     is_list ? &arguments.groups.emplace_back() : nullptr)) {
      return std::nullopt;
    }
    if (then == last) break;
    first = then;
  }
  if (arguments.value("then")) fail("--then takes no value");
  for (const Flag& flag : flags) {
    if (flag.required && !arguments.value(flag.name))
      fail(spelled(flag), " is required; see 'halfpixel ", command.name, " --help'");
  }
  return arguments;
}

}  // namespace halfpixel::cli
