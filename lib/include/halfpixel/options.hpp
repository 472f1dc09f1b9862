#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"

namespace halfpixel {

/// One member of a Request as users spell it: a flag, a job key and a Python keyword.
struct Option {
  enum class Group : std::uint8_t { geometry, method, preprocessing };
  /// Lists are separated by commas; a toggle is "true" or "false".
  enum class Kind : std::uint8_t { text, toggle, integer, number, integers, numbers };

  std::string_view name;  ///< The long flag, without its leading dashes.
  Group group;
  Kind kind;
  std::string_view placeholder;
  std::string_view help;
  void (*set)(Request&, std::string_view value);
  std::span<const std::string_view> choices;
  /// The text that `set` reads back, or none where the member has its default.
  std::string (*get)(const Request&);
  /// Copies just this member.
  void (*copy)(const Request& from, Request& to);
};

std::span<const Option> request_options();

/// Sets one option from text. In `name`, `_` may stand for `-`, and `no-` reverses a toggle.
void set_option(Request& request, std::string_view name, std::string_view value);

/// The steps of a request as the program's arguments, which give the same steps again.
std::vector<std::string> to_arguments(const Request& request);

std::string_view name_of(Mode mode);
std::string_view name_of(Coord coord);
std::string_view name_of(Nearest nearest);
std::string_view name_of(Edge edge);

}  // namespace halfpixel
