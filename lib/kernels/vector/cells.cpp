// One float sum over several axes, in the order that it states: the corners of a cell, or a block.
// Each lane holds one output of a line, so no sum is split. cell_table.hpp has the layout.
#include "kernels/cell_table.hpp"
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/cells.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// It sums `count` vectors of outputs at a time.
template <class Real, std::size_t count>
class Cells final : public RowCombiner {
 public:
  Cells(const Joint& joint, CellTable<Real> table, ConverterPtr converter)
      : table_(std::move(table)),
        converter_(std::move(converter)),
        arithmetic_(joint.arithmetic),
        mean_(joint.mean),
        value_first_(joint.product == Joint::Product::value_first) {
    for (const auto& part : joint.axes) most_terms_ *= static_cast<Real>(part.taps.most_taps());
  }

  [[nodiscard]] std::string_view name() const override { return "cells"; }

  void run(const Tile& tile) const noexcept override {
    auto [rows, outputs, samples, result, result_stride, upcoming] = tile;
    constexpr std::int64_t piece = 512;
    alignas(64) std::array<Real, piece + width + Converter::fewest_samples> sums;
    const std::int64_t size = size_of(arithmetic_.store.dtype);
    const std::int64_t length = table_.line_samples;
    for (std::int64_t y = outputs.begin; y < outputs.end; ++y) {
      Place place{rows, y, samples.begin / length, samples.begin % length};
      for (std::int64_t first = samples.begin; first < samples.end; first += piece) {
        const std::int64_t wanted = std::min(piece, samples.end - first);
        for (std::int64_t done = 0; done < wanted;) {
          write(place, &sums[done]);
          const std::int64_t made = std::min({width, length - place.sample, wanted - done});
          done += made;
          place.sample += made;
          if (place.sample == length) place = {rows, y, place.line + 1, 0};
        }
        converter_->run(reinterpret_cast<const std::byte*>(sums.data()),
                        result + ((first - samples.begin) * size), wanted,
                        take_part(upcoming, ((samples.end - first - 1) / piece) + 1));
      }
      result += result_stride;
    }
  }

 private:
  using Table = CellTable<Real>;
  using Level = Table::Level;
  using Terms = Table::Terms;
  using Vectors = std::array<Reals<Real>, count>;

  static constexpr hn::ScalableTag<Real> d{};
  static constexpr std::int64_t step = lanes / parts<Real>;
  static constexpr std::int64_t width = count * step;
  static_assert(width <= Table::padding);

  struct Place {
    const std::byte* const* rows;
    std::int64_t y;
    std::int64_t line;
    std::int64_t sample;

    [[nodiscard]] std::int64_t at(Level level) const { return level == Level::row ? y : line; }
  };

  HWY_INLINE static Vectors load(const Real* from) {
    Vectors vectors;
    for (std::size_t k = 0; k < count; ++k) vectors[k] = hn::LoadU(d, from + (k * step));
    return vectors;
  }

  HWY_INLINE static Vectors all(Real value) {
    Vectors vectors;
    for (auto& vector : vectors) vector = hn::Set(d, value);
    return vectors;
  }

  HWY_INLINE static void add(Vectors& sums, const Vectors& more) {
    for (std::size_t k = 0; k < count; ++k) sums[k] = hn::Add(sums[k], more[k]);
  }

  HWY_INLINE static void multiply(Vectors& products, const Vectors& more) {
    for (std::size_t k = 0; k < count; ++k) products[k] = hn::Mul(products[k], more[k]);
  }

  /// Keeps `values` only where `flags` is not zero.
  HWY_INLINE static void choose(const Real* flags, Vectors& values, const Vectors& otherwise) {
    for (std::size_t k = 0; k < count; ++k) {
      const auto is_off = hn::Eq(hn::LoadU(d, flags + (k * step)), hn::Zero(d));
      values[k] = hn::IfThenElse(is_off, otherwise[k], values[k]);
    }
  }

  /// One term's value and weight go in; the sums with it come out.
  HWY_INLINE Vectors with_term(Vectors sums, Vectors values, Sum form, std::int64_t row,
                               std::int64_t middle, std::int64_t column,
                               std::int64_t sample) const {
    const auto weights_of = [&](int factor) HALFPIXEL_LAMBDA {
      const typename Table::Axis& axis = table_.axes[factor];
      if (axis.level == Level::column) return load(&axis.weights[axis.columns[column] + sample]);
      return all(axis.weights[axis.level == Level::row ? row : middle]);
    };
    if (!table_.factors.empty()) {
      Vectors weights = weights_of(table_.factors[0]);
      for (const int factor : std::span(table_.factors).subspan(1)) {
        if (value_first_) {
          multiply(values, weights);
          weights = weights_of(factor);
        } else {
          multiply(weights, weights_of(factor));
        }
      }
      if (form == Sum::fused || form == Sum::fused_from_second) {
        for (std::size_t k = 0; k < count; ++k)
          sums[k] = hn::MulAdd(values[k], weights[k], sums[k]);
        return sums;
      }
      multiply(values, weights);
    }
    add(sums, values);
    return sums;
  }

  /// With `of_weights`, every value counts as 1.
  HWY_NOINLINE void sum(const Place& place, std::span<const Terms> order, Sum form, bool of_weights,
                        Real* to) const {
    const std::int64_t first_row = table_.row_starts[place.y];
    const std::int64_t end_row = table_.row_starts[place.y + 1];
    const std::int64_t first_middle = table_.middle_starts[place.line];
    const std::int64_t end_middle = table_.middle_starts[place.line + 1];
    const std::int64_t length = table_.line_samples;
    const bool only_adds = form == Sum::plain && table_.factors.empty() && !of_weights;
    const bool groups = form == Sum::groups_of_four;
    const std::int64_t grouped = groups ? static_cast<std::int64_t>(most_terms_) / 4 * 4 : 0;
    // Adding to -0 changes nothing, not even the sign of a zero.
    Vectors sums = all(groups && grouped == 0 ? Real{0} : -Real{0});
    Vectors totals = all(0);
    std::int64_t done = 0;
    for (std::int64_t base = first_row; base < end_row; base += table_.period) {
      for (const Terms& terms : order) {
        const std::int64_t row = base + terms.row;
        const std::int64_t middle = first_middle + terms.middle;
        if (row >= end_row || middle >= end_middle) continue;
        const Real* from = reinterpret_cast<const Real*>(place.rows[table_.row_indices[row]]) +
                           table_.middle_offsets[middle] + (terms.column * length) + place.sample;
        if (only_adds && terms.presence < 0) {
          for (std::int32_t left = terms.count; left > 0; --left, from += length)
            add(sums, load(from));
          continue;
        }
        for (std::int32_t k = 0; k < terms.count; ++k, from += length) {
          Vectors next = with_term(sums, of_weights ? all(1) : load(from), form, row, middle,
                                   terms.column + k, place.sample);
          if constexpr (std::is_same_v<Real, float>) {
            const hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> d16;
            for (std::size_t v = 0; form == Sum::in_float16 && done > 0 && v < count; ++v)
              next[v] = hn::PromoteTo(d, hn::DemoteTo(d16, next[v]));
          }
          if (terms.presence >= 0)
            choose(&table_.presence[terms.presence + place.sample], next, sums);
          sums = next;
          if (++done <= grouped && done % 4 == 0) {
            add(totals, sums);
            sums = done == grouped ? totals : all(-Real{0});
          }
        }
      }
    }
    for (std::size_t k = 0; k < count; ++k) hn::StoreU(sums[k], d, to + (k * step));
  }

  HWY_INLINE Vectors sums_of(const Place& place, std::span<const Terms> order, Sum form,
                             bool of_weights = false) const {
    alignas(64) std::array<Real, width> sums;
    sum(place, order, form, of_weights, sums.data());
    return load(sums.data());
  }

  HWY_INLINE void take_means(const Place& place, Vectors& sums) const {
    const auto divide = [](Vectors& values, const Vectors& divisors) HALFPIXEL_LAMBDA {
      for (std::size_t k = 0; k < count; ++k) values[k] = hn::Div(values[k], divisors[k]);
    };
    if (mean_ == Joint::Mean::each_axis) {
      for (const auto& axis : table_.axes) {
        divide(sums, axis.level == Level::column ? load(&axis.counts[place.sample])
                                                 : all(axis.counts[place.at(axis.level)]));
      }
      return;
    }
    if (mean_ == Joint::Mean::weights) {
      Vectors weights = sums_of(place, table_.terms, Sum::plain, true);
      for (auto& weight : weights)
        weight = hn::IfThenElse(hn::Eq(weight, hn::Zero(d)), hn::Set(d, 1), weight);
      return divide(sums, weights);
    }
    Vectors terms = load(&table_.column_counts[place.sample]);
    for (const auto& axis : table_.axes) {
      if (axis.level != Level::column) multiply(terms, all(axis.counts[place.at(axis.level)]));
    }
    if (mean_ == Joint::Mean::whole) return divide(sums, terms);
    Vectors shares = all(1 / most_terms_);
    auto is_cut = hn::FirstN(d, 0);
    for (const auto& each : terms) is_cut = hn::Or(is_cut, hn::Lt(each, hn::Set(d, most_terms_)));
    if (hn::AllFalse(d, is_cut)) return multiply(sums, shares);
    if (mean_ == Joint::Mean::reciprocal) {
      shares = all(1);
      divide(shares, terms);
      return multiply(sums, shares);
    }
    multiply(sums, shares);
    Vectors plain = sums_of(place, table_.terms, Sum::plain);
    divide(plain, terms);
    for (std::size_t k = 0; k < count; ++k)
      sums[k] = hn::IfThenElse(hn::Lt(terms[k], hn::Set(d, most_terms_)), plain[k], sums[k]);
  }

  HWY_INLINE void write(const Place& place, Real* to) const {
    sum(place, table_.terms, arithmetic_.sum, false, to);
    const bool scales = arithmetic_.factor != 1 || arithmetic_.bias != 0;
    if (table_.reversed_terms.empty() && mean_ == Joint::Mean::none && !scales) return;
    Vectors sums = load(to);
    if (!table_.reversed_terms.empty()) {
      Vectors reversed = sums_of(place, table_.reversed_terms, arithmetic_.sum);
      choose(&table_.is_reversed[place.sample], reversed, sums);
      sums = reversed;
    }
    if (mean_ != Joint::Mean::none) take_means(place, sums);
    multiply(sums, all(static_cast<Real>(arithmetic_.factor)));
    if (arithmetic_.bias != 0) add(sums, all(static_cast<Real>(arithmetic_.bias)));
    for (std::size_t k = 0; k < count; ++k) hn::StoreU(sums[k], d, to + (k * step));
  }

  Table table_;
  ConverterPtr converter_;
  Arithmetic arithmetic_;
  Joint::Mean mean_;
  bool value_first_;
  Real most_terms_ = 1;
};

template <class Real>
RowCombinerPtr cells_in(const Joint& joint, const TensorType& input, std::vector<Step>& spread) {
  if (!CellTable<Real>::takes(joint, input)) return nullptr;
  constexpr DType real = std::is_same_v<Real, float> ? DType::float32 : DType::float64;
  CellTable<Real> table(joint, input, spread);
  if (input.dtype != real) spread.emplace_back(Convert{{real}});
  ConverterPtr converter = halfpixel::make_converter({joint.arithmetic.store}, real);
  if (table.line_samples <= lanes / parts<Real>)
    return RowCombinerPtr(new Cells<Real, 1>(joint, std::move(table), std::move(converter)));
  return RowCombinerPtr(new Cells<Real, 4>(joint, std::move(table), std::move(converter)));
}

}  // namespace

RowCombinerPtr make_cells(const Joint& joint, const TensorType& input, std::vector<Step>* spread) {
  const Arithmetic& arithmetic = joint.arithmetic;
  if (!is_float(arithmetic.precision) || arithmetic.store.overflow == Overflow::refuse)
    return nullptr;
  return arithmetic.precision == Precision::float32 ? cells_in<float>(joint, input, *spread)
                                                    : cells_in<double>(joint, input, *spread);
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_cells(const Joint& joint, const TensorType& input, std::vector<Step>* spread) {
  return HALFPIXEL_DISPATCH(make_cells, joint, input, spread);
}
}  // namespace halfpixel
#endif
