#include "profiles/torch_interpolate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "recipe/build.hpp"

namespace halfpixel {
namespace {

using Job = TorchInterpolate;

bool keeps_shape(const Job& job) { return std::ranges::all_of(job.axes, &TorchAxis::keeps_length); }

bool is_identity(const TorchAxis& axis) { return axis.keeps_length() && axis.step<double>() == 1; }

TorchFilter filter_of(const Job& job) {
  if (job.mode == "lanczos") return TorchFilter::lanczos;
  return job.mode == "bicubic" ? TorchFilter::cubic : TorchFilter::linear;
}

Precision precision_of(const Job& job) {
  return job.dtype == DType::float64 ? Precision::float64 : Precision::float32;
}

/// Nearest and linear modes have a second kernel, for many channels or a small result.
bool uses_channels_last_kernel(const Job& job) {
  constexpr std::int64_t small_result = 128;
  if (job.axes.size() == 1) return false;
  const bool one_pixel =
      std::ranges::all_of(job.axes, [](const TorchAxis& axis) { return axis.input == 1; });
  if ((job.channels_last || one_pixel) && job.channels > 3) return true;
  if (job.one_thread && job.mode == "bilinear" && job.channels == 3) return true;
  return job.axes.size() == 2 && job.axes[0].output + job.axes[1].output <= small_result;
}

template <class Real>
float nearest_position(const Job& job, const TorchAxis& axis, std::int64_t i) {
  const bool exact = job.mode == "nearest-exact";
  const auto output = static_cast<float>(i);
  if (uses_channels_last_kernel(job)) {
    if (exact) return static_cast<float>((static_cast<double>(i) + 0.5) * axis.step<float>());
    if (axis.keeps_length()) return output;
    return output * (axis.output == 2 * axis.input ? 0.5F : axis.step<float>());
  }
  if (!exact) return static_cast<float>(static_cast<Real>(i) * axis.step<Real>());
  return static_cast<float>(TorchTaps<Real>::position(axis, i, TorchFusing::all) + 0.5);
}

template <class Real>
void add_nearest_steps(Recipe& recipe, const Job& job) {
  for (const TorchAxis& axis : job.axes) {
    if (is_identity(axis)) continue;
    add_nearest(recipe, axis.axis, axis.output,
                [&](std::int64_t i) { return nearest_position<Real>(job, axis, i); });
  }
}

/// The contiguous 3-D kernel adds in float16, and rounds again after each axis's division.
void add_float16_pooling(Recipe& recipe, Joint joint) {
  joint.arithmetic.sum = Sum::in_float16;
  joint.mean = Joint::Mean::none;
  recipe.add(joint);
  for (const auto& [axis, taps] : joint.axes) {
    Filter division{axis, {}, {Precision::float64, Sum::plain, {DType::float16}}};
    for (std::int64_t i = 0; i < taps.outputs(); ++i) {
      division.taps.add(i, 1 / rounded_to_float16(static_cast<double>(taps[i].size())));
      division.taps.close_output();
    }
    recipe.add(std::move(division));
  }
}

/// A single output is left to mean(), whose cascaded sum is as good as exact in any order.
void add_mean(Recipe& recipe, Joint joint) {
  for (auto& [axis, taps] : joint.axes) {
    const bool is_last = axis == joint.axes.back().axis;
    const Store store = is_last ? joint.arithmetic.store : Store{DType::float64};
    const double share = 1 / static_cast<double>(taps.most_taps());
    recipe.add(Filter{axis, std::move(taps), {Precision::float64, Sum::fused, store, 0, share}});
  }
}

void add_area(Recipe& recipe, const Job& job) {
  Joint joint{.arithmetic = {precision_of(job), Sum::plain, job.result},
              .mean = Joint::Mean::each_axis};
  for (const TorchAxis& axis : job.axes) {
    if (!axis.keeps_length()) joint.axes.push_back({axis.axis, torch_pooling_taps(axis)});
  }
  if (joint.axes.empty()) return;
  if (std::ranges::all_of(job.axes, [](const TorchAxis& axis) { return axis.output == 1; })) {
    add_mean(recipe, std::move(joint));
  } else if (job.dtype == DType::float16 && job.axes.size() == 3) {
    add_float16_pooling(recipe, std::move(joint));
  } else {
    recipe.add(std::move(joint));
  }
}

TorchFusing fusing_of(const Job& job) {
  if (job.dtype == DType::uint8) return TorchFusing::all;
  // The wheel links the general float32 linear kernel to a position function built without FMA.
  const bool unfused =
      job.dtype == DType::float32 && job.mode != "bicubic" && !uses_channels_last_kernel(job);
  return unfused ? TorchFusing::none : TorchFusing::all_but_last;
}

template <class Real>
Taps taps_of(const Job& job, const TorchAxis& axis) {
  const TorchFilter filter = filter_of(job);
  if (job.mode == "inter-area") {
    const auto grows = [](const TorchAxis& each) { return each.step<double>() < 1; };
    return torch_inter_area_taps(axis, std::ranges::any_of(job.axes, grows));
  }
  if (job.antialias) return TorchTaps<Real>::antialiased(axis, filter);
  if (job.dtype == DType::float16) return torch_float16_taps(axis, filter);
  return TorchTaps<Real>::interpolating(axis, filter, fusing_of(job));
}

/// With a factor such as 1.01 an axis may keep its length, which some kernels take for a copy.
bool copies(const Job& job, const TorchAxis& axis) {
  if (job.mode == "inter-area") return is_identity(axis) || keeps_shape(job);
  const bool float_cubic = job.mode == "bicubic" && !job.antialias && job.dtype != DType::uint8;
  return float_cubic ? is_identity(axis) : axis.keeps_length();
}

/// The axes that are resampled, last first.
std::vector<TorchAxis> passes_of(const Job& job) {
  std::vector<TorchAxis> passes(job.axes.rbegin(), job.axes.rend());
  std::erase_if(passes, [&](const TorchAxis& axis) { return copies(job, axis); });
  return passes;
}

void add_byte_passes(Recipe& recipe, const Job& job) {
  for (const TorchAxis& axis : passes_of(job)) {
    auto [taps, bits] = torch_byte_taps(taps_of<double>(job, axis));
    recipe.add(Filter{axis.axis, std::move(taps), fixed_point(bits, DType::uint8)});
  }
}

template <class Real>
void add_float_passes(Recipe& recipe, const Job& job) {
  Arithmetic arithmetic{precision_of(job), Sum::fused_from_second};
  if (job.dtype == DType::float64) arithmetic.store = {DType::float64};
  if (job.antialias || job.mode == "inter-area") arithmetic.sum = Sum::fused_remainder;
  const std::vector<TorchAxis> passes = passes_of(job);
  for (const TorchAxis& axis : passes) {
    if (&axis == &passes.back()) arithmetic.store = job.result;
    recipe.add(Filter{axis.axis, taps_of<Real>(job, axis), arithmetic});
  }
}

/// The second kernel's single sum over the corners of a cell.
void add_corner_sum(Recipe& recipe, const Job& job) {
  Joint joint{.arithmetic = {Precision::float32, Sum::fused_from_second, job.result}};
  const std::int64_t lanes = 32 / size_of(job.dtype);
  joint.reversed_channels = job.channels / lanes * lanes;
  joint.channel_axis = job.channel_axis;
  for (TorchAxis axis : job.axes) {
    // An axis that is copied still takes part, with weights 1 and 0.
    if (axis.keeps_length()) axis.factor.reset();
    joint.axes.push_back(
        {axis.axis, TorchTaps<float>::interpolating(axis, TorchFilter::linear, fusing_of(job))});
  }
  if (!keeps_shape(job)) recipe.add(std::move(joint));
}

void check_dtype(const Call& call, const Job& job) {
  const bool separable = job.antialias || job.mode == "inter-area";
  if (job.dtype == DType::float32 || job.dtype == DType::float64) return;
  if (separable && keeps_shape(job)) return;
  if (separable) {
    call.require_dtype({DType::uint8, DType::float32, DType::float64});
  } else if (job.mode.starts_with("nearest") || job.mode.starts_with("bi")) {
    call.require_dtype({DType::uint8, DType::float16, DType::float32, DType::float64});
  } else {
    call.require_dtype({DType::float16, DType::float32, DType::float64});
  }
}

AxisMap map_of(const Job& job, const TorchAxis& axis) {
  const auto step = axis.step<double>();
  if (job.mode == "nearest" || axis.align_corners) return {step, 0};
  return job.mode != "nearest-exact" && copies(job, axis) ? AxisMap{} : AxisMap::half_pixel(step);
}

template <class Real>
void add_steps(Recipe& recipe, const Job& job) {
  // The order of its sum shows only where the result is rounded further.
  const bool by_corners = job.mode.ends_with("linear") && !job.antialias &&
                          job.result.dtype < DType::float32 && uses_channels_last_kernel(job);
  if (job.mode.starts_with("nearest")) {
    add_nearest_steps<Real>(recipe, job);
  } else if (job.mode == "area") {
    add_area(recipe, job);
  } else if (job.dtype == DType::uint8) {
    add_byte_passes(recipe, job);
  } else if (by_corners) {
    add_corner_sum(recipe, job);
  } else {
    add_float_passes<Real>(recipe, job);
  }
}

}  // namespace

TorchInterpolate torch_interpolate_of(const Call& call) {
  return {.mode = call.profile().mode(),
          .dtype = call.input.dtype,
          .result = {call.input.dtype},
          .antialias = call.profile().toggle("antialias"),
          .one_thread = call.profile().value("threads") == "1",
          .channel_axis = call.axis_of('C'),
          .channels = call.channels(),
          .channels_last = call.layout == "NHWC" || call.layout == "NDHWC"};
}

std::string torch_call_text(const Call& call, std::string_view function) {
  const Job job = torch_interpolate_of(call);
  return concat(job.one_thread ? "torch.set_num_threads(1); " : "", "y = ", function, "(x, ");
}

void add_torch_interpolate(Recipe& recipe, const Call& call, const TorchInterpolate& job) {
  check_dtype(call, job);
  for (const TorchAxis& axis : job.axes) recipe.maps[axis.axis] = map_of(job, axis);
  if (job.dtype == DType::float64) {
    add_steps<double>(recipe, job);
  } else {
    add_steps<float>(recipe, job);
  }
}

}  // namespace halfpixel
