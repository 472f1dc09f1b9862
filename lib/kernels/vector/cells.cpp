// One float sum over several axes, in the order that it states: the corners of a cell, or a block.
// Each lane holds one output of a line, so no sum is split. cell_table.hpp has the layout.
#include <utility>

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

/// Finding a term costs as much as adding several vectors of it, so each is added to a whole piece
/// of a line, whose sums stay in the L1 cache. A few usual terms are found once for a whole line,
/// and their sums never leave the registers.
template <class Real>
class Cells final : public RowCombiner {
 public:
  /// Without a converter, the sums must `stay_in_registers`, and the rows may hold bytes.
  Cells(const Joint& joint, CellTable<Real> table, ConverterPtr converter, DType held)
      : table_(std::move(table)),
        converter_(std::move(converter)),
        arithmetic_(joint.arithmetic),
        finisher_(converter_ ? Arithmetic{.factor = arithmetic_.factor, .bias = arithmetic_.bias}
                             : arithmetic_,
                  std::nullopt),
        mean_(joint.mean),
        value_first_(joint.product == Joint::Product::value_first),
        held_(held) {
    for (const auto& part : joint.axes) most_terms_ *= part.taps.most_taps();
    const auto is_column = [&](std::size_t k) {
      return table_.axes[table_.factors[k]].level == Level::column;
    };
    has_usual_planes_ = table_.factors.size() == 3 && !is_column(1) &&
                        is_column(0) != value_first_ && is_column(2) == value_first_;
  }

  static bool stay_in_registers(const Joint& joint, const CellTable<Real>& table) {
    const Arithmetic& arithmetic = joint.arithmetic;
    if (!std::is_same_v<Real, float> || table.factors.size() != 2 || table.lines != 1) return false;
    const Level first = table.axes[table.factors[0]].level;
    const Level last = table.axes[table.factors[1]].level;
    return (last == Level::column ||
            (first == Level::column && joint.product == Joint::Product::weights_first)) &&
           joint.axes[0].taps.most_taps() * joint.axes[1].taps.most_taps() <= most_usual_terms &&
           std::ranges::all_of(table.terms,
                               [](const Terms& terms) { return terms.presence < 0; }) &&
           joint.mean == Joint::Mean::none && table.reversed_terms.empty() &&
           has_float_kernel(arithmetic) && arithmetic.store.overflow == Overflow::saturate;
  }

  [[nodiscard]] std::string_view name() const override { return "cells"; }

  void run(const Tile& tile) const noexcept override {
    if constexpr (std::is_same_v<Real, float>) {
      if (!converter_) return run_in_registers(tile);
    }
    alignas(64) Buffer sums;
    const std::int64_t size = size_of(arithmetic_.store.dtype);
    const std::int64_t length = table_.line_samples;
    const auto [begin, end] = tile.samples;
    Upcoming upcoming = tile.upcoming;
    std::size_t pieces = tile.outputs.size() * ((end - begin + most_samples - 1) / most_samples);
    std::byte* result = tile.result;
    for (std::int64_t y = tile.outputs.begin; y < tile.outputs.end; ++y) {
      Piece piece{tile.rows, y, begin / length, begin % length};
      for (std::int64_t first = begin; first < end; first += most_samples) {
        const std::int64_t wanted = std::min(most_samples, end - first);
        for (std::int64_t done = 0; done < wanted;) {
          piece.count = std::min(length - piece.sample, wanted - done);
          write(piece, &sums[done]);
          done += piece.count;
          piece.sample += piece.count;
          if (piece.sample == length) piece = {tile.rows, y, piece.line + 1};
        }
        converter_->run(reinterpret_cast<const std::byte*>(sums.data()),
                        result + ((first - begin) * size), wanted, take_part(upcoming, pieces--));
      }
      result += tile.result_stride;
    }
  }

 private:
  using Table = CellTable<Real>;
  using Level = Table::Level;
  using Terms = Table::Terms;
  using V = Reals<Real>;

  static constexpr hn::ScalableTag<Real> d{};
  static constexpr std::int64_t step = lanes / parts<Real>;
  static constexpr std::int64_t most_samples = 4096 / sizeof(Real);
  static constexpr std::int64_t most_usual_terms = 16;
  static_assert(4 * step <= Table::padding);
  using Buffer = std::array<Real, most_samples + std::max(4 * step, Converter::fewest_samples)>;

  /// Samples of one output line.
  struct Piece {
    const std::byte* const* rows;
    std::int64_t y = 0;
    std::int64_t line = 0;
    std::int64_t sample = 0;
    std::int64_t count = 0;
  };

  /// A number for each sample of a piece, or one for them all.
  struct Operand {
    const Real* values = nullptr;
    Real constant = 1;

    [[nodiscard]] HWY_INLINE V operator[](std::int64_t at) const {
      return values != nullptr ? hn::LoadU(d, values + at) : hn::Set(d, constant);
    }
  };

  /// The commonest terms have a row's weight and a column's. Several wait to be added in one pass.
  struct UsualTerms {
    struct Term {
      const void* values;
      const Real* column_weights;
      Real row_weight;
      /// A third axis's, or 1. It is the first factor where values are multiplied first, and
      /// otherwise the last.
      Real plane_weight;
    };

    std::array<Term, most_usual_terms> terms;
    std::size_t count = 0;
  };

  /// Adding to it changes nothing, not even the sign of a zero.
  static constexpr Real minus_zero = -Real{0};

  template <class Value>
  HWY_INLINE static void fill(Real* to, std::int64_t count, Value value) {
    for (std::int64_t at = 0; at < count; at += step) hn::StoreU(value(at), d, to + at);
  }

  HWY_INLINE static V where(Operand flags, std::int64_t at, V value, V otherwise) {
    return hn::IfThenElse(hn::Eq(flags[at], hn::Zero(d)), otherwise, value);
  }

  /// The terms of a run of columns without weights, after `done` others.
  HWY_INLINE void add_columns(const Piece& piece, const Terms& terms, const Real* values, Sum form,
                              std::int64_t done, Real* sums, Real* totals) const {
    const std::int64_t stride = table_.line_samples;
    const std::int64_t grouped = form == Sum::groups_of_four ? most_terms_ / 4 * 4 : 0;
    const bool only_adds = grouped == 0 && form != Sum::in_float16;
    const std::int64_t count = terms.count;
    const Real* const present =
        terms.presence < 0 ? nullptr : &table_.presence[terms.presence + piece.sample];
    fill(sums, piece.count, [&](std::int64_t at) HALFPIXEL_LAMBDA {
      const V before = hn::LoadU(d, sums + at);
      V sum = before;
      const Real* from = values + at;
      for (std::int64_t k = 0; only_adds && k < count; ++k, from += stride)
        sum = hn::Add(sum, hn::LoadU(d, from));
      for (std::int64_t k = done + 1; !only_adds && k <= done + count; ++k, from += stride) {
        sum = hn::Add(sum, hn::LoadU(d, from));
        if (k <= grouped && k % 4 == 0) {
          const V total = hn::Add(hn::LoadU(d, totals + at), sum);
          hn::StoreU(total, d, totals + at);
          sum = k == grouped ? total : hn::Set(d, minus_zero);
        }
        if constexpr (std::is_same_v<Real, float>) {
          const hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> d16;
          if (form == Sum::in_float16 && k > 1) sum = hn::PromoteTo(d, hn::DemoteTo(d16, sum));
        }
      }
      return present == nullptr ? sum : where({present}, at, sum, before);
    });
  }

  static bool is_fusing(Sum form) { return form == Sum::fused || form == Sum::fused_from_second; }

  HWY_NOINLINE void run_in_registers(const Tile& tile) const {
    const bool rows_lead = table_.axes[0].level == Level::row;
    const typename Table::Axis& rows = table_.axes[rows_lead ? 0 : 1];
    const typename Table::Axis& columns = table_.axes[rows_lead ? 1 : 0];
    const DType held = held_;
    const std::int64_t column_bytes = table_.line_samples * size_of(held);
    const DType dtype = arithmetic_.store.dtype;
    const bool onto_value = value_first_;
    const bool is_fused = is_fusing(arithmetic_.sum);
    UsualTerms usual;
    for_each_run<4 * lanes>(tile, size_of(dtype), [&](std::int64_t y) HALFPIXEL_LAMBDA {
      std::size_t count = 0;
      const std::int64_t end_row = table_.row_starts[y + 1];
      for (std::int64_t base = table_.row_starts[y]; base < end_row; base += table_.period) {
        for (const Terms& terms : table_.terms) {
          const std::int64_t row = base + terms.row;
          if (row >= end_row) continue;
          usual.terms[count++] = {
              tile.rows[table_.row_indices[row]] + (terms.column * column_bytes),
              &columns.weights[columns.columns[terms.column]], rows.weights[row], 1};
        }
      }
      return [&, terms = std::span(usual.terms).first(count)](std::int64_t at, std::byte* to)
                 HALFPIXEL_LAMBDA {
                   std::array<V, 4> four;
                   for (int k = 0; k < 4; ++k) four[k] = hn::Set(d, minus_zero);
                   switch (held) {
                     case DType::uint8:
                       add_terms<std::uint8_t, false>(terms, at, onto_value, is_fused, four);
                       break;
                     case DType::int8:
                       add_terms<std::int8_t, false>(terms, at, onto_value, is_fused, four);
                       break;
                     default: add_terms<Real, false>(terms, at, onto_value, is_fused, four);
                   }
                   store_floats(finisher_.apply(four), dtype, to);
                 };
    });
  }

  HWY_NOINLINE void add_usual(UsualTerms& usual, bool fuses, std::int64_t count, Real* sums) const {
    const auto terms = std::span(usual.terms).first(std::exchange(usual.count, 0));
    const bool onto_value = value_first_;
    for (std::int64_t at = 0; at < count; at += 4 * step) {
      std::array<V, 4> four;
      for (int k = 0; k < 4; ++k) four[k] = hn::LoadU(d, sums + at + (k * step));
      has_usual_planes_ ? add_terms<Real, true>(terms, at, onto_value, fuses, four)
                        : add_terms<Real, false>(terms, at, onto_value, fuses, four);
      for (int k = 0; k < 4; ++k) hn::StoreU(four[k], d, sums + at + (k * step));
    }
  }

  template <class Element, bool has_planes>
  HWY_INLINE static void add_terms(std::span<const typename UsualTerms::Term> terms,
                                   std::int64_t at, bool value_first, bool is_fused,
                                   std::array<V, 4>& four) {
    const auto add = [&](bool onto_value, bool fuses) HALFPIXEL_LAMBDA {
      for (const auto& [values, column_weights, row_weight, plane_weight] : terms) {
        const V row = hn::Set(d, row_weight);
        for (int k = 0; k < 4; ++k) {
          V value = load_reals<Real>(static_cast<const Element*>(values) + at + (k * step));
          if (has_planes && onto_value) value = hn::Mul(value, hn::Set(d, plane_weight));
          const V column = hn::LoadU(d, column_weights + at + (k * step));
          four[k] = has_planes && !onto_value
                        ? with_term(four[k], value, hn::Mul(row, column), hn::Set(d, plane_weight),
                                    false, fuses)
                        : with_term(four[k], value, row, column, onto_value, fuses);
        }
      }
    };
    if (value_first) return is_fused ? add(true, true) : add(true, false);
    is_fused ? add(false, true) : add(false, false);
  }

  HWY_INLINE static V with_term(V sum, V value, V first, V last, bool onto_value, bool fuses) {
    if (onto_value) value = hn::Mul(value, first);
    const V weight = onto_value ? last : hn::Mul(first, last);
    return fuses ? hn::MulAdd(value, weight, sum) : hn::Add(sum, hn::Mul(value, weight));
  }

  /// One term with weights.
  HWY_INLINE void add_term(const Piece& piece, const Terms& terms, Operand values, bool fuses,
                           std::int64_t row, std::int64_t middle, UsualTerms& usual, Real* sums,
                           Real* spare) const {
    const std::size_t factors = table_.factors.size();
    const auto factor = [&](std::size_t k) HALFPIXEL_LAMBDA -> Operand {
      const typename Table::Axis& axis = table_.axes[table_.factors[k]];
      if (axis.level == Level::column)
        return {&axis.weights[axis.columns[terms.column] + piece.sample]};
      return {nullptr, axis.weights[axis.level == Level::row ? row : middle]};
    };
    Operand first = factors > 1 ? factor(0) : Operand{};
    if (has_usual_planes_ && terms.presence < 0 && values.values != nullptr) {
      const Operand third = factor(2);
      usual.terms[usual.count++] = {values.values, (value_first_ ? third : first).values,
                                    factor(1).constant, (value_first_ ? first : third).constant};
      if (usual.count == usual.terms.size()) add_usual(usual, fuses, piece.count, sums);
      return;
    }
    // The loops take two factors, so any before those are applied first.
    for (std::size_t next = 1; next + 1 < factors; ++next) {
      const Operand second = factor(next);
      const Operand other = value_first_ ? values : second;
      Operand product{nullptr, first.constant * other.constant};
      if (first.values != nullptr || other.values != nullptr) {
        fill(spare, piece.count,
             [&](std::int64_t at) HALFPIXEL_LAMBDA { return hn::Mul(first[at], other[at]); });
        product = {spare};
      }
      if (value_first_) values = product;
      first = value_first_ ? second : product;
    }
    Operand last = factor(factors - 1);
    if (!value_first_ && last.values == nullptr) std::swap(first, last);
    const bool is_usual = values.values != nullptr && first.values == nullptr &&
                          last.values != nullptr && terms.presence < 0;
    if (is_usual) usual.terms[usual.count++] = {values.values, last.values, first.constant, 1};
    const bool can_wait = is_usual && usual.count < usual.terms.size() && values.values != spare &&
                          last.values != spare;
    if (!can_wait && usual.count > 0) add_usual(usual, fuses, piece.count, sums);
    if (is_usual) return;
    const Operand present{terms.presence < 0 ? nullptr
                                             : &table_.presence[terms.presence + piece.sample]};
    fill(sums, piece.count, [&](std::int64_t at) HALFPIXEL_LAMBDA {
      const V before = hn::LoadU(d, sums + at);
      return where(present, at,
                   with_term(before, values[at], first[at], last[at], value_first_, fuses), before);
    });
  }

  /// With `of_weights`, every value counts as 1.
  HWY_NOINLINE void sum(const Piece& piece, std::span<const Terms> order, Sum form, bool of_weights,
                        Real* sums) const {
    const std::int64_t end_row = table_.row_starts[piece.y + 1];
    const std::int64_t first_middle = table_.middle_starts[piece.line];
    const std::int64_t end_middle = table_.middle_starts[piece.line + 1];
    const bool groups = form == Sum::groups_of_four;
    const bool fuses = is_fusing(form);
    alignas(64) Buffer spare;
    const V start = hn::Set(d, groups && most_terms_ < 4 ? 0 : minus_zero);
    fill(sums, piece.count, [&](std::int64_t) HALFPIXEL_LAMBDA { return start; });
    if (groups)
      fill(spare.data(), piece.count, [](std::int64_t) HALFPIXEL_LAMBDA { return hn::Zero(d); });
    UsualTerms usual;
    std::int64_t done = 0;
    for (std::int64_t base = table_.row_starts[piece.y]; base < end_row; base += table_.period) {
      for (const Terms& terms : order) {
        const std::int64_t row = base + terms.row;
        const std::int64_t middle = first_middle + terms.middle;
        if (row >= end_row || middle >= end_middle) continue;
        const Real* const values =
            reinterpret_cast<const Real*>(piece.rows[table_.row_indices[row]]) +
            table_.middle_offsets[middle] + (terms.column * table_.line_samples) + piece.sample;
        if (table_.factors.empty()) {
          add_columns(piece, terms, values, form, done, sums, spare.data());
          done += terms.count;
        } else {
          add_term(piece, terms, {of_weights ? nullptr : values}, fuses, row, middle, usual, sums,
                   spare.data());
        }
      }
    }
    if (usual.count > 0) add_usual(usual, fuses, piece.count, sums);
  }

  HWY_NOINLINE void take_means(const Piece& piece, Real* sums) const {
    const auto counts_of = [&](const Table::Axis& axis) -> Operand {
      if (axis.level == Level::column) return {&axis.counts[piece.sample]};
      return {nullptr, axis.counts[axis.level == Level::row ? piece.y : piece.line]};
    };
    const Operand totals{sums};
    if (mean_ == Joint::Mean::each_axis) {
      for (const auto& axis : table_.axes) {
        const Operand counts = counts_of(axis);
        fill(sums, piece.count,
             [&](std::int64_t at) HALFPIXEL_LAMBDA { return hn::Div(totals[at], counts[at]); });
      }
      return;
    }
    alignas(64) Buffer buffer;
    const Operand others{buffer.data()};
    if (mean_ == Joint::Mean::weights && !table_.factors.empty()) {
      sum(piece, table_.terms, Sum::plain, true, buffer.data());
      return fill(sums, piece.count, [&](std::int64_t at) HALFPIXEL_LAMBDA {
        return where(others, at, hn::Div(totals[at], others[at]), totals[at]);
      });
    }
    Real lines = 1;
    for (const auto& axis : table_.axes) {
      if (axis.level != Level::column) lines *= counts_of(axis).constant;
    }
    const Real* const columns = &table_.column_counts[piece.sample];
    const V most = hn::Set(d, static_cast<Real>(most_terms_));
    const V share = hn::Div(hn::Set(d, 1), most);
    const bool cuts = mean_ == Joint::Mean::cut_blocks;
    fill(sums, piece.count, [&](std::int64_t at) HALFPIXEL_LAMBDA {
      const V terms = hn::Mul(hn::LoadU(d, columns + at), hn::Set(d, lines));
      if constexpr (std::is_same_v<Real, float>) {
        if (mean_ == Joint::Mean::float16_reciprocal) {
          const hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> d16;
          const auto rounded = hn::DemoteTo(d16, hn::Div(hn::Set(d, 1), terms));
          return hn::Mul(totals[at], hn::PromoteTo(d, rounded));
        }
      }
      if (!cuts && mean_ != Joint::Mean::reciprocal) return hn::Div(totals[at], terms);
      const auto is_cut = hn::Lt(terms, most);
      if (hn::AllFalse(d, is_cut)) return hn::Mul(totals[at], share);
      if (!cuts) return hn::Mul(totals[at], hn::Div(hn::Set(d, 1), terms));
      sum({piece.rows, piece.y, piece.line, piece.sample + at, 1}, table_.terms, Sum::plain, false,
          buffer.data());
      return hn::IfThenElse(is_cut, hn::Div(others[0], terms), hn::Mul(totals[at], share));
    });
  }

  void write(const Piece& piece, Real* sums) const {
    sum(piece, table_.terms, arithmetic_.sum, false, sums);
    const Operand totals{sums};
    if (!table_.reversed_terms.empty()) {
      alignas(64) Buffer reversed;
      sum(piece, table_.reversed_terms, arithmetic_.sum, false, reversed.data());
      fill(sums, piece.count, [&](std::int64_t at) HALFPIXEL_LAMBDA {
        return where({&table_.is_reversed[piece.sample]}, at, hn::LoadU(d, &reversed[at]),
                     totals[at]);
      });
    }
    if (mean_ != Joint::Mean::none) take_means(piece, sums);
    if (!finisher_.has_work()) return;
    fill(sums, piece.count, [&](std::int64_t at) HALFPIXEL_LAMBDA {
      return finisher_.apply(std::array{totals[at]})[0];
    });
  }

  Table table_;
  ConverterPtr converter_;
  Arithmetic arithmetic_;
  /// It only scales if a converter rounds.
  Finisher<Real> finisher_;
  Joint::Mean mean_;
  bool value_first_;
  /// Three weights, of which the column's comes last if values are multiplied first, or else first.
  bool has_usual_planes_;
  /// The type of the rows.
  DType held_;
  std::int64_t most_terms_ = 1;
};

template <class Real>
RowCombinerPtr cells_in(const Joint& joint, const TensorType& input, std::vector<Step>& spread) {
  if (!CellTable<Real>::takes(joint, input)) return nullptr;
  constexpr DType real = std::is_same_v<Real, float> ? DType::float32 : DType::float64;
  CellTable<Real> table(joint, input, spread);
  const bool is_direct = Cells<Real>::stay_in_registers(joint, table);
  const bool is_byte = input.dtype == DType::uint8 || input.dtype == DType::int8;
  const DType held = is_direct && is_byte ? input.dtype : real;
  if (input.dtype != held) spread.emplace_back(Convert{{real}});
  ConverterPtr converter =
      is_direct ? nullptr : halfpixel::make_converter({joint.arithmetic.store}, real);
  return RowCombinerPtr(new Cells<Real>(joint, std::move(table), std::move(converter), held));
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
