// An output that follows from the sizes alone, such as a mask.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/share.hpp"
#include "halfpixel/tensor.hpp"

namespace halfpixel {

struct Constant {
  struct Box {
    Span rows;
    Span columns;
  };

  /// Fills a C-ordered array. A plan that held its masks whole would be large.
  void write(void* data) const;

  std::string name;
  TensorType type;
  /// Either every element, or for each of the first planes a box of ones among zeros.
  std::vector<double> values;
  std::vector<Box> ones;
};

}  // namespace halfpixel
