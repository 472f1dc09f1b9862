// cv2.warpAffine with a matrix that only scales and shifts: a resize that may also pad.
#include <algorithm>
#include <cmath>

#include "profiles/frameworks.hpp"
#include "profiles/opencv_paths.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace opencv_warp {
namespace {

/// One row of the matrix: the source position p goes to zoom * p + shift.
struct Mapped {
  int axis = 0;
  std::int64_t input = 1;
  std::int64_t output = 1;
  double zoom = 1;
  double shift = 0;
};

/// `side` is 0 for the width, and 1 for the height.
Mapped mapped(const Call& call, std::size_t side) {
  // Further out, OpenCV's fixed-point positions overflow.
  constexpr double furthest = 1e6;
  const Plane plane = call.plane();
  const CallAxis& asked = side == 0 ? plane.width : plane.height;
  const auto length = static_cast<double>(asked.input);
  const std::vector<double>& box = call.resize.box;
  const double start = box.empty() ? 0 : box[side];
  const double end = box.empty() ? length : box[side + 2];
  if (asked.output < 1) call.refuse("leaves nothing of an axis of length ", asked.input);
  if (!(end - start >= 1 / furthest)) call.refuse("needs a box that ends after it starts");
  if (start < -furthest || end > length + furthest)
    call.refuse("needs a box within a million pixels of the picture, not ", start, " to ", end);

  const auto stored = [&](double value) -> double {
    return call.profile().value("matrix") == "float32" ? static_cast<float>(value) : value;
  };
  const double zoom =
      call.by_scale ? asked.scale : static_cast<double>(asked.output) / (end - start);
  return {asked.axis, asked.input, asked.output, stored(zoom), stored(0 - (start * zoom))};
}

/// Which code computes a call.
enum class Path : std::uint8_t {
  table,    ///< Positions in 32nds of a pixel. Version 4 has no other.
  float32,  ///< Positions and sums in float32.
  ipp,      ///< Positions in double, and sums in float32.
};

Path path_of(const Call& call) {
  const Profile& profile = call.profile();
  const Plane plane = call.plane();
  const DType dtype = call.input.dtype;
  if (profile.value("version").starts_with('4') || !opencv::has_usual_channels(plane.channels) ||
      dtype == DType::int16 || dtype == DType::float64) {
    return Path::table;
  }
  const bool to_ipp = profile.value("version") == "5.1" && profile.toggle("ipp") &&
                      !profile.toggle("transparent") &&
                      std::min(plane.width.input, plane.height.input) > 1;
  return to_ipp ? Path::ipp : Path::float32;
}

/// An output samples the source at `below + t`.
struct Cell {
  std::int64_t below = 0;
  float t = 0;
};

/// The outputs of one axis that see the picture. `first` others come before them.
struct Seen {
  Mapped mapped;
  std::int64_t first = 0;
  std::vector<Cell> cells;

  /// Whether a cell lies between the picture and the fill.
  [[nodiscard]] bool blends(const Cell& cell) const {
    return cell.below < 0 || cell.below + (cell.t > 0 ? 1 : 0) >= mapped.input;
  }
  [[nodiscard]] bool blends() const { return blends(cells.front()) || blends(cells.back()); }
};

class Builder {
 public:
  explicit Builder(const Call& call)
      : call_(call), dtype_(call.input.dtype), path_(path_of(call)), recipe_(call.input) {
    using enum DType;
    call.require_dtype({uint8, int16, uint16, float32, float64});
    opencv::check_channels(call);
    for (const double given : call.fill()) {
      double element = 0;
      store_element(&element, {dtype_}, 0, given);
      fill_.push_back(load_element(&element, dtype_, 0));
    }
    if (fill_.size() > 4) call.refuse("takes at most 4 values of --fill");
  }

  Recipe build() && {
    const Mapped across = mapped(call_, 0);
    const Mapped down = mapped(call_, 1);
    const double inverse_area = 1 / (across.zoom * down.zoom);
    const Seen x = seen(across, down.zoom * inverse_area, true);
    const Seen y = seen(down, across.zoom * inverse_area, false);
    if (x.cells.empty() || y.cells.empty()) {
      for (const Mapped& axis : {down, across})
        add_gather(axis.axis, std::vector(axis.output, Gather::outside));
      return std::move(recipe_);
    }
    // IPP sums in yet other orders where a corner blends with the fill, and on a side of 2.
    if (!is_float(dtype_) && path_ == Path::ipp &&
        ((x.blends() && y.blends()) || std::min(across.input, down.input) == 2)) {
      recipe_.modelled_bound = 1;
    }
    if (!is_float(dtype_) && path_ == Path::table) {
      add_table_sums(x, y);
    } else if (!is_float(dtype_) && path_ == Path::ipp && x.blends()) {
      add_outer_columns_last(x, y);
    } else {
      add_passes(x, y, dtype_);
    }
    for (const Seen* axis : {&x, &y}) {
      const std::int64_t count = std::ssize(axis->cells);
      if (count < axis->mapped.output)
        add_gather(axis->mapped.axis, window(-axis->first, axis->mapped.output, count));
    }
    return std::move(recipe_);
  }

 private:
  /// In a sum of products, a fill of 0 is a weight of 0.
  [[nodiscard]] bool drops_fill() const {
    return (is_float(dtype_) || path_ == Path::table) &&
           std::ranges::all_of(fill_, [](double value) { return value == 0; });
  }

  /// The table's code leaves the canvas as it is where it would have blended with the fill.
  [[nodiscard]] bool skips_edges() const {
    return path_ == Path::table && call_.profile().toggle("transparent");
  }

  [[nodiscard]] double position(const AxisMap& map, std::int64_t i, std::int64_t outputs,
                                bool horizontal) const {
    const auto at = static_cast<double>(i);
    if (path_ == Path::ipp) return (map.step * at) + map.start;
    if (path_ == Path::float32) {
      const auto step = static_cast<float>(map.step);
      const auto start = static_cast<float>(map.start);
      // Only the loop over whole runs of 16 pixels fuses.
      const bool fuses = horizontal && i < outputs - (outputs % 16);
      return fuses ? std::fma(step, static_cast<float>(i), start)
                   : (step * static_cast<float>(i)) + start;
    }
    const auto fixed = [](double value) { return std::rint(value * 1024); };
    const double fine =
        horizontal ? fixed(map.step * at) + fixed(map.start) : fixed((map.step * at) + map.start);
    return std::floor((fine + 16) / 32) / 32;
  }

  /// Also sets the axis's map.
  Seen seen(const Mapped& axis, double step, bool horizontal) {
    if (path_ == Path::table && axis.input >= 32767)
      call_.refuse("takes sides of up to 32766 pixels here, not ", axis.input);
    const AxisMap& map = recipe_.maps[axis.axis] = {step, 0 - (step * axis.shift)};
    const bool skips_last = skips_edges() && call_.profile().value("version") == "4.6";
    const auto end = static_cast<double>(axis.input - (skips_last ? 1 : 0));
    Seen result{axis};
    double at = -HUGE_VAL;
    for (std::int64_t i = 0; i < axis.output; ++i) {
      // A step too small for float32 could otherwise lead backwards.
      at = std::max(at, position(map, i, axis.output, horizontal));
      if (skips_edges() ? at < 0 : at <= -1) {
        ++result.first;
      } else if (at < end) {
        const auto [below, t] = opencv::cell_at(at);
        const bool is_cut = skips_edges() && below == axis.input - 1;
        // OpenCV divides by the weight that is left, and may round the other way.
        if (is_cut && t > 0 && !is_float(dtype_)) recipe_.modelled_bound = 1;
        result.cells.push_back({below, is_cut ? 0 : static_cast<float>(t)});
      }
    }
    return result;
  }

  void add_gather(int axis, std::vector<std::int32_t> indices) {
    recipe_.add(Gather{axis, std::move(indices), fill_, call_.axis_of('C')});
  }

  /// Where the cells blend with the fill, this first lists it with the samples that they read.
  Taps add_sources(const Seen& seen) {
    const std::int64_t length = seen.mapped.input;
    const bool lists = seen.blends() && !drops_fill();
    std::vector<std::int64_t> read;
    Taps taps;
    const auto add_tap = [&](std::int64_t index, double weight) {
      const std::int64_t inside = clamp_index(index, length);
      if (!lists) return taps.add(inside, inside == index ? weight : 0);
      if (read.empty() || read.back() < index) read.push_back(index);
      taps.add(std::ssize(read) - 1 - (read.back() - index), weight);
    };
    for (const auto& [below, t] : seen.cells) {
      add_tap(below, 1 - double{t});
      add_tap(below + 1, t);
      taps.close_output();
    }
    if (!lists) return taps;
    std::vector<std::int32_t> indices(read.begin(), read.end());
    for (std::int32_t& index : indices) index = index < length ? index : Gather::outside;
    add_gather(seen.mapped.axis, std::move(indices));
    return taps;
  }

  void add_table_sums(const Seen& x, const Seen& y) {
    constexpr int bits = 5;
    Taps down = add_sources(y);
    Taps across = add_sources(x);
    if (dtype_ != DType::uint8) {
      recipe_.add(Joint{{{y.mapped.axis, std::move(down)}, {x.mapped.axis, std::move(across)}},
                        {Precision::float32, Sum::plain, {dtype_}}});
      return;
    }
    recipe_.add(Filter{x.mapped.axis, quantized(std::move(across), bits, Rounding::floor),
                       fixed_point(0, DType::int16)});
    recipe_.add(Filter{y.mapped.axis, quantized(std::move(down), bits, Rounding::floor),
                       fixed_point(2 * bits, dtype_)});
  }

  void add_pass(int axis, Taps taps, DType result) {
    const Precision precision = result == DType::float64 ? Precision::float64 : Precision::float32;
    const Sum sum = is_float(dtype_) ? Sum::fused : Sum::fused_lerp;
    recipe_.add(Filter{axis, std::move(taps), {precision, sum, {result}}});
  }

  void add_passes(const Seen& x, const Seen& y, DType result) {
    Taps down = add_sources(y);
    add_pass(x.mapped.axis, add_sources(x), is_float(dtype_) ? dtype_ : DType::float32);
    add_pass(y.mapped.axis, std::move(down), result);
  }

  /// IPP blends the outer columns with the fill last, so two passes carry both along for a third.
  void add_outer_columns_last(const Seen& x, const Seen& y) {
    Seen inner{x.mapped};
    Seen outer{x.mapped};
    const Cell* before = nullptr;
    for (const Cell& cell : x.cells) {
      if (!x.blends(cell)) {
        inner.cells.push_back(cell);
        outer.cells.push_back({std::ssize(inner.cells) - 1});
      } else {
        if (before == nullptr || before->below != cell.below || !x.blends(*before))
          inner.cells.insert(inner.cells.end(), {{cell.below}, {cell.below + 1}});
        outer.cells.push_back({std::ssize(inner.cells) - 2, cell.t});
      }
      before = &cell;
    }
    outer.mapped.input = std::ssize(inner.cells);
    add_passes(inner, y, DType::float32);
    add_pass(x.mapped.axis, add_sources(outer), dtype_);
  }

  const Call& call_;
  DType dtype_;
  Path path_;
  /// As the input's type holds it.
  std::vector<double> fill_;
  Recipe recipe_;
};

Recipe recipe_of(const Call& call) { return Builder(call).build(); }

std::string code_of(const Call& call) {
  const Profile& profile = call.profile();
  const Mapped x = mapped(call, 0);
  const Mapped y = mapped(call, 1);
  std::vector<double> fill = call.fill();
  std::string border;
  if (profile.toggle("transparent")) {
    border = concat(", dst=np.full((", y.output, ", ", x.output, ", *x.shape[2:]), (",
                    join(fill, ", "), "), x.dtype), borderMode=cv2.BORDER_TRANSPARENT");
  } else if (fill != std::vector<double>{0}) {
    // A single number would fill only the first channel.
    if (fill.size() == 1) fill.assign(std::min<std::int64_t>(call.channels(), 4), double{fill[0]});
    border = concat(", borderValue=(", join(fill, ", "), ")");
  }
  return concat(profile.toggle("ipp") ? "" : "cv2.ipp.setUseIPP(False); ",
                "y = cv2.warpAffine(x, np.", profile.value("matrix"), "([[", x.zoom, ", 0, ",
                x.shift, "], [0, ", y.zoom, ", ", y.shift, "]]), (", x.output, ", ", y.output, ")",
                border, ")");
}

std::vector<Key> keys() {
  std::vector<Key> all = opencv_framework().keys;
  all.push_back({"matrix", Key::Kind::choice, "float64", {"float64", "float32"}});
  all.push_back({"transparent", Key::Kind::toggle, "false"});
  return all;
}

}  // namespace
}  // namespace opencv_warp

const Framework& opencv_warp_framework() {
  static const Framework framework{
      .name = "opencv-warp",
      .title = "OpenCV 5.1's warpAffine",
      .default_mode = "linear",
      .modes = {{"linear", Family::linear, Evidence::modelled}},
      .keys = opencv_warp::keys(),
      .recipe = opencv_warp::recipe_of,
      .code = opencv_warp::code_of,
      .conventions = opencv_framework().conventions,
      .takes_box = true,
      .takes_fill = true,
  };
  return framework;
}

}  // namespace halfpixel
