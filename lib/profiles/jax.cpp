// jax.image.resize, as XLA compiles it for the CPU, without 64-bit mode.
#include <algorithm>
#include <cmath>

#include "profiles/call.hpp"
#include "profiles/frameworks.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// JAX rounds weights and passes to float16, in an order that its einsum picks.
constexpr double float16_bound = 4e-3;

int radius_of(std::string_view mode) {
  if (mode.starts_with("lanczos")) return mode == "lanczos3" ? 3 : 5;
  return mode.starts_with("cubic") ? 2 : 1;
}

double kernel(std::string_view mode, double x, bool is_pytorch) {
  if (mode == "linear") return triangle(x);
  if (mode.starts_with("cubic")) return keys_cubic(x, is_pytorch ? -0.75 : -0.5);
  const double radius = radius_of(mode);
  if (x > radius) return 0;
  return x > 1e-3F ? sinc(x) * sinc(x / radius) : 1;
}

/// On a short axis XLA computes positions while it compiles, and then without a fused multiply-add.
bool fuses_positions(std::string_view mode, std::int64_t outputs, bool is_pytorch) {
  if (is_pytorch) return true;
  if (!mode.starts_with("lanczos")) return outputs >= 96;
  return outputs >= 28 || (outputs >= 20 && outputs < 24);
}

/// Positions are float32, as in JAX; the filter's last bits are the compiler's, and not followed.
Taps taps_of(const Profile& profile, const CallAxis& axis) {
  const std::string_view mode = profile.mode();
  const bool antialias = profile.toggle("antialias");
  const bool is_pytorch = mode == "cubic-pytorch" && !antialias;
  const auto step =
      static_cast<float>(1 / (static_cast<double>(axis.output) / static_cast<double>(axis.input)));
  const float widening = antialias || mode == "area" ? std::max(step, 1.0F) : 1;
  const double reach = (static_cast<double>(radius_of(mode)) * widening) + 1;
  const std::int64_t margin = is_pytorch ? 2 : 0;
  const bool fuses = fuses_positions(mode, axis.output, is_pytorch);
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const float middle = static_cast<float>(i) + 0.5F;
    const float centre = fuses ? std::fma(middle, step, -0.5F) : (middle * step) - 0.5F;
    const float left = static_cast<float>(i) * step;
    const float right = left + step;
    const auto first = std::max(static_cast<std::int64_t>(centre - reach), -margin);
    const auto last = std::min(static_cast<std::int64_t>(centre + reach), axis.input - 1 + margin);
    for (std::int64_t k = first; k <= last; ++k) {
      const auto source = static_cast<float>(k);
      const double weight =
          mode == "area" ? std::max(std::min(right, source + 1) - std::max(left, source), 0.0F)
                         : kernel(mode, std::abs(centre - source) / widening, is_pytorch);
      if (weight != 0) taps.add(clamp_index(k, axis.input), weight);
    }
    normalize<double>(taps.open_output());
    taps.close_output();
  }
  return merged(taps);
}

Recipe jax_recipe(const Call& call) {
  Recipe recipe(call.input);
  if (call.input.dtype == DType::float64) add_cast(recipe, {DType::float32});
  if (call.input.dtype == DType::int64) add_cast(recipe, {DType::int32, {}, Overflow::wrap});
  const bool is_nearest = call.profile().mode() == "nearest";
  const Store store{call.input.dtype == DType::float16 ? DType::float16 : DType::float32};
  // The einsum, too, takes the cheap order.
  std::vector<CallAxis> axes = call.axes;
  shrink_first(axes);
  for (const CallAxis& axis : axes) {
    if (axis.output == axis.input) continue;
    if (axis.output == 0) call.refuse("leaves nothing of an axis of length ", axis.input);
    recipe.maps[axis.axis] =
        AxisMap::half_pixel(static_cast<double>(axis.input) / static_cast<double>(axis.output));
    if (is_nearest) {
      // The compiler turns the division into a product with a rounded reciprocal.
      const float reciprocal = 1 / static_cast<float>(axis.output);
      add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) {
        return (static_cast<float>(i) + 0.5F) * static_cast<float>(axis.input) * reciprocal;
      });
    } else {
      // The order of the matrix product's sum is unknown; a wide one lies closest to every order.
      recipe.add(Filter{
          axis.axis, taps_of(call.profile(), axis), {Precision::float64, Sum::plain, store}});
    }
  }
  if (is_nearest) return recipe;
  if (store.dtype == DType::float16 && !recipe.steps.empty()) recipe.modelled_bound = float16_bound;
  add_cast(recipe, store);
  return recipe;
}

std::string jax_code(const Call& call) {
  Shape shape;
  for (const CallAxis& axis : call.axes) shape.push_back(axis.output);
  return concat("y = jax.image.resize(x, [", join(shape, ", "), "], \"", call.profile().mode(),
                call.profile().toggle("antialias") ? "\")" : "\", antialias=False)");
}

}  // namespace

const Framework& jax_framework() {
  static const Framework framework{
      .name = "jax",
      .title = "JAX 0.12",
      .default_mode = "linear",
      .modes = {{"nearest", Family::nearest},
                {"linear", Family::linear},
                {"cubic", Family::cubic},
                {"cubic-pytorch", Family::cubic},
                {"lanczos3", Family::lanczos},
                {"lanczos5", Family::lanczos},
                {"area", Family::area}},
      .keys = {{"antialias", Key::Kind::toggle, "true"}},
      .recipe = jax_recipe,
      .code = jax_code,
  };
  return framework;
}

}  // namespace halfpixel
