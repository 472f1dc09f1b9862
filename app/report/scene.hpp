// A set of results that the page lets its reader compare, two at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"

namespace halfpixel::report {

/// What all the pictures of a page may take before base64, which keeps it under 25 MB.
inline constexpr std::int64_t page_budget = 16'000'000;

struct Scene {
  using Picture = compare::ModeValues::Picture;

  struct Entry {
    std::string label;
    /// Where it comes from, such as its evidence.
    std::string detail;
    /// Entries that agree share a picture.
    std::size_t picture = 0;
    /// How it differs from the baseline, as sentences about A, the baseline, and B.
    std::string explanation;
    /// Where it samples the source's width, if that is known.
    std::optional<Affine> map;
    /// The coordinate transform that it stands for, if any.
    std::string transform;
  };

  std::string title;
  /// The input that the matrix's results come from.
  std::string subject;
  /// How many there are, and each of them. The first is the baseline's.
  std::size_t pictures = 0;
  std::function<Picture(std::size_t)> picture_of;
  std::vector<Entry> entries;
  /// The entries that are shown first.
  std::size_t baseline = 0;
  std::size_t rival = 1;
  /// Between each two pictures. A single pair needs none of these three; see compare::ModeValues.
  std::vector<std::vector<compare::Gap>> gaps;
  std::vector<std::size_t> kinds;
  std::map<std::pair<std::size_t, std::size_t>, std::string> between_kinds;
  /// The index in the first picture that must be shown if not everything fits. May be empty.
  Shape focus;
  std::int64_t source_width = 0;
  /// The pictures lack so many pixels along each edge, which `focus` and the page still count.
  std::int64_t border = 0;
  /// As from `extent_of`.
  std::vector<double> extent;
};

/// A volume's size along X, Y and Z, which gives its slices their proportions. Empty unless the
/// layout has a depth and `spacing` its three sizes.
std::vector<double> extent_of(const Shape& shape, std::string_view layout,
                              const std::vector<double>& spacing);

/// The explanation, then the fix.
std::string sentences_of(const Finding& finding);

/// The scene as JSON for report/templates/pictures.js. Pictures that would take more than `budget`
/// bytes are cut down to a part around the focus, never scaled: that would hide what is being
/// compared.
std::string pack_scene(const Scene& scene, std::int64_t budget, int threads);

}  // namespace halfpixel::report
