#pragma once

#include <cstdint>

#include "kernels/vector/targets.hpp"

namespace halfpixel {

/// The Highway target that new kernels use, or zero.
std::int64_t chosen_target();

template <class Function>
struct ForTargets {
  Function* avx3;
  Function* avx2;
  Function* neon;
};

/// Calls the chosen target's factory. Without one, the result is a null kernel.
template <class Kernel, class... Parameters, class... Arguments>
Kernel dispatch(ForTargets<Kernel(Parameters...)> factories, const Arguments&... arguments) {
  switch (chosen_target()) {
    case HWY_AVX3: return factories.avx3(arguments...);
    case HWY_AVX2: return factories.avx2(arguments...);
    case HWY_NEON: return factories.neon(arguments...);
    default: return {};
  }
}

}  // namespace halfpixel

/// The body of a factory that has a namesake in each target's namespace.
#define HALFPIXEL_DISPATCH(FACTORY, ...)                                                     \
  dispatch(ForTargets<decltype(FACTORY)>{HWY_CHOOSE_AVX3(FACTORY), HWY_CHOOSE_AVX2(FACTORY), \
                                         HALFPIXEL_CHOOSE_NEON(FACTORY)},                    \
           __VA_ARGS__)
