#include "profiles/torch_cuda.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "recipe/build.hpp"
#include "recipe/float_sum.hpp"

namespace halfpixel {
namespace {

/// Whether a kernel copies an axis that keeps its length, whatever its factor.
bool cuda_copies(const TorchInterpolate& job, const TorchAxis& axis) {
  if (job.mode.starts_with("nearest")) return job.axes.size() == 2 && axis.keeps_length();
  return job.keeps_shape() && !job.antialias;
}

void add_cuda_nearest(Recipe& recipe, const TorchInterpolate& job) {
  const float offset = job.mode == "nearest-exact" ? 0.5F : 0;
  for (const TorchAxis& axis : job.axes) {
    if (axis.is_identity() || cuda_copies(job, axis)) continue;
    add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) {
      return (static_cast<float>(i) + offset) * axis.step<float>();
    });
  }
}

void add_cuda_area(Recipe& recipe, const TorchInterpolate& job) {
  Joint joint = job.pooling();
  if (job.axes.size() == 3) joint.mean = Joint::Mean::whole;
  if (job.axes.size() == 2 && job.channels_last) {
    joint.mean =
        job.dtype == DType::float16 ? Joint::Mean::float16_reciprocal : Joint::Mean::reciprocal;
  }
  add_torch_pooling(recipe, job, std::move(joint));
}

template <class Real>
Taps cuda_interpolating_taps(const TorchAxis& axis, TorchFilter filter) {
  using Tables = TorchTaps<Real>;
  const auto position = [&](std::int64_t i) { return Tables::position(axis, i, TorchFusing::all); };
  if (filter == TorchFilter::linear) {
    return clamped_taps(axis.output, axis.input, [&](std::int64_t i) {
      const Real x = std::max<Real>(position(i), 0);
      const Real t = x - std::floor(x);
      return TapsAround{static_cast<std::int64_t>(x), std::array{1 - t, t}};
    });
  }
  return clamped_taps(axis.output, axis.input, [&](std::int64_t i) {
    // Rounded down as a float32, so that the fraction of a float64 may be just under 0.
    const Real below = std::floor(static_cast<float>(position(i)));
    return TapsAround{static_cast<std::int64_t>(below), Tables::cubic(position(i) - below, true)};
  });
}

/// Half the width of an antialiasing filter, in source pixels.
template <class Real>
Real cuda_reach(const TorchInterpolate& job, const TorchAxis& axis) {
  return (job.filter() == TorchFilter::cubic ? 2 : 1) * std::max<Real>(axis.step<Real>(), 1);
}

/// A block of 32 threads keeps its weights, and a column for each thread, in 48 KiB.
template <class Real>
void check_shared_memory(const Call& call, const TorchInterpolate& job) {
  const auto taps = [&](const TorchAxis& axis) {
    return (2 * std::ceil(static_cast<double>(cuda_reach<Real>(job, axis)))) + 1;
  };
  const double samples = (33 * taps(job.axes[0])) + (32 * taps(job.axes[1]));
  if (samples * static_cast<double>(size_of(job.dtype)) > 48 * 1024) {
    call.refuse("cannot shrink this much with antialias on CUDA: it runs out of shared memory");
  }
}

template <class Real>
Real cuda_antialias_weight(TorchFilter filter, Real x) {
  if (filter == TorchFilter::linear) return triangle(x);
  if (x < 1) return TorchTaps<Real>::near(x, -0.5);
  return x < 2 ? std::fma(std::fma(x - 5, x, Real{8}), x, Real{-4}) * Real{-0.5} : 0;
}

template <class Real>
Taps cuda_antialiased_taps(const TorchInterpolate& job, const TorchAxis& axis) {
  const Real step = axis.step<Real>();
  const Real reach = cuda_reach<Real>(job, axis);
  const Real narrowing = 1 / std::max<Real>(step, 1);
  const auto stored = [&](Real value) {
    return job.dtype == DType::float16 ? static_cast<Real>(rounded_to_float16(value)) : value;
  };
  const TorchFilter filter = job.filter();
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const Real middle = static_cast<Real>(i) + Real{0.5};
    const auto bound = [&](Real offset) {
      return static_cast<std::int64_t>(std::fma(step, middle, offset) + Real{0.5});
    };
    const std::int64_t first = std::max<std::int64_t>(bound(-reach), 0);
    const std::int64_t count = std::min(bound(reach), axis.input) - first;
    const Real start = std::fma(-step, middle, static_cast<Real>(first));
    Real total = 0;
    for (std::int64_t k = 0; k < count; ++k) {
      const Real distance = (static_cast<Real>(k) + start + Real{0.5}) * narrowing;
      const Real weight = cuda_antialias_weight(filter, std::abs(distance));
      taps.add(first + k, stored(weight));
      total += weight;
    }
    for (Tap& tap : taps.open_output()) {
      if (total != 0) tap.weight = stored(static_cast<Real>(tap.weight) / stored(total));
    }
    taps.close_output();
  }
  return taps;
}

/// The kernel for many channels that lie last fuses the other product in a cell's upper row.
/// That shows only in a result that is rounded. All upper rows are gathered, then all lower ones.
void add_cuda_channels_last_bilinear(Recipe& recipe, const TorchInterpolate& job) {
  const TorchAxis& height = job.axes[0];
  const TorchAxis& width = job.axes[1];
  Taps down = cuda_interpolating_taps<float>(height, TorchFilter::linear);
  Gather rows{height.axis};
  for (const int side : {0, 1}) {
    for (std::int64_t i = 0; i < height.output; ++i) {
      rows.indices.push_back(down[i][side].index);
      down[i][side].index = static_cast<std::int32_t>(rows.indices.size() - 1);
    }
  }
  const Taps across = cuda_interpolating_taps<float>(width, TorchFilter::linear);
  recipe.add(std::move(rows));
  recipe.add(Filter{width.axis, reversed(across), job.arithmetic(false),
                    Tail{height.axis, no_axis, height.output, across, job.arithmetic(false)}});
  recipe.add(Filter{height.axis, std::move(down), job.arithmetic(true)});
}

template <class Real>
void add_cuda_passes(Recipe& recipe, const Call& call, const TorchInterpolate& job) {
  if (job.antialias) check_shared_memory<Real>(call, job);
  for (const TorchAxis& axis : job.axes | std::views::reverse) {
    if (cuda_copies(job, axis)) continue;
    const bool is_last = &axis == &job.axes.front();
    Filter pass{axis.axis, {}, job.arithmetic(is_last)};
    if (job.antialias) {
      pass.taps = cuda_antialiased_taps<Real>(job, axis);
      pass.arithmetic.sum = Sum::fused;
      if (!is_last) pass.arithmetic.store = {job.dtype};
    } else {
      pass.taps = cuda_interpolating_taps<Real>(axis, job.filter());
    }
    recipe.add(std::move(pass));
  }
}

void check_cuda_dtype(const Call& call, const TorchInterpolate& job) {
  const bool picks = job.mode.starts_with("nearest");
  const bool copies_any_type =
      picks ? job.axes.size() == 2 : job.mode == "bilinear" && !job.antialias;
  if (is_float(job.dtype) || (copies_any_type && job.keeps_shape())) return;
  if (picks && job.dtype == DType::uint8) return;
  call.refuse(job.mode, " on CUDA takes ", picks ? "uint8 and " : "only ", "floats, not ",
              job.dtype, "; --cast changes the type first");
}

}  // namespace

void add_cuda_interpolate(Recipe& recipe, const Call& call, const TorchInterpolate& job) {
  if (job.mode == "lanczos" || job.mode == "inter-area")
    call.refuse("has no ", job.mode, " on CUDA");
  check_cuda_dtype(call, job);
  for (const TorchAxis& axis : job.axes)
    recipe.maps[axis.axis] = cuda_copies(job, axis) ? AxisMap{} : job.map_of(axis);
  if (job.mode.starts_with("nearest")) {
    add_cuda_nearest(recipe, job);
  } else if (job.mode == "area") {
    add_cuda_area(recipe, job);
  } else if (job.dtype == DType::float32 && job.mode == "bilinear" && !job.antialias &&
             job.channels_last && job.channels >= 16 && !job.keeps_shape() &&
             (call.is_rounded_later || job.result.dtype != DType::float32)) {
    add_cuda_channels_last_bilinear(recipe, job);
  } else if (job.dtype == DType::float64) {
    add_cuda_passes<double>(recipe, call, job);
  } else {
    add_cuda_passes<float>(recipe, call, job);
  }
}

}  // namespace halfpixel
