#include "halfpixel/diff.hpp"

#include <algorithm>
#include <array>

#include "analysis/diff/diagnose.hpp"
#include "analysis/diff/scored.hpp"
#include "analysis/measure/metrics.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel {
namespace {

/// A shift or a wider filter also moves NaN about, and then it is no cause of its own.
void add_not_finite(const Metrics& metrics, std::vector<Finding>& findings) {
  const std::string sentence =
      concat("NaN or infinity on one side is not matched on the other, in ",
             counted(static_cast<double>(metrics.not_finite), "element"), ".");
  const auto mover = std::ranges::find_if(findings, [](const Finding& one) {
    return one.cause == Cause::shift || one.cause == Cause::antialias || one.cause == Cause::filter;
  });
  if (mover != findings.end()) {
    mover->explanation += " " + sentence;
    return;
  }
  std::erase_if(findings, [](const Finding& one) { return one.cause == Cause::identical; });
  // No tolerance excuses it, so it comes before any rounding.
  for (Finding& one : findings) one.share = one.cause == Cause::rounding ? 0 : one.share;
  findings.push_back(
      {Cause::other, sentence,
       "Check the input for NaN, which wider filters spread further, and the type for overflow.",
       static_cast<double>(metrics.not_finite) / static_cast<double>(metrics.elements)});
}

Metrics figures_of(const Scored& scored, const DiffOptions& options) {
  const Planes given(scored.a, scored.layout);
  Metrics metrics =
      measure(Planes(scored.figures_a(), scored.layout), Planes(scored.figures_b(), scored.layout),
              options, options.y_channel ? white_level_of(given) : data_range_of(given));
  for (std::size_t axis = 0; axis < metrics.worst.size(); ++axis) {
    const char letter = scored.layout[axis];
    metrics.worst[axis] += letter == 'H' || letter == 'W' ? options.crop_border : 0;
  }
  return metrics;
}

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, 11> names{"identical", "rounding",      "shift", "border",
                                                   "antialias", "channel_order", "range", "layout",
                                                   "other",     "filter",        "grid"};
  return names.at(static_cast<std::size_t>(cause));
}

Diff diff(const Scored& scored, const DiffOptions& options) {
  const bool valid = options.atol >= 0 && options.rtol >= 0;
  if (!valid) fail("--atol and --rtol cannot be negative or NaN");
  Diff result;
  if (!scored.is_lined_up) {
    result.finding = shape_mismatch(scored.a, scored.b, scored.layout);
    result.causes = {result.finding};
    return result;
  }

  const Metrics& metrics = result.metrics.emplace(figures_of(scored, options));
  result.equal = metrics.mismatched == 0 && !scored.arranged;
  // Causes are read from the colours, even where the figures are those of Y.
  const bool sees_colours = scored.figures_a().data == scored.a.data;
  const Metrics own =
      sees_colours ? metrics : measure(scored.a, scored.b, {.layout = scored.layout});
  auto [findings, shift] =
      causes::diagnose(scored.a, scored.b, scored.layout, options.layout.empty(), own.max_abs);
  if (own.not_finite > 0) add_not_finite(own, findings);
  if (scored.arranged) {
    Finding layout = scored.arranged->finding;
    if (findings.front().cause == Cause::identical) {
      layout.explanation += " Once they are lined up: " + findings.front().explanation;
      findings.clear();
    }
    // The shapes alone keep the sides from matching at any tolerance.
    if (!findings.empty() && findings.front().cause == Cause::rounding) layout.share = 1;
    findings.insert(findings.begin(), layout);
  }
  result.shift = shift;
  result.finding = causes::settle(findings);
  result.causes = std::move(findings);
  return result;
}

Diff diff(const View& a, const View& b, const DiffOptions& options) {
  return diff(Scored(a, b, options), options);
}

}  // namespace halfpixel
