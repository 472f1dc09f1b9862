#include "plan/parse.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

Request parse_group(const OptionValues& values) {
  Request group;
  for (const auto& [name, value] : values) set_option(group, name, value);
  return group;
}

[[noreturn]] void refuse_name(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& known : request_options()) names.push_back(known.name);
  fail(unknown_word("option", name, names));
}

}  // namespace

void set_option(Request& request, std::string_view name, std::string_view value) {
  std::string flag(name);
  std::ranges::replace(flag, '_', '-');
  const bool negates = flag.starts_with("no-");
  const Option* const option = find_option(std::string_view(flag).substr(negates ? 3 : 0));
  if (option == nullptr || (negates && option->kind != Option::Kind::toggle)) refuse_name(name);
  try {
    if (negates) value = parse_bool(value) ? "false" : "true";
    // The version is spelled out, so that a request that is stored keeps its results.
    option->set(request, option->name == "like" ? Profile(value).text() : std::string(value));
  } catch (const Error& error) {
    fail("--", flag, ": ", error.what());
  }
}

Request parse_request(const RequestText& text) {
  Request request = parse_group(text.own);
  for (const OptionValues& values : text.steps) {
    try {
      request.steps.push_back(parse_group(values));
    } catch (const Error& error) {
      blame(request.steps.size(), "steps", error);
    }
  }
  return request;
}

}  // namespace halfpixel
