// An array on its way through the steps, and how a computed value becomes its element.
#pragma once

#include <cmath>

#include "core/element.hpp"
#include "onnx/graph/expr.hpp"
#include "onnx/graph/target.hpp"

namespace halfpixel::graph {

struct Samples {
  /// Other runtimes than ONNX Runtime hold most types in float32.
  Expr values;
  DType dtype = DType::float32;
  /// For integers, no sample is larger than this. It tells which sums are exact.
  double magnitude = 0;

  [[nodiscard]] Samples with(Expr other) const { return {std::move(other), dtype, magnitude}; }
};

/// Whole numbers up to this are exact in float32.
inline constexpr double float32_wholes = 0x1p24;

Samples samples_of(const Expr& x, const Target& target);
/// In their own type.
inline Expr result_of(const Samples& samples) { return narrowed(samples.values, samples.dtype); }

/// As `store_element`, for floats no larger than `magnitude`. A graph cannot refuse a value, so
/// `Overflow::refuse` saturates.
Samples stored(const Expr& value, const Store& store, const Target& target,
               double magnitude = HUGE_VAL);

/// Keeps the low bits of a whole number: as many as give `period` values, from `lowest` up.
Expr wrapped(const Expr& whole, double lowest, double period);

/// The type in which to do what a framework does in `dtype`. Throws if the target lacks it, and
/// a rounding to integers would show that.
DType working_type(DType dtype, bool rounding_shows, const Target& target);

}  // namespace halfpixel::graph
