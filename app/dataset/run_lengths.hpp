// COCO's run-length masks: down each column in turn, runs of background and of object alternate.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/route.hpp"

namespace halfpixel::dataset {

using Runs = std::vector<std::int64_t>;

Runs unpack_runs(std::string_view text);
std::string pack_runs(const Runs& runs);

/// Zeros and ones, with a row for each column. Throws unless the runs cover that size.
Tensor columns_of(const Runs& runs, Size size);
std::int64_t object_pixels(const Runs& runs);

/// Gives runs the pixels that a mask would get.
class RunMover {
 public:
  explicit RunMover(const Route& route);

  /// Sets `has_cut` if some of the object lies outside of what the route keeps.
  Runs move(const Runs& runs, bool& has_cut) const;

 private:
  Size size_;
  Route::Box kept_;
  Plan plan_;
};

}  // namespace halfpixel::dataset
