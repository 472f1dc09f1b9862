#include "onnx/arithmetic/samples.hpp"

#include "core/text.hpp"
#include "onnx/arithmetic/table.hpp"

namespace halfpixel::graph {
namespace {

DType held_as(DType dtype, const Target& target) {
  const bool is_held = dtype == DType::uint8 || (dtype == DType::float64 && target.has_float64());
  return is_held || target.is_onnxruntime() ? dtype : DType::float32;
}

double magnitude_of(DType dtype) {
  return std::max(range_of(dtype).highest, -range_of(dtype).lowest);
}

}  // namespace

Samples samples_of(const Expr& x, const Target& target) {
  return {cast(x, held_as(x.dtype(), target)), x.dtype(), magnitude_of(x.dtype())};
}

Expr wrapped(const Expr& whole, double lowest, double period) {
  return whole - (floor((whole - lowest) * (1 / period)) * period);
}

Samples stored(const Expr& value, const Store& store, const Target& target, double magnitude) {
  const DType held = held_as(store.dtype, target);
  if (store.dtype == DType::float16) return {cast(cast(value, store.dtype), held), store.dtype};
  if (is_float(store.dtype)) return {cast(value, held), store.dtype};

  const auto [lowest, highest] = range_of(store.dtype);
  const auto result = [&](Expr values) {
    return Samples{std::move(values), store.dtype,
                   std::min(std::ceil(magnitude), magnitude_of(store.dtype))};
  };
  if (store.overflow == Overflow::wrap) {
    const Expr whole = round_to_integer(value, store.rounding);
    return result(narrowed(wrapped(whole, lowest, highest - lowest + 1), held));
  }
  const bool fits = -magnitude >= lowest && magnitude <= highest;
  const Expr inside = fits ? value : clamped(value, lowest, highest);
  // ONNX Runtime's cast truncates, and costs less than its Floor.
  const bool rounds_down =
      store.rounding == Rounding::toward_zero || (store.rounding == Rounding::floor && lowest == 0);
  if (rounds_down && target.is_onnxruntime() && held != DType::boolean)
    return result(cast(inside, held));
  const bool is_floor = rounds_down && lowest == 0;
  return result(
      narrowed(is_floor ? floor(inside) : round_to_integer(inside, store.rounding), held));
}

DType working_type(DType dtype, bool rounding_shows, const Target& target) {
  if (!rounding_shows && !target.is_onnxruntime()) return DType::float32;
  if (dtype == DType::float64 && !target.has_float64())
    fail("this pipeline rounds float64 results, and openvino computes only in float32");
  return dtype;
}

}  // namespace halfpixel::graph
