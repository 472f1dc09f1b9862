// What people type from habit, turned into the options of the table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/error.hpp"
#include "halfpixel/options.hpp"
#include "pipeline/text.hpp"

namespace halfpixel {

/// Another name for an option, in a flag, a key or a keyword.
struct Alias {
  std::string_view name;
  std::string_view meaning;
};

std::span<const Alias> option_aliases();

/// With `-` for `_`, and the table's name for an alias. "no-" stays in front.
std::string plain_name(std::string_view name);

/// Options that stand for others of the table, and so have no `set`. Those without help are taken
/// for habit's sake, and listed nowhere.
std::span<const Option> shorthand_options();

/// An option of the table or a shorthand, by its plain name. Null if there is none.
const Option* find_typed_option(std::string_view name);

/// `drop_overruled`, where either side may hold shorthands.
void drop_overruled_as_typed(OptionValues& base, const RequestText& given);

/// The words besides its choices and their synonyms that an option takes.
std::vector<std::string_view> shorthand_values(std::string_view option);

/// Options that have two meanings, or that cannot be taken as they stand.
class Misspelt : public Error {
 public:
  Misspelt(std::string cause, std::vector<std::string> names, std::vector<OptionValues> meanings);

  std::string reason;
  /// The options at fault.
  std::vector<std::string> wrong;
  /// What to write in their place, for each meaning.
  std::vector<OptionValues> choices;
};

/// One group with only the table's options. Names that it does not know stay as they are.
OptionValues plain_options(const OptionValues& typed);

enum class KeySyntax : std::uint8_t { json, python };

/// The message with a job's keys, or Python's keywords, in place of flags. `more` are the
/// caller's own options.
std::string message_for_keys(const Error& error, KeySyntax syntax,
                             std::span<const Option> more = {});

/// Options as the program's arguments.
std::vector<std::string> words_of(const OptionValues& values);

}  // namespace halfpixel
