// A whole pipeline, as the parts that the search varies one at a time.
#pragma once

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
  std::optional<step::Normalize> normalize;
  std::optional<step::Retype> retype;
};

struct Candidate {
  /// When the scene's grey is made.
  enum class Gray : std::uint8_t { first, after_cast, last, from_bgr };

  const Scene* scene = nullptr;
  const Fit* fit = nullptr;
  /// One of the fit's.
  const Framing* framing = nullptr;
  /// Of the last resize, or null where the framing has none.
  const Method* method = nullptr;
  /// Of the first of two.
  const Method* first_method = nullptr;
  std::optional<DType> cast;
  /// A framing's factor goes to the framework, and not the lengths that it gives.
  bool hands_factor = false;
  /// The resize's floats are cut back to bytes before the levels.
  bool truncates = false;
  Gray gray = Gray::first;
  /// Whose grey, if not the method's own.
  std::string_view gray_like;
  /// What the method reads beyond the input.
  std::optional<double> edge_fill;
  Ending ending;

  /// With the framing of its fit that users of the method write most. Nothing if none suits it.
  [[nodiscard]] std::optional<Candidate> with(const Method* other) const;
  /// Adds that to `offers`, and before it the same with any factor handed to the framework.
  void offer_with(const Method* other, std::vector<Candidate>& offers) const;
  /// The factors of its last resize, if that has any.
  [[nodiscard]] const Factors* factors() const;

  [[nodiscard]] Request request() const;
  /// The same, but its result has the scene's axes.
  [[nodiscard]] Request trial_request() const;

  /// Tells apart those without an ending.
  [[nodiscard]] auto identity() const {
    return std::tuple(scene, framing, method, first_method, cast, hands_factor, truncates, gray,
                      gray_like, edge_fill);
  }
};

}  // namespace halfpixel::diagnosis
