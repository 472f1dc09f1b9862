#include "onnx/arithmetic/products.hpp"

namespace halfpixel::graph {
namespace {

/// A band of the matrix serves up to this many outputs. More would multiply more zeros, and fewer
/// would copy more of the samples that neighbours share.
constexpr double band_outputs = 8;

/// A byte holds a digit plus this. Weights are mostly positive, so their digits get more room.
constexpr int digit_offset = 96;

/// A table as dense matrices, each for a few outputs and the stretch of samples that they read.
class Bands {
 public:
  explicit Bands(const Table& table)
      : width_(std::min(table.outputs().known().value_or(band_outputs), band_outputs)),
        count_((table.outputs() + (width_ - 1)) / width_),
        outputs_(count_ * width_) {
    const Int output = lesser(Int(range(outputs_)), table.outputs() - 1);
    const Int firsts(reshape(gather(entry(table.indices, 0), 0, output), {count_, width_}));
    const Int starts(slice(firsts, 1, 0, 1));
    const Int offsets(reshape(firsts - starts, {outputs_, 1, 1}));
    span_ = Int(largest(offsets)) + table.taps();
    indices_ = starts + Int(range(span_));
    // Each output's weights lie between two zeros, which serve for the rest of its row.
    const Expr zeros = expand(scalar(table.weights.dtype(), 0), {1, table.outputs()});
    const Expr rows = transpose(concat({zeros, table.weights, zeros}, 0), {1, 0});
    weights_ = reshape(gather(rows, 0, output), {outputs_, 1, table.taps() + 2});
    places_ = clamped(Int(range(span_)) - (offsets - 1), 0, table.taps() + 1);
  }

  /// For each output one row, with a zero at both ends.
  [[nodiscard]] const Expr& weights() const { return weights_; }

  /// From an array like `weights`, with any number of rows for each output.
  [[nodiscard]] Expr matrices(const Expr& weights) const {
    const Int rows = length_of(weights, 1);
    return reshape(gather_elements(weights, expand(places_, {outputs_, rows, span_})),
                   {count_, rows * width_, span_});
  }

  /// What each matrix multiplies.
  [[nodiscard]] Expr stretches(const Expr& x) const {
    Int rest = 1;
    for (int axis = 1; axis < x.rank(); ++axis) rest = rest * length_of(x, axis);
    return samples_at(reshape(x, {length_of(x, 0), rest}), 0, indices_);
  }

  /// The products, with an entry for each output and in it one for each of its rows.
  [[nodiscard]] Expr multiply(std::string op, std::vector<Expr> operands, DType dtype) const {
    const Int rows = length_of(operands[0], 1);
    const Int rest = length_of(operands[1], 2);
    return reshape(operation(std::move(op), std::move(operands), {}, dtype, {count_, rows, rest}),
                   {outputs_, rows / width_, rest});
  }

  [[nodiscard]] Expr shaped_like(const Expr& sums, const Expr& x) const {
    std::vector<Expr> lengths = x.lengths();
    lengths[0] = outputs_;
    return reshape(sums, std::move(lengths));
  }

 private:
  Int width_;
  Int count_;
  Int outputs_;
  Int span_;
  Int indices_;
  Int places_;
  Expr weights_;
};

bool has_at_most(const Table& table, int taps) {
  return table.taps().known().value_or(HUGE_VAL) <= taps;
}

}  // namespace

Expr samples_at(const Expr& x, int axis, const Expr& indices) {
  return gather(x, axis, clamped(indices, 0, x.lengths()[axis] - 1));
}

Expr all_products(const Expr& x, const Table& table, DType dtype) {
  std::vector<Expr> lengths = table.weights.lengths();
  lengths.resize(x.rank() + 1, 1);
  return cast(samples_at(x, 0, table.indices), dtype) *
         reshape(cast(table.weights, dtype), std::move(lengths));
}

Expr weighted_sum(const Expr& x, const Table& table, DType dtype, const Target& target) {
  const Expr weights = cast(table.weights, dtype);
  // Where the CPU has bfloat16, OpenVINO takes it for a MatMul and for all that leads to one.
  if (table.is_banded && !has_at_most(table, 4) && !target.has(Runtime::openvino)) {
    const Bands bands(table);
    const Expr matrices = bands.matrices(cast(bands.weights(), dtype));
    return bands.shaped_like(
        bands.multiply("MatMul", {matrices, cast(bands.stretches(x), dtype)}, dtype), x);
  }
  if (!has_at_most(table, 16)) return sum(all_products(x, table, dtype));
  Expr total = 0;
  for (int k = 0; !has_at_most(table, k); ++k) {
    const Expr samples = cast(samples_at(x, 0, entry(table.indices, k)), dtype);
    total = total + (samples * along(entry(weights, k), 0, x.rank()));
  }
  return total;
}

bool suits_byte_sum(const Table& table, const Target& target) {
  return target.is_onnxruntime() && table.is_banded && !has_at_most(table, 2) &&
         table.bounds.largest <= digit_offset * 0x1p16 && table.bounds.gain <= 0x1p23;
}

Expr byte_sum(const Expr& x, const Table& table) {
  // Both sides are unsigned: without VNNI, ONNX Runtime saturates products with signed bytes.
  std::vector<double> units{1};
  double offset = digit_offset;
  while (offset < table.bounds.largest) {
    units.push_back(units.back() / 256);
    offset += digit_offset / units.back();
  }
  const std::int64_t count = std::ssize(units);

  const Bands bands(table);
  const Expr shifted = floor((cast(bands.weights(), DType::float64) + offset) *
                             constant(DType::float64, {count, 1}, std::move(units)));
  const Expr digits = cast(shifted - (floor(shifted * 0x1p-8) * 256), DType::uint8);
  const Expr sums = bands.multiply(
      "MatMulInteger",
      {bands.matrices(digits), bands.stretches(x), scalar(DType::uint8, digit_offset)},
      DType::int32);
  Expr total = gather(sums, 1, Int(count - 1));
  for (std::int64_t k = count - 1; k-- > 0;) total = (total * 256) + gather(sums, 1, Int(k));
  return bands.shaped_like(total, x);
}

}  // namespace halfpixel::graph
