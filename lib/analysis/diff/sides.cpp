#include "analysis/diff/sides.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/measure/ordinary.hpp"

namespace halfpixel::causes {
namespace {

constexpr std::int64_t most_channels = 32;

/// The step between sorted values, if they look like at most 256 evenly spaced levels.
double lattice_step_of(const Samples& values) {
  const double span = values.back() - values.front();
  const double magnitude = magnitude_of({values.front(), values.back()});
  double step = span;
  for (std::size_t k = 1; k < values.size(); ++k) {
    const double gap = values[k] - values[k - 1];
    if (gap > 1e-6 * magnitude) step = std::min(step, gap);
  }
  if (span < 16 * step || span >= 256 * step) return 0;
  const bool even = std::ranges::all_of(values, [&](double value) {
    return std::abs(std::remainder(value - values.front(), step)) < 0.05 * step;
  });
  return even ? step : 0;
}

SideChannel channel_of(const Planes& planes, std::int64_t index) {
  Samples values = sample(planes.channel(index), 1024);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  SideChannel channel{index, fences_of(values)};
  auto& [lowest, highest] = channel.fences;
  // Black is no outlier, and the samples may have missed the brightest few.
  const double span = highest - lowest;
  if (std::min(std::abs(lowest), std::abs(highest)) < 16 * span) {
    channel.fences = {std::min(lowest - span, 0.0), std::max(highest + span, 0.0)};
  }
  if (span == 0) channel.fences = {-1e30, 1e30};
  std::erase_if(values, [&](double value) { return value < lowest || value > highest; });
  if (values.empty()) return channel;

  const PairStatistics own = statistics_of(values, values);
  channel.mean = own.mean_a;
  channel.spread = std::sqrt(own.variance_a);
  channel.held = {values.front(), values.back()};
  // Among a few small integers, such as labels, a step of one is no rounding.
  constexpr double fewest_levels = 8;
  const double magnitude = magnitude_of(channel.held);
  if (is_float(planes.dtype())) {
    channel.type_step = planes.dtype() == DType::float16 ? magnitude / 1024 : 0;
    channel.lattice_step = lattice_step_of(values);
  } else if (magnitude >= fewest_levels) {
    channel.type_step = 1;
  }
  return channel;
}

void tame(Samples& values, const SideChannel& channel) {
  double last = channel.mean;
  for (double& value : values) {
    if (value >= channel.fences.lowest && value <= channel.fences.highest) last = value;
    value = last;
  }
}

Side side_of(const View& view, std::string_view layout) {
  Side side{Planes(view, layout)};
  const std::int64_t all = side.planes.channels();
  const std::int64_t count = std::min(all, most_channels);
  for (std::int64_t k = 0; k < count; ++k) {
    side.channels.push_back(channel_of(side.planes, k * all / count));
  }
  return side;
}

/// No byte is wild, so neither is a value that stands for one in another range, such as a star.
void admit_bytes(Side& side, const Side& bytes) {
  const auto widest = [](const Side& own) {
    return std::ranges::max(own.channels, {}, &SideChannel::spread).spread;
  };
  if (size_of(bytes.planes.dtype()) > 1 || widest(bytes) == 0) return;
  const double reach = 512 * widest(side) / widest(bytes);
  for (SideChannel& channel : side.channels) {
    channel.fences = {std::min(channel.fences.lowest, channel.mean - reach),
                      std::max(channel.fences.highest, channel.mean + reach)};
  }
}

/// Rounding errors jump about. Between two ramps, the difference is just as small but smooth.
bool is_erratic(const std::vector<BlockPair>& tiles) {
  double size = 0;
  double change = 0;
  for (const BlockPair& tile : tiles) {
    for (std::size_t k = 1; k < tile.a.values.size(); ++k) {
      const double error = tile.b.values[k] - tile.a.values[k];
      size += std::abs(error);
      change += std::abs(error - (tile.b.values[k - 1] - tile.a.values[k - 1]));
    }
  }
  return change > 0.2 * size;
}

/// Rounding alone must not become a picture.
double true_spread(const SideChannel& channel) {
  return channel.spread > 1e-5 * std::abs(channel.mean) ? channel.spread : 0;
}

Samples sorted_spreads(const Side& side) {
  Samples spreads(side.channels.size());
  std::ranges::transform(side.channels, spreads.begin(), true_spread);
  std::ranges::sort(spreads);
  return spreads;
}

/// Tiles keep this far inside the overlap, so that their filters read real samples.
std::int64_t inset_of(std::int64_t length) { return std::min<std::int64_t>(3, length / 10); }

/// The places along an axis that neither the border nor what moved out of view spoils.
std::pair<std::int64_t, std::int64_t> overlap_of(std::int64_t length, const Motion& motion,
                                                 int axis) {
  const double whole = std::round(motion.offset[axis]);
  const double rest = std::abs(motion.offset[axis] - whole) + (std::abs(motion.growth[axis]) / 2);
  const auto guard = std::min<std::int64_t>(4, length / 22) + std::llround(rest / 2);
  return {guard + std::llround(std::max(-whole, 0.0)),
          length - guard - std::llround(std::max(whole, 0.0))};
}

}  // namespace

double Motion::reach() const { return std::max({reach(0), reach(1), reach(2)}); }

bool Motion::is_whole() const {
  return growth == std::array<double, 3>{} &&
         std::ranges::all_of(offset, [](double by) { return by == std::round(by); });
}

bool Spot::is_central() const {
  return std::ranges::all_of(at, [](double place) { return std::abs(place - 0.5) < 0.26; });
}

Sides::Sides(const View& first, const View& second, std::string_view layout)
    : a(side_of(first, layout)), b(side_of(second, layout)) {
  const std::size_t depth_axis = layout.find('D');
  lengths_ = {depth_axis == std::string_view::npos ? 1 : first.shape[depth_axis], a.planes.height(),
              a.planes.width()};
  admit_bytes(a, b);
  admit_bytes(b, a);
  find_margins();
  choose_spots();
  differs_erratically_ = is_erratic(thinned().tiles(0, 0));
}

int Sides::spatial_axes() const {
  return (is_spatial(0) ? 1 : 0) + (is_spatial(1) ? 1 : 0) + (is_spatial(2) ? 1 : 0);
}

void Sides::find_margins() {
  constexpr std::int64_t least_inside = 24;
  Grid line;
  for (const int axis : {1, 2}) {
    const std::int64_t length = lengths_[axis];
    if (std::min(lengths_[1], lengths_[2]) <= least_inside) return;
    const auto is_flat = [&](std::int64_t at) {
      return std::ranges::all_of(std::array{&a.planes, &b.planes}, [&](const Planes* planes) {
        planes->read(lengths_[0] / 2 * planes->channels(),
                     axis == 1 ? Rect{at, 0, 1, lengths_[2]} : Rect{0, at, lengths_[1], 1}, line);
        return std::ranges::count(line.values, line.values[0]) == std::ssize(line.values);
      });
    };
    const std::int64_t step = 1 + (length / 512);
    std::int64_t before = 0;
    std::int64_t after = 0;
    while (before < length && is_flat(before)) before += step;
    while (before + after < length && is_flat(length - 1 - after)) after += step;
    if (length - before - after >= least_inside) margins_[axis] = {before, after};
  }
}

void Sides::choose_spots() {
  // By the number of spatial axes.
  constexpr std::array<std::int64_t, 4> tile_lengths{1, 128, 20, 10};
  constexpr std::array<std::int64_t, 4> most_cells{1, 64, 8, 4};
  const int spatial = spatial_axes();
  for (int axis = 0; axis < 3; ++axis) {
    const auto [first, end] = overlap_of(inner_length(axis), {}, axis);
    const std::int64_t room = end - first - (2 * inset_of(inner_length(axis)));
    cells_[axis] = std::clamp<std::int64_t>(room / 5, 1, most_cells[spatial]);
    tile_size_[axis] =
        is_spatial(axis) ? std::min((room + cells_[axis] - 1) / cells_[axis], tile_lengths[spatial])
                         : room;
  }

  // Of a batch, only the items that differ tell anything.
  const std::int64_t all_items = a.planes.count() / a.planes.channels() / lengths_[0];
  const std::int64_t tried = std::min<std::int64_t>(all_items, 256);
  std::vector<std::pair<double, std::int64_t>> items;
  for (std::int64_t k = 0; k < tried; ++k) {
    const std::int64_t item = k * all_items / tried;
    const BlockPair middle = tile({item, {}, {0.5, 0.5, 0.5}}, 0, {0, 8, 8});
    items.emplace_back(statistics_of(middle.a.values, middle.b.values).squared_error, item);
  }
  const double most = std::ranges::max(items).first;
  skips_items_ =
      std::erase_if(items, [&](const auto& item) { return item.first < 1e-3 * most; }) > 0;

  // Small items are many to a cell.
  const std::int64_t count = cells_[0] * cells_[1] * cells_[2];
  const std::int64_t samples = count * tile_size_[0] * tile_size_[1] * tile_size_[2];
  const std::int64_t rounds = std::clamp<std::int64_t>(16384 / samples, 1, std::ssize(items));
  for (std::int64_t k = 0; k < count * rounds; ++k) {
    Spot spot{items[k * std::ssize(items) / (count * rounds)].second,
              {k / cells_[2] / cells_[1] % cells_[0], k / cells_[2] % cells_[1], k % cells_[2]}};
    for (int axis = 0; axis < 3; ++axis) {
      const auto last = static_cast<double>(cells_[axis] - 1);
      spot.at[axis] = last == 0 ? 0.5 : static_cast<double>(spot.cell[axis]) / last;
    }
    spots_.push_back(spot);
  }
}

double Sides::quantum() const {
  double quantum = 0;
  for (const Side* side : {&a, &b}) {
    for (const SideChannel& channel : side->channels) {
      // A side that was scaled has no such difference to judge by.
      const bool has_lattice = differs_erratically_ || b.channels[0].gain != 1;
      const double step = std::max(channel.type_step, has_lattice ? channel.lattice_step : 0);
      quantum = std::max(quantum, step * std::abs(channel.gain));
    }
  }
  return quantum;
}

double Sides::spread() const {
  double variance = 0;
  for (const SideChannel& channel : a.channels) variance += channel.spread * channel.spread;
  return std::sqrt(variance / channels());
}

double Sides::telling_correlation(const Motion& by) const {
  // Smoothing leaves one independent sample in about this many along each axis.
  constexpr double span = 4;
  double independent =
      static_cast<double>(spots_.size()) / static_cast<double>(cells_[0] * cells_[1] * cells_[2]);
  for (int axis = 0; axis < 3; ++axis) {
    const double length = static_cast<double>(inner_length(axis)) - (2 * by.reach(axis));
    independent *= is_spatial(axis) ? length / span : length;
  }
  return std::max(0.4, 6 / std::sqrt(independent + 36));
}

bool Sides::can_move(const Motion& by) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (!(3 * by.reach(axis) <= static_cast<double>(inner_length(axis)))) return false;
  }
  return true;
}

Block Sides::read(const Side& side, std::int64_t item, int channel, const Triple& first,
                  const Triple& size) const {
  const auto chosen =
      channel == grey ? std::span(side.channels) : std::span(side.channels).subspan(channel, 1);
  const double weight = 1 / static_cast<double>(chosen.size());
  Block block{size, std::vector<double>(size[0] * size[1] * size[2])};
  Grid grid;
  for (const SideChannel& shared : chosen) {
    // A copy stays in registers.
    const SideChannel own = shared;
    double* to = block.values.data();
    for (std::int64_t z = first[0]; z < first[0] + size[0]; ++z) {
      side.planes.read((((item * lengths_[0]) + z) * side.planes.channels()) + own.index,
                       {first[1], first[2], size[1], size[2]}, grid);
      if (size_of(side.planes.dtype()) > 1) tame(grid.values, own);
      const double* from = grid.values.data();
      const std::int64_t count = std::ssize(grid.values);
#pragma omp simd
      for (std::int64_t k = 0; k < count; ++k) to[k] += weight * own.corrected(from[k]);
      to += count;
    }
  }
  return block;
}

BlockPair Sides::tile(const Spot& spot, int channel, const Triple& halo) const {
  BlockPair pair{.halo = halo};
  std::array<std::array<WeightedSources, 3>, 2> taps;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t length = lengths_[axis];
    const auto [low, end] = overlap_of(inner_length(axis), motion, axis);
    const std::int64_t size = std::min(tile_size_[axis], end - low);
    const std::int64_t inset = std::min(inset_of(inner_length(axis)), (end - low - size) / 2);
    const std::int64_t first =
        low + inset +
        std::llround(spot.at[axis] * static_cast<double>(end - low - size - (2 * inset)));
    const double whole = std::round(motion.offset[axis]);
    std::array<std::vector<double>, 2> positions;
    for (auto* list : {&pair.places[axis], &positions.front(), &positions.back()}) {
      list->reserve(size + (2 * halo[axis]));
    }
    for (std::int64_t k = first - halo[axis]; k < first + size + halo[axis]; ++k) {
      const auto at = static_cast<double>(margins_[axis][0] + std::clamp(k, low, end - 1));
      const double place =
          length == 1 ? 0 : ((at + (whole / 2)) / static_cast<double>(length - 1)) - 0.5;
      const double half = (motion.offset[axis] - whole + (motion.growth[axis] * place)) / 2;
      pair.places[axis].push_back(place);
      positions[0].push_back(at - half);
      positions[1].push_back(at + whole + half);
    }
    for (int side = 0; side < 2; ++side)
      taps[side][axis] = interpolation_at(positions[side], length);
  }

  for (int side = 0; side < 2; ++side) {
    Triple first{};
    Triple size{};
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<std::int64_t>& sources = taps[side][axis].sources;
      const auto [lowest, highest] = std::ranges::minmax(sources);
      for (std::int64_t& source : sources) source -= lowest;
      first[axis] = lowest;
      size[axis] = highest - lowest + 1;
    }
    Block block = read(side == 0 ? a : b, spot.item, channel, first, size);
    for (int axis = 0; axis < 3; ++axis) {
      const WeightedSources& own = taps[side][axis];
      if (std::ssize(own.sources) != size[axis] || own.count > 1)
        block = resampled(block, axis, own);
    }
    (side == 0 ? pair.a : pair.b) = std::move(block);
  }
  return pair;
}

std::vector<BlockPair> Sides::tiles(int channel, std::int64_t halo) const {
  const Triple halos{is_spatial(0) ? halo : 0, is_spatial(1) ? halo : 0, is_spatial(2) ? halo : 0};
  std::vector<BlockPair> all;
  all.reserve(spots_.size());
  for (const Spot& spot : spots_) all.push_back(tile(spot, channel, halos));
  return all;
}

Block Sides::thumbnail(const Side& side, std::int64_t cells) const {
  constexpr std::int64_t lines_in_cell = 4;
  const std::int64_t lines = cells * lines_in_cell;
  const std::int64_t width = lengths_[2];
  Block result{{1, cells, cells}, Samples(cells * cells)};
  for (std::int64_t line = 0; line < lines; ++line) {
    const std::int64_t y = ((2 * line) + 1) * lengths_[1] / (2 * lines);
    const Samples row = read(side, spots_[0].item, grey, {0, y, 0}, {1, 1, width}).values;
    for (std::int64_t column = 0; column < cells; ++column) {
      const auto first = row.begin() + (column * width / cells);
      const auto end = row.begin() + ((column + 1) * width / cells);
      result.values[(line / lines_in_cell * cells) + column] +=
          std::reduce(first, end) / static_cast<double>((end - first) * lines_in_cell);
    }
  }
  return result;
}

Sides Sides::thinned() const {
  Sides result = *this;
  if (std::ssize(spots_) * tile_size_[0] * tile_size_[1] * tile_size_[2] < 10000) return result;
  result.spots_.clear();
  for (std::size_t k = 0; k < spots_.size(); k += 3) result.spots_.push_back(spots_[k]);
  return result;
}

bool Sides::keeps_means() const {
  return std::ranges::equal(a.channels, b.channels, [](const auto& own, const auto& other) {
    return std::abs(other.mean - own.mean) < 0.012 * own.spread &&
           std::abs(other.spread - own.spread) < 0.05 * own.spread;
  });
}

Sides Sides::standardised() const {
  // Spreads are only estimates. Greys that weigh the colours differently seem to lie apart, so the
  // channels share one gain unless they have ranges of their own.
  const Samples in_a = sorted_spreads(a);
  const Samples in_b = sorted_spreads(b);
  const bool share_gain = std::ranges::equal(in_a, in_b, [&](double own, double other) {
    return std::abs((own / in_a.back()) - (other / in_b.back())) < 0.15;
  });
  Sides result = *this;
  for (Side* side : {&result.a, &result.b}) {
    const double widest = (side == &result.a ? in_a : in_b).back();
    for (SideChannel& channel : side->channels) {
      const double spread = share_gain ? widest : true_spread(channel);
      channel.gain = spread > 0 ? 1 / spread : 0;
      channel.offset = -channel.mean * channel.gain;
    }
  }
  return result;
}

}  // namespace halfpixel::causes
