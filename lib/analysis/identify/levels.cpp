#include "analysis/identify/levels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/measure/moments.hpp"
#include "analysis/measure/wording.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr double fewest_samples = 12;

/// CLIP's means and deviations, which have more digits than float32 outputs can show.
constexpr std::array long_constants{0.48145466, 0.4578275,  0.40821073,
                                    0.26862954, 0.26130258, 0.27577711};

/// Calls `visit(result, target, line)` for each element that is finite in both.
template <class Visit>
void for_each_sample(const View& result, const View& target, AxisSplit lines, Visit visit) {
  for (std::int64_t at = 0, size = element_count(target.shape); at < size; ++at) {
    const double x = load_element(result.data, result.dtype, at);
    const double y = load_element(target.data, target.dtype, at);
    if (std::isfinite(x) && std::isfinite(y)) {
      visit(x, y, lines.length == 1 ? 0 : at / lines.inner % lines.length);
    }
  }
}

Residual residual_of(const View& result, const View& target, const Levels& levels,
                     AxisSplit lines) {
  Residual residual;
  std::int64_t count = 0;
  for_each_sample(result, target, lines, [&](double x, double y, std::int64_t line) {
    const double error = std::abs((levels.lines[line].gain * x) + levels.lines[line].offset - y);
    residual.largest = std::max(residual.largest, error);
    residual.rms += error * error;
    ++count;
  });
  std::int64_t due = count;
  if (count < element_count(target.shape)) {
    due = 0;
    for_each_sample(target, target, {}, [&](auto...) { ++due; });
  }
  // A result is not near for being mostly NaN.
  residual.rms =
      2 * count < due
          ? HUGE_VAL
          : std::sqrt(residual.rms / static_cast<double>(std::max<std::int64_t>(count, 1)));
  return residual;
}

double shortest(double value, double error) {
  if (std::abs(value) <= error) return 0;
  for (int digits = 1; digits < 9; ++digits) {
    for (const double constant : long_constants) {
      if (digits > 3 && std::abs(constant - value) <= error) return constant;
    }
    if (std::abs(significant(value, digits) - value) <= error) return significant(value, digits);
  }
  return significant(value, 9);
}

/// One value if all are equal, and none if that is `neutral`.
void shorten(std::vector<double>& values, double neutral) {
  if (std::ranges::count(values, values[0]) == std::ssize(values)) values.resize(1);
  if (values == std::vector{neutral}) values.clear();
}

step::Normalize dividing_by(double divisor, const Levels& levels, double white) {
  step::Normalize normalize{divisor == 1 ? std::nullopt : std::optional(divisor)};
  for (const Levels::Line& line : levels.lines) {
    constexpr double float32_error = 4e-7;
    const double deviation = 1 / (line.gain * divisor);
    const double share = (4 * line.gain_error / std::abs(line.gain)) + float32_error;
    const double mean = -line.offset * deviation;
    normalize.std.push_back(shortest(deviation, std::abs(deviation) * share));
    normalize.mean.push_back(
        shortest(mean, (4 * line.offset_error * std::abs(deviation)) +
                           (std::max(std::abs(mean), white / divisor / 2) * share)));
  }
  shorten(normalize.mean, 0);
  shorten(normalize.std, 1);
  return normalize;
}

/// Of the first channel's numbers as they are written. A well-known constant counts as short.
std::size_t digits_of(const step::Normalize& normalize) {
  std::size_t digits = 0;
  for (const auto* values : {&normalize.mean, &normalize.std}) {
    if (!values->empty() && std::ranges::count(long_constants, values->front()) == 0)
      digits += to_text(values->front()).size();
  }
  return digits;
}

}  // namespace

Residual residual_between(const View& result, const View& target) {
  return residual_of(result, target, {}, {});
}

double standard_deviation(const View& dense) {
  Moments moments;
  for_each_sample(dense, dense, {}, [&](double x, double y, auto) { moments.add(x, y); });
  return std::sqrt(moments.xx / std::max(moments.count, 1.0));
}

Tensor Levels::undone(const Tensor& target, int channel_axis) const {
  const std::int64_t inner = lines.size() == 1 ? 1 : split_at(target.shape(), channel_axis).inner;
  Tensor result(DType::float64, target.shape());
  for (std::int64_t at = 0; at < result.size(); ++at) {
    result.data<double>()[at] = (target.at(at) - of(at / inner).offset) / of(at / inner).gain;
  }
  return result;
}

std::optional<Levels> fit_levels(const Tensor& result, const Tensor& target, int channel_axis) {
  const bool by_channel = channel_axis != no_axis && target.shape()[channel_axis] <= 4;
  const AxisSplit lines = by_channel ? split_at(target.shape(), channel_axis) : AxisSplit{};
  std::vector<Moments> channels(lines.length);
  for_each_sample(result.view(), target.view(), lines,
                  [&](double x, double y, std::int64_t line) { channels[line].add(x, y); });

  Levels levels{{}};
  for (const Moments& sums : channels) {
    if (sums.count < fewest_samples || !(sums.xx > 0) || !(sums.yy > 0) || sums.xy == 0) {
      return std::nullopt;
    }
    const double gain = sums.xy / sums.xx;
    levels.lines.push_back({gain, sums.y - (gain * sums.x)});
  }
  levels.residual = residual_of(result.view(), target.view(), levels, lines);
  for (std::size_t k = 0; k < channels.size(); ++k) {
    Levels::Line& line = levels.lines[k];
    line.gain_error = levels.residual.rms / std::sqrt(channels[k].xx);
    line.offset_error = std::hypot(levels.residual.rms / std::sqrt(channels[k].count),
                                   line.gain_error * channels[k].x);
  }
  return levels;
}

std::optional<step::Normalize> normalization_of(const Levels& levels, double white) {
  // Pipelines that end near 0..1 or -2..2 mostly began by dividing by the full scale.
  step::Normalize normalize = dividing_by(1, levels, white);
  if (white > 1 && std::abs(levels.of(0).gain) * white < 32) {
    const step::Normalize divided = dividing_by(white, levels, white);
    if (digits_of(divided) <= digits_of(normalize) + 2) normalize = divided;
  }
  return normalize == step::Normalize{} ? std::nullopt : std::optional(normalize);
}

std::optional<step::Normalize> second_normalization_of(const Levels& levels, double white) {
  if (white <= 1 || std::abs(levels.of(0).gain) * white * white >= 32) return std::nullopt;
  step::Normalize normalize = dividing_by(white * white, levels, white);
  normalize.divide = white;
  return normalize;
}

}  // namespace halfpixel::diagnosis
