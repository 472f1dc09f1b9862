#pragma once

#include "onnx/arithmetic/samples.hpp"
#include "onnx/arithmetic/table.hpp"
#include "recipe/arithmetic.hpp"

namespace halfpixel::graph {

/// A pass in integer arithmetic along the first axis, exactly. As with `weighted_sum`, the result
/// may have a few more outputs than the table.
Samples whole_sum(const Samples& x, const Table& table, const Arithmetic& arithmetic,
                  const Target& target);

}  // namespace halfpixel::graph
