#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <iostream>

#include "core/text.hpp"
#include "io/about.hpp"

namespace halfpixel::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  if (std::isupper(static_cast<unsigned char>(flag.name[0])) != 0) {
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

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command,
                                         std::span<const std::string> words) {
  std::vector<Flag> flags = command.flags;
  flags.push_back(json_flag());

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
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch&) {
    fail(words.back(), " needs a value");
  } catch (const CLI::ParseError& error) {
    fail(error.what());
  }
  // A misspelt flag explains a missing one better than the reverse, so it is reported first.
  for (const std::string& word : app.remaining()) {
    if (word != "--") refuse_extra(word, flags);
  }

  Arguments arguments;
  arguments.words.assign(words.begin(), words.end());
  for (std::size_t k = 0; k < flags.size(); ++k) {
    const Flag& flag = flags[k];
    if (flag.required && options[k]->count() == 0) {
      fail(options[k]->get_name(), " is required; see 'halfpixel ", command.name, " --help'");
    }
    const bool is_switch = flag.placeholder.empty() && !options[k]->get_positional();
    if (!is_switch && !flag.repeats && options[k]->count() > 1) {
      fail(options[k]->get_name(), " is given twice");
    }
    for (const std::string& value : options[k]->results()) {
      arguments.add(flag.name, is_switch ? switch_value(flag, value) : value);
    }
  }
  return arguments;
}

}  // namespace halfpixel::cli
