// Pools a tensor one output line at a time. Vectors find each cell's largest key: across the
// source lines, and then across the columns into which a gather spreads the result. A vote takes
// both the largest and the smallest, and is counted only in the cells where they differ.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/factories.hpp"
#include "kernels/pool_keys.hpp"

namespace halfpixel {
namespace {

/// The scalar form of `KeyCode`, short of what is missing.
template <class Key>
Key key_of(const KeyCode& code, Key bits) {
  if (code.infinity == 0) return static_cast<Key>(bits ^ code.inverted);
  constexpr Key top = std::numeric_limits<Key>::max();
  const Key size = bits & top;
  return size > code.infinity ? top : static_cast<Key>((bits < 0 ? -size : size) ^ code.inverted);
}

template <class Key>
KeyCode code_of(const Pool& pool, DType dtype) {
  const auto bits_of = [&](double value) {
    Key bits = 0;
    store_element(&bits, {dtype}, 0, value);
    return bits;
  };
  KeyCode code;
  // NOLINTBEGIN(bugprone-signed-char-misuse): keys are signed numbers.
  if (is_float(dtype)) code.infinity = bits_of(HUGE_VAL);
  if (range_of(dtype).lowest == 0) code.inverted = std::numeric_limits<Key>::min();
  // NOLINTEND(bugprone-signed-char-misuse)
  if (pool.rule == Pool::Rule::smallest) code.inverted = ~code.inverted;
  if (pool.missing) code.missing = key_of(code, bits_of(*pool.missing));
  return code;
}

/// The scores of the values in one cell.
template <class Key>
class Tally {
 public:
  explicit Tally(const KeyCode& code) : code_(code) {}

  void add(Key bits, double weight) {
    const Key key = key_of(code_, bits);
    if (key == code_.missing) return;
    const std::size_t slot = slot_for(key);
    if (slots_[slot] != none) return void(entries_[slots_[slot]].score += weight);
    slots_[slot] = entries_.size();
    entries_.push_back({weight, slot, key, bits});
    if (2 * entries_.size() > slots_.size()) grow();
  }

  /// Gives the winner's bits, or with none those of `fallback`, and starts again.
  Key take_winner(Key centre, Key fallback) {
    const Key favoured = key_of(code_, centre);
    Entry best{0, 0, 0, fallback};
    for (const Entry& entry : entries_) {
      slots_[entry.slot] = none;
      const bool wins_tie = best.key != favoured && (entry.key == favoured || entry.key < best.key);
      if (entry.score > best.score || (entry.score == best.score && wins_tie)) best = entry;
    }
    entries_.clear();
    return best.bits;
  }

 private:
  static constexpr std::size_t none = -1;

  struct Entry {
    double score;
    std::size_t slot;
    Key key;
    Key bits;
  };

  /// The key's own, or the free one that it would take.
  [[nodiscard]] std::size_t slot_for(Key key) const {
    constexpr std::uint64_t scatter = 0x9E3779B97F4A7C15;
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (static_cast<std::uint64_t>(key) * scatter) >> std::countl_zero(mask);
    while (slots_[slot] != none && entries_[slots_[slot]].key != key) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    slots_.assign(2 * slots_.size(), none);
    for (std::size_t k = 0; k < entries_.size(); ++k)
      slots_[entries_[k].slot = slot_for(entries_[k].key)] = k;
  }

  KeyCode code_;
  /// A hash table of places in `entries_`.
  std::vector<std::size_t> slots_ = std::vector<std::size_t>(32, none);
  std::vector<Entry> entries_;
};

/// The lines of a pool, and the largest keys of their cells.
class PoolLines {
 public:
  struct Source {
    const std::byte* samples;
    double weight;
  };

  PoolLines(const Pool& pool, const StepData& data)
      : pool_(pool), data_(data), size_(size_of(data.input.dtype)), kernels_(key_kernels(size_)) {
    const auto& [axis, taps] = pool.axes.back();
    const AxisSplit split = split_at(data.input.shape, axis);
    pixel = split.inner;
    across = pixel < least_vertical_samples ? &taps : nullptr;
    first_axis_ = across != nullptr ? axis : axis + 1;
    read_samples_ = across != nullptr ? split.length * pixel : pixel;
    samples = across != nullptr ? taps.outputs() * pixel : pixel;
    if (across == nullptr) return;
    // A cell with fewer taps takes its last one again.
    Gather spread{0};
    for (std::int64_t tap = 0; tap < taps.most_taps(); ++tap) {
      for (std::int64_t x = 0; x < taps.outputs(); ++x)
        spread.indices.push_back(taps[x][std::min(tap, std::ssize(taps[x]) - 1)].index);
    }
    spreader_ = make_gather(spread, {{data.input.dtype, {split.length, pixel}}, 0});
    folded_.resize((read_samples_ * size_) + read_slack);
    columns_.resize(taps.most_taps() * samples * size_);
  }

  /// Lists the sources of an output line, in the order of summation.
  void go_to(std::int64_t line) {
    std::array<std::int64_t, max_rank> position{};
    for (int axis = first_axis_; axis-- > 0; line /= data_.output.shape[axis])
      position[axis] = line % data_.output.shape[axis];
    centre = static_cast<const std::byte*>(data_.input.data);
    sources.assign(1, {centre, 1});
    for (std::size_t axis = 0, part = 0; std::cmp_less(axis, first_axis_); ++axis) {
      const std::int64_t stride = data_.input.strides[axis];
      const bool pools = std::cmp_equal(pool_.axes[part].axis, axis);
      const Tap same{static_cast<std::int32_t>(position[axis]), 1};
      const auto taps = pools ? pool_.axes[part].taps[position[axis]] : std::span(&same, 1);
      centre += stride * (pools ? pool_.centres[part++][position[axis]] : same.index);
      std::swap(sources, earlier_);
      sources.clear();
      for (const auto& [start, weight] : earlier_) {
        for (const Tap& tap : taps)
          sources.push_back({start + (tap.index * stride), weight * tap.weight});
      }
    }
  }

  void find_largest(const KeyCode& code, std::byte* keys) {
    std::byte* const folded = across != nullptr ? folded_.data() : keys;
    for (const Source& source : sources)
      kernels_.fold(code, source.samples, read_samples_, &source == sources.data(), folded);
    if (across == nullptr) return;
    const Line line{folded, columns_.data(), 0};
    spreader_->run({{&line, 1}, nullptr, {}});
    for (std::int64_t tap = 0; tap < across->most_taps(); ++tap)
      kernels_.fold({}, &columns_[tap * samples * size_], samples, tap == 0, keys);
  }

  /// The taps along a line. Null where pixels are so wide that each is a line.
  const Taps* across;
  /// The samples of a pixel, and of an output line.
  std::int64_t pixel;
  std::int64_t samples;
  std::vector<Source> sources;
  /// The source line at the centre of the cells.
  const std::byte* centre = nullptr;

 private:
  const Pool& pool_;
  const StepData& data_;
  std::int64_t size_;
  KeyKernels kernels_;
  int first_axis_;
  std::int64_t read_samples_;
  LineKernelPtr spreader_;
  std::vector<Source> earlier_;
  std::vector<std::byte> folded_;
  std::vector<std::byte> columns_;
};

template <class Key>
Key vote(const Pool& pool, const PoolLines& lines, std::int64_t at, Key any, Tally<Key>& tally) {
  const std::int64_t x = lines.pixel == 1 ? at : at / lines.pixel;
  const std::int64_t channel = at - (x * lines.pixel);
  const Tap same{0, 1};
  const auto taps = lines.across != nullptr ? (*lines.across)[x] : std::span(&same, 1);
  for (const auto& [samples, weight] : lines.sources) {
    for (const Tap& tap : taps)
      tally.add(load_as<Key>(samples, (tap.index * lines.pixel) + channel), weight * tap.weight);
  }
  const std::int64_t middle = lines.across != nullptr ? pool.centres.back()[x] : 0;
  return tally.take_winner(load_as<Key>(lines.centre, (middle * lines.pixel) + channel), any);
}

template <class Key>
void pool_lines(const Pool& pool, const StepData& data) {
  PoolLines lines(pool, data);
  const std::int64_t count = lines.samples;
  const KeyCode code = code_of<Key>(pool, data.input.dtype);
  const KeyKernels kernels = key_kernels(sizeof(Key));
  const bool votes = pool.rule == Pool::Rule::commonest;
  Tally<Key> tally(code);
  std::vector<Key> highest(count);
  std::vector<Key> lowest(count);
  const auto bytes = [](std::vector<Key>& keys) {
    return reinterpret_cast<std::byte*>(keys.data());
  };

  const auto [begin, end] = data.share.of(element_count(data.output.shape) / count);
  for (std::int64_t line = begin; line < end; ++line) {
    std::byte* const output =
        static_cast<std::byte*>(data.output.data) + (line * count * sizeof(Key));
    lines.go_to(line);
    lines.find_largest(votes ? KeyCode{} : code, bytes(highest));
    if (!votes) {
      kernels.decode(code, bytes(highest), count, output);
      continue;
    }
    lines.find_largest({.inverted = -1}, bytes(lowest));
    // Most runs of a label map have nothing to count.
    constexpr std::int64_t run = 8 / sizeof(Key);
    for (std::int64_t at = 0; at < count; ++at) {
      while (at + run < count &&
             load_as<std::uint64_t>(&highest[at], 0) == ~load_as<std::uint64_t>(&lowest[at], 0)) {
        at += run;
      }
      if (highest[at] != static_cast<Key>(~lowest[at]))
        highest[at] = vote(pool, lines, at, highest[at], tally);
    }
    // By way of their keys, zeros and NaNs get their one form.
    kernels.fold(code, bytes(highest), count, true, bytes(lowest));
    kernels.decode(code, bytes(lowest), count, output);
  }
}

}  // namespace

void pool_by_keys(const Step& step, const StepData& data) {
  const Pool& pool = std::get<Pool>(step);
  switch (size_of(data.input.dtype)) {
    case 1: return pool_lines<std::int8_t>(pool, data);
    case 2: return pool_lines<std::int16_t>(pool, data);
    case 4: return pool_lines<std::int32_t>(pool, data);
    default: return pool_lines<std::int64_t>(pool, data);
  }
}

}  // namespace halfpixel
