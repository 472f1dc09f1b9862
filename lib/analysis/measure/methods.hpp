// Every way to resize that is worth trying, worked out from the frameworks' own modes and keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfpixel/request.hpp"
#include "pipeline/steps.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::diagnosis {

struct Method {
  /// Null for native settings.
  const Framework* framework = nullptr;
  /// The profile with its version, or empty.
  std::string profile;
  step::Native native;
  /// How many keys or flags differ from their defaults.
  int changes = 0;
  Family family = Family::other;
  /// Of its library.
  Conventions conventions;
  /// It is among `usual_methods`.
  bool is_usual = false;

  [[nodiscard]] bool is_spline() const {
    return conventions.has_splines && family != Family::nearest && family != Family::linear;
  }
  [[nodiscard]] bool takes_factors() const {
    return framework != nullptr && !conventions.takes_only_lengths;
  }
  [[nodiscard]] bool overshoots() const {
    return family == Family::cubic || family == Family::lanczos;
  }

  /// `request`, resized this way.
  [[nodiscard]] Request applied_to(Request request) const;
};

/// Each mode with each combination of its keys, the plainest first. Null gives the native ones.
const std::vector<Method>& methods_of(const Framework* framework);

/// What most pipelines use. Every resize comes near one of the first `sketch_count`.
const std::vector<Method>& usual_methods();
inline constexpr std::size_t sketch_count = 7;

/// Nothing where the request is refused.
std::optional<Recipe> try_recipe(const Request& request, const TensorType& input);

}  // namespace halfpixel::diagnosis
