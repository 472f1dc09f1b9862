// A request as users write it. plan/parse.hpp reads this form, and the functions here print it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipeline/pipeline.hpp"

namespace halfpixel {

/// Option names, spelled with `-`, and their values as `set_option` takes them.
using OptionValues = std::map<std::string, std::string>;

/// Flags, a job's keys or Python's keywords, with the groups of a list apart.
struct RequestText {
  OptionValues own;
  std::vector<OptionValues> steps;
  bool operator==(const RequestText&) const = default;
};

/// Every option that is set.
RequestText text_of(const Request& request);

/// As the program takes them, with `--then` between the groups.
std::vector<std::string> arguments_of(const Pipeline& pipeline);

/// Takes out of `base` what `given` replaces: the same options, and those that could not go with
/// them, such as another geometry.
void drop_overruled(OptionValues& base, const RequestText& given);

/// The message as jobs and Python spell it: "steps[1]: crop_at needs crop".
std::string message_with_keys(const StepError& error);

}  // namespace halfpixel
