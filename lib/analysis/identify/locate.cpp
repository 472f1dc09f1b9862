// Means over cells of several pixels hardly depend on the filter, so the output's are laid over
// the input's until they correlate: from the usual places, or else from a search of all.
#include "analysis/identify/locate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "analysis/identify/cell_means.hpp"
#include "analysis/measure/least_squares.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::int64_t shortest_side = 12;
constexpr std::int64_t coarse_cells = 24;
constexpr std::int64_t fine_cells = 48;

/// Where the left, right, top and bottom edges of a part of the output lie in the input.
using Edges = std::array<double, 4>;

struct Overlay {
  Edges edges{};
  /// The share of the cells' variance that it leaves unexplained.
  double misfit = 1;
};

/// The output without the lines at each side that hold nothing but one colour.
Window without_margins(const View& output) {
  const auto same = [&](Corner a, Corner b) {
    const auto* base = static_cast<const std::byte*>(output.data);
    for (std::int64_t channel = 0; channel < output.shape[2]; ++channel) {
      const auto at = [&](Corner pixel) {
        return base + (pixel.y * output.strides[0]) + (pixel.x * output.strides[1]) +
               (channel * output.strides[2]);
      };
      if (std::memcmp(at(a), at(b), size_of(output.dtype)) != 0) return false;
    }
    return true;
  };
  const auto margin = [&](int axis, bool from_end) {
    const auto pixel = [&](std::int64_t line, std::int64_t along) {
      if (from_end) line = output.shape[axis] - 1 - line;
      return axis == 0 ? Corner{along, line} : Corner{line, along};
    };
    for (std::int64_t line = 0; line < output.shape[axis]; ++line) {
      for (std::int64_t along = 0; along < output.shape[1 - axis]; ++along) {
        if (!same(pixel(0, 0), pixel(line, along))) return line;
      }
    }
    return output.shape[axis];
  };
  // A resize mixes padding into the next lines too.
  const auto widened = [&](int axis, bool from_end) {
    const std::int64_t lines = margin(axis, from_end);
    return lines == 0 ? 0 : lines + std::min<std::int64_t>(3, output.shape[axis] / 16);
  };
  const Corner first{widened(1, false), widened(0, false)};
  return {
      first,
      {output.shape[1] - first.x - widened(1, true), output.shape[0] - first.y - widened(0, true)}};
}

/// Gives the finite values a mean of 0 and a variance of 1. Returns the factor, or 0 if flat.
double standardize(std::vector<double>& values) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    ++count;
    sum += value;
    squares += value * value;
  }
  const double variance = (squares - (sum * sum / count)) / count;
  if (!(variance > 1e-12 * squares / count)) return 0;
  const double factor = 1 / std::sqrt(variance);
  for (double& value : values) value = (value - (sum / count)) * factor;
  return factor;
}

/// A part of the output, in cells.
class Template {
 public:
  Template(const CellMeans& output, const Window& part, Size cells) {
    const auto divide = [](std::int64_t first, std::int64_t length, std::int64_t count,
                           std::vector<double>& shares) {
      std::vector<double> edges;
      for (std::int64_t k = 0; k <= count; ++k) {
        const std::int64_t offset = k * length / count;
        shares.push_back(static_cast<double>(offset) / static_cast<double>(length));
        edges.push_back(static_cast<double>(first + offset));
      }
      return edges;
    };
    means_ = output.between(divide(part.first.x, part.size.width, cells.width, columns_),
                            divide(part.first.y, part.size.height, cells.height, rows_));
    if (standardize(means_) == 0) std::ranges::fill(means_, 0);
  }

  [[nodiscard]] const std::vector<double>& means() const { return means_; }

  [[nodiscard]] Overlay laid(const CellMeans& input, const Edges& edges) const {
    std::vector<double> seen = seen_in(input, edges);
    for (std::size_t k = 0; k < seen.size(); ++k) seen[k] = std::isnan(means_[k]) ? NAN : seen[k];
    if (standardize(seen) == 0) return {edges};
    double count = 0;
    double sum = 0;
    double squares = 0;
    double products = 0;
    for (std::size_t k = 0; k < seen.size(); ++k) {
      if (std::isnan(seen[k])) continue;
      ++count;
      sum += means_[k];
      squares += means_[k] * means_[k];
      products += means_[k] * seen[k];
    }
    const double variance = squares - (sum * sum / count);
    if (4 * count < static_cast<double>(seen.size()) || !(variance > 1e-6 * count)) return {edges};
    return {edges, 1 - (products * products / count / variance)};
  }

  /// Moves the edges by least squares, for as long as that helps.
  [[nodiscard]] Overlay refined(const CellMeans& input, const Edges& start) const {
    Overlay best = laid(input, start);
    for (int round = 0; round < 6; ++round) {
      const Overlay next = laid(input, moved(input, best.edges));
      const bool gains = next.misfit < 0.97 * best.misfit;
      if (next.misfit < best.misfit) best = next;
      if (!gains) break;
    }
    return best;
  }

 private:
  [[nodiscard]] std::vector<double> seen_in(const CellMeans& input, const Edges& edges) const {
    const auto spread = [](std::vector<double> shares, double first, double last) {
      for (double& share : shares) share = first + (share * (last - first));
      return shares;
    };
    return input.between(spread(columns_, edges[0], edges[1]), spread(rows_, edges[2], edges[3]));
  }

  [[nodiscard]] Edges moved(const CellMeans& input, Edges edges) const {
    const std::array cell{(edges[1] - edges[0]) / static_cast<double>(columns_.size() - 1),
                          (edges[3] - edges[2]) / static_cast<double>(rows_.size() - 1)};
    constexpr double nudge = 0.05;
    std::array<std::vector<double>, 4> slopes;
    for (std::size_t k = 0; k < edges.size(); ++k) {
      Edges before = edges;
      Edges after = edges;
      before[k] -= nudge * cell[k / 2];
      after[k] += nudge * cell[k / 2];
      slopes[k] = seen_in(input, after);
      std::ranges::transform(slopes[k], seen_in(input, before), slopes[k].begin(), std::minus());
    }
    std::vector<double> seen = seen_in(input, edges);
    const double factor = standardize(seen) / (2 * nudge);
    LeastSquares<6> squares;
    for (std::size_t at = 0; at < seen.size(); ++at) {
      const std::array terms{factor * slopes[0][at],
                             factor * slopes[1][at],
                             factor * slopes[2][at],
                             factor * slopes[3][at],
                             seen[at],
                             1.0};
      if (std::isfinite(std::reduce(terms.begin(), terms.end(), means_[at])))
        squares.add(terms, means_[at]);
    }
    const auto found = squares.solve().coefficients;
    for (std::size_t k = 0; k < edges.size() && std::isfinite(found[k] / found[4]); ++k)
      edges[k] += cell[k / 2] * std::clamp(found[k] / found[4], -1.0, 1.0);
    return edges;
  }

  /// The cells' edges, from 0 to 1.
  std::vector<double> columns_;
  std::vector<double> rows_;
  std::vector<double> means_;
};

constexpr std::size_t search_cells = 8;
constexpr std::int64_t lattice = 256;

/// A stretch of the lattice that is laid over the input, in cells.
struct Stretch {
  std::array<std::int64_t, search_cells + 1> edges{};
  std::array<double, search_cells> reciprocals{};
};

/// Every stretch of an eighth of the axis or more, to a twelfth of its own length.
std::vector<Stretch> every_stretch(double pixels) {
  std::vector<Stretch> all;
  const double shortest = lattice * std::clamp(32 / pixels, 0.125, 1.0);
  for (int step = 0; lattice / std::pow(1.08, step) >= shortest; ++step) {
    const double length = lattice / std::pow(1.08, step);
    const auto places = std::llround(std::ceil(12 * (lattice - length) / length));
    for (std::int64_t place = 0; place <= places; ++place) {
      const double first = (lattice - length) * static_cast<double>(place) /
                           std::max(static_cast<double>(places), 1.0);
      Stretch& stretch = all.emplace_back();
      for (std::size_t k = 0; k <= search_cells; ++k)
        stretch.edges[k] = std::llround(first + (length * static_cast<double>(k) / search_cells));
      for (std::size_t k = 0; k < search_cells; ++k)
        stretch.reciprocals[k] = 1 / static_cast<double>(stretch.edges[k + 1] - stretch.edges[k]);
    }
  }
  return all;
}

/// The best few of all places within the input, for a template of `search_cells` each way.
std::vector<Overlay> searched(const CellMeans& input, const Template& part) {
  const double unit_x = input.width() / lattice;
  const double unit_y = input.height() / lattice;
  std::vector<double> columns(lattice + 1);
  for (std::int64_t k = 0; k <= lattice; ++k) columns[k] = static_cast<double>(k) * unit_x;
  const auto or_zero = [](double mean) { return std::isnan(mean) ? 0 : mean; };
  using Column = std::array<double, search_cells>;
  std::array<Column, search_cells> wanted{};
  for (std::size_t k = 0; k < part.means().size(); ++k)
    wanted[k % search_cells][k / search_cells] = or_zero(part.means()[k]);

  const std::vector<Stretch> across = every_stretch(input.width());
  std::vector<Overlay> found;
  std::vector<Column> running(lattice + 1);
  for (const Stretch& down : every_stretch(input.height())) {
    std::vector<double> rows;
    rows.reserve(down.edges.size());
    for (const std::int64_t edge : down.edges) rows.push_back(static_cast<double>(edge) * unit_y);
    const std::vector<double> means = input.between(columns, rows);
    for (std::int64_t x = 0; x < lattice; ++x) {
      for (std::size_t y = 0; y < search_cells; ++y)
        running[x + 1][y] = running[x][y] + or_zero(means[(y * lattice) + x]);
    }
    Overlay& best = found.emplace_back();
    for (const Stretch& stretch : across) {
      Column sums{};
      Column squares{};
      Column products{};
      for (std::size_t x = 0; x < search_cells; ++x) {
        const Column& left = running[stretch.edges[x]];
        const Column& right = running[stretch.edges[x + 1]];
        for (std::size_t y = 0; y < search_cells; ++y) {
          const double mean = (right[y] - left[y]) * stretch.reciprocals[x];
          sums[y] += mean;
          squares[y] += mean * mean;
          products[y] += mean * wanted[x][y];
        }
      }
      const auto total = [](const Column& all) { return std::reduce(all.begin(), all.end()); };
      constexpr double count = search_cells * search_cells;
      const double variance = total(squares) - (total(sums) * total(sums) / count);
      const double misfit = 1 - (total(products) * total(products) / count / variance);
      if (!(variance > 1e-9 * total(squares)) || misfit >= best.misfit) continue;
      best = {{columns[stretch.edges.front()], columns[stretch.edges.back()], rows.front(),
               rows.back()},
              misfit};
    }
  }
  std::ranges::stable_sort(found, {}, &Overlay::misfit);
  found.resize(std::min<std::size_t>(found.size(), 12));
  return found;
}

class Locator {
 public:
  Locator(const View& input, const View& output, const Window& interior)
      : input_(input, output.shape[2] < 3), output_(output, false), interior_(interior) {
    for (const std::int64_t cells : {coarse_cells / 4, coarse_cells / 2, coarse_cells, fine_cells})
      levels_.emplace_back(output_, interior, cells_for(interior, cells));
  }

  std::optional<Location> run(Places places) && {
    try_best_of(usual_places());
    // Padding that is not flat hides the output's sides, but seldom its middle.
    const auto [first, size] = interior_;
    const Window middle{{first.x + (size.width / 4), first.y + (size.height / 4)},
                        {size.width / 2, size.height / 2}};
    for (const Window& part : {interior_, middle}) {
      if (places == Places::usual || best_.misfit < 0.004 ||
          std::min(part.size.width, part.size.height) < 16)
        break;
      std::vector<Edges> likely;
      const Template cells(output_, part, {search_cells, search_cells});
      for (const Overlay& found : searched(input_, cells))
        likely.push_back(edges_of(interior_, maps_of(part, found.edges)));
      try_best_of(likely);
    }
    // Among so many places, chance explains a few dozen cells.
    const auto cells = static_cast<double>(levels_.back().means().size());
    if ((1 - best_.misfit) * cells < std::min(60.0, 0.8 * cells)) return std::nullopt;
    const auto [x, y] = without_padding(maps_of(interior_, best_.edges));
    return Location{x, y, clear_part(x, y), best_.misfit};
  }

 private:
  using Maps = std::pair<AxisMap, AxisMap>;

  [[nodiscard]] Size cells_for(const Window& part, std::int64_t most) const {
    const auto along = [&](std::int64_t length, double source) {
      return std::min({most, length / 2, static_cast<std::int64_t>(source) / 2});
    };
    return {along(part.size.width, input_.width()), along(part.size.height, input_.height())};
  }

  static Maps maps_of(const Window& part, const Edges& edges) {
    const auto map = [](std::int64_t first, std::int64_t length, double begin, double end) {
      const double step = (end - begin) / static_cast<double>(length);
      return AxisMap{step, begin - 0.5 + (step * (0.5 - static_cast<double>(first)))};
    };
    return {map(part.first.x, part.size.width, edges[0], edges[1]),
            map(part.first.y, part.size.height, edges[2], edges[3])};
  }

  static Edges edges_of(const Window& part, const Maps& maps) {
    const auto edge = [](const AxisMap& map, std::int64_t at) {
      return map.start + 0.5 + (map.step * (static_cast<double>(at) - 0.5));
    };
    return {edge(maps.first, part.first.x), edge(maps.first, part.first.x + part.size.width),
            edge(maps.second, part.first.y), edge(maps.second, part.first.y + part.size.height)};
  }

  [[nodiscard]] std::vector<Edges> usual_places() const {
    const double width = input_.width();
    const double height = input_.height();
    std::vector<Edges> places{{0, width, 0, height}};
    const Window whole{{}, {std::llround(output_.width()), std::llround(output_.height())}};
    // `at` runs from the top left to the bottom right.
    const auto add = [&](double step_x, double step_y, double at) {
      const double across = step_x * output_.width();
      const double down = step_y * output_.height();
      const double left = at * (width - across);
      const double top = at * (height - down);
      places.push_back(edges_of(interior_, maps_of(whole, {left, left + across, top, top + down})));
    };
    const double step_x = width / output_.width();
    const double step_y = height / output_.height();
    const auto [cover, fit] = std::minmax(step_x, step_y);
    for (const double at : {0.5, 0.0, 1.0}) {
      for (const double step : {cover, fit, 1.0}) add(step, step, at);
    }
    for (int percent = 100; percent >= 50; --percent) {
      add(cover * percent / 100, cover * percent / 100, 0.5);
      add(step_x * percent / 100, step_y * percent / 100, 0.5);
    }
    return places;
  }

  /// Refines each from coarse cells, which reach far, and from finer ones, which suit noise.
  void try_best_of(const std::vector<Edges>& places) {
    std::vector<Overlay> overlays;
    overlays.reserve(places.size());
    for (const Edges& edges : places) overlays.push_back(levels_[2].laid(input_, edges));
    std::ranges::stable_sort(overlays, {}, &Overlay::misfit);
    overlays.resize(std::min<std::size_t>(overlays.size(), 8));
    for (Overlay& overlay : overlays) {
      const Edges near =
          levels_[1].refined(input_, levels_[0].refined(input_, overlay.edges).edges).edges;
      overlay = std::ranges::min(
          {levels_[2].refined(input_, overlay.edges), levels_[2].refined(input_, near)}, {},
          &Overlay::misfit);
    }
    const Overlay found =
        levels_[3].refined(input_, std::ranges::min(overlays, {}, &Overlay::misfit).edges);
    if (found.misfit < best_.misfit) best_ = found;
  }

  /// Padding that is not flat lies in the outer cells, and pulls them outwards.
  [[nodiscard]] Maps without_padding(const Maps& maps) const {
    const Window clear = clear_part(maps.first, maps.second);
    if (clear.size == interior_.size ||
        std::min(clear.size.width, clear.size.height) < shortest_side)
      return maps;
    const Template cells(output_, clear, cells_for(clear, fine_cells));
    return maps_of(clear, cells.refined(input_, edges_of(clear, maps)).edges);
  }

  /// Beside padding, it also leaves out what a filter could have mixed with it.
  [[nodiscard]] Window clear_part(const AxisMap& x, const AxisMap& y) const {
    const auto clear = [](std::int64_t first, std::int64_t length, double whole, const AxisMap& map,
                          double source) {
      const double reach = 4 * std::max(1.0, 1 / map.step);
      const double begin =
          std::max(static_cast<double>(first), ((-0.5 - map.start) / map.step) + 0.5);
      const double end = std::min(static_cast<double>(first + length),
                                  ((source - 0.5 - map.start) / map.step) + 0.5);
      const auto from = std::llround(begin > 0.7 ? begin + reach : 0);
      const auto to = std::llround(end < whole - 0.7 ? end - reach : whole);
      return to - from >= 4 ? std::pair<std::int64_t, std::int64_t>(from, to - from)
                            : std::pair(first, length);
    };
    const auto [first, size] = interior_;
    const auto [left, width] = clear(first.x, size.width, output_.width(), x, input_.width());
    const auto [top, height] = clear(first.y, size.height, output_.height(), y, input_.height());
    return {{left, top}, {width, height}};
  }

  CellMeans input_;
  CellMeans output_;
  Window interior_;
  /// The interior, in ever finer cells.
  std::vector<Template> levels_;
  Overlay best_;
};

}  // namespace

std::optional<Location> locate(const View& input, const View& output, Places places) {
  const Window interior = without_margins(output);
  if (std::min({input.shape[0], input.shape[1], interior.size.width, interior.size.height}) <
      shortest_side) {
    return std::nullopt;
  }
  return Locator(input, output, interior).run(places);
}

}  // namespace halfpixel::diagnosis
