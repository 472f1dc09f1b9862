// A pipeline: what a request means, as a list of typed steps.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/error.hpp"
#include "pipeline/steps.hpp"

namespace halfpixel {

struct Pipeline {
  /// What is said of the input.
  struct Input {
    std::string layout;
    std::optional<NoData> nodata;
    /// `--color index`: a palette's labels are wanted, and not their colours.
    bool wants_indices = false;
    bool image = false;
    bool bands = false;
    bool labels = false;
    /// As `Request::from_spacing`.
    std::vector<double> spacing;
    bool operator==(const Input&) const = default;
  };

  /// In `groups`, for the steps that follow a list.
  static constexpr std::size_t beside_list = -1;

  Input input;
  std::vector<step::Any> steps;
  /// For each step, the index of the group that it was written in. Empty for a single group.
  std::vector<std::size_t> groups;

  /// The steps of one kind, in order.
  template <class Kind>
  [[nodiscard]] std::vector<const Kind*> all() const {
    std::vector<const Kind*> found;
    for (const step::Any& any : steps) {
      if (const auto* kind = std::get_if<Kind>(&any)) found.push_back(kind);
    }
    return found;
  }

  template <class Kind>
  [[nodiscard]] bool has() const {
    return !all<Kind>().empty();
  }

  /// Whether some step resizes, or picks a region.
  [[nodiscard]] bool resamples() const;
  /// Whether some resize has no profile and no mode, so that the input decides the mode.
  [[nodiscard]] bool leaves_mode_open() const;

  bool operator==(const Pipeline& other) const {
    return input == other.input && steps == other.steps;
  }
};

/// The one place where a request gets its meaning. Throws for options that cannot go together.
Pipeline lower(const Request& request);

/// The request that lowers to this pipeline: one group, or nothing but `steps` and what is said
/// of the input.
Request request_of(const Pipeline& pipeline);

/// Throws `error` again, in the name of a group and of the flag that it starts with, or else of
/// `flag`.
[[noreturn]] void blame(std::size_t group, std::string_view flag, const Error& error);

}  // namespace halfpixel
