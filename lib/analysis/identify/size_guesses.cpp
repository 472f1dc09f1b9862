#include "analysis/identify/size_guesses.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/identify/placement.hpp"
#include "analysis/identify/scaling_guesses.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::diagnosis {
namespace {

/// The sides of well-known models and screens.
constexpr auto famous_lengths = std::to_array<std::int64_t>(
    {28,  32,  64,  112, 128, 224, 227, 240, 256, 299,  300,  320,  336,  384,  416,  448, 480,
     512, 513, 518, 600, 640, 720, 768, 800, 960, 1000, 1024, 1080, 1280, 1333, 1920, 2048});

using Roundings = std::array<std::pair<SizeRounding, double>, 4>;
constexpr Roundings every_rounding{{{SizeRounding::half_up, 0.2},
                                    {SizeRounding::floor, 0.3},
                                    {SizeRounding::half_even, 0.25},
                                    {SizeRounding::ceil, 1.8}}};

/// Those that volumes are resampled to, and that give factors no short decimal.
constexpr std::array spacings{1.5, 3.0};

double oddness_of_factor(double factor) {
  const double whole = factor < 1 ? 1 / factor : factor;
  if (whole == 2 || whole == 4) return 2;
  if (std::abs(whole - std::rint(whole)) < 1e-9) return whole <= 8 ? 3 : 6;
  for (int digits = 1; digits < 6; ++digits) {
    if (significant(factor, digits) == factor) return 1 + (3 * digits);
    for (const double spacing : spacings) {
      if (digits <= 2 &&
          std::abs((significant(factor * spacing, digits) / spacing) - factor) < 1e-12)
        return 2.5 + (3 * digits);
    }
  }
  return 20;
}

/// Factors as people type them, around an estimate.
std::set<double> factors_near(double estimate) {
  std::set<double> factors{1 / std::max(std::rint(1 / estimate), 1.0)};
  for (int digits = 1; digits <= 4; ++digits) {
    const double factor = significant(estimate, digits);
    const double unit = std::pow(10.0, std::floor(std::log10(factor)) + 1 - digits);
    for (const int away : {-2, -1, 0, 1, 2})
      factors.insert(significant(factor + (away * unit), digits));
  }
  std::erase_if(factors, [](double factor) { return factor <= 0; });
  return factors;
}

class SizeGuesser {
 public:
  SizeGuesser(std::span<const SizeEstimate> estimates, Size canvas)
      : estimates_(estimates), canvas_(canvas) {
    // A limit shows in the pairs that reach it.
    for (const auto& [from, to, slack] : estimates) {
      widest_ = std::max(widest_, to.width);
      tallest_ = std::max(tallest_, to.height);
      shorter_ = std::max(shorter_, std::min(to.width, to.height));
      area_ = std::max(area_, to.width * to.height);
      slack_ = std::max({slack_, slack.width, slack.height});
    }
    longer_ = std::max(widest_, tallest_);
  }

  std::vector<SizeGuess> guesses(Depth depth) && {
    add({SameSize{}}, 0);
    add_sizes();
    add_edges(slack_ + 1, {}, 0);
    add_factors();
    if (depth == Depth::plain) return std::move(guesses_);
    add_thumbnails();
    for (const std::int64_t multiple : usual_multiples) {
      if (multiple % 2 != 0 || !could_be_multiples(multiple)) continue;
      add_rounded(SameSize{}, {.multiple = multiple}, SizeRounding::half_up,
                  oddness_of_multiple(multiple));
      if (depth == Depth::full) add_multiples(multiple);
    }
    if (depth == Depth::full) {
      add_own_arithmetic();
      add_budgets(std::nullopt, 0);
      add_scaled(1, 0);
      add_strides();
    }
    return std::move(guesses_);
  }

 private:
  /// Whether it gives every pair its size, with so much `more` slack.
  [[nodiscard]] bool fits(const step::Resize& resize, double more = 0) const {
    return std::ranges::all_of(estimates_, [&](const SizeEstimate& estimate) {
      const auto& [from, to, slack] = estimate;
      const auto size = size_after(resize, from);
      return size && std::abs(static_cast<double>(size->width) - to.width) <= slack.width + more &&
             std::abs(static_cast<double>(size->height) - to.height) <= slack.height + more;
    });
  }

  void add(step::Resize resize, double oddness) {
    if (fits(resize)) guesses_.push_back({std::move(resize), oddness});
  }

  template <class... Parts>
  void add_rule(double oddness, const Parts&... text) {
    try {
      add({Ruled{SizeRule(concat(text...))}}, oddness);
    } catch (const Error&) {
      // A length is beyond what rules take.
      return;
    }
  }

  /// With each rounding, of which `own` needs no flag, and is the `usual` one unless that is given.
  void add_rounded(const Geometry& geometry, SizeRules rules, SizeRounding own, double oddness,
                   std::optional<SizeRounding> usual = {}) {
    if (rules.multiple) {
      own = SizeRounding::half_up;
      // With nothing to scale, people write `side // 8 * 8`.
      usual = std::holds_alternative<SameSize>(geometry) ? SizeRounding::floor : own;
    }
    for (const auto& [rounding, cost] : every_rounding) {
      rules.rounding = rounding == own ? std::nullopt : std::optional(rounding);
      add({geometry, rules}, oddness + (rounding == usual.value_or(own) ? 0 : cost));
    }
  }

  void add_sizes() {
    for (const std::int64_t width : lengths_near(widest_, slack_)) {
      for (const std::int64_t height : lengths_near(tallest_, slack_)) {
        const double oddness = oddness_of_size({width, height});
        add({GivenSize{{width, height}}}, oddness);
        if (width == height || oddness > 5) continue;
        add_rounded(Bounds{{width, height}}, {}, SizeRounding::half_up, 1.5 + oddness);
      }
    }
    if (canvas_.width == canvas_.height) return;
    for (const bool covers : {false, true})
      add_rounded(Bounds{canvas_, covers}, {}, SizeRounding::half_up, 2);
  }

  /// The rules that hold one side at a length, and keep the aspect ratio.
  void add_edges(double slack, const SizeRules& rules, double oddness) {
    using enum SizeRounding;
    SizeRules shrinking = rules;
    shrinking.enlarges = false;
    const auto cost_of = [&](std::int64_t length) {
      return oddness + oddness_of_length(length, rules.multiple.value_or(1));
    };
    for (const std::int64_t edge : lengths_near(shorter_, slack)) {
      const double cost = 1 + cost_of(edge);
      add_rounded(ShortEdge{edge}, rules, floor, cost);
      add_rounded(ShortEdge{edge}, shrinking, floor, cost + 3);
      if (rules.multiple) continue;
      add({Bounds{{edge, edge}, true}}, cost + 0.1);
      std::vector<std::int64_t> limits = lengths_near(longer_, slack);
      const std::int64_t usual_limit = edge == 800 ? 1333 : (edge == 600 ? 1000 : 0);
      if (std::ranges::count(limits, usual_limit) == 0) limits.push_back(usual_limit);
      for (const std::int64_t limit : limits) {
        if (limit <= edge) continue;
        const double limited = cost + (limit == usual_limit ? 0.5 : 3 + oddness_of_length(limit));
        add_rounded(ShortEdge{edge, limit}, {}, floor, limited);
        add({ShortEdge{edge, limit, MaxEdgeRule::detr}}, limited + 0.1);
      }
    }
    for (const std::int64_t edge : lengths_near(longer_, slack)) {
      const double cost = 1.1 + cost_of(edge);
      add_rounded(Bounds{{edge, edge}}, rules, half_up, cost);
      add_rounded(Bounds{{edge, edge}}, shrinking, half_up, cost + 1);
    }
    for (const std::int64_t width : lengths_near(widest_, slack))
      add_rounded(GivenSize{{width, 0}}, rules, half_up, 2 + cost_of(width), floor);
    for (const std::int64_t height : lengths_near(tallest_, slack))
      add_rounded(GivenSize{{0, height}}, rules, half_up, 2 + cost_of(height), floor);
  }

  void add_factors() {
    const auto& [from, to, slack] = estimates_.front();
    for (const double factor : factors_near((to.width + to.height) / (from.width + from.height))) {
      for (const auto& [rounding, cost] : every_rounding) {
        // Halving in integers is the usual way to write a factor.
        const double oddness = rounding == SizeRounding::floor ? 0.1 : cost;
        if (factor != 1) add({Factors{{factor}}, {rounding}}, oddness + oddness_of_factor(factor));
      }
    }
  }

  void add_thumbnails() {
    for (const std::int64_t edge : lengths_near(longer_, slack_ + 1))
      add_rule(1.7 + oddness_of_length(edge), "thumbnail,size=", edge);
    if (canvas_.width != canvas_.height)
      add_rule(2.5, "thumbnail,size=", canvas_.width, "x", canvas_.height);
  }

  /// The same ideas as people compute them in floats, which now and then gives another length.
  void add_own_arithmetic() {
    for (const std::int64_t edge : lengths_near(longer_, slack_ + 1)) {
      const double oddness = 1.1 + oddness_of_length(edge);
      add_rule(oddness + 0.35, "fit_floor,size=", edge);
      add_rule(oddness + 1.3, "fit_floor,enlarge=false,size=", edge);
      add_rule(oddness + 0.9, "tf_fit,size=", edge);
    }
    if (canvas_.width != canvas_.height) {
      for (const char* name : {"fit_floor", "tf_fit"})
        add_rule(2.5, name, ",size=", canvas_.width, "x", canvas_.height);
    }
    if (slack_ == 0) {
      const Size size{std::llround(widest_), std::llround(tallest_)};
      const std::string sides = concat(size.width, "x", size.height);
      add_rule(oddness_of_size(size) + 2.3, "pillow_fit,size=", sides);
      for (const double margin : {1.0, 1.25, 1.2, 1.1, 1.5}) {
        double oddness = oddness_of_size(size) + 2.5;
        for (const char* keys : {"", ",align=centres", ",align=corners", ",by=long"})
          add_rule(oddness += 0.1, "warp_fit,size=", sides, ",margin=", margin, keys);
      }
      add_rule(4, "higher_hrnet,edge=", std::llround(shorter_));
    }
    // The limit of 1333 for 800, with one rounding at the end.
    add_rule(2.6, "vilt,edge=800");
    add_rule(5, "east");
    for (const std::string& canvases : usual_buckets())
      add_rule(3, "buckets,canvases=", canvases, slack_ == 0 ? "" : ",cover=true");
  }

  /// Networks that align their corners want one more than a multiple of their stride.
  void add_strides() {
    double oddness = 4.5;
    for (const std::int64_t stride : {16, 32, 8}) {
      for (const char* snap : {"floor", "half_even", "ceil"})
        add_rule(oddness += 0.1, "scaled,plus=1,multiple=", stride, ",snap=", snap);
    }
  }

  /// The rule `scaled`, for what the flags cannot say.
  void add_scaled(std::int64_t multiple, double oddness) {
    const double reach = multiple == 1 ? 1 : static_cast<double>(multiple) + 1;
    for (const auto& [scaling, cost] : guess_scalings(estimates_, slack_ + reach, multiple)) {
      if (!fits({Ruled{SizeRule(scaling)}}, reach)) continue;
      for (const auto& [keys, more] : usual_roundings(multiple))
        add_rule(oddness + cost + more, scaling, keys);
    }
  }

  [[nodiscard]] bool could_be_multiples(std::int64_t multiple) const {
    const auto unit = static_cast<double>(multiple);
    return std::ranges::all_of(estimates_, [&](const SizeEstimate& one) {
      return std::abs(std::remainder(one.to.width, unit)) <= one.slack.width &&
             std::abs(std::remainder(one.to.height, unit)) <= one.slack.height &&
             std::max(one.slack.width, one.slack.height) < unit / 4;
    });
  }

  void add_multiples(std::int64_t multiple) {
    const double oddness = oddness_of_multiple(multiple);
    const SizeRules rules{.multiple = multiple};
    const double slack = slack_ + static_cast<double>(multiple);
    add_scaled(multiple, oddness);
    add_edges(slack, rules, oddness);
    add_budgets(multiple, oddness);
    for (const std::int64_t edge : lengths_near(longer_, slack)) {
      const double cost = oddness + 1.1 + oddness_of_length(edge);
      if (multiple == 32) add_rule(cost + 0.5, "pp_ocr_det,max_edge=4000,edge=", edge);
      add_rule(cost + 1.5, "pixtral,size=", edge, ",patch=", multiple);
    }
    for (const std::int64_t edge : lengths_near(shorter_, slack)) {
      const double cost = oddness + 1 + oddness_of_length(edge);
      add_rule(cost + 1, "dpt,keep_aspect=true,size=", edge, ",step=", multiple);
      add_rule(cost + 2.6, "vilt,edge=", edge, ",multiple=", multiple);
      add_rule(cost + 2.6, "textnet,edge=", edge, ",multiple=", multiple);
    }
  }

  void add_budgets(std::optional<std::int64_t> multiple, double oddness) {
    const std::int64_t unit = multiple.value_or(1);
    const double margin = slack_ + static_cast<double>(unit) + 1;
    const double least = area_ - (2 * slack_ * longer_);
    const double most = area_ + (margin * (2 * longer_ + margin));
    const auto consider = [&](std::int64_t pixels, double cost) {
      if (static_cast<double>(pixels) < least || static_cast<double>(pixels) > most) return;
      if (pixels < unit * unit) return;
      cost += oddness + 1.5;
      add({SameSize{}, {.multiple = multiple, .max_pixels = pixels}}, cost);
      add({SameSize{}, {.multiple = multiple, .min_pixels = pixels, .max_pixels = pixels}},
          cost + 1);
      if (pixels % (unit * unit) != 0 || !multiple) return;
      add_rule(cost + 1, "siglip2,multiple=", unit, ",max_patches=", pixels / unit / unit);
    };
    for (const std::int64_t side : lengths_near(std::sqrt(area_), 2 * margin))
      consider(side * side, 0.5 + oddness_of_length(side));
    for (const Size screen : {Size{640, 480}, {1024, 768}, {1280, 720}, {1920, 1080}})
      consider(screen.width * screen.height, 2);
    for (const int digits : {1, 2, 3})
      consider(std::llround(significant(most, digits)), 1 + (2 * digits));
    for (const int digits : {1, 2, 3})
      consider(std::llround(significant(area_, digits)), 1 + (2 * digits));
    // So many tokens.
    for (const std::int64_t count :
         lengths_near(area_ / static_cast<double>(unit * unit),
                      multiple ? (most - area_) / static_cast<double>(unit * unit) : 0)) {
      if (multiple) consider(count * unit * unit, oddness_of_length(count));
    }
  }

  std::span<const SizeEstimate> estimates_;
  Size canvas_;
  /// The largest of each over the estimates.
  double widest_ = 0;
  double tallest_ = 0;
  double shorter_ = 0;
  double longer_ = 0;
  double area_ = 0;
  double slack_ = 0;
  std::vector<SizeGuess> guesses_;
};

/// The plainest factor that gives an axis its length in every pair.
std::optional<double> plainest_factor(std::span<const std::pair<Shape, Shape>> shapes, int axis,
                                      SizeRounding rounding) {
  double lowest = 0;
  double highest = HUGE_VAL;
  const double below =
      rounding == SizeRounding::floor ? 0 : (rounding == SizeRounding::ceil ? 1 : 0.5);
  for (const auto& [from, to] : shapes) {
    const auto length = static_cast<double>(from[axis]);
    lowest = std::max(lowest, (static_cast<double>(to[axis]) - below) / length);
    highest = std::min(highest, (static_cast<double>(to[axis]) + 1 - below) / length);
  }
  const double middle = (lowest + highest) / 2;
  // One spacing over another.
  std::set<double> factors = factors_near(middle);
  for (const double spacing : spacings) {
    for (const int digits : {1, 2}) factors.insert(significant(middle * spacing, digits) / spacing);
  }
  std::erase_if(factors, [&](double factor) {
    return std::ranges::any_of(shapes, [&](const auto& pair) {
      return scaled_length(static_cast<double>(pair.first[axis]), factor, rounding) !=
             pair.second[axis];
    });
  });
  if (factors.empty()) return std::nullopt;
  return std::ranges::min(factors, {}, [&](double factor) {
    return std::pair(std::min(oddness_of_factor(factor), 11.0), std::abs(factor - middle));
  });
}

}  // namespace

double oddness_of_length(std::int64_t length) {
  if (std::ranges::count(famous_lengths, length) != 0) return 1;
  if (length % 32 == 0 || length % 100 == 0) return 2;
  if (length % 16 == 0 || length % 50 == 0 || length % 28 == 0) return 3;
  if (length % 8 == 0 || length % 10 == 0) return 4;
  return length % 2 == 0 ? 5 : 6;
}

double oddness_of_length(std::int64_t length, std::int64_t multiple) {
  return oddness_of_length(length) + (length % multiple == 0 ? 0 : 1);
}

double oddness_of_size(Size size) {
  return oddness_of_length(size.width) +
         (size.width == size.height ? 0 : oddness_of_length(size.height));
}

std::vector<std::int64_t> lengths_near(double estimate, double slack) {
  std::vector<std::int64_t> lengths;
  slack = std::min(slack, 300.0);
  const auto last = std::llround(std::floor(estimate + slack));
  for (auto length = std::max(std::llround(std::ceil(estimate - slack)), 1LL); length <= last;
       ++length) {
    if (std::abs(static_cast<double>(length) - estimate) <= 1.5 || oddness_of_length(length) <= 3)
      lengths.push_back(length);
  }
  return lengths;
}

double oddness_of_multiple(std::int64_t multiple) {
  const auto place = std::ranges::find(usual_multiples, multiple) - usual_multiples.begin();
  return 1.5 + (0.1 * static_cast<double>(place)) + (place > 5 ? 1.5 : 0);
}

std::vector<SizeGuess> guess_sizes(std::span<const SizeEstimate> estimates, Size canvas,
                                   Depth depth) {
  return SizeGuesser(estimates, canvas).guesses(depth);
}

const std::vector<std::string>& usual_buckets() {
  // Each list of widths, reversed, is that of the heights.
  const auto mirrored = [](const std::vector<int>& widths) {
    std::vector<std::string> sizes;
    sizes.reserve(widths.size());
    for (std::size_t k = 0; k < widths.size(); ++k)
      sizes.push_back(concat(widths[k], "x", widths[widths.size() - 1 - k]));
    return join(sizes, ":");
  };
  // SDXL, FLUX.1 Kontext and FramePack.
  static const std::vector<std::string> lists{
      mirrored({640, 768, 832, 896, 1024, 1152, 1216, 1344, 1536}),
      mirrored({672, 688, 720, 752, 800, 832, 880, 944, 1024, 1104, 1184, 1248, 1328, 1392, 1456,
                1504, 1568}),
      mirrored({416, 448, 480, 512, 544, 576, 608, 640, 672, 704, 768, 832, 864, 960})};
  return lists;
}

std::vector<SizeGuess> guess_lengths(std::span<const std::pair<Shape, Shape>> shapes,
                                     const std::vector<int>& axes) {
  std::vector<SizeGuess> guesses;
  const Shape& first = shapes.front().second;
  ListedLengths listed{{}, axes};
  std::set<std::int64_t> distinct;
  for (const int axis : axes) listed.lengths.push_back(*distinct.insert(first[axis]).first);
  const auto is_listed = [&](const auto& pair) {
    return std::ranges::all_of(axes, [&](int axis) { return pair.second[axis] == first[axis]; });
  };
  if (std::ranges::all_of(shapes, is_listed)) {
    if (std::ranges::all_of(shapes, [&](const auto& pair) { return pair.second == first; }))
      listed = {first};
    double oddness = 0;
    for (const std::int64_t length : distinct) oddness += oddness_of_length(length) - 1;
    guesses.push_back({{listed}, oddness});
  }
  for (const auto& [rounding, cost] : every_rounding) {
    std::vector<double> factors(first.size(), 1);
    std::set<double> typed;
    const bool fits = std::ranges::all_of(axes, [&](int axis) {
      const auto factor = plainest_factor(shapes, axis, rounding);
      if (factor) typed.insert(factors[axis] = *factor);
      return factor.has_value();
    });
    double oddness = cost;
    for (const double factor : typed) oddness += oddness_of_factor(factor) - 1;
    if (fits && !axes.empty()) guesses.push_back({{Factors{factors}, {rounding}}, oddness});
  }
  return guesses;
}

}  // namespace halfpixel::diagnosis
