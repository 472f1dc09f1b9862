#include "onnx/arithmetic/steps.hpp"

#include "core/overloaded.hpp"
#include "core/text.hpp"
#include "engine/reorder.hpp"
#include "onnx/arithmetic/prepare.hpp"
#include "onnx/arithmetic/sums.hpp"

namespace halfpixel::graph {
namespace {

/// One value, or one for each entry of an axis of `x`.
template <class Number>
Expr for_channels(const std::vector<Number>& values, int axis, const Expr& x) {
  if (values.size() == 1) return scalar(x.dtype(), values[0]);
  return along(constant(x.dtype(), {std::ssize(values)}, {values.begin(), values.end()}), axis,
               x.rank());
}

std::vector<Expr> lengths_of(const Shape& shape) {
  std::vector<Expr> lengths;
  for (const std::int64_t length : shape) lengths.push_back(Int(length));
  return lengths;
}

/// Adds zeros at the end of each axis.
Expr grown_to(const Expr& x, const Shape& shape) {
  std::vector<double> pads(shape.size());
  for (int axis = 0; axis < x.rank(); ++axis)
    pads.push_back(static_cast<double>(shape[axis]) - x.lengths()[axis].known().value());
  if (std::ranges::max(pads) == 0) return x;
  // Pad takes few types.
  const DType dtype = size_of(x.dtype()) < 4 ? DType::float32 : x.dtype();
  const Expr amounts = constant(DType::int64, {std::ssize(pads)}, pads);
  return narrowed(operation("Pad", {cast(x, dtype), amounts}, {}, dtype, lengths_of(shape)),
                  x.dtype());
}

bool is_rounding(const Step& step) {
  return std::visit(
      Overloaded{[](const Filter& filter) { return rounds_floats(filter.arithmetic.store); },
                 [](const Joint& joint) { return rounds_floats(joint.arithmetic.store); },
                 [](const Convert& convert) { return rounds_floats(convert.store); },
                 [](const DivideValid& divide) { return divide.whole.has_value(); },
                 [](const auto&) { return false; }},
      step);
}

class StepWriter {
 public:
  StepWriter(Samples x, const Setting& setting) : x_(std::move(x)), setting_(setting) {}

  Samples write(const Recipe& recipe) && {
    const std::vector<Step> steps = with_early_crops(recipe).steps;
    const bool is_rounded_after = setting_.is_rounded_later;
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      setting_.is_rounded_later =
          is_rounded_after ||
          std::any_of(step + 1, steps.end(), [](const Step& later) { return is_rounding(later); });
      x_ = std::visit([&](const auto& kind) { return after(kind); }, *step);
    }
    return x_;
  }

 private:
  [[nodiscard]] const Target& target() const { return setting_.target; }

  /// Along the last axis, ONNX Runtime gathers and broadcasts sample by sample, so it goes first.
  [[nodiscard]] bool is_slow_axis(int axis) const {
    return axis == x_.values.rank() - 1 && target().is_onnxruntime();
  }

  [[nodiscard]] AxisTable table_of(int axis, const Taps& taps, const Arithmetic& arithmetic) const {
    return {axis, order_shows(arithmetic, setting_) ? listed_table(taps) : banded_table(taps)};
  }

  [[nodiscard]] Samples after(const Gather& step) const {
    const std::int64_t count = std::ssize(step.indices);
    const Expr indices =
        constant(DType::int64, {count}, {step.indices.begin(), step.indices.end()});
    if (std::ranges::min(step.indices) >= 0) {
      if (is_crop(step)) return x_.with(slice(x_.values, step.axis, step.indices[0], Int(count)));
      if (is_slow_axis(step.axis))
        return x_.with(rotated(gather(rotated(x_.values, step.axis), 0, indices), 1));
      return x_.with(gather(x_.values, step.axis, indices));
    }
    Samples result = x_;
    std::vector<double> fill;
    for (const double given : step.fill) {
      double element = 0;
      store_element(&element, {x_.dtype}, 0, given);
      fill.push_back(load_element(&element, x_.dtype, 0));
      result.magnitude = std::max(result.magnitude, std::abs(fill.back()));
    }
    return result.with(gather_or_fill(x_.values, step.axis, indices, fill, step.channel_axis));
  }

  [[nodiscard]] Samples after(const Filter& step) const {
    const auto pass = [&](const Taps& taps, const Arithmetic& arithmetic) {
      return filtered(x_, table_of(step.axis, taps, arithmetic), arithmetic, setting_);
    };
    Samples body = pass(step.taps, step.arithmetic);
    if (!step.tail) return body;
    const Tail& tail = *step.tail;
    return with_tail(body, pass(tail.taps, tail.arithmetic), tail.width_axis, tail.channel_axis,
                     tail.start);
  }

  [[nodiscard]] Samples after(const Joint& step) const {
    const Arithmetic& last = step.arithmetic;
    const bool is_whole = !is_float(last.precision);
    if (!is_whole && order_shows(last, setting_)) {
      std::vector<AxisTable> axes;
      axes.reserve(step.axes.size());
      for (const auto& [axis, taps] : step.axes) axes.push_back({axis, listed_table(taps)});
      return joined(x_, axes, step, setting_);
    }
    const Store wide{last.precision == Precision::float32 ? DType::float32 : DType::float64};
    Samples result = x_;
    for (const auto& [axis, taps] : is_whole ? step.axes : real_weights(step)) {
      Arithmetic arithmetic{is_whole ? Precision::int64 : last.precision, Sum::plain, wide};
      if (axis == step.axes.back().axis) arithmetic = last;
      arithmetic.factor = 1;
      result = filtered(result, table_of(axis, taps, arithmetic), arithmetic, setting_);
    }
    return result;
  }

  [[nodiscard]] Samples after(const Pool& step) const {
    if (step.rule == Pool::Rule::commonest) fail("--mode majority is no sum, and has no graph");
    if (step.missing) fail("--mode max and min have no graph with --nodata");
    Expr values =
        cast(x_.values, size_of(x_.values.dtype()) < 4 ? DType::float32 : x_.values.dtype());
    for (const auto& [axis, taps] : step.axes) {
      const Int indices = listed_table(taps).indices;
      Expr kept = gather(values, axis, entry(indices, 0));
      for (int k = 1; k < taps.most_taps(); ++k) {
        const Expr next = gather(values, axis, entry(indices, k));
        kept = step.rule == Pool::Rule::largest ? greater(kept, next) : lesser(kept, next);
      }
      values = kept;
    }
    return x_.with(narrowed(values, x_.values.dtype()));
  }

  [[nodiscard]] Samples after(const Convert& step) const {
    const bool is_whole = !is_float(x_.dtype);
    const double magnitude = is_whole ? x_.magnitude * std::abs(step.factor) : HUGE_VAL;
    const bool fits_float32 =
        is_whole ? step.factor == std::rint(step.factor) && magnitude <= float32_wholes
                 : step.factor == 1 && x_.dtype != DType::float64;
    const bool shows = setting_.is_rounded_later || rounds_floats(step.store);
    const DType dtype =
        working_type(fits_float32 ? DType::float32 : DType::float64, shows, target());
    const Expr value = cast(x_.values, dtype) * step.factor;
    if (!step.clamp) return stored(value, step.store, target(), magnitude);
    return stored(clamped(value, step.clamp->lowest, step.clamp->highest), step.store, target());
  }

  [[nodiscard]] Samples after(const Normalize& step) const {
    const int first = is_slow_axis(step.channel_axis) ? step.channel_axis : 0;
    const int axis = step.channel_axis - first;
    const Expr value = cast(rotated(x_.values, first), DType::float32);
    const auto back = [&](const Expr& x) { return Samples{rotated(x, x.rank() - first)}; };
    const Expr result = ((value / step.divisor) - for_channels(step.mean, axis, value)) /
                        for_channels(step.deviation, axis, value);
    if (!step.missing) return back(result);
    const Expr valid =
        select(result == *step.missing, std::nextafter(*step.missing, HUGE_VALF), result);
    return back(select(value == *step.missing, value, valid));
  }

  [[nodiscard]] Samples after(const WeighValid& step) const {
    const DType dtype = working_type(step.dtype, setting_.is_rounded_later, target());
    std::vector<Expr> lengths = x_.values.lengths();
    lengths.emplace_back(1);
    const Expr value = reshape(cast(x_.values, dtype), lengths);
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    const Expr is_valid = std::isnan(step.missing) ? value == value : value != step.missing;
    return {concat({select(is_valid, value, 0), cast(is_valid, dtype)}, value.rank() - 1),
            step.dtype};
  }

  [[nodiscard]] Samples after(const DivideValid& step) const {
    const int axis = x_.values.rank() - 1;
    const Expr weight = gather(x_.values, axis, 1);
    Expr value = gather(x_.values, axis, 0) / weight;
    if (step.whole) value = clamped(rint(value), step.whole->lowest, step.whole->highest);
    value = select(value == step.missing, step.neighbour, value);
    return x_.with(select(weight < DivideValid::least_weight, step.missing, value));
  }

  [[nodiscard]] Samples after(const Rearrange& step) const {
    std::vector<int> order;
    std::vector<Expr> lengths;
    for (int axis = 0; axis < x_.values.rank(); ++axis) {
      if (std::ranges::count(step.order, axis) == 0) order.push_back(axis);
    }
    for (const int axis : step.order) {
      if (axis != no_axis) order.push_back(axis);
      lengths.push_back(axis == no_axis ? Expr(1) : x_.values.lengths()[axis]);
    }
    return x_.with(reshape(transpose(x_.values, std::move(order)), std::move(lengths)));
  }

  [[nodiscard]] Samples after(const Reshape& step) const {
    return x_.with(reshape(x_.values, lengths_of(step.shape)));
  }

  [[nodiscard]] Samples after(const SplinePrefilter& step) const {
    if (setting_.is_rounded_later)
      fail("this pipeline rounds a spline, whose recursion a graph cannot follow to the last bit");
    const auto length = static_cast<std::int64_t>(x_.values.lengths()[step.axis].known().value());
    return after(Filter{
        step.axis, taps_of(step, length), {Precision::float64, Sum::plain, {DType::float64}}});
  }

  Samples after(const Keep& /*step*/) { return kept_ = x_; }

  [[nodiscard]] Samples after(const Clip& step) const {
    if (!step.apart.empty())
      fail("this pipeline clips each plane to its own range, and has no graph");
    const Expr& value = x_.values;
    const Expr kept = cast(kept_.values, value.dtype());
    Expr lowest = smallest(kept);
    Expr highest = largest(kept);
    if (step.fill) {
      const Expr widens = smallest(value) <= *step.fill && largest(value) >= *step.fill;
      lowest = select(widens, lesser(lowest, *step.fill), lowest);
      highest = select(widens, greater(highest, *step.fill), highest);
    }
    return x_.with(clamped(value, lowest, highest));
  }

  [[nodiscard]] Samples after(const Stack& step) const {
    // A tile may round what the canvas holds.
    Setting for_canvas = setting_;
    for (const Step& later : step.pieces[0].recipe->steps)
      for_canvas.is_rounded_later |= is_rounding(later);
    const Samples canvas = StepWriter(x_, for_canvas).write(*step.canvas);
    const Shape place(step.output.shape.begin() + 1, step.output.shape.end());
    Samples result;
    std::vector<Expr> entries;
    for (const auto& [recipe, start] : step.pieces) {
      Samples source = start.empty() ? x_ : canvas;
      for (int axis = 0; axis < std::ssize(start); ++axis)
        source.values =
            slice(source.values, axis, Int(start[axis]), Int(recipe->input.shape[axis]));
      result = StepWriter(source, setting_).write(*recipe);
      entries.push_back(grown_to(result.values, place));
    }
    return result.with(grown_to(stack(entries), step.output.shape));
  }

  /// Alpha and blending need a fourth channel, which an exported graph's input does not have.
  template <class Other>
  [[noreturn]] Samples after(const Other& /*step*/) const {
    fail("a graph takes three colours, and this pipeline handles alpha");
  }

  Samples x_;
  Samples kept_;
  Setting setting_;
};

}  // namespace

Expr apply_recipe(const Recipe& recipe, const Expr& x, const Target& target) {
  return result_of(StepWriter(samples_of(x, target), {target}).write(recipe));
}

Expr gather_or_fill(const Expr& x, int axis, const Expr& indices, const std::vector<double>& fill,
                    int channel_axis) {
  const Expr filler = for_channels(fill, channel_axis, x);
  if (axis == channel_axis)
    return select(along(indices < 0, axis, x.rank()), filler, gather(x, axis, greater(indices, 0)));
  // One slice of the fill goes before the samples, where `Gather::outside` then points.
  std::vector<Expr> lengths = x.lengths();
  lengths[axis] = 1;
  return gather(concat({expand(filler, std::move(lengths)), x}, axis), axis, indices + 1);
}

}  // namespace halfpixel::graph
