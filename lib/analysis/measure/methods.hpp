// Every way to resize that is worth trying, worked out from the frameworks' own modes and keys.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halfpixel/request.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::diagnosis {

/// Long flags of `resize`, without dashes, and their values. A switch is "true" or "false".
using Flags = std::vector<std::pair<std::string, std::string>>;

Flags operator+(Flags first, const Flags& second);
Request with_flags(Request request, const Flags& flags);

struct Method {
  /// Null for native settings.
  const Framework* framework = nullptr;
  /// The profile with its version, or empty.
  std::string profile;
  Flags native;
  /// How many keys or flags differ from their defaults.
  int changes = 0;

  [[nodiscard]] Flags flags() const;
  /// `request`, resized this way.
  [[nodiscard]] Request applied_to(Request request) const;
};

/// Each mode with each combination of its keys, the plainest first. Null gives the native ones.
const std::vector<Method>& methods_of(const Framework* framework);

/// Nothing where the request is refused.
std::optional<Recipe> try_recipe(const Request& request, const TensorType& input);

}  // namespace halfpixel::diagnosis
