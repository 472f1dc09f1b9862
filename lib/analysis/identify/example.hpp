// The pairs, as the search holds them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/identify/promise.hpp"
#include "halfpixel/identify.hpp"
#include "pipeline/steps.hpp"
#include "recipe/steps.hpp"

namespace halfpixel::diagnosis {

/// Up to this many elements, a search is cheap enough to leave nothing out.
inline constexpr std::int64_t most_for_small_input = 500'000;

/// A C-ordered array, which is the caller's own memory where that is one already.
struct Dense : View {
  explicit Dense(const View& view);
  explicit Dense(Tensor tensor);

  [[nodiscard]] std::int64_t size() const { return element_count(shape); }
  [[nodiscard]] double at(std::int64_t index) const { return load_element(data, dtype, index); }

 private:
  std::shared_ptr<const Tensor> storage_;
};

struct Example {
  /// `from` is the pair's input, in one of its readings.
  Example(Dense from, const ResizePair& given);

  /// With what the input's file says of its grid.
  [[nodiscard]] Request on_its_grid(Request request) const;

  /// What is searched. They may have lost their spikes, or been put together from patches,
  /// or be one tile or view.
  Dense input;
  Dense output;
  /// The pair as it was given, which alone can make a match exact.
  Dense given_input;
  Dense given_output;
  std::optional<NoData> nodata;
  const ResizePair* pair;
  /// Of the given input.
  ValueRange range;
  Claim claim;
};

/// All pairs, with their files opened in one way and their outputs taken in one way.
struct Reading {
  Reading() = default;
  /// The pair with the most detail, on which candidates are pruned, comes first.
  explicit Reading(std::vector<Example> pairs);

  [[nodiscard]] const Example& lead() const { return examples.front(); }
  [[nodiscard]] bool is_small() const { return lead().input.size() <= most_for_small_input; }
  /// Puts the example of that pair first.
  void lead_with(const ResizePair* pair);
  /// Those of the same shapes as `one`, which is among them.
  [[nodiscard]] std::vector<const Example*> like(const Example& one) const;

  std::vector<Example> examples;
  /// Empty for the caller's own.
  std::string reader;
  bool unturned = false;
  /// A flip and a turn that make `Example::input` of the given one.
  std::vector<step::Any> first_turns;
  /// The rule that cuts `Example::output` into the given one, if any.
  std::string patches;
  /// Where the given outputs stack tiles, of which `Example::output` is the first.
  int tile_axis = no_axis;
  struct Views {
    /// The value of `--tiles`.
    std::string rule;
    /// It takes the place of the crop that gives the first.
    bool are_crops = false;
  };
  /// Where the given outputs stack views, of which `Example::output` is the first.
  std::optional<Views> views;
  /// Its spikes would make every method look close, so only an exact match counts.
  bool has_spikes = false;
};

/// The mean difference between an input's elements and those a little further on.
double roughness(const Example& example);

/// A copy with NaN in place of the floats that lie far beyond the ordinary ones, such as marks of
/// missing data, which would drown every fit and pass every test of nearness. Nothing if there are
/// none, or if little else is left.
std::optional<Reading> without_spikes(const Reading& reading);

}  // namespace halfpixel::diagnosis
