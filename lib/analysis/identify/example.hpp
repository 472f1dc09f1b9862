#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/identify/promise.hpp"
#include "analysis/identify/scenes.hpp"

namespace halfpixel::diagnosis {

/// A pair in dense memory, with what every check of it needs.
struct Example {
  explicit Example(const ResizePair& given);

  [[nodiscard]] bool is_small() const { return input.size() <= most_for_small_input; }
  /// The pair as it was given, which alone can make a match exact.
  [[nodiscard]] const Example& given() const { return original != nullptr ? *original : *this; }

  Tensor input;
  Tensor output;
  std::optional<Tensor> unturned;
  /// Views of the above.
  ResizePair pair;
  /// Of the input.
  ValueRange range;
  Claim claim;
  /// Set in a copy without spikes.
  const Example* original = nullptr;
};

/// Copies with NaN in place of the floats that lie far beyond the ordinary ones, such as marks of
/// missing data, which would drown every fit and pass every test of nearness. Empty if there are
/// none, or if little else is left. The examples must outlive the copies.
std::vector<Example> without_spikes(std::span<const Example> examples);

}  // namespace halfpixel::diagnosis
