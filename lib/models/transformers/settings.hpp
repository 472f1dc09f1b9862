// A processor file's settings over its class's defaults, read as transformers reads them.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"

namespace halfpixel::transformers {

using Text = std::string_view;

/// A key may reach into a size, as in `size.shortest_edge`. The getters throw Error, naming the
/// key, for a value of the wrong kind.
class Settings {
 public:
  /// Each of `defaults` is the inside of a JSON object; later ones win.
  Settings(const nlohmann::json& file, Text class_name, const std::vector<Text>& defaults);
  ~Settings();

  /// Python's truth: not absent, null, false or zero.
  [[nodiscard]] bool is_on(Text key) const;
  /// Whether the file itself has the key, even as null.
  [[nodiscard]] bool is_given(Text key) const;
  /// Whether the key holds just this JSON.
  [[nodiscard]] bool holds(Text key, Text json) const;

  // Where the file has null, these give the default.
  [[nodiscard]] std::int64_t whole(Text key, std::int64_t least = 1) const;
  [[nodiscard]] double positive(Text key) const;
  /// A number, or a list of them.
  [[nodiscard]] std::vector<double> numbers(Text key) const;
  [[nodiscard]] std::string word(Text key) const;
  [[nodiscard]] Size size(Text key) const;
  /// A list of pairs, each with the height first.
  [[nodiscard]] std::vector<Size> sizes(Text key) const;

  /// `pattern` with each `{key}` replaced: a whole number by default; `{a*b}`, a product; and
  /// `{key:size}`, `{key:sizes}`, `{key:number}`, `{key:numbers}`, `{key:toggle}` or `{key:word}`.
  [[nodiscard]] std::string expanded(Text pattern) const;

  void set(Text key, Text json);
  /// Gives `key` the value of `source`.
  void copy(Text key, Text source);

  /// For a setting whose effect halfpixel does not have.
  [[noreturn]] void refuse(Text key) const;

 private:
  [[nodiscard]] nlohmann::json found(Text key) const;
  [[nodiscard]] nlohmann::json value(Text key) const;
  [[nodiscard]] nlohmann::json size_fields(Text key) const;
  [[nodiscard]] std::string spelled(Text field) const;

  struct Values;
  std::unique_ptr<Values> values_;
  Text class_name_;
};

/// The end of every refusal.
inline constexpr Text identify_hint =
    "halfpixel identify finds the flags from a picture and its pixel_values";

}  // namespace halfpixel::transformers
