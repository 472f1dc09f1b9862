#pragma once

#include <string_view>
#include <vector>

#include "analysis/diff/sides.hpp"
#include "halfpixel/diff.hpp"

namespace halfpixel::causes {

struct Diagnosis {
  /// Until `settle`, a share holds the mean change that the cause makes, in units of A's spread.
  std::vector<Finding> findings;
  Shift shift;
};

/// Fits one cause, undoes it and goes on. For views of one shape, whose `largest` finite |b - a| is
/// known. A `layout` that was only guessed may have a volume's slices for channels.
Diagnosis diagnose(const View& a, const View& b, std::string_view layout, bool is_guessed,
                   double largest);

/// The sides once their shift, order of channels and range are undone. Softness is judged on these,
/// so its network is fitted to their texture.
Sides corrected_sides(const View& a, const View& b, std::string_view layout, double largest);

/// Orders the findings, scales their shares to a sum of 1, and returns the first with the sentences
/// of them all.
Finding settle(std::vector<Finding>& findings);

}  // namespace halfpixel::causes
