// A command as plain data. The parser, the help, the man page and the completions all read it.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/options.hpp"
#include "pipeline/text.hpp"

namespace halfpixel::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_differs = 1;
inline constexpr int exit_bad_input = 2;

struct Flag {
  /// Without dashes. In capitals, it is a positional argument.
  std::string name;
  /// What the value looks like. Empty for a switch, whose value is "true".
  std::string placeholder;
  /// Empty for a flag that is taken for habit's sake, and listed nowhere.
  std::string help;
  bool required = false;
  bool repeats = false;
  /// The switch also has a `--no-` form, whose value is "false".
  bool negatable = false;
  char letter = 0;
  /// Its heading in the help.
  std::string group = "Options";
};

inline bool is_positional(const Flag& flag) { return flag.name[0] >= 'A' && flag.name[0] <= 'Z'; }

/// A flag with its value, or a word that is no flag's.
struct Phrase {
  /// The flag's name, or the word itself for an unknown flag. Empty for a file's name and for "--".
  std::string flag;
  std::vector<std::string> words;
};

/// The flags that were given, by name.
class Arguments {
 public:
  void add(const std::string& name, std::string value) {
    values_[name].push_back(std::move(value));
  }

  [[nodiscard]] std::vector<std::string> values(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] bool is_on(std::string_view name) const { return value(name) == "true"; }
  /// Errors name the flag.
  [[nodiscard]] std::optional<double> number(std::string_view name) const;

  [[nodiscard]] bool json() const { return is_on("json"); }
  /// Zero if not given.
  [[nodiscard]] int threads() const;
  /// The request options that were given, in their plain spelling.
  [[nodiscard]] RequestText request_text() const;
  [[nodiscard]] Request request() const;

  /// With `--then`, the request options of each group. They are not among the values.
  std::vector<OptionValues> groups;

  std::string command;
  /// The command line as it was given, after the command's name.
  std::vector<std::string> words;
  std::vector<Phrase> phrases;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

struct Command {
  std::string name;
  std::string summary;
  /// Command lines, without the program's name.
  std::vector<std::string> examples;
  /// Every command also gets --help and --json.
  std::vector<Flag> flags;
  /// Returns the exit status. Throws Error for bad usage or bad input.
  int (*run)(const Arguments&) = nullptr;
};

/// Whether it belongs to a group of steps.
bool is_request_option(std::string_view name);
Flag flag_of(const Option& option, std::string group);
/// `own`, then the request options of these groups.
std::vector<Flag> with_request_flags(std::vector<Flag> own,
                                     std::initializer_list<Option::Group> groups);
/// A command that has it takes a list of steps.
Flag then_flag();
Flag threads_flag();
Flag json_flag();

/// Writes "halfpixel: MESSAGE" to standard error, as one line.
void print_message(std::string_view message);

}  // namespace halfpixel::cli
