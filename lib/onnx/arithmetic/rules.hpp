// The frameworks that have a rule for every size. Their tables and their choices are the profiles'
// own templates, at symbolic lengths; these files only put the passes in their order.
#pragma once

#include "onnx/arithmetic/resize.hpp"
#include "onnx/arithmetic/sums.hpp"

namespace halfpixel::graph {

/// A resize under way: its input, and the part of its result that is wanted.
class Resizing {
 public:
  Resizing(const AnySizeResize& resize, const HeightWidth<Window>& windows, const Target& target);

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] const Window& window(std::size_t side) const { return windows_.at(side); }

  /// Nearest, from the source of every output on each axis.
  [[nodiscard]] Samples picked(const HeightWidth<Int>& indices) const;

  struct Passes {
    Samples x;
    AxisTable down;
    AxisTable across;
  };
  /// Tables for every output, cut to the windows, and what those read of the input.
  [[nodiscard]] Passes passes(const Table& down, const Table& across) const;

  /// Both passes, one after the other.
  [[nodiscard]] Samples filtered(const Samples& x, const AxisTable& first,
                                 const Arithmetic& first_arithmetic, const AxisTable& second,
                                 const Arithmetic& second_arithmetic) const;

 private:
  Samples x_;
  HeightWidth<int> axes_;
  HeightWidth<Window> windows_;
  Setting setting_;
};

struct AnySizeRule {
  /// Throws for a call that has none.
  HeightWidth<ResizedAxis> (*axes)(const AnySizeResize&);
  Samples (*resize)(const AnySizeResize&, const Resizing&);
};

extern const AnySizeRule pillow_rule;
extern const AnySizeRule torch_rule;
extern const AnySizeRule opencv_rule;

/// Throws the reason, and names --from-size.
[[noreturn]] void refuse_any_size(std::string_view what);

inline HeightWidth<int> positions_of(const Call& call) {
  return {call.axis_of('H'), call.axis_of('W')};
}

/// The result of `each(side, axis, input)` for the height and the width.
template <class Each>
auto for_both_sides(const AnySizeResize& resize, Each each) {
  const auto at = [&](std::size_t side) {
    const int axis = positions_of(resize.call).at(side);
    return each(side, axis, length_of(resize.x, axis));
  };
  return std::array{at(0), at(1)};
}

inline ResizedAxis half_pixel(const Int& output, const Double& step) {
  return {output, step, (step - 1) / 2};
}

/// first, first + step, and so on, with the errors that adding them up makes.
Double accumulated(const Double& first, const Double& step, const Int& count);

Samples choose(const Bool& condition, const Samples& if_true, const Samples& if_false);

}  // namespace halfpixel::graph
