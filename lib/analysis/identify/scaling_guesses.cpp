#include "analysis/identify/scaling_guesses.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "analysis/measure/wording.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Rules take no longer side, and no larger area.
constexpr double largest_target = 1 << 24;

struct Measure {
  std::string_view by;
  double (*of)(Extent);
  double oddness;
};

constexpr auto measures = std::to_array<Measure>({
    {"short", [](Extent size) { return std::min(size.width, size.height); }, 1},
    {"long", [](Extent size) { return std::max(size.width, size.height); }, 1.1},
    {"width", [](Extent size) { return size.width; }, 2},
    {"height", [](Extent size) { return size.height; }, 2},
    {"area", [](Extent size) { return std::sqrt(size.width * size.height); }, 2},
});

std::vector<std::int64_t> round_lengths_near(double estimate, double slack) {
  std::vector<std::int64_t> lengths = lengths_near(estimate, slack);
  std::erase_if(lengths, [&](std::int64_t length) {
    return oddness_of_length(length) > (slack > 4 ? 3 : 4) || length > 4096;
  });
  return lengths;
}

/// What a rule could take a measure to, if that comes out near `estimate`.
std::vector<std::pair<std::int64_t, double>> targets_of(const Measure& measure, double estimate,
                                                        double slack, std::int64_t multiple) {
  std::vector<std::pair<std::int64_t, double>> targets;
  const bool is_area = measure.by == "area";
  for (const std::int64_t length : round_lengths_near(estimate, slack))
    targets.emplace_back(is_area ? length * length : length, oddness_of_length(length, multiple));
  for (const std::int64_t area : {512 * 384, 640 * 360, 640 * 480, 768 * 512, 960 * 540, 832 * 480,
                                  1024 * 576, 1024 * 768, 1280 * 720, 1'000'000, 1920 * 1080}) {
    if (is_area && std::abs(std::sqrt(area) - estimate) <= slack) targets.emplace_back(area, 2);
  }
  return targets;
}

}  // namespace

std::vector<RuleText> guess_scalings(std::span<const SizeEstimate> estimates, double slack,
                                     std::int64_t multiple) {
  std::vector<RuleText> rules{{"scaled", 1}};
  const auto range_of = [&](const Measure& measure) {
    std::vector<double> lengths;
    for (const SizeEstimate& estimate : estimates) lengths.push_back(measure.of(estimate.to));
    return std::ranges::minmax(lengths);
  };
  const auto add_with_limits = [&](const RuleText& plain, std::int64_t above) {
    rules.push_back(plain);
    for (const std::int64_t limit : round_lengths_near(range_of(measures[1]).max, slack)) {
      if (limit <= above) continue;
      rules.push_back(
          {concat(plain.text, ",max_edge=", limit), plain.oddness + 2 + oddness_of_length(limit)});
    }
  };
  for (const Measure& measure : measures) {
    // A picture that is left alone lies beyond the target, so the pair nearest it tells.
    const auto [least, most] = range_of(measure);
    for (const auto& [to, oddness] : targets_of(measure, least, slack, multiple)) {
      rules.push_back({concat("scaled,by=", measure.by, ",to=", to, ",only=enlarge"),
                       measure.oddness + oddness + 2.5});
    }
    for (const auto& [to, oddness] : targets_of(measure, most, slack, multiple)) {
      const RuleText plain{concat("scaled,by=", measure.by, ",to=", to), measure.oddness + oddness};
      const bool has_limits = measure.by != "long" && measure.by != "area";
      add_with_limits(plain, has_limits ? to : std::numeric_limits<std::int64_t>::max());
      rules.push_back(
          {plain.text + ",only=shrink", plain.oddness + (measure.by == "short" ? 3 : 1)});
      // A line of text is never narrower than it is high.
      if (measure.by == "height")
        rules.push_back({concat(plain.text, ",min_edge=", to), plain.oddness + 3});
    }
  }
  // Pairs that reach a limit have a lower factor.
  double most = 0;
  for (const auto& [from, to, unknown] : estimates)
    most = std::max(most, (to.width + to.height) / (from.width + from.height));
  for (const int digits : {1, 2}) {
    const double factor = significant(most, digits);
    if (factor == 1 || !(factor > 1e-3) || factor >= largest_target) continue;
    add_with_limits({concat("scaled,to=", factor), 1.0 + (3 * digits)}, 0);
  }
  return rules;
}

std::vector<RuleText> usual_roundings(std::int64_t multiple) {
  if (multiple == 1) {
    return {{"", 0.7},
            {",round=half_up", 0.9},
            {",round=half_even", 0.9},
            {",form=divisor", 1.6},
            {",form=share", 1.6},
            {",form=float32", 1.8},
            {",round=ceil", 2.3},
            {",round=next", 3}};
  }
  std::vector<RuleText> roundings{{",round=none,snap=half_even", -0.1},
                                  {",form=exact", 0.6},
                                  {"", 0.7},
                                  {",round=half_even", 0.8},
                                  {",snap=half_even", 1},
                                  {",round=half_even,snap=ceil", 1.2},
                                  {",snap=ceil", 1.2},
                                  {",round=none,snap=ceil", 1.6},
                                  {",snap=next", 2}};
  for (RuleText& rounding : roundings) rounding.text += concat(",multiple=", multiple);
  return roundings;
}

}  // namespace halfpixel::diagnosis
