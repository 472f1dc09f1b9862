// A whole pipeline, as the parts that the search varies one at a time.
#pragma once

#include <array>

#include "analysis/identify/scenes.hpp"
#include "analysis/measure/methods.hpp"

namespace halfpixel::diagnosis {

/// What follows the resize, and is read off the output rather than searched for.
struct Ending {
  /// Of the padding, in the channels' order at that point.
  std::vector<double> fill;
  std::optional<PadMode> pad_mode;
  /// The last pad comes after the levels.
  bool pads_last = false;
  /// The values are divided by this on their own, before `normalize`.
  std::optional<double> first_divisor;
  std::optional<step::Normalize> normalize;
  std::optional<step::Retype> retype;
};

/// How a scene's grey is made.
struct Graying {
  bool is_last = false;
  bool in_floats = false;
  bool from_bgr = false;
  /// Whose it is, if not the method's own.
  std::string_view like;
  /// The value of `--luma`, or zeros.
  std::array<double, 3> luma{};
  /// It comes between two resizes.
  bool is_between = false;

  auto operator<=>(const Graying&) const = default;
};

struct Candidate {
  /// How the resize's floats become bytes before the levels. Under `truncated_from_unit` they ran
  /// from 0 to 1, which only shows in what the truncation makes of their last bits.
  enum class Settling : std::uint8_t { none, truncated, rounded, truncated_from_unit };
  /// A clamp, in the input's values.
  struct Limits {
    double lowest = 0;
    double highest = 0;
    /// It comes before the resize.
    bool is_first = false;

    auto operator<=>(const Limits&) const = default;
  };

  const Scene* scene = nullptr;
  const Fit* fit = nullptr;
  /// One of the fit's.
  const Framing* framing = nullptr;
  /// Of the last resize, or null where the framing has none.
  const Method* method = nullptr;
  /// Of the first of two.
  const Method* first_method = nullptr;
  /// Bytes are taken from 255 before the resize.
  bool inverts = false;
  std::optional<DType> cast;
  /// The cast comes before the last of two resizes.
  bool casts_late = false;
  /// A framing's factor goes to the framework, and not the lengths that it gives.
  bool hands_factor = false;
  std::optional<Limits> clamp;
  Settling settling = Settling::none;
  Graying gray;
  /// What the method reads beyond the input: one value, or one for each channel.
  std::vector<double> edge_fill;
  Ending ending;

  /// With the framing of its fit that users of the method write most. Nothing if none suits it.
  [[nodiscard]] std::optional<Candidate> with(const Method* other) const;
  /// Adds that to `offers`, and before it the same with any factor handed to the framework.
  void offer_with(const Method* other, std::vector<Candidate>& offers) const;
  [[nodiscard]] bool has_one_resize() const { return first_method == nullptr; }
  /// The factors of its last resize, if that has any.
  [[nodiscard]] const Factors* factors() const;

  [[nodiscard]] Request request() const;
  /// The same, but its result has the scene's axes.
  [[nodiscard]] Request trial_request() const;

  /// Tells apart those without an ending.
  [[nodiscard]] auto identity() const {
    return std::tuple(scene, framing, method, first_method, inverts, cast, casts_late, hands_factor,
                      clamp, settling, gray, edge_fill);
  }
};

}  // namespace halfpixel::diagnosis
