#include "analysis/measure/fingerprint.hpp"

#include <bit>

namespace halfpixel::diagnosis {
namespace {

/// Each struct is unpacked whole, so that a new member stops the build rather than go unhashed.
class Hasher {
 public:
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  template <class... Parts>
  void add_all(const Parts&... parts) {
    (add(parts), ...);
  }

 private:
  template <class T>
  void add(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      hash_ = mixed(hash_, static_cast<double>(value));
    } else {
      add(value.size());
      for (const auto& item : value) add(item);
    }
  }
  template <class T>
  void add(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }
  void add(const Step& step) {
    add(step.index());
    std::visit([this](const auto& kind) { add(kind); }, step);
  }

  void add(const Taps& taps) {
    for (std::int64_t output = 0; output < taps.outputs(); ++output) add(taps[output]);
  }
  void add(const Tap& tap) { add_all(tap.index, tap.weight); }
  void add(const ValueRange& range) { add_all(range.lowest, range.highest); }
  void add(const Joint::Axis& part) { add_all(part.axis, part.taps); }
  void add(const Store& store) {
    const auto& [dtype, rounding, overflow] = store;
    add_all(dtype, rounding, overflow);
  }
  void add(const Arithmetic& arithmetic) {
    const auto& [precision, sum, store, shift, factor, bias] = arithmetic;
    add_all(precision, sum, store, shift, factor, bias);
  }
  void add(const Gather& gather) {
    const auto& [axis, indices, fill, channel_axis] = gather;
    add_all(axis, indices, fill, channel_axis);
  }
  void add(const Tail& tail) {
    const auto& [width_axis, channel_axis, start, taps, arithmetic] = tail;
    add_all(width_axis, channel_axis, start, taps, arithmetic);
  }
  void add(const Filter& filter) {
    const auto& [axis, taps, arithmetic, tail] = filter;
    add_all(axis, taps, arithmetic, tail);
  }
  void add(const Joint& joint) {
    const auto& [axes, arithmetic, product, last_first, mean, reversed, channel_axis] = joint;
    add_all(axes, arithmetic, product, last_first, mean, reversed, channel_axis);
  }
  void add(const Convert& convert) {
    const auto& [store, factor, clamp, plausible] = convert;
    add_all(store, factor, clamp, plausible);
  }
  void add(const Alpha& alpha) {
    const auto& [channel_axis, action, transparent] = alpha;
    add_all(channel_axis, action, transparent);
  }
  void add(const Blend& blend) {
    const auto& [channel_axis, background, opaque] = blend;
    add_all(channel_axis, background, opaque);
  }
  void add(const Normalize& normalize) {
    const auto& [channel_axis, divisor, mean, deviation, missing] = normalize;
    add_all(channel_axis, divisor, mean, deviation, missing);
  }
  void add(const WeighValid& weigh) {
    const auto& [missing, dtype] = weigh;
    add_all(missing, dtype);
  }
  void add(const DivideValid& divide) {
    const auto& [missing, neighbour, whole] = divide;
    add_all(missing, neighbour, whole);
  }
  void add(const Rearrange& rearrange) {
    const auto& [order] = rearrange;
    add(order);
  }
  void add(const Reshape& reshape) {
    const auto& [shape] = reshape;
    add(shape);
  }
  void add(const SplinePrefilter& prefilter) {
    const auto& [axis, boundary, poles] = prefilter;
    add_all(axis, boundary, poles);
  }
  void add(const Stack& stack) {
    const auto& [canvas, pieces, output] = stack;
    add_all(canvas->steps, output.shape);
    for (const auto& [recipe, start] : pieces) add_all(recipe->input.shape, recipe->steps, start);
  }
  void add(const Keep& /*keep*/) {}
  void add(const Clip& clip) {
    const auto& [fill, apart] = clip;
    add_all(fill, apart);
  }
  void add(const Pool& pool) {
    const auto& [rule, axes, centres, missing] = pool;
    add_all(rule, axes, centres, missing);
  }

  std::uint64_t hash_ = 0;
};

}  // namespace

std::uint64_t mixed(std::uint64_t hash, double number) {
  hash = (hash ^ std::bit_cast<std::uint64_t>(number)) + 0x9E3779B97F4A7C15;
  hash = (hash ^ (hash >> 32U)) * 0xBF58476D1CE4E5B9;
  return hash ^ (hash >> 29U);
}

std::uint64_t fingerprint(const Step& step) {
  Hasher hasher;
  hasher.add_all(step);
  return hasher.hash();
}

std::uint64_t fingerprint(const Recipe& recipe) {
  Hasher hasher;
  hasher.add_all(recipe.input.dtype, recipe.input.shape, recipe.steps, recipe.modelled_bound);
  return hasher.hash();
}

}  // namespace halfpixel::diagnosis
