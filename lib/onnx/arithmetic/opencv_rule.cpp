#include "onnx/arithmetic/rules.hpp"
#include "onnx/graph/lowering.hpp"
#include "profiles/opencv_ipp.hpp"

namespace halfpixel::graph {
namespace {

using OpencvAxis = opencv::BasicAxis<Int>;

class OpencvResize {
 public:
  explicit OpencvResize(const AnySizeResize& resize)
      : call_(resize.call), mode_(call_.profile().mode()) {
    if (mode_ == "area" || mode_ == "lanczos4")
      refuse_any_size(halfpixel::concat("opencv:", mode_));
    const auto axes = for_both_sides(resize, [&](std::size_t side, int axis, const Int& input) {
      return call_.by_scale ? OpencvAxis::scaled(axis, input, resize.scales.at(side))
                            : OpencvAxis::sized(axis, input, resize.asked.at(side));
    });
    y_ = axes[0];
    x_ = axes[1];
    if (!call_.by_scale) return;
    // A factor that changes neither length gives a copy.
    const Bool copies = y_.output == y_.input && x_.output == x_.input;
    for (OpencvAxis* axis : {&y_, &x_}) axis->zoom = select(copies, 1, axis->zoom);
  }

  [[nodiscard]] HeightWidth<ResizedAxis> axes() const { return {map_of(y_), map_of(x_)}; }

  [[nodiscard]] Samples resize(const Resizing& resizing) const {
    using enum opencv::Kernel;
    if (mode_ != "linear" && mode_ != "cubic" && !resizing.setting().target.has_float64())
      refuse_float64_ties(halfpixel::concat("opencv:", mode_));
    if (mode_.starts_with("nearest")) return resizing.picked({sources(y_), sources(x_)});
    const opencv::Kernel kernel = mode_ == "cubic" ? cubic : linear;
    Samples own = !is_bytes()       ? in_floats(resizing, kernel)
                  : kernel == cubic ? cubic_bytes(resizing)
                                    : linear_bytes(resizing);
    const Bool to_ipp = opencv::ipp_takes(call_, kernel, x_, y_);
    if (to_ipp.known() == 0) return own;
    return choose(to_ipp, by_ipp(resizing, kernel), own);
  }

 private:
  [[nodiscard]] bool is_bytes() const { return call_.input.dtype == DType::uint8; }

  [[nodiscard]] ResizedAxis map_of(const OpencvAxis& axis) const {
    if (mode_ == "nearest") return {axis.output, axis.step(), 0};
    return half_pixel(axis.output, mode_ == "nearest_exact" ? axis.exact_step() : axis.step());
  }

  [[nodiscard]] Int sources(const OpencvAxis& axis) const {
    const Int i(range(axis.output));
    const std::string& version = call_.profile().value("version");
    if (mode_ == "nearest") return i * axis.step();
    if (version.starts_with('5'))
      return accumulated(axis.exact_step() / 2, axis.exact_step(), axis.output);
    const opencv::FixedPositions positions(axis, version);
    return select(axis.input == axis.output, i, positions.at(i) / positions.one);
  }

  [[nodiscard]] Samples float_passes(const Resizing& resizing, const Table& rows,
                                     const Table& columns, Sum sum) const {
    const auto [samples, down, across] = resizing.passes(rows, columns);
    return resizing.filtered(samples, across, {Precision::float32, sum}, down,
                             {Precision::float32, sum, {call_.input.dtype}});
  }

  [[nodiscard]] Samples by_ipp(const Resizing& resizing, opencv::Kernel kernel) const {
    if (!is_bytes()) {
      return float_passes(resizing, opencv::ipp_taps(y_, kernel), opencv::ipp_taps(x_, kernel),
                          Sum::fused);
    }
    const auto cubic_of = [&](bool down_first) {
      const opencv::IppCubic cubic(call_, down_first);
      const auto [samples, down, across] =
          resizing.passes(cubic.taps(y_, true), cubic.taps(x_, false));
      return resizing.filtered(
          samples, down_first ? down : across, {Precision::float32, cubic.sum(down_first)},
          down_first ? across : down, {Precision::float32, cubic.sum(!down_first), {DType::uint8}});
    };
    return choose(opencv::ipp_sums_down_first(call_, x_, y_), cubic_of(true), cubic_of(false));
  }

  [[nodiscard]] Samples in_floats(const Resizing& resizing, opencv::Kernel kernel) const {
    return float_passes(resizing, opencv::polynomial_taps(y_, kernel, false),
                        opencv::polynomial_taps(x_, kernel, true), Sum::plain);
  }

  [[nodiscard]] Resizing::Passes byte_passes(const Resizing& resizing,
                                             opencv::Kernel kernel) const {
    const auto table_of = [&](const OpencvAxis& axis, bool horizontal) {
      Table table = opencv::polynomial_taps(axis, kernel, horizontal);
      table.bounds = {1, kernel == opencv::Kernel::cubic ? 1.38 : 1.001};
      return quantized(std::move(table), opencv::weight_bits, Rounding::half_even);
    };
    return resizing.passes(table_of(y_, false), table_of(x_, true));
  }

  [[nodiscard]] Samples cubic_bytes(const Resizing& resizing) const {
    const auto [samples, down, across] = byte_passes(resizing, opencv::Kernel::cubic);
    const Setting& setting = resizing.setting();
    const Samples rows = filtered(samples, across, opencv::long_across, setting);
    const Table in_floats =
        rescaled(reversed(down.table), std::ldexp(1.0, -2 * opencv::weight_bits));
    const std::int64_t channels = call_.channels();
    return with_tail(
        filtered(rows, {down.axis, in_floats}, {Precision::float32, Sum::plain, {DType::uint8}},
                 setting),
        filtered(rows, down, opencv::long_down, setting), x_.axis, call_.axis_of('C'),
        opencv::vector_body(x_.output * channels) - (resizing.window(1).first * channels));
  }

  /// At exactly half, OpenCV takes the mean of each block instead. That gives the same bytes,
  /// unless a factor has rounded a length up.
  [[nodiscard]] Samples linear_bytes(const Resizing& resizing) const {
    Samples general = mode_ == "linear" ? rounded_linear(resizing)
                                        : exact_linear(resizing, fixed_point(16, DType::uint8));
    if (!call_.by_scale) return general;
    const Expr means = exact_linear(resizing, fixed_point(0, DType::float32)).values * 0x1p-16;
    const auto is_whole = [&](std::size_t side, const OpencvAxis& axis) {
      const Window& window = resizing.window(side);
      const Int i(along(window.first + range(window.count), axis.axis, means.rank()));
      return 2 * (i + 1) <= axis.input;
    };
    const Float offset = select(is_whole(0, y_) && is_whole(1, x_), opencv::half_up_offset, 0);
    return choose(opencv::halves(x_, y_),
                  stored(means + offset, {DType::uint8}, resizing.setting().target), general);
  }

  [[nodiscard]] Samples rounded_linear(const Resizing& resizing) const {
    const auto [samples, down, across] = byte_passes(resizing, opencv::Kernel::linear);
    return resizing.filtered(samples, across, opencv::linear_across, down, opencv::linear_down);
  }

  [[nodiscard]] Samples exact_linear(const Resizing& resizing, const Arithmetic& last) const {
    const auto table_of = [](const OpencvAxis& axis) {
      Table table = opencv::exact_linear_taps(axis, 8);
      table.bounds = {256, 256};
      return table;
    };
    const auto [samples, down, across] = resizing.passes(table_of(y_), table_of(x_));
    return resizing.filtered(samples, across, opencv::long_across, down, last);
  }

  const Call& call_;
  std::string_view mode_;
  OpencvAxis y_;
  OpencvAxis x_;
};

}  // namespace

const AnySizeRule opencv_rule{
    [](const AnySizeResize& resize) { return OpencvResize(resize).axes(); },
    [](const AnySizeResize& resize, const Resizing& resizing) {
      return OpencvResize(resize).resize(resizing);
    }};

}  // namespace halfpixel::graph
