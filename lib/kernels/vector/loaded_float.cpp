// Horizontal passes on samples of 4 or 8 bytes. A vector holds so few of them that loading each tap
// from where it lies can cost less than shuffling or transposing them.
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/loaded_float.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// Lines that share each load of a tap's place and weight.
constexpr int lines_loaded = 4;

/// Calls `use(form, taps)`, with constants for the commonest sums. `taps` is 0 if it varies.
template <class Use>
HWY_INLINE void with_common_sums(Sum form, int taps, Use use) {
  if (form == Sum::fused && taps == 2) return use(Sum::fused, 2);
  if (form == Sum::plain && taps == 2) return use(Sum::plain, 2);
  use(form, 0);
}

/// A vector holds channels of one pixel.
template <class Element, class Real>
class LoadedPixels final : public LineKernel {
 public:
  LoadedPixels(const Filter& filter, const AxisSplit& split)
      : table_(filter.taps, filter.arithmetic.sum),
        channels_(split.inner),
        outputs_(filter.taps.outputs()) {
    for (std::int32_t& index : table_.indices) index *= static_cast<std::int32_t>(channels_);
    const bool is_even = std::ssize(table_.indices) == outputs_ * filter.taps.most_taps();
    taps_ = is_even ? static_cast<int>(filter.taps.most_taps()) : 0;
    traits_ = {"loaded_pixels", split.length * channels_ * std::int64_t{sizeof(Element)},
               outputs_ * channels_ * std::int64_t{sizeof(Real)}, lines_loaded};
  }

  void run(const Batch& batch) const noexcept override {
    const auto lines = filled_batch<lines_loaded>(batch);
    Prefetcher prefetcher(batch.upcoming, outputs_);
    // A vector spills past its pixel, so the last pixels go through a buffer.
    const std::int64_t direct =
        std::max<std::int64_t>(outputs_ - ((width + channels_ - 2) / channels_), 0);
    std::array<std::array<Real, least_vertical_samples + width>, lines_loaded> last;
    Pointers<const Element> inputs;
    Pointers<Real> outputs;
    Pointers<Real> buffers;
    // And the last channels come first, so that what they spill is written again.
    for (std::int64_t first = (channels_ - 1) / width * width; first >= 0; first -= width) {
      for (int k = 0; k < lines_loaded; ++k) {
        inputs[k] = reinterpret_cast<const Element*>(lines[k].input) + first;
        outputs[k] = reinterpret_cast<Real*>(lines[k].output) + first;
        buffers[k] = &last[k][first];
      }
      sum({0, direct}, inputs, outputs, prefetcher);
      sum({direct, outputs_}, inputs, buffers, prefetcher);
    }
    const std::int64_t bytes = (outputs_ - direct) * channels_ * std::int64_t{sizeof(Real)};
    for (std::size_t k = 0; k < batch.lines.size(); ++k) {
      copy_short(reinterpret_cast<const std::byte*>(last[k].data()),
                 lines[k].output + traits_.output_bytes - bytes, bytes);
    }
  }

 private:
  using Elements = hn::CappedTag<Element, 4>;
  static constexpr hn::Rebind<Real, Elements> d{};
  static constexpr auto width = static_cast<std::int64_t>(hn::MaxLanes(Elements()));

  template <class Sample>
  using Pointers = std::array<Sample*, lines_loaded>;

  HWY_NOINLINE void sum(Span pixels, const Pointers<const Element>& from, const Pointers<Real>& to,
                        Prefetcher& shared) const {
    auto inputs = from;
    auto outputs = to;
    Prefetcher prefetcher = shared;
    const std::int64_t channels = channels_;
    const std::int32_t* starts = &table_.starts[pixels.begin];
    const std::int32_t* indices = &table_.indices[*starts];
    const Real* weights = &table_.weights[*starts];
    const auto sum_all = [&](Sum form, int even_taps) HALFPIXEL_LAMBDA {
      for (std::int64_t at = 0; at < pixels.size() * channels; at += channels, ++starts) {
        prefetcher.step();
        const int taps = even_taps > 0 ? even_taps : starts[1] - starts[0];
        auto sums = sum_taps<lines_loaded>(
            form, taps, [&](int tap) HALFPIXEL_LAMBDA { return hn::Set(d, weights[tap]); },
            [&](int tap, int k) HALFPIXEL_LAMBDA { return load(inputs[k] + indices[tap]); });
        for (int k = 0; k < lines_loaded; ++k) hn::StoreU(sums[k], d, outputs[k] + at);
        indices += taps;
        weights += taps;
      }
    };
    if constexpr (std::is_same_v<Element, Real>) {
      with_common_sums(table_.form, taps_, sum_all);
    } else {
      sum_all(table_.form, 0);
    }
    shared = prefetcher;
  }

  HWY_INLINE static auto load(const Element* from) {
    const auto values = hn::LoadU(Elements(), from);
    if constexpr (std::is_same_v<Element, Real>) {
      return values;
    } else if constexpr (std::is_same_v<Element, std::int32_t>) {
      return hn::ConvertTo(d, values);
    } else if constexpr (std::is_same_v<Element, std::int64_t>) {
      return hn::DemoteTo(d, hn::ConvertTo(hn::Rebind<double, Elements>(), values));
    } else {
      return hn::DemoteTo(d, values);
    }
  }

  /// Its indices count samples.
  FloatTable<Real> table_;
  std::int64_t channels_;
  std::int64_t outputs_;
  /// Of every output, or 0 if they differ.
  int taps_;
};

/// For one channel. A vector holds outputs, and one load brings two neighbouring taps of each.
class LoadedPairs final : public LineKernel {
 public:
  static constexpr std::int64_t width = lanes / 2;
  static constexpr int most_taps = 8;

  LoadedPairs(const Filter& filter, const AxisSplit& split)
      : outputs_(filter.taps.outputs()), taps_(static_cast<int>(filter.taps.most_taps())) {
    traits_ = {"loaded_pairs", split.length * 8, outputs_ * 8, lines_loaded};
    // The taps keep their order here, so that neighbours stay in pairs.
    const FloatTable<double> table(filter.taps, Sum::plain);
    swaps_ = filter.arithmetic.sum == Sum::fused_from_second && taps_ > 1;
    form_ = filter.arithmetic.sum == Sum::fused_from_second ? Sum::fused : filter.arithmetic.sum;
    const std::int64_t vectors = (outputs_ + width - 1) / width;
    groups_.resize(vectors * taps_);
    is_regular_.assign(vectors, 1);
    for (std::int64_t vector = 0; vector < vectors; ++vector) {
      Group* const groups = &groups_[vector * taps_];
      for (std::int64_t lane = 0; lane < width; ++lane) {
        const std::int64_t x = std::min(vector * width, outputs_ - width) + lane;
        for (int tap = 0; tap < taps_; ++tap) {
          const std::int32_t entry = table.starts[x] + tap;
          const bool exists = entry < table.starts[x + 1];
          // A missing tap reads a zero, and adding 0 * -0 changes no sum, not even in its sign.
          groups[tap].weights[lane] = exists ? table.weights[entry] : -0.0;
          groups[tap].offsets[lane] = exists ? table.indices[entry] * 8 : missing;
          if (!exists || (tap % 2 == 1 && table.indices[entry] != table.indices[entry - 1] + 1))
            is_regular_[vector] = 0;
        }
      }
      if (swaps_) std::swap(groups[0].weights, groups[1].weights);
    }
  }

  void run(const Batch& batch) const noexcept override {
    const auto lines = filled_batch<lines_loaded>(batch);
    const auto inputs = inputs_of(lines);
    const std::int64_t outputs = outputs_;
    const bool swaps = swaps_;
    const Group* groups = groups_.data();
    const std::uint8_t* is_regular = is_regular_.data();
    Prefetcher prefetcher(batch.upcoming, outputs / width);
    with_common_sums(form_, taps_, [&](Sum form, int even_taps) HALFPIXEL_LAMBDA {
      const int taps = even_taps > 0 ? even_taps : taps_;
      for (std::int64_t next = 0; next < outputs; next += width, groups += taps) {
        prefetcher.step();
        alignas(64) Samples samples;
        if (HWY_LIKELY(*is_regular++ != 0)) {
          for (int tap = 0; tap < taps; tap += 2) {
            for (int line = 0; line < lines_loaded; ++line) {
              auto pair = load_double_pairs([&](int lane) HALFPIXEL_LAMBDA {
                return inputs[line] + groups[tap].offsets[lane];
              });
              samples[tap][line] = pair[0];
              samples[tap + 1][line] = pair[1];
            }
          }
        } else {
          alignas(64) Samples singles;
          load_singly(lines, groups, singles);
          for (int tap = 0; tap < taps; ++tap) samples[tap] = singles[tap];
        }
        for (int line = 0; swaps && line < lines_loaded; ++line) {
          const auto first = samples[0][line];
          samples[0][line] = samples[1][line];
          samples[1][line] = first;
        }
        auto sums = sum_taps<lines_loaded>(
            form, taps,
            [&](int tap) HALFPIXEL_LAMBDA { return hn::LoadU(df64, groups[tap].weights.data()); },
            [&](int tap, int line) HALFPIXEL_LAMBDA { return samples[tap][line]; });
        for (int line = 0; line < lines_loaded; ++line)
          store_words(as_words(sums[line]),
                      lines[line].output + (std::min(next, outputs - width) * 8));
      }
    });
  }

 private:
  static constexpr std::int32_t missing = -1;

  /// One tap of a vector of outputs.
  struct Group {
    std::array<double, width> weights;
    std::array<std::int32_t, width> offsets;
  };
  using Samples = std::array<std::array<Reals<double>, lines_loaded>, most_taps>;

  /// For the edges, where taps repeat or are missing.
  HWY_NOINLINE void load_singly(const std::array<Line, lines_loaded>& lines, const Group* groups,
                                Samples& samples) const {
    for (int tap = 0; tap < taps_; ++tap) {
      for (int line = 0; line < lines_loaded; ++line) {
        std::array<double, width> values;
        for (std::int64_t lane = 0; lane < width; ++lane) {
          const std::int32_t offset = groups[tap].offsets[lane];
          values[lane] = offset == missing ? 0 : load_as<double>(lines[line].input + offset, 0);
        }
        samples[tap][line] = hn::LoadU(df64, values.data());
      }
    }
  }

  std::int64_t outputs_;
  int taps_;
  Sum form_;
  /// The sum starts from the second tap.
  bool swaps_;
  std::vector<Group> groups_;
  /// For each vector, whether all its taps are there, and come in neighbouring pairs.
  std::vector<std::uint8_t> is_regular_;
};

}  // namespace

LineKernelPtr make_loaded_float(const Filter& filter, const AxisSplit& split, DType input) {
  if (!loads_taps(filter, split, input)) return nullptr;
  const Arithmetic& arithmetic = filter.arithmetic;
  if (arithmetic.precision == Precision::float32) {
    switch (input) {
      case DType::int32: return LineKernelPtr(new LoadedPixels<std::int32_t, float>(filter, split));
      case DType::int64: return LineKernelPtr(new LoadedPixels<std::int64_t, float>(filter, split));
      case DType::float64: return LineKernelPtr(new LoadedPixels<double, float>(filter, split));
      default: return LineKernelPtr(new LoadedPixels<float, float>(filter, split));
    }
  }
  // This order depends on the number of taps, so none may be added.
  const bool counts_taps = arithmetic.sum == Sum::fused_remainder;
  const std::int64_t outputs = filter.taps.outputs();
  const std::int64_t most = filter.taps.most_taps();
  const std::int64_t missing = (most * outputs) - std::ssize(filter.taps.all());
  // A vector that misses a tap is slow, so only the edges and a few more may.
  const std::int64_t tolerated = counts_taps ? 0 : (4 * most) + (outputs / 64);
  if (split.inner == 1 && most <= LoadedPairs::most_taps && outputs >= LoadedPairs::width &&
      missing <= tolerated && split.length <= longest_shuffled_line) {
    return LineKernelPtr(new LoadedPairs(filter, split));
  }
  if (split.inner == 1 && split.outer > few_lines) return nullptr;
  return LineKernelPtr(new LoadedPixels<double, double>(filter, split));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_loaded_float(const Filter& filter, const AxisSplit& split, DType input) {
  return HALFPIXEL_DISPATCH(make_loaded_float, filter, split, input);
}
}  // namespace halfpixel
#endif
