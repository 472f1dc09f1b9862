// Weighted sums along the first axis, in whatever order costs least on the target.
// A result may have a few more outputs than the table, at its end.
#pragma once

#include "onnx/arithmetic/table.hpp"
#include "onnx/graph/target.hpp"

namespace halfpixel::graph {

/// In `dtype`, to which the samples and the weights are cast.
Expr weighted_sum(const Expr& x, const Table& table, DType dtype, const Target& target);

/// Its terms, on a new first axis.
Expr all_products(const Expr& x, const Table& table, DType dtype);

/// Whether `byte_sum` takes this table, and is worth it.
bool suits_byte_sum(const Table& table, const Target& target);
/// Of bytes by whole weights, exactly, in int32.
Expr byte_sum(const Expr& x, const Table& table);

/// The samples at these indices of an axis. One beyond an end stands for that end.
Expr samples_at(const Expr& x, int axis, const Expr& indices);

}  // namespace halfpixel::graph
