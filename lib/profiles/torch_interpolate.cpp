#include "profiles/torch_interpolate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "profiles/torch_cuda.hpp"
#include "recipe/build.hpp"
#include "recipe/float_sum.hpp"

namespace halfpixel {
namespace {

using Job = TorchInterpolate;

Precision precision_of(const Job& job) {
  return job.dtype == DType::float64 ? Precision::float64 : Precision::float32;
}

bool uses_channels_last_kernel(const Job& job) { return job.uses_channels_last_kernel(job.axes); }

template <class Real>
void add_nearest_steps(Recipe& recipe, const Job& job) {
  const bool exact = job.mode == "nearest-exact";
  const bool channels_last_kernel = uses_channels_last_kernel(job);
  for (const TorchAxis& axis : job.axes) {
    if (axis.is_identity()) continue;
    add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) {
      return TorchTaps<Real>::nearest(axis, i, exact, channels_last_kernel);
    });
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

bool has_one_output(const Job& job) {
  return std::ranges::all_of(job.axes, [](const TorchAxis& axis) { return axis.output == 1; });
}

void add_area(Recipe& recipe, const Job& job) {
  if (job.dtype == DType::float16 && job.axes.size() == 3 && !job.keeps_shape() &&
      !has_one_output(job)) {
    add_float16_pooling(recipe, job.pooling());
  } else {
    add_torch_pooling(recipe, job, job.pooling());
  }
}

template <class Real>
Taps taps_of(const Job& job, const TorchAxis& axis) {
  if (job.mode == "inter-area") {
    const auto grows = [](const TorchAxis& each) { return each.step<double>() < 1; };
    return torch_inter_area_taps(axis, std::ranges::any_of(job.axes, grows));
  }
  if (job.dtype == DType::float16 && !job.antialias) return torch_float16_taps(axis, job.filter());
  return job.taps<Real>(axis, uses_channels_last_kernel(job));
}

bool copies(const Job& job, const TorchAxis& axis) {
  return job.mode == "inter-area" ? axis.is_identity() || job.keeps_shape() : job.copies(axis);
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
  const std::vector<TorchAxis> passes = passes_of(job);
  for (const TorchAxis& axis : passes) {
    recipe.add(
        Filter{axis.axis, taps_of<Real>(job, axis), job.arithmetic(&axis == &passes.back())});
  }
}

/// The second kernel's single sum over the corners of a cell.
void add_corner_sum(Recipe& recipe, const Job& job) {
  Joint joint{.arithmetic = job.arithmetic(true)};
  const std::int64_t lanes = 32 / size_of(job.dtype);
  joint.reversed_channels = job.channels / lanes * lanes;
  joint.channel_axis = job.channel_axis;
  for (TorchAxis axis : job.axes) {
    // An axis that is copied still takes part, with weights 1 and 0.
    if (axis.keeps_length()) axis.factor.reset();
    joint.axes.push_back({axis.axis, job.taps<float>(axis, true)});
  }
  if (!job.keeps_shape()) recipe.add(std::move(joint));
}

void check_dtype(const Call& call, const Job& job) {
  const bool separable = job.antialias || job.mode == "inter-area";
  if (job.dtype == DType::float32 || job.dtype == DType::float64) return;
  if (separable && job.keeps_shape()) return;
  if (separable) {
    call.require_dtype({DType::uint8, DType::float32, DType::float64});
  } else if (job.mode.starts_with("nearest") || job.mode.starts_with("bi")) {
    call.require_dtype({DType::uint8, DType::float16, DType::float32, DType::float64});
  } else {
    call.require_dtype({DType::float16, DType::float32, DType::float64});
  }
}

AxisMap map_of(const Job& job, const TorchAxis& axis) {
  const bool is_copied =
      !job.starts_at_zero(axis.align_corners) && job.mode != "nearest-exact" && copies(job, axis);
  return is_copied ? AxisMap{} : job.map_of(axis);
}

template <class Real>
void add_steps(Recipe& recipe, const Job& job) {
  if (job.mode.starts_with("nearest")) {
    add_nearest_steps<Real>(recipe, job);
  } else if (job.mode == "area") {
    add_area(recipe, job);
  } else if (job.dtype == DType::uint8) {
    add_byte_passes(recipe, job);
  } else if (job.sums_corners() && uses_channels_last_kernel(job)) {
    add_corner_sum(recipe, job);
  } else {
    add_float_passes<Real>(recipe, job);
  }
}

}  // namespace

bool TorchInterpolate::keeps_shape() const {
  return std::ranges::all_of(axes, &TorchAxis::keeps_length);
}

AxisMap TorchInterpolate::map_of(const TorchAxis& axis) const {
  const auto step = axis.step<double>();
  return starts_at_zero(axis.align_corners) ? AxisMap{step, 0} : AxisMap::half_pixel(step);
}

Joint TorchInterpolate::pooling() const {
  Joint joint{.arithmetic = {precision_of(*this), Sum::plain, result},
              .mean = Joint::Mean::each_axis};
  for (const TorchAxis& axis : axes) {
    if (!axis.keeps_length()) joint.axes.push_back({axis.axis, torch_pooling_taps(axis)});
  }
  return joint;
}

TorchFilter TorchInterpolate::filter() const {
  if (mode == "lanczos") return TorchFilter::lanczos;
  return mode == "bicubic" ? TorchFilter::cubic : TorchFilter::linear;
}

TorchFusing TorchInterpolate::fusing(bool channels_last_kernel) const {
  if (dtype == DType::uint8) return TorchFusing::all;
  // The wheel links the general float32 linear kernel to a position function built without FMA.
  const bool unfused = dtype == DType::float32 && mode != "bicubic" && !channels_last_kernel;
  return unfused ? TorchFusing::none : TorchFusing::all_but_last;
}

bool TorchInterpolate::sums_corners() const {
  return mode.ends_with("linear") && !antialias && dtype != DType::float64;
}

Arithmetic TorchInterpolate::arithmetic(bool is_last) const {
  const Sum sum = antialias || mode == "inter-area" ? Sum::fused_remainder : Sum::fused_from_second;
  const Store wide{dtype == DType::float64 ? DType::float64 : DType::float32};
  return {precision_of(*this), sum, is_last ? result : wide};
}

TorchInterpolate torch_interpolate_of(const Call& call) {
  return {.mode = call.profile().mode(),
          .dtype = call.input.dtype,
          .result = {call.input.dtype},
          .antialias = call.profile().toggle("antialias"),
          .one_thread = call.profile().value("threads") == "1",
          .on_cuda = call.profile().value("device") == "cuda",
          .channel_axis = call.axis_of('C'),
          .channels = call.channels(),
          .channels_last = call.layout == "NHWC" || call.layout == "NDHWC"};
}

std::string torch_call_text(const Call& call, std::string_view function) {
  const Job job = torch_interpolate_of(call);
  return concat(job.one_thread ? "torch.set_num_threads(1); " : "", "y = ", function,
                job.on_cuda ? "(x.cuda(), " : "(x, ");
}

void add_torch_pooling(Recipe& recipe, const TorchInterpolate& job, Joint joint) {
  if (joint.axes.empty()) return;
  if (has_one_output(job)) {
    add_mean(recipe, std::move(joint));
  } else {
    recipe.add(std::move(joint));
  }
}

void add_torch_interpolate(Recipe& recipe, const Call& call, const TorchInterpolate& job) {
  if (job.on_cuda) return add_cuda_interpolate(recipe, call, job);
  check_dtype(call, job);
  for (const TorchAxis& axis : job.axes) recipe.maps[axis.axis] = map_of(job, axis);
  if (job.dtype == DType::float64) {
    add_steps<double>(recipe, job);
  } else {
    add_steps<float>(recipe, job);
  }
}

}  // namespace halfpixel
