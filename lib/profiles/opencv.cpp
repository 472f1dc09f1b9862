// cv2.resize: which of its paths a call takes, and each path's arithmetic.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "profiles/blocks.hpp"
#include "profiles/frameworks.hpp"
#include "profiles/opencv_ipp.hpp"
#include "profiles/reader.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

using opencv::Axis;
using opencv::Kernel;
using opencv::weight_bits;

Axis axis_of(const Call& call, const CallAxis& asked) {
  if (!call.by_scale) return Axis::sized(asked.axis, asked.input, asked.output);
  const Axis axis = Axis::scaled(asked.axis, asked.input, asked.scale);
  if (axis.output < 1)
    call.refuse("cannot scale the length ", asked.input, " by ", asked.scale, " to 0");
  return axis;
}

class Builder {
 public:
  explicit Builder(const Call& call)
      : call_(call),
        plane_(call.plane()),
        x_(axis_of(call, plane_.width)),
        y_(axis_of(call, plane_.height)),
        version_(call.profile().value("version")),
        recipe_(call.input) {}

  Recipe build() && {
    add_binding();
    if (x_.output != x_.input || y_.output != y_.input) add_resize();
    return std::move(recipe_);
  }

 private:
  [[nodiscard]] DType dtype() const {
    return call_.input.dtype == DType::int64 ? DType::int32 : call_.input.dtype;
  }
  [[nodiscard]] Precision float_precision() const {
    return dtype() == DType::float64 ? Precision::float64 : Precision::float32;
  }
  /// What a float pass leaves for the next.
  [[nodiscard]] Store wide() const { return {is_float(dtype()) ? dtype() : DType::float32}; }

  /// What the Python binding does with an array.
  void add_binding() {
    const bool is_old = version_.starts_with('4');
    if ((dtype() == DType::boolean && is_old) || (dtype() == DType::float16 && version_ == "4.6")) {
      call_.refuse(version_, " does not take ", dtype());
    }
    opencv::check_channels(call_);
    add_cast(recipe_, {.dtype = dtype(), .overflow = Overflow::wrap});
  }

  void add_resize() {
    std::string_view mode = call_.profile().mode();
    if (mode.starts_with("nearest")) {
      for (const Axis& axis : {x_, y_}) add_nearest_pass(axis, mode == "nearest_exact");
      return;
    }
    for (const Axis& axis : {x_, y_}) recipe_.maps[axis.axis] = AxisMap::half_pixel(axis.step());
    const bool halves = opencv::halves(x_, y_);
    if (mode == "linear_exact" && is_float(dtype())) mode = "linear";
    if (mode == "linear_exact" && (!halves || plane_.channels == 2)) return add_exact_linear();

    using enum DType;
    call_.require_dtype({uint8, int16, uint16, float32, float64});
    const Kernel kernel = mode == "cubic"      ? Kernel::cubic
                          : mode == "lanczos4" ? Kernel::lanczos4
                          : mode == "area"     ? Kernel::area
                                               : Kernel::linear;
    if (mode != "linear_exact" && opencv::ipp_takes(call_, kernel, x_, y_)) return add_ipp(kernel);
    const bool averages = kernel == Kernel::area ? x_.step() >= 1 && y_.step() >= 1
                                                 : kernel == Kernel::linear && halves;
    if (!averages) return add_interpolation(kernel);
    if (x_.whole_step() != 0 && y_.whole_step() != 0) return add_blocks();
    if (plane_.channels > 4)
      call_.refuse("area takes at most 4 channels unless the ratios are whole");
    add_float_passes(opencv::overlap_taps(x_), opencv::overlap_taps(y_), Sum::plain);
  }

  void add_nearest_pass(const Axis& axis, bool exact) {
    const double step = exact ? axis.exact_step() : axis.step();
    recipe_.maps[axis.axis] = exact ? AxisMap::half_pixel(step) : AxisMap{step, 0};
    if (step == 1) return;
    if (!exact) {
      add_nearest(recipe_, axis.axis, axis.output, [&](std::int64_t i) { return i * step; });
    } else if (version_.starts_with('5')) {
      double position = step / 2;
      add_nearest(recipe_, axis.axis, axis.output,
                  [&](std::int64_t) { return std::exchange(position, position + step); });
    } else {
      add_fixed_point_nearest(axis);
    }
  }

  void add_fixed_point_nearest(const Axis& axis) {
    const opencv::FixedPositions positions(axis, version_);
    const std::int64_t largest = std::max(positions.length, positions.at(axis.output - 1));
    if (positions.start < 0 || largest > std::numeric_limits<std::int32_t>::max()) {
      throw NoRightAnswer(concat("opencv ", version_, " nearest_exact overflows its indices from ",
                                 axis.input, " to ", axis.output, "; version 5 does not"));
    }
    add_nearest(recipe_, axis.axis, axis.output,
                [&](std::int64_t i) { return positions.at(i) / positions.one; });
  }

  void add_exact_linear() {
    using enum DType;
    call_.require_dtype({int8, uint8, int16, uint16, int32, int64, float32, float64});
    const int bits = dtype() == uint8 ? 8 : dtype() == int32 ? 32 : 16;
    Arithmetic across = fixed_point(0, int32);
    Arithmetic down = fixed_point(2 * bits, dtype());
    if (dtype() != uint8) down.precision = Precision::int64;
    // Only a sum of uint16 needs more than an int32. A double holds it exactly.
    if (dtype() == uint16) across = {Precision::int64, Sum::plain, {float64}};
    if (dtype() == int32) {
      // OpenCV multiplies in 128 bits here. Doubles may miss a tie.
      across = {Precision::float64, Sum::plain, {float64}};
      down = {Precision::float64, Sum::plain, {int32, Rounding::half_up}, 0, 0x1p-64};
      recipe_.modelled_bound = 1;
    }
    recipe_.add(Filter{x_.axis, opencv::exact_linear_taps(x_, bits), across});
    recipe_.add(Filter{y_.axis, opencv::exact_linear_taps(y_, bits), down});
  }

  /// IPP is closed. This keeps the promise for floats, and rounds a few integers the other way.
  void add_ipp(Kernel kernel) {
    if (!is_float(dtype())) recipe_.modelled_bound = 1;
    if (is_float(dtype()) || kernel != Kernel::cubic) {
      add_float_passes(opencv::ipp_taps(x_, kernel), opencv::ipp_taps(y_, kernel), Sum::fused);
      return;
    }
    const opencv::IppCubic cubic(call_, opencv::ipp_sums_down_first(call_, x_, y_));
    const auto add_pass = [&](bool down, Store store) {
      const Axis& axis = down ? y_ : x_;
      recipe_.add(
          Filter{axis.axis, cubic.taps(axis, down), {Precision::float32, cubic.sum(down), store}});
    };
    add_pass(cubic.is_down_first(), wide());
    add_pass(!cubic.is_down_first(), {dtype()});
  }

  void add_float_passes(Taps across, Taps down, Sum sum) {
    recipe_.add(Filter{x_.axis, std::move(across), {float_precision(), sum, wide()}});
    recipe_.add(Filter{y_.axis, std::move(down), {float_precision(), sum, {dtype()}}});
  }

  /// Whole vectors of a row are summed in float32 from the last tap, and its end as `scalar` says.
  void add_vector_pass(Filter scalar, int bits) {
    const std::int64_t row = x_.output * plane_.channels;
    const std::int64_t body = opencv::vector_body(row);
    Filter pass{y_.axis, reversed(scalar.taps), {Precision::float32, Sum::plain, {dtype()}}};
    for (Tap& tap : pass.taps.all()) tap.weight = std::ldexp(tap.weight, -bits);
    if (body < row) {
      pass.tail = {x_.axis, plane_.channel_axis, body, std::move(scalar.taps), scalar.arithmetic};
    }
    recipe_.add(std::move(pass));
  }

  void add_interpolation(Kernel kernel) {
    Taps across = opencv::interpolating_taps(x_, kernel, true);
    Taps down = opencv::interpolating_taps(y_, kernel, false);
    if (dtype() == DType::uint8) {
      return add_byte_passes(kernel, quantized(std::move(across), weight_bits, Rounding::half_even),
                             quantized(std::move(down), weight_bits, Rounding::half_even));
    }
    const bool order_shows = (kernel == Kernel::cubic && !is_float(dtype())) ||
                             (kernel == Kernel::lanczos4 && dtype() == DType::int16);
    if (!order_shows) return add_float_passes(std::move(across), std::move(down), Sum::plain);
    recipe_.add(Filter{x_.axis, std::move(across), {Precision::float32, Sum::plain, wide()}});
    add_vector_pass({y_.axis, std::move(down), {Precision::float32, Sum::plain, {dtype()}}}, 0);
  }

  void add_byte_passes(Kernel kernel, Taps across, Taps down) {
    if (kernel == Kernel::linear || kernel == Kernel::area) {
      recipe_.add(Filter{x_.axis, std::move(across), opencv::linear_across});
      recipe_.add(Filter{y_.axis, std::move(down), opencv::linear_down});
      return;
    }
    recipe_.add(Filter{x_.axis, std::move(across), opencv::long_across});
    Filter scalar{y_.axis, std::move(down), opencv::long_down};
    if (kernel == Kernel::cubic) return add_vector_pass(std::move(scalar), 2 * weight_bits);
    recipe_.add(std::move(scalar));
  }

  /// Whole ratios. A factor can round the length up, which cuts the last blocks short.
  void add_blocks() {
    const std::int64_t area = x_.whole_step() * y_.whole_step();
    const Taps columns = block_taps(0, x_.input, x_.whole_step(), x_.output);
    const Taps rows = block_taps(0, y_.input, y_.whole_step(), y_.output);
    const bool sums_are_exact = !is_float(dtype()) && area * range_of(dtype()).highest < 0x1p24;
    if (!sums_are_exact && dtype() != DType::uint8) {
      const bool none_whole = x_.input < x_.whole_step() || y_.input < y_.whole_step();
      recipe_.add(Joint{.axes = {{y_.axis, rows}, {x_.axis, columns}},
                        .arithmetic = {float_precision(),
                                       none_whole ? Sum::plain : Sum::groups_of_four,
                                       {dtype()}},
                        .mean = none_whole ? Joint::Mean::whole : Joint::Mean::cut_blocks});
      return;
    }

    const bool rounds_up = opencv::halves(x_, y_) && opencv::has_usual_channels(plane_.channels);
    const float share = 1 / static_cast<float>(area);
    const bool is_cut =
        x_.output * x_.whole_step() > x_.input || y_.output * y_.whole_step() > y_.input;
    if (is_cut || !sums_are_exact) {
      const auto scale_of = [&](std::int64_t samples) -> BlockScale {
        if (samples == area)
          return {.weight = share, .offset = rounds_up ? opencv::half_up_offset : 0};
        // Cut blocks are divided, which a reciprocal in two parts reproduces.
        const float high = 1 / static_cast<float>(samples);
        return {.weight = high, .remainder = (1.0 / samples) - high};
      };
      add_block_means(recipe_, plane_, rows, columns, {Precision::float32, Sum::fused, {dtype()}},
                      scale_of);
      return;
    }
    const bool fits_16_bits = dtype() == DType::uint8 && x_.whole_step() <= 128;
    recipe_.add(
        Filter{x_.axis, columns, fixed_point(0, fits_16_bits ? DType::int16 : DType::int32)});
    recipe_.add(Filter{y_.axis, rows,
                       rounds_up
                           ? fixed_point(2, dtype())
                           : Arithmetic{Precision::float32, Sum::plain, {dtype()}, 0, share}});
  }

  const Call& call_;
  Plane plane_;
  Axis x_;
  Axis y_;
  std::string_view version_;
  Recipe recipe_;
};

Recipe opencv_recipe(const Call& call) { return Builder(call).build(); }

std::string opencv_code(const Call& call) {
  const Plane plane = call.plane();
  const std::string geometry =
      call.by_scale ? concat("None, fx=", plane.width.scale, ", fy=", plane.height.scale)
                    : concat("(", plane.width.output, ", ", plane.height.output, ")");
  return concat(call.profile().toggle("ipp") ? "" : "cv2.ipp.setUseIPP(False); ",
                "y = cv2.resize(x, ", geometry, ", interpolation=cv2.INTER_",
                upper_case(call.profile().mode()), ")");
}

Luma opencv_luma(DType dtype) {
  if (dtype != DType::uint8 && dtype != DType::uint16) return plain_luma(dtype);
  return {{9798, 19235, 3735}, fixed_point(15, dtype)};
}

Conventions opencv_conventions(const Profile& /*profile*/) {
  return {.luma = opencv_luma, .reader = "opencv-auto", .layouts = {"HWC"}};
}

}  // namespace

const Framework& opencv_framework() {
  static const Framework framework{
      .name = "opencv",
      .title = "OpenCV 5.1",
      .default_mode = "linear",
      .modes = {{"nearest", Family::nearest},
                {"nearest_exact", Family::nearest},
                {"linear", Family::linear, Evidence::modelled},
                {"linear_exact", Family::linear, Evidence::modelled},
                {"cubic", Family::cubic, Evidence::modelled},
                {"area", Family::area},
                {"lanczos4", Family::lanczos}},
      .keys = {{"version", Key::Kind::choice, "5.1", {"4.6", "4.13", "5.0", "5.1"}},
               {"ipp", Key::Kind::toggle, "true"}},
      .recipe = opencv_recipe,
      .code = opencv_code,
      .conventions = opencv_conventions,
      .readers = opencv_readers,
  };
  return framework;
}

}  // namespace halfpixel
