#include "pipeline/text.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "pipeline/options.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

OptionValues values_of(const Request& group) {
  OptionValues values;
  for (const Option& option : request_options()) {
    if (std::string value = option.get(group); !value.empty())
      values.emplace(option.name, std::move(value));
  }
  return values;
}

void add_arguments(const Request& group, std::vector<std::string>& words) {
  for (const Option& option : request_options()) {
    std::string value = option.get(group);
    if (value.empty()) continue;
    const bool is_toggle = option.kind == Option::Kind::toggle;
    words.push_back(concat(is_toggle && value == "false" ? "--no-" : "--", option.name));
    if (!is_toggle) words.push_back(std::move(value));
  }
}

}  // namespace

RequestText text_of(const Request& request) {
  RequestText text{values_of(request)};
  for (const Request& group : request.steps) text.steps.push_back(values_of(group));
  return text;
}

std::vector<std::string> arguments_of(const Pipeline& pipeline) {
  const Request request = request_of(pipeline);
  std::vector<std::string> words;
  add_arguments(request, words);
  for (const Request& group : request.steps) {
    if (&group != request.steps.data()) words.emplace_back("--then");
    add_arguments(group, words);
  }
  return words;
}

std::vector<std::string> to_arguments(const Request& request) {
  return arguments_of(lower(request));
}

void drop_overruled(OptionValues& base, const RequestText& given) {
  using Names = std::vector<Text>;
  const auto replace = [&](OptionNames choosers, OptionNames rivals) {
    const auto is_given = [&](Text name) { return given.own.contains(std::string(name)); };
    if (std::ranges::none_of(choosers, is_given)) return;
    for (const Text name : rivals) base.erase(std::string(name));
  };
  for (const auto& [name, value] : given.own) base.erase(name);
  replace(geometry_options, geometry_options);
  replace(Names{"size", "shape", "scale", "spacing", "fit", "cover", "size-rule"},
          Names{"max-edge", "max-edge-rule"});
  replace(Names{"size", "spacing", "short-edge", "fit", "cover", "size-rule"}, Names{"axes"});
  replace(Names{"crop", "crop-rule"}, Names{"crop", "crop-rule"});
  replace(Names{"pad", "pad-rule"}, Names{"pad", "pad-rule"});
  replace(Names{"like"}, native_options);
  replace(native_options, Names{"like"});
  if (given.steps.empty()) return;
  std::erase_if(base, [](const auto& entry) {
    const Option* const option = find_option(entry.first);
    return option != nullptr && option->group == Option::Group::geometry &&
           option->name != "layout" && option->name != "from-spacing" &&
           option->name != "size-rounding" && option->name != "enlarge";
  });
}

std::string message_with_keys(const StepError& error) {
  std::string text = error.reason;
  for (std::size_t at = 0; (at = text.find("--", at)) != std::string::npos;) {
    text.erase(at, 2);
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at);
    for (; at < std::min(end, text.size()); ++at) text[at] = text[at] == '-' ? '_' : text[at];
  }
  return concat("steps[", error.step, "]: ", text);
}

}  // namespace halfpixel
