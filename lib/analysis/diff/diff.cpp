#include "halfpixel/diff.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/diff/arrangement.hpp"
#include "analysis/diff/causes.hpp"
#include "analysis/measure/closeness.hpp"
#include "analysis/measure/ordinary.hpp"
#include "analysis/measure/wording.hpp"
#include "plan/layout.hpp"

namespace halfpixel {
namespace {

/// "--atol X", with X a round number at or above the difference.
std::string accepting_flag(double difference) {
  const double unit = std::pow(10, std::floor(std::log10(difference)));
  return concat("--atol ", brief(std::ceil(difference / unit) * unit));
}

Finding rounding_finding(const Metrics& metrics) {
  return {Cause::rounding,
          concat("Only the rounding differs, by at most ", brief(metrics.max_abs), "."),
          concat("This is normal between libraries, types and CPUs, and ",
                 accepting_flag(metrics.max_abs),
                 " accepts it. For equal bytes, give both sides the same --like profile.")};
}

/// A shift or a wider filter also moves NaN about, so such a cause stands.
void add_not_finite(const Metrics& metrics, Finding& finding) {
  const std::string sentence =
      concat("NaN or infinity on one side is not matched on the other, in ",
             counted(static_cast<double>(metrics.not_finite), "element"), ".");
  if (finding.cause == Cause::shift || finding.cause == Cause::antialias) {
    finding.explanation += " " + sentence;
    return;
  }
  finding = {
      Cause::other, sentence,
      "Check the input for NaN, which wider filters spread further, and the type for overflow."};
}

/// Sets the finding and the shift of two arrays of one shape, from their finite values.
void diagnose(const View& a, const View& b, const std::string& layout, Diff& result) {
  const Metrics& metrics = *result.metrics;
  const auto conclude = [&](const std::optional<Finding>& finding) {
    if (finding) result.finding = *finding;
    return finding.has_value();
  };

  if (metrics.max_abs == 0) {
    result.finding = {Cause::identical, "Every value is equal."};
    return;
  }

  const Planes first(a, layout);
  const Planes second(b, layout);
  const auto [ordinary, promised, agrees, largest, worst] = closeness(a, b, layout);
  if (agrees) {
    result.finding = {
        Cause::identical,
        concat("The values agree to float accuracy, within ", brief(metrics.max_abs), "."),
        concat("Sums in another order differ this much; ", accepting_flag(metrics.max_abs),
               " accepts it.")};
    return;
  }

  const std::vector<GridPair> pairs = telling_planes(first, second);
  const double quantum = quantum_of(first, second, pairs.front(), magnitude_of(ordinary));
  const double surely_rounding = std::max(1.25 * quantum, 4 * promised);
  if (worst <= surely_rounding) {
    result.finding = rounding_finding(metrics);
    return;
  }
  if (conclude(find_channel_order(first, second))) return;

  // On a ramp, a shift is also an offset. Between two resizes, a small shift is likelier.
  const ShiftFit fit = fit_shift(pairs);
  const bool surely_shift = fit.share > 0.95 && reach_of(fit.shift) <= 2;
  if (!surely_shift && conclude(find_range(first, second))) return;

  // Two passes may each round, and float32 coordinates are coarse on long axes.
  const bool has_floats = is_float(a.dtype) || is_float(b.dtype) || size_of(a.dtype) > 1;
  const double perhaps_rounding = std::max(
      2.01 * quantum, has_floats ? rounding_share * (ordinary.highest - ordinary.lowest) : 0);
  const auto outliers = std::ranges::count_if(
      largest.values, [&](double distance) { return distance > surely_rounding; });
  const bool rare = quantum == 0 || 100 * outliers < std::ssize(largest.values);
  // A side that is darker throughout can be matched by sliding it far down a gradient.
  const bool one_sided = std::abs(metrics.bias) > 0.9 * metrics.mean_abs;
  const auto shift = one_sided && fit.share < 0.98 ? std::nullopt : find_shift(fit);
  const bool moved = shift && fit.share >= 0.25;
  if (!moved && conclude(find_border(largest, surely_rounding))) return;
  if (!moved && worst <= perhaps_rounding && rare) {
    result.finding = rounding_finding(metrics);
    return;
  }
  if (!moved && conclude(find_border(largest, perhaps_rounding))) return;
  if (fit.share < 0.5 && conclude(find_stray_lines(largest, 4 * promised))) return;
  if (fit.share < 0.95 && conclude(find_rearrangement(a, b, layout))) return;

  if (shift || reach_of(fit.shift) < 1) result.shift = fit.shift;
  const auto softness = find_softness(pairs, quantum);
  const bool antialiased = softness && softness->cause == Cause::antialias && fit.share < 0.9;
  const bool slight = reach_of(fit.shift) < 0.2 && fit.share < 0.25;
  if (!(antialiased && slight) && conclude(shift)) {
    if (antialiased) {
      result.finding.explanation += " One side is also much smoother, as if antialiased.";
    }
  } else if (!conclude(softness)) {
    result.finding = {Cause::other, "No single known cause explains the difference.",
                      "Given the input, 'halfpixel identify' says which resize made each side."};
  }
}

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, 9> names{"identical", "rounding",  "shift",
                                                  "border",    "antialias", "channel_order",
                                                  "range",     "layout",    "other"};
  return names.at(static_cast<std::size_t>(cause));
}

Diff diff(const View& a, const View& b, const DiffOptions& options) {
  const bool valid = options.atol >= 0 && options.rtol >= 0;
  if (!valid) fail("--atol and --rtol cannot be negative or NaN");
  const std::string layout = likely_layout(a.shape, options.layout);
  Diff result;
  if (a.shape == b.shape) {
    result.metrics = measure(a, b, options);
    result.equal = result.metrics->mismatched == 0;
    diagnose(a, b, layout, result);
    if (result.metrics->not_finite > 0) add_not_finite(*result.metrics, result.finding);
    return result;
  }

  const auto arranged = arrange_like(a, b, layout);
  if (!arranged) {
    result.finding = shape_mismatch(a, b, layout);
    return result;
  }
  result = diff(a, arranged->b.view(), options);
  result.equal = false;
  Finding& finding = result.finding;
  const bool values_agree = finding.cause <= Cause::rounding;
  finding.explanation =
      concat(arranged->explanation, " Once they are lined up: ", finding.explanation);
  if (values_agree) {
    finding.fix = arranged->fix.empty() ? "Add or drop those axes on one side." : arranged->fix;
  } else if (!arranged->fix.empty()) {
    finding.fix = concat(arranged->fix, " ", finding.fix);
  }
  if (values_agree || !arranged->fix.empty()) finding.cause = Cause::layout;
  return result;
}

}  // namespace halfpixel
