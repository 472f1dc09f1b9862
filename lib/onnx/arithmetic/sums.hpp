// The steps that add up weighted samples, with tables that may be computed.
#pragma once

#include "onnx/arithmetic/samples.hpp"
#include "onnx/arithmetic/table.hpp"
#include "recipe/steps.hpp"

namespace halfpixel::graph {

struct AxisTable {
  int axis = 0;
  Table table;
};

/// What a step may leave undone.
struct Setting {
  const Target& target;
  /// A later step rounds floats to integers or to float16, so even their last bits matter.
  bool is_rounded_later = false;
};

bool rounds_floats(const Store& store);

/// Whether the table must list the taps in the framework's order.
bool order_shows(const Arithmetic& arithmetic, const Setting& setting);

/// A Filter without its tail.
Samples filtered(const Samples& x, const AxisTable& pass, const Arithmetic& arithmetic,
                 const Setting& setting);

/// Each row of `body`, with its samples from `start` on taken from `tail`.
Samples with_tail(const Samples& body, const Samples& tail, int width_axis, int channel_axis,
                  const Int& start);

/// A float Joint in its own order, with `axes` in place of its taps.
Samples joined(const Samples& x, const std::vector<AxisTable>& axes, const Joint& joint,
               const Setting& setting);

/// The axes from `first` on come first.
Expr rotated(const Expr& x, int first);

}  // namespace halfpixel::graph
