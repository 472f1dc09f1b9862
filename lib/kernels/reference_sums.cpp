// The reference for the steps that add up weighted samples.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/strided.hpp"
#include "kernels/reference.hpp"
#include "kernels/tables.hpp"
#include "recipe/float_sum.hpp"

namespace halfpixel {
namespace {

/// One product of a sum. Doubles hold every float exactly, and every integer that occurs.
struct Term {
  double value;
  double weight;
};

using Terms = std::span<const Term>;

template <class Real>
Real sum_of_terms(Terms terms, Sum sum) {
  if (terms.empty()) return 0;
  const auto value = [&](std::size_t k) { return static_cast<Real>(terms[k].value); };
  const auto weight = [&](std::size_t k) { return static_cast<Real>(terms[k].weight); };
  return float_sum<Real>(terms.size(), sum, value, weight);
}

template <class Real>
double scaled(Real total, const Arithmetic& arithmetic) {
  total *= static_cast<Real>(arithmetic.factor);
  return arithmetic.bias == 0 ? total : total + static_cast<Real>(arithmetic.bias);
}

std::int64_t shifted(std::int64_t total, int shift, Rounding rounding) {
  if (shift == 0) return total;
  const std::int64_t half = std::int64_t{1} << (shift - 1);
  switch (rounding) {
    case Rounding::half_even: return (total + half - 1 + ((total >> shift) & 1)) >> shift;
    case Rounding::half_away: return (total + half - (total < 0 ? 1 : 0)) >> shift;
    case Rounding::half_up: return (total + half) >> shift;
    case Rounding::toward_zero: return total / (2 * half);
    default: return total >> shift;
  }
}

double integer_sum(Terms terms, const Arithmetic& arithmetic) {
  std::int64_t total = 0;
  for (const auto& [value, weight] : terms) {
    const auto product = static_cast<std::int64_t>(value) * static_cast<std::int64_t>(weight);
    total += arithmetic.sum == Sum::high_halves ? product >> 16 : product;
  }
  if (arithmetic.precision == Precision::int32 && std::abs(total) >= 1 << 30) {
    // The sum starts from its rounding's bias, and wraps around with it.
    const std::int64_t bias = FixedRounding(arithmetic).bias;
    total = static_cast<std::int32_t>(total + bias) - bias;
  }
  return static_cast<double>(shifted(total, arithmetic.shift, arithmetic.store.rounding));
}

double evaluate(Terms terms, const Arithmetic& arithmetic) {
  switch (arithmetic.precision) {
    case Precision::float32: return scaled(sum_of_terms<float>(terms, arithmetic.sum), arithmetic);
    case Precision::float64: return scaled(sum_of_terms<double>(terms, arithmetic.sum), arithmetic);
    default: return integer_sum(terms, arithmetic);
  }
}

/// Tells which elements of a filter's output lie in its tail.
class TailTest {
 public:
  TailTest(const Tail& tail, const Shape& shape)
      : start_(tail.start),
        width_(split_at(shape, tail.width_axis)),
        channel_(tail.channel_axis == no_axis ? AxisSplit{} : split_at(shape, tail.channel_axis)) {}

  [[nodiscard]] bool covers(std::int64_t at) const {
    const std::int64_t x = at / width_.inner % width_.length;
    return (x * channel_.length) + (at / channel_.inner % channel_.length) >= start_;
  }

 private:
  std::int64_t start_;
  AxisSplit width_;
  AxisSplit channel_;
};

/// The taps of one output of a joint sum, for each of its axes.
struct Cell {
  std::vector<std::span<const Tap>> taps;
  /// In elements of the input.
  std::vector<std::int64_t> strides;
  std::int64_t origin = 0;
  bool is_reversed = false;
};

bool is_cut(const Joint& step, const Cell& cell) {
  for (std::size_t k = 0; k < cell.taps.size(); ++k) {
    if (std::ssize(cell.taps[k]) < step.axes[k].taps.most_taps()) return true;
  }
  return false;
}

template <class Real>
void list_terms(const Joint& step, const Cell& cell, const View& input, std::vector<Term>& terms) {
  const std::size_t axes = cell.taps.size();
  terms.clear();
  if (std::ranges::any_of(cell.taps, [](auto taps) { return taps.empty(); })) return;
  std::array<std::size_t, max_rank> position{};
  for (std::size_t carry = axes; carry > 0;) {
    std::int64_t at = cell.origin;
    for (std::size_t k = 0; k < axes; ++k) at += cell.taps[k][position[k]].index * cell.strides[k];
    auto value = static_cast<Real>(load_element(input.data, input.dtype, at));
    Real weight = 1;
    for (std::size_t turn = 0; turn < axes; ++turn) {
      const std::size_t k = step.multiplies_last_first ? axes - 1 - turn : turn;
      const bool onto_value = step.product == Joint::Product::value_first && turn + 1 < axes;
      (onto_value ? value : weight) *= static_cast<Real>(cell.taps[k][position[k]].weight);
    }
    terms.push_back({value, weight});
    for (carry = axes; carry > 0 && ++position[carry - 1] == cell.taps[carry - 1].size(); --carry) {
      position[carry - 1] = 0;
    }
  }
}

template <class Real>
double evaluate(const Joint& step, const Cell& cell, const View& input, std::vector<Term>& terms) {
  list_terms<Real>(step, cell, input, terms);
  if (cell.is_reversed) std::ranges::reverse(terms);
  if (!is_float(step.arithmetic.precision)) return integer_sum(terms, step.arithmetic);
  const bool cut = step.mean == Joint::Mean::cut_blocks && is_cut(step, cell);
  Real total = sum_of_terms<Real>(terms, cut ? Sum::plain : step.arithmetic.sum);
  const auto count = static_cast<Real>(terms.size());
  if (step.mean == Joint::Mean::whole || cut) {
    total /= count;
  } else if (step.mean == Joint::Mean::reciprocal || step.mean == Joint::Mean::cut_blocks) {
    total *= 1 / count;
  } else if (step.mean == Joint::Mean::float16_reciprocal) {
    total *= static_cast<Real>(rounded_to_float16(1 / count));
  }
  if (step.mean == Joint::Mean::weights) {
    Real weights = 0;
    for (const Term& term : terms) weights += static_cast<Real>(term.weight);
    if (weights != 0) total /= weights;
  }
  if (step.mean == Joint::Mean::each_axis) {
    for (const auto taps : cell.taps) total /= static_cast<Real>(taps.size());
  }
  return scaled(total, step.arithmetic);
}

}  // namespace

void run_reference(const Filter& step, const StepData& data) {
  const auto [outer, length, inner] = split_at(data.input.shape, step.axis);
  const std::int64_t outputs = step.taps.outputs();
  std::optional<TailTest> tail_test;
  if (step.tail) tail_test.emplace(*step.tail, data.output.shape);

  std::vector<Term> terms;
  const auto [begin, end] = data.share.of(outer * outputs);
  for (std::int64_t slice = begin; slice < end; ++slice) {
    const std::int64_t origin = slice / outputs * length * inner;
    const std::int64_t output = slice % outputs;
    for (std::int64_t k = 0; k < inner; ++k) {
      const std::int64_t at = (slice * inner) + k;
      const bool in_tail = step.tail && tail_test && tail_test->covers(at);
      const auto taps = (in_tail ? step.tail->taps : step.taps)[output];
      const Arithmetic& arithmetic = in_tail ? step.tail->arithmetic : step.arithmetic;
      terms.resize(taps.size());
      std::ranges::transform(taps, terms.begin(), [&](const Tap& tap) {
        const std::int64_t source = origin + (tap.index * inner) + k;
        return Term{load_element(data.input.data, data.input.dtype, source), tap.weight};
      });
      store_element(data.output.data, arithmetic.store, at, evaluate(terms, arithmetic));
    }
  }
}

void run_reference(const Joint& step, const StepData& data) {
  const Shape& shape = data.output.shape;
  Shape strides = dense_strides(data.input.shape, DType::uint8);
  Cell cell;
  std::vector<AxisSplit> splits;
  for (const Joint::Axis& axis : step.axes) {
    cell.taps.emplace_back();
    cell.strides.push_back(std::exchange(strides[axis.axis], 0));
    splits.push_back(split_at(shape, axis.axis));
  }

  const AxisSplit channel =
      step.channel_axis == no_axis ? AxisSplit{} : split_at(shape, step.channel_axis);

  std::vector<Term> terms;
  const auto [begin, end] = data.share.of(element_count(shape));
  for (std::int64_t at = begin; at < end; ++at) {
    cell.origin = strided_offset(at, shape, strides);
    cell.is_reversed = at / channel.inner % channel.length < step.reversed_channels;
    for (std::size_t k = 0; k < splits.size(); ++k) {
      cell.taps[k] = step.axes[k].taps[at / splits[k].inner % splits[k].length];
    }
    const double value = step.arithmetic.precision == Precision::float32
                             ? evaluate<float>(step, cell, data.input, terms)
                             : evaluate<double>(step, cell, data.input, terms);
    store_element(data.output.data, step.arithmetic.store, at, value);
  }
}

}  // namespace halfpixel
