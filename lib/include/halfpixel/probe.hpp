// Inputs that tell resizes apart, to run through a black box and hand to `identify`.
#pragma once

#include <string>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

struct Probe {
  /// Fit for a file name.
  std::string name;
  Tensor data;
};

/// Always the same for a shape and type. Floats lie between 0 and 1.
std::vector<Probe> probes(const Shape& shape, DType dtype = DType::uint8);

/// One input with detail at every scale, which is enough for each further size.
Probe texture_probe(const Shape& shape, DType dtype = DType::uint8);

}  // namespace halfpixel
