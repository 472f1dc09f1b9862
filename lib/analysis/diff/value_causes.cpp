#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/samples.hpp"
#include "analysis/measure/wording.hpp"
#include "core/element.hpp"

namespace halfpixel {
namespace {

constexpr std::int64_t most_reordered_channels = 32;

/// b = gain * a + offset, clipped to the values that B holds.
struct Line {
  PairStatistics both;
  double gain = 1;
  double offset = 0;
  /// The mean squared error that remains.
  double residual = 0;
};

Line fit_line(const Samples& a, const Samples& b) {
  Line line{statistics_of(a, b)};
  ValueRange held{line.both.mean_b, line.both.mean_b};
  for (const double value : b) held = {std::min(held.lowest, value), std::max(held.highest, value)};

  // Clipped values would bend the line, so they are left out unless little else remains.
  Samples other = b;
  std::size_t clipped = 0;
  for (double& value : other) {
    if (value != held.lowest && value != held.highest) continue;
    value = std::numeric_limits<double>::quiet_NaN();
    ++clipped;
  }
  PairStatistics used = statistics_of(a, other);
  if (2 * clipped > b.size() || used.variance_a == 0) used = line.both;
  if (used.variance_a > 0) line.gain = used.covariance / used.variance_a;
  line.offset = used.mean_b - (line.gain * used.mean_a);

  for (std::size_t k = 0; k < a.size(); ++k) {
    other[k] = std::clamp((line.gain * a[k]) + line.offset, held.lowest, held.highest);
  }
  line.residual = statistics_of(other, b).squared_error;
  return line;
}

/// Whether the sides differ in spread, or in being centred on zero, as no tone curve would make
/// them.
bool is_gross(const PairStatistics& both) {
  const auto [low, high] = std::minmax(both.variance_a, both.variance_b);
  const bool centred_a = both.mean_a < 0.5 * std::sqrt(both.variance_a);
  const bool centred_b = both.mean_b < 0.5 * std::sqrt(both.variance_b);
  return high > 3.5 * low || centred_a != centred_b;
}

std::string formula_of(const Line& line) {
  const double size = std::abs(line.gain);
  std::string text = "A";
  if (std::abs(line.gain - 1) > 0.002) {
    text = size < 0.5 ? concat("A / ", brief(1 / line.gain)) : concat("A * ", brief(line.gain));
  }
  const double scale = std::abs(line.both.mean_b) + std::sqrt(line.both.variance_b);
  if (std::abs(line.offset) > 0.005 * scale) {
    text += concat(line.offset < 0 ? " - " : " + ", brief(std::abs(line.offset)));
  }
  return text;
}

/// For each channel of B, the channel of A that costs least; nothing unless that is a new order
/// that fits far better than the old.
template <class Cost>
std::optional<Shape> better_order(std::int64_t channels, const Cost& cost) {
  Shape order;
  double kept = 0;
  double moved = 0;
  for (std::int64_t to = 0; to < channels; ++to) {
    std::int64_t best = -1;
    double least = std::numeric_limits<double>::infinity();
    // Starting from its own place settles ties in favour of no move.
    for (std::int64_t step = 0; step < channels; ++step) {
      const std::int64_t from = (to + step) % channels;
      const double error = cost(from, to);
      if (step == 0) kept += error;
      if (error < least && std::ranges::count(order, from) == 0) {
        least = error;
        best = from;
      }
    }
    moved += least;
    order.push_back(best);
  }
  return moved < 0.2 * kept ? std::optional(order) : std::nullopt;
}

/// The step between the values, if they look like at most 256 evenly spaced levels.
double lattice_step(const Grid& grid, double magnitude) {
  Samples values = sample({grid.values.data(), DType::float64, {std::ssize(grid.values)}});
  std::ranges::sort(values);
  const double span = values.back() - values.front();
  double step = span;
  for (std::size_t k = 1; k < values.size(); ++k) {
    const double gap = values[k] - values[k - 1];
    if (gap > 1e-6 * magnitude) step = std::min(step, gap);
  }
  const bool even = std::ranges::all_of(values, [&](double value) {
    return std::abs(std::remainder(value - values.front(), step)) < 0.05 * step;
  });
  return even && span >= 16 * step && span < 256 * step ? step : 0;
}

/// Rounding errors jump about. Between two ramps, the difference is just as small but smooth.
bool differs_erratically(const GridPair& pair) {
  double size = 0;
  double change = 0;
  for (std::size_t k = 1; k < pair.a.values.size(); ++k) {
    const double error = pair.b.values[k] - pair.a.values[k];
    size += std::abs(error);
    change += std::abs(error - (pair.b.values[k - 1] - pair.a.values[k - 1]));
  }
  return change > 0.2 * size;
}

}  // namespace

std::optional<Finding> find_channel_order(const Planes& a, const Planes& b) {
  const std::int64_t channels = a.channels();
  if (channels < 2 || channels > most_reordered_channels) return {};
  std::vector<Samples> first;
  std::vector<Samples> second;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    first.push_back(sample(a.channel(channel)));
    second.push_back(sample(b.channel(channel)));
  }
  auto order = better_order(channels, [&](std::int64_t from, std::int64_t to) {
    return statistics_of(first[from], second[to]).squared_error;
  });
  const bool keeps_range = order.has_value();
  if (!keeps_range && first[0].size() >= 64) {
    // The constant keeps rounding from ordering channels that differ only in scale.
    order = better_order(channels, [&](std::int64_t from, std::int64_t to) {
      return 1.001 - std::pow(statistics_of(first[from], second[to]).correlation(), 2);
    });
  }
  if (!order) return {};

  const bool is_bgr = *order == Shape{2, 1, 0} || *order == Shape{2, 1, 0, 3};
  return Finding{
      Cause::channel_order,
      concat(is_bgr ? "The first and third channels are swapped: one side is RGB, the other BGR."
                    : concat("B holds A's channels in the order ", join(*order, ", "), "."),
             keeps_range ? "" : " The value range differs too."),
      is_bgr ? "OpenCV reads and writes BGR, and most other libraries RGB. Convert one side, as "
               "--color bgr does."
             : "Reorder the channels of one side."};
}

std::optional<Finding> find_range(const Planes& a, const Planes& b) {
  constexpr std::int64_t fewest_samples = 4;
  if (a.count() / a.channels() * a.height() * a.width() < fewest_samples) return {};
  const auto level = [](const Planes& planes) { return is_float(planes.dtype()) ? 0.0 : 1.0; };
  double error = 0;
  double residual = 0;
  double variance = 0;
  bool gross = false;
  double rounding = 0;
  std::vector<std::string> formulas;
  for (std::int64_t channel = 0; channel < a.channels(); ++channel) {
    const Line line = fit_line(sample(a.channel(channel)), sample(b.channel(channel)));
    const PairStatistics& both = line.both;
    if (both.variance_a == 0 && both.variance_b == 0) continue;
    if (both.variance_a == 0 || both.variance_b == 0) return {};
    error += both.squared_error;
    residual += line.residual;
    variance += both.variance_b;
    gross = gross || is_gross(both);
    rounding += 0.25 * (level(b) + (level(a) * line.gain * line.gain));
    formulas.push_back(formula_of(line));
  }
  // A mild change must be a straight line, unlike a gamma curve. A gross one may hide others.
  const bool straight = residual <= std::max(rounding, 1e-4 * variance) && residual < 0.1 * error;

  const bool fits = (straight || (gross && residual < 0.05 * error)) && residual < 0.25 * variance;
  if (!fits) return {};

  const bool alike = std::ranges::count(formulas, formulas[0]) == std::ssize(formulas);
  const bool many = formulas.size() > 4;
  formulas.resize(alike ? 1 : std::min<std::size_t>(formulas.size(), 4));
  return Finding{
      Cause::range,
      concat("The value range differs: B is about ", join(formulas, ", "),
             alike ? "." : concat(many ? " and so on" : "", ", channel by channel."),
             straight ? "" : " A smaller difference lies beneath."),
      "Scale both sides alike: 0..255 or 0..1, with the same mean and standard deviation "
      "(--divide, --mean, --std)."};
}

double quantum_of(const Planes& a, const Planes& b, const GridPair& pair, double magnitude) {
  // Among a few small integers, such as labels, a step of one is no rounding.
  constexpr double fewest_levels = 8;
  double quantum = 0;
  for (const DType dtype : {a.dtype(), b.dtype()}) {
    if (!is_float(dtype) && magnitude >= fewest_levels) quantum = std::max(quantum, 1.0);
    if (dtype == DType::float16) quantum = std::max(quantum, magnitude / 1024);
  }
  if ((is_float(a.dtype()) || is_float(b.dtype())) && differs_erratically(pair)) {
    quantum = std::max({quantum, lattice_step(pair.a, magnitude), lattice_step(pair.b, magnitude)});
  }
  return quantum;
}

}  // namespace halfpixel
