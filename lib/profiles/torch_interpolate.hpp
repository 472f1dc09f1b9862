// torch.nn.functional.interpolate, once its arguments are checked. torchvision calls it too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profiles/call.hpp"
#include "profiles/torch_taps.hpp"

namespace halfpixel {

struct TorchInterpolate {
  std::string_view mode;
  /// Outermost first.
  std::vector<TorchAxis> axes;
  /// The type of the tensor that torch is handed.
  DType dtype = DType::float32;
  /// What its result ends as, after any cast by the caller.
  Store result;
  bool antialias = false;
  bool one_thread = false;
  bool on_cuda = false;
  /// Which axis holds the channels, and how many.
  int channel_axis = no_axis;
  std::int64_t channels = 1;
  bool channels_last = false;

  [[nodiscard]] bool keeps_shape() const;
  /// Of an axis that is not copied.
  [[nodiscard]] AxisMap map_of(const TorchAxis& axis) const;
  /// `area`, with a division for each axis.
  [[nodiscard]] Joint pooling() const;
  [[nodiscard]] TorchFilter filter() const;
  [[nodiscard]] TorchFusing fusing(bool channels_last_kernel) const;
  /// Whether that kernel's one sum over the corners of a cell is followed. Its order shows where
  /// the result is rounded further, here or in a later step.
  [[nodiscard]] bool sums_corners() const;
  /// Of a float pass, or of that sum.
  [[nodiscard]] Arithmetic arithmetic(bool is_last) const;

  // These also take the symbolic axes of an exported graph.

  /// Nearest and linear modes have a second kernel, for many channels or a small result.
  template <class Whole>
  [[nodiscard]] Like<bool, Whole> uses_channels_last_kernel(
      const std::vector<BasicTorchAxis<Whole>>& all) const {
    constexpr std::int64_t small_result = 128;
    if (all.size() == 1) return false;
    if (one_thread && mode == "bilinear" && channels == 3) return true;
    Like<bool, Whole> one_pixel = true;
    for (const auto& axis : all) one_pixel = one_pixel && axis.input == 1;
    return ((channels_last || one_pixel) && channels > 3) ||
           (all.size() == 2 && all[0].output + all[1].output <= small_result);
  }

  /// With a factor such as 1.01 an axis may keep its length, which some kernels take for a copy.
  template <class Whole>
  [[nodiscard]] auto copies(const BasicTorchAxis<Whole>& axis) const {
    const bool float_cubic = mode == "bicubic" && !antialias && dtype != DType::uint8;
    return float_cubic ? axis.is_identity() : axis.keeps_length();
  }

  /// Whether the first output samples the first input, rather than half a step in.
  [[nodiscard]] bool starts_at_zero(bool align_corners) const {
    return mode == "nearest" || align_corners;
  }

  template <class Real, class Whole>
  [[nodiscard]] auto taps(const BasicTorchAxis<Whole>& axis, bool channels_last_kernel) const {
    using Tables = TorchTaps<Real, Whole>;
    return antialias ? Tables::antialiased(axis, filter())
                     : Tables::interpolating(axis, filter(), fusing(channels_last_kernel));
  }
};

/// The call's own mode, threads, type and memory format, with no axes yet.
TorchInterpolate torch_interpolate_of(const Call& call);

/// The same for torchvision's resize of a tensor, with the casts around it.
TorchInterpolate torchvision_interpolate_of(const Call& call);

/// What torchvision hands a PIL image to.
Profile pillow_profile_of(const Profile& torchvision);

/// An axis of the call itself. `asked` is the length, unless a factor is given.
template <class Whole>
BasicTorchAxis<Whole> torch_axis_of(const Call& call, int position, const Whole& input,
                                    const Whole& asked, const Like<double, Whole>& factor) {
  const Profile& profile = call.profile();
  BasicTorchAxis<Whole> axis{position, input, asked, {}, profile.toggle("align_corners")};
  if (!call.by_scale) return axis;
  axis.output = cast<std::int64_t>(input * factor);
  if (!profile.toggle("recompute_scale_factor") && profile.mode() != "area") axis.factor = factor;
  return axis;
}

/// The start of a line of Python: "y = FUNCTION(x, ", with the call's threads.
std::string torch_call_text(const Call& call, std::string_view function);

/// Adds `joint`, or the mean that torch takes in its place for a single output.
void add_torch_pooling(Recipe& recipe, const TorchInterpolate& job, Joint joint);

/// Adds the steps and sets the maps. Refuses, in the call's name, what torch's kernels refuse.
void add_torch_interpolate(Recipe& recipe, const Call& call, const TorchInterpolate& job);

}  // namespace halfpixel
