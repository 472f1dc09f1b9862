#include "plan/parse.hpp"

#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "plan/spelling.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

[[noreturn]] void refuse_name(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& known : request_options()) names.push_back(known.name);
  fail(unknown_word("option", name, names));
}

void set_options(Request& request, const OptionValues& values) {
  for (const auto& [name, value] : plain_options(values)) {
    const Option* const option = find_option(name);
    if (option == nullptr) refuse_name(name);
    try {
      // The version is spelled out, so that a request that is stored keeps its results.
      option->set(request, name == "like" ? Profile(value).text() : value);
    } catch (const Error& error) {
      fail("--", name, ": ", error.what());
    }
  }
}

Request parse_group(const OptionValues& values) {
  Request group;
  set_options(group, values);
  return group;
}

}  // namespace

void set_option(Request& request, std::string_view name, std::string_view value) {
  const Size before = request.size.value_or(Size{});
  set_options(request, {{std::string(name), std::string(value)}});
  if (request.size && name == "width") request.size->height = before.height;
  if (request.size && name == "height") request.size->width = before.width;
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
