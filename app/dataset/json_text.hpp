// JSON seen as spans of its own text, so that what is not edited stays byte for byte.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace halfpixel::dataset {

/// Lies in an array, and is followed there by what it holds.
struct JsonValue {
  enum class Kind : std::uint8_t { null, boolean, number, string, list, object };

  /// As it is written, without its quotes. Empty in a list.
  std::string_view key;
  std::string_view text;
  double number = 0;
  /// Itself and all that it holds.
  std::uint32_t extent = 1;
  Kind kind = Kind::null;

  struct Iterator {
    const JsonValue* at;

    const JsonValue& operator*() const { return *at; }
    void operator++() { at += at->extent; }
    bool operator==(const Iterator&) const = default;
  };
  /// Over a list's items or an object's members.
  [[nodiscard]] Iterator begin() const { return {this + 1}; }
  [[nodiscard]] Iterator end() const { return {this + extent}; }

  /// The last member of that name, or null.
  [[nodiscard]] const JsonValue* find(std::string_view name) const;
  /// A string without its quotes and escapes, and anything else as it is written.
  [[nodiscard]] std::string plain_text() const;
  /// Also of a number in a string. Throws unless it is finite.
  [[nodiscard]] double as_number() const;
  /// Throws unless it is a list of numbers.
  [[nodiscard]] std::vector<double> as_numbers() const;
};

/// Whether a value is wanted, by its key and by how many others hold it.
using JsonFilter = bool (*)(std::size_t depth, std::string_view key);

/// The root comes first. The message of a failure names the line and the column.
std::vector<JsonValue> parse_json(std::string_view text, JsonFilter is_wanted = nullptr);

/// With its quotes, in ASCII.
std::string json_string(std::string_view text);

/// New texts for some of the values within another.
class JsonEdits {
 public:
  void replace(const JsonValue& value, std::string text) {
    edits_.emplace_back(value.text, std::move(text));
  }
  [[nodiscard]] std::string applied_to(const JsonValue& whole);

 private:
  std::vector<std::pair<std::string_view, std::string>> edits_;
};

}  // namespace halfpixel::dataset
