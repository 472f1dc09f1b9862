#pragma once

#include <string_view>
#include <vector>

#include "halfpixel/diff.hpp"

namespace halfpixel::causes {

struct Diagnosis {
  /// Until `settle`, a share holds the mean change that the cause makes, in units of A's spread.
  std::vector<Finding> findings;
  Shift shift;
  /// What softness was judged by, if it was. Its network is fitted to these.
  std::vector<double> texture_figures;
};

/// Fits one cause, undoes it and goes on. For views of one shape, whose `largest` finite |b - a| is
/// known. A `layout` that was only guessed may have a volume's slices for channels.
Diagnosis diagnose(const View& a, const View& b, std::string_view layout, bool is_guessed,
                   double largest);

/// Orders the findings, scales their shares to a sum of 1, and returns the first with the sentences
/// of them all.
Finding settle(std::vector<Finding>& findings);

}  // namespace halfpixel::causes
