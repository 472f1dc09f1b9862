#include "onnx/arithmetic/sums.hpp"

#include <numeric>
#include <utility>

#include "core/text.hpp"
#include "onnx/arithmetic/products.hpp"
#include "onnx/arithmetic/whole_sums.hpp"
#include "recipe/float_sum.hpp"

namespace halfpixel::graph {
namespace {

/// A sum in a fixed order takes several nodes for each.
constexpr std::size_t most_ordered_terms = 1024;

DType type_of(Precision precision) {
  return precision == Precision::float32 ? DType::float32 : DType::float64;
}

struct Product {
  Expr value;
  Expr weight;
};

Expr sum_of(const std::vector<Product>& terms, Sum sum, DType dtype) {
  const auto in = [&]<class Real>(const Real& /*type*/) -> Expr {
    return float_sum<Real>(
        terms.size(), sum, [&](std::size_t k) { return Real(terms[k].value); },
        [&](std::size_t k) { return Real(terms[k].weight); });
  };
  return dtype == DType::float32 ? in(Float()) : in(Double());
}

/// For these, a tap of weight 0 after the others would change the order.
void check_even_counts(const Table& table, Sum sum) {
  const bool counts = sum == Sum::groups_of_four || sum == Sum::pairwise;
  if (counts && smallest(table.counts).known() != table.taps().known())
    fail("this pipeline rounds sums whose order differs from sample to sample");
}

std::vector<Product> list_products(const Expr& x, const std::vector<AxisTable>& axes,
                                   const Joint& joint, DType dtype) {
  // Each cell holds its samples, and its weight on each axis.
  std::vector<std::pair<Expr, std::vector<Expr>>> cells{{x, {}}};
  for (const auto& [axis, table] : axes) {
    check_even_counts(table, joint.arithmetic.sum);
    const auto taps = static_cast<std::size_t>(table.taps().known().value());
    if (cells.size() * taps > most_ordered_terms) {
      fail("this pipeline rounds float sums of over ", most_ordered_terms,
           " samples, whose order would take too many nodes");
    }
    for (const auto& [samples, weights] : std::exchange(cells, {})) {
      for (Int k = 0; k.known() < taps; k += 1) {
        cells.emplace_back(samples_at(samples, axis, entry(table.indices, k)), weights);
        cells.back().second.push_back(along(cast(entry(table.weights, k), dtype), axis, x.rank()));
      }
    }
  }
  std::vector<Product> terms;
  for (auto& [samples, weights] : cells) {
    if (joint.multiplies_last_first) std::ranges::reverse(weights);
    Product term{cast(samples, dtype), 1};
    for (const Expr& weight : weights) {
      const bool onto_value =
          joint.product == Joint::Product::value_first && &weight != &weights.back();
      Expr& factor = onto_value ? term.value : term.weight;
      factor = factor * weight;
    }
    terms.push_back(std::move(term));
  }
  return terms;
}

/// Along the first axis. Unlike the others, a plain sum may have any number of taps.
Expr ordered_sum(const Expr& x, const Table& table, Sum sum, DType dtype) {
  if (sum == Sum::fused_remainder) {
    const Int plain_taps = taps_before_remainder(table.counts);
    Table plain = table;
    plain.weights = select(tap_numbers(table.taps()) < plain_taps, table.weights, 0);
    Expr total = ordered_sum(x, plain, Sum::plain, dtype);
    for (int later = 0; later < 3; ++later) {
      const Int tap = plain_taps + later;
      const Int place =
          (lesser(tap, table.taps() - 1) * table.outputs()) + Int(range(table.outputs()));
      const auto pick = [&](const Expr& all) {
        return gather(reshape(all, {table.taps() * table.outputs()}), 0, place);
      };
      const Expr weight = select(tap < table.counts, cast(pick(table.weights), dtype), 0);
      total = fma(cast(samples_at(x, 0, pick(table.indices)), dtype), along(weight, 0, x.rank()),
                  total);
    }
    return total;
  }
  if (sum == Sum::plain && !table.taps().known())
    return sum_in_order(all_products(x, table, dtype));
  return sum_of(list_products(x, {{0, table}}, {.arithmetic = {.sum = sum}}, dtype), sum, dtype);
}

Samples finished(const Expr& total, const Arithmetic& arithmetic, const Target& target) {
  return stored((total * arithmetic.factor) + arithmetic.bias, arithmetic.store, target);
}

/// Whole weights on whole samples give the same sum in any order, while it fits.
bool is_plain_count(const Samples& x, const std::vector<AxisTable>& axes) {
  double reach = x.magnitude;
  for (const auto& [axis, table] : axes) {
    if (largest(abs(table.weights - rint(table.weights))).known() != 0) return false;
    reach *= table.bounds.gain;
  }
  return !is_float(x.dtype) && reach <= float32_wholes;
}

Expr mean_of(Expr total, const std::vector<AxisTable>& axes, Joint::Mean mean) {
  using enum Joint::Mean;
  Expr count = 1;
  for (const auto& [axis, table] : axes) {
    const Expr own = along(cast(table.counts, total.dtype()), axis, total.rank());
    if (mean == each_axis) total = total / own;
    count = count * own;
  }
  if (mean == whole) return total / count;
  if (mean == reciprocal) return total * (1 / count);
  if (mean == float16_reciprocal)
    return total * cast(cast(1 / count, DType::float16), total.dtype());
  if (mean == cut_blocks) return select(count < largest(count), total / count, total * (1 / count));
  return total;
}

}  // namespace

Expr rotated(const Expr& x, int first) {
  std::vector<int> order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::rotate(order, order.begin() + first);
  return transpose(x, std::move(order));
}

bool rounds_floats(const Store& store) { return store.dtype < DType::float32; }

bool order_shows(const Arithmetic& arithmetic, const Setting& setting) {
  if (!is_float(arithmetic.precision)) return arithmetic.sum == Sum::high_halves;
  return setting.is_rounded_later || rounds_floats(arithmetic.store);
}

Samples filtered(const Samples& x, const AxisTable& pass, const Arithmetic& arithmetic,
                 const Setting& setting) {
  const Target& target = setting.target;
  // Runtimes are quick only on long rows, so the axis comes first. One pass's turn back and the
  // next one's turn become one.
  const Expr turned = rotated(x.values, pass.axis);
  // ONNX Runtime would take each sample of a single channel as a row.
  const bool is_gray = turned.rank() == 3 && turned.lengths()[2].known() == 1;
  std::vector<Expr> lengths = turned.lengths();
  const Samples rows = x.with(
      is_gray && target.is_onnxruntime() ? reshape(turned, {lengths[0], lengths[1]}) : turned);
  Samples result;
  if (is_float(arithmetic.precision)) {
    const bool is_ordered = order_shows(arithmetic, setting);
    const DType dtype = working_type(type_of(arithmetic.precision), is_ordered, target);
    result = finished(is_ordered ? ordered_sum(rows.values, pass.table, arithmetic.sum, dtype)
                                 : weighted_sum(rows.values, pass.table, dtype, target),
                      arithmetic, target);
  } else {
    result = whole_sum(rows, pass.table, arithmetic, target);
  }
  const Expr cut = slice(result.values, 0, 0, pass.table.outputs());
  lengths[0] = pass.table.outputs();
  const Expr kept = cut.rank() == turned.rank() ? cut : reshape(cut, lengths);
  return result.with(rotated(kept, kept.rank() - pass.axis));
}

Samples with_tail(const Samples& body, const Samples& tail, int width_axis, int channel_axis,
                  const Int& start) {
  const Expr& values = body.values;
  const auto positions = [&](int axis) {
    return Int(along(range(length_of(values, axis)), axis, values.rank()));
  };
  Int position = positions(width_axis);
  if (channel_axis != no_axis)
    position = (position * length_of(values, channel_axis)) + positions(channel_axis);
  return {select(position < start, values, tail.values), body.dtype,
          std::max(body.magnitude, tail.magnitude)};
}

Samples joined(const Samples& x, const std::vector<AxisTable>& axes, const Joint& joint,
               const Setting& setting) {
  const Arithmetic& arithmetic = joint.arithmetic;
  const DType dtype = working_type(type_of(arithmetic.precision), true, setting.target);
  if (joint.reversed_channels > 0) fail("this pipeline sums some channels in another order");
  if (is_plain_count(x, axes) && joint.mean != Joint::Mean::weights) {
    Samples sums = x;
    for (const AxisTable& pass : axes)
      sums = filtered(sums, pass, fixed_point(0, DType::int32), setting);
    return finished(mean_of(cast(sums.values, dtype), axes, joint.mean), arithmetic,
                    setting.target);
  }
  std::vector<Product> terms = list_products(x.values, axes, joint, dtype);
  const Expr total = mean_of(sum_of(terms, arithmetic.sum, dtype), axes, joint.mean);
  if (joint.mean != Joint::Mean::weights) return finished(total, arithmetic, setting.target);
  for (Product& term : terms) term.value = 1;
  const Expr weights = sum_of(terms, Sum::plain, dtype);
  return finished(total / select(weights == 0, 1, weights), arithmetic, setting.target);
}

}  // namespace halfpixel::graph
