// The CUDA kernels behind torch.nn.functional.interpolate.
#pragma once

#include "profiles/torch_interpolate.hpp"

namespace halfpixel {

/// As `add_torch_interpolate`.
void add_cuda_interpolate(Recipe& recipe, const Call& call, const TorchInterpolate& job);

}  // namespace halfpixel
