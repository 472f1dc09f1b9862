#include "analysis/identify/filter_shape.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "halfpixel/options.hpp"
#include "recipe/filters.hpp"

namespace halfpixel::diagnosis {
namespace {

/// A filter known at some distances, and straight between them.
struct Curve {
  std::vector<double> distances;
  std::vector<double> weights;

  [[nodiscard]] double at(double distance) const {
    const auto next = std::ranges::lower_bound(distances, distance) - distances.begin();
    if (next == 0 || next == std::ssize(distances)) return 0;
    const double share = (distance - distances[next - 1]) / (distances[next] - distances[next - 1]);
    return std::lerp(weights[next - 1], weights[next], share);
  }
};

double position_of(const AxisMap& map, std::int64_t output) {
  return map.start + (map.step * static_cast<double>(output));
}

/// The line through the centroids of some rows of `taps`.
AxisMap fitted_map(const Taps& taps, const Indices& outputs, const std::vector<std::size_t>& rows) {
  double mean_output = 0;
  double mean_position = 0;
  for (const std::size_t row : rows) {
    mean_output += outputs[row] / static_cast<double>(rows.size());
    mean_position += centroid(taps[row]).value() / static_cast<double>(rows.size());
  }
  double spread = 0;
  double rise = 0;
  for (const std::size_t row : rows) {
    spread += std::pow(outputs[row] - mean_output, 2);
    rise += (outputs[row] - mean_output) * (centroid(taps[row]).value() - mean_position);
  }
  return {rise / spread, mean_position - (rise / spread * mean_output)};
}

/// Lays the rows over each other, each about its own position, and averages what lies close.
Curve overlaid(const Taps& taps, const Indices& outputs, const std::vector<std::size_t>& rows,
               const AxisMap& map, double bin_width) {
  struct Bin {
    double count = 0;
    double distance = 0;
    double weight = 0;
  };
  std::map<std::int64_t, Bin> bins;
  for (const std::size_t row : rows) {
    for (const auto& [index, weight] : taps[row]) {
      const double distance = index - position_of(map, outputs[row]);
      Bin& bin = bins[std::llround(distance / bin_width)];
      bin = {bin.count + 1, bin.distance + distance, bin.weight + weight};
    }
  }
  Curve curve;
  for (const auto& [key, bin] : bins) {
    curve.distances.push_back(bin.distance / bin.count);
    curve.weights.push_back(bin.weight / bin.count);
  }
  return curve;
}

/// What a filter at `centre` would give under an edge rule.
Taps at_edge(const Curve& curve, double radius, double centre, std::int64_t length, Edge edge) {
  Taps taps;
  double total = 0;
  for (auto index = std::llround(centre - radius - 1); index <= centre + radius + 1; ++index) {
    const double weight = curve.at(static_cast<double>(index) - centre);
    const bool is_inside = index >= 0 && index < length;
    if (is_inside || edge != Edge::renormalize) total += weight;
    if (is_inside || edge == Edge::clamp) taps.add(clamp_index(index, length), weight);
    if (!is_inside && edge == Edge::reflect) taps.add(reflect_index(index, length), weight);
    if (!is_inside && edge == Edge::mirror) taps.add(mirror_index(index, length), weight);
  }
  for (Tap& tap : taps.open_output()) tap.weight /= total;
  taps.close_output();
  return merged(taps);
}

std::vector<std::string> fitting_edges(const Taps& taps, const Indices& outputs,
                                       std::int64_t length, const Curve& curve,
                                       const AxisMeasurement& found) {
  constexpr std::array edges{Edge::renormalize, Edge::clamp, Edge::reflect, Edge::mirror,
                             Edge::constant};
  std::array<double, edges.size()> errors{};
  double rows = 0;
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    const double centre = position_of({found.step, found.start}, outputs[row]);
    if (centre - found.radius > -1 && centre + found.radius < static_cast<double>(length)) continue;
    ++rows;
    for (std::size_t k = 0; k < edges.size(); ++k) {
      errors[k] +=
          weight_distance(at_edge(curve, found.radius, centre, length, edges[k])[0], taps[row]);
    }
  }
  const double least = std::ranges::min(errors);
  std::vector<std::string> names;
  for (std::size_t k = 0; k < edges.size() && least < 0.15 * rows; ++k) {
    if (errors[k] <= (1.2 * least) + 0.005) names.emplace_back(name_of(edges[k]));
  }
  if (names.size() == edges.size()) names.clear();
  return names;
}

std::optional<AxisMeasurement> described(const Taps& taps, const Indices& outputs,
                                         std::int64_t length, const AxisMap& centres) {
  const double unit = std::max(std::abs(centres.step), 1.0);
  const double margin = std::min(4 * unit, static_cast<double>(length) / 4);
  std::vector<std::size_t> interior;
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    const double centre = position_of(centres, outputs[row]);
    const bool is_clear = centre >= margin && centre <= static_cast<double>(length - 1) - margin;
    if (is_clear && centroid(taps[row])) interior.push_back(row);
  }
  if (interior.size() < 3) return std::nullopt;

  const AxisMap map = fitted_map(taps, outputs, interior);
  const std::int64_t middle = (outputs.front() + outputs.back()) / 2;
  AxisMeasurement found{
      {}, map.step, map.start, position_of(map, middle) - position_of(centres, middle)};

  const Curve curve = overlaid(taps, outputs, interior, map, unit / 16);
  const double peak = std::ranges::max(curve.weights);
  // The window's two ends show how much of a weight is noise.
  double least = peak / 50;
  for (std::size_t k = 0; k < curve.weights.size() / 10; ++k) {
    least = std::max(
        {least, 1.5 * std::abs(curve.weights[k]), 1.5 * std::abs(curve.weights.rbegin()[k])});
  }
  const double fine = unit / 128;
  const auto steps = std::llround((curve.distances.back() - curve.distances.front()) / fine);
  for (std::int64_t step = 0; step < steps; ++step) {
    const double distance = curve.distances.front() + (static_cast<double>(step) * fine);
    if (curve.at(distance) >= peak / 2) found.width += fine;
    if (std::abs(curve.at(distance)) >= std::min(least, peak / 4))
      found.radius = std::max(found.radius, std::abs(distance));
  }
  const auto quarters = std::llround(std::ceil(4 * found.radius / unit));
  for (auto quarter = -quarters; quarter <= quarters; ++quarter) {
    found.distances.push_back(static_cast<double>(quarter) * unit / 4);
    found.weights.push_back(curve.at(found.distances.back()));
  }
  found.edges = fitting_edges(taps, outputs, length, curve, found);
  return found;
}

}  // namespace

std::optional<AxisMeasurement> describe_weights(const Taps& taps, const Indices& outputs,
                                                std::int64_t length, const AxisMap& centres) {
  const auto rough = described(taps, outputs, length, centres);
  if (!rough) return std::nullopt;
  // Weights beyond the filter's reach are noise, with a long lever on the centroids.
  Taps trimmed = taps;
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    const double centre = position_of({rough->step, rough->start}, outputs[row]);
    for (Tap& tap : trimmed[row]) {
      if (std::abs(tap.index - centre) > (1.25 * rough->radius) + 1) tap.weight = 0;
    }
  }
  return described(trimmed, outputs, length, centres);
}

}  // namespace halfpixel::diagnosis
