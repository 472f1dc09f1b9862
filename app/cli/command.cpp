#include "cli/command.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/correction.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "files/names.hpp"
#include "plan/parse.hpp"
#include "plan/spelling.hpp"

namespace halfpixel::cli {

std::vector<std::string> Arguments::values(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.back());
}

std::optional<double> Arguments::number(std::string_view name) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  try {
    return parse_number(*text);
  } catch (const Error& error) {
    fail("--", name, ": ", error.what());
  }
}

int Arguments::threads() const { return parse_threads(value("threads").value_or("0")); }

RequestText Arguments::request_text() const {
  const auto plain = [&](const OptionValues& typed, std::size_t group) {
    try {
      return plain_options(typed);
    } catch (const Misspelt& error) {
      refuse_with_settled(error.reason, command, {phrases});
    } catch (const Error& error) {
      if (groups.empty()) throw;
      blame(group, "steps", error);
    }
  };
  OptionValues own;
  for (const auto& [name, given] : values_) {
    if (is_request_option(name)) own.emplace(name, given.back());
  }
  RequestText text{plain(own, 0)};
  for (const OptionValues& group : groups) text.steps.push_back(plain(group, text.steps.size()));
  return text;
}

Request Arguments::request() const { return parse_request(request_text()); }

bool is_request_option(std::string_view name) { return find_typed_option(name) != nullptr; }

Flag flag_of(const Option& option, std::string group) {
  std::string help(option.help);
  if (!option.choices.empty()) help += concat(": ", join(option.choices, ", "));
  return {.name = std::string(option.name),
          .placeholder = std::string(option.placeholder),
          .help = help,
          .negatable = option.kind == Option::Kind::toggle,
          .group = std::move(group)};
}

std::vector<Flag> with_request_flags(std::vector<Flag> own,
                                     std::initializer_list<Option::Group> groups) {
  constexpr std::array headings{"Geometry", "Method", "Preprocessing"};
  for (const auto table : {request_options(), shorthand_options()}) {
    for (const Option& option : table) {
      if (std::ranges::count(groups, option.group) == 0) continue;
      own.push_back(flag_of(option, headings.at(static_cast<std::size_t>(option.group))));
    }
  }
  return own;
}

Flag then_flag() {
  return {.name = "then",
          .help = "End one group of steps and start the next, which has flags of its own",
          .group = "Preprocessing"};
}

Flag threads_flag() {
  return {.name = "threads",
          .placeholder = "N",
          .help = "Threads to use (default: every core)",
          .letter = 'j'};
}

Flag json_flag() { return {"json", "", "Print the result as JSON"}; }

void print_message(std::string_view message) {
  const std::string line = concat("halfpixel: ", files::printable(message), "\n");
  std::fputs(line.c_str(), stderr);
}

}  // namespace halfpixel::cli
