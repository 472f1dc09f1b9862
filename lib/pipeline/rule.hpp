// A rule that is picked by name from a table, with values for its keys: NAME,key=value,...
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "halfpixel/request.hpp"

namespace halfpixel {

/// A key as a table declares it: NAME, NAME=DEFAULT, or NAME=DEFAULT|OTHER...
struct RuleKey {
  std::string_view name;
  /// The default first. Empty for a key that is required. "none" among them lets it be unset.
  std::vector<std::string_view> words;

  /// Whether it takes only these words, and no number or size.
  [[nodiscard]] bool is_choice() const;
};

std::vector<RuleKey> rule_keys(std::string_view keys);

class Rule {
 public:
  Rule() = default;
  /// `keys` lists those that `text` may have, as in "size,multiple=1": one without a default is
  /// required. A key's name decides what kind of value it takes. Throws Error.
  Rule(std::string_view text, std::string_view keys);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has(std::string_view key) const { return word(key) != "none"; }
  [[nodiscard]] const std::string& word(std::string_view key) const;
  [[nodiscard]] std::int64_t integer(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] bool toggle(std::string_view key) const;
  [[nodiscard]] Size size(std::string_view key) const;
  /// Sizes that are joined with colons.
  [[nodiscard]] std::vector<Size> sizes(std::string_view key) const;

  /// With the keys that differ from their defaults.
  [[nodiscard]] const std::string& text() const { return text_; }

  bool operator==(const Rule&) const = default;

 private:
  std::string name_;
  std::vector<std::pair<std::string, std::string>> values_;
  std::string text_;
};

/// The entry of `table` that `text` starts with. Entries have a `name`.
template <class Table>
const auto& entry_named(const Table& table, std::string_view text, std::string_view what = "rule") {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.push_back(entry.name);
  return table[parse_choice(what, split(text, ',').front(), names)];
}

}  // namespace halfpixel
