#include "analysis/diff/diagnose.hpp"

#include <algorithm>

#include "analysis/diff/arrangement.hpp"
#include "analysis/diff/causes.hpp"
#include "analysis/measure/closeness.hpp"
#include "analysis/measure/metrics.hpp"
#include "analysis/measure/ordinary.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

/// |b - a| at some thousands of places.
struct Gaps {
  Samples all;
  /// Those that a deep border does not reach.
  Samples central;

  /// The share of the tiles with some detail in which every value is equal.
  double untouched = 0;

  explicit Gaps(const Sides& sides) {
    std::vector<bool> has_detail(sides.spots().size());
    std::vector<bool> differs(has_detail.size());
    for (int channel = 0; channel < sides.channels(); ++channel) {
      const std::vector<BlockPair> tiles = sides.tiles(channel, 0);
      for (std::size_t k = 0; k < tiles.size(); ++k) {
        const Samples& a = tiles[k].a.values;
        const Samples& b = tiles[k].b.values;
        differs[k] = differs[k] || a != b;
        has_detail[k] = has_detail[k] || std::ranges::count(a, a.front()) != std::ssize(a);
        const bool is_central = sides.spots()[k].is_central();
        tiles[k].for_each_inside({3, 3, 3}, [&](std::int64_t offset, const Triple&) {
          all.push_back(std::abs(b[offset] - a[offset]));
          if (is_central) central.push_back(all.back());
        });
      }
    }
    const auto detailed = static_cast<double>(std::ranges::count(has_detail, true));
    for (std::size_t k = 0; k < differs.size(); ++k) {
      untouched += has_detail[k] && !differs[k] ? 1 / detailed : 0;
    }
  }

  static double share_above(const Samples& gaps, double tolerance) {
    const auto count = std::ranges::count_if(gaps, [&](double gap) { return gap > tolerance; });
    return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(gaps.size(), 1));
  }

  /// Their mean in units of `spread`, with none above 1: a value is no more than wholly wrong.
  [[nodiscard]] double size(double spread) const {
    double sum = 0;
    for (const double gap : all) sum += gap < spread ? gap / spread : gap > 0 ? 1 : 0;
    return sum / static_cast<double>(all.size());
  }

  /// No cause that acts on the whole picture leaves so much of it as it was.
  [[nodiscard]] bool is_patchy() const { return untouched > 0.4; }

  /// Whether the difference could be rounding, a border, or a few lines.
  [[nodiscard]] bool may_be_local(const Tolerances& tolerances) const {
    return share_above(central, tolerances.perhaps_rounding) < 0.002 ||
           share_above(all, tolerances.exact) < 0.3;
  }
};

/// What remains of a difference of size `whole` besides one of size `part` that owes it nothing.
double size_besides(double whole, double part) {
  return std::sqrt(std::max((whole * whole) - (part * part), 0.01 * whole * whole));
}

Finding unknown_finding(bool is_alone) {
  return {Cause::other,
          is_alone ? "No known cause explains the difference."
                   : "Some of the difference has no known cause.",
          "Given the input, 'halfpixel identify' says which resize made each side."};
}

class Investigation {
 public:
  Investigation(Sides sides, const Closeness& close)
      : sides_(std::move(sides)),
        promised_(close.promised),
        span_(close.ordinary.highest - close.ordinary.lowest) {}

  [[nodiscard]] Tolerances tolerances() const {
    const auto is_fine = [](DType dtype) { return is_float(dtype) || size_of(dtype) > 1; };
    const bool has_floats = is_fine(sides_.a.planes.dtype()) || is_fine(sides_.b.planes.dtype());
    const double quantum = sides_.quantum();
    // A fitted line is not exact, and the side that was scaled may have been rounded again.
    const double fitted = std::max({1.75 * quantum, 4 * rounding_share * sides_.spread(),
                                    1e-6 * std::abs(sides_.a.channels[0].mean)});
    const double exact = is_scaled_ ? fitted : 4 * promised_;
    const double surely = std::max(1.25 * quantum, exact);
    return {exact, surely,
            std::max({surely, 2.01 * quantum, has_floats ? rounding_share * span_ : 0})};
  }

  Diagnosis run() && {
    Gaps gaps(sides_);
    std::optional<Remainder> remainder = local_remainder(gaps);
    // On a smooth picture, a shift can be as small as rounding.
    const bool is_closed =
        remainder && !remainder->is_widespread &&
        (!remainder->finding || Gaps::share_above(gaps.central, tolerances().surely_rounding) == 0);
    // Swapped channels leave the grey parts of a picture as they were.
    if (!is_closed && (!gaps.is_patchy() || lies_in_place(sides_)) && undo_what_can_be()) {
      gaps = Gaps(sides_.motion.is_whole() ? sides_ : sides_.thinned());
      remainder = local_remainder(gaps);
    }
    if (remainder && !remainder->is_widespread) {
      if (const auto faint = find_faint_softness(gaps, *remainder)) {
        add(*faint, gaps.size(sides_.spread()));
        add_loud_border();
      } else if (remainder->finding) {
        add(*remainder->finding, in_spreads(remainder->size));
      }
    } else if (const auto clipped = find_clipping(gaps)) {
      add(*clipped, gaps.size(sides_.spread()));
    } else if (gaps.is_patchy() && sides_.skips_items() && !result_.findings.empty()) {
      result_.findings.back().explanation += " That holds only for some items of the batch.";
    } else if (gaps.is_patchy()) {
      add({Cause::other, "Some parts of the picture differ, and others are equal."},
          gaps.size(sides_.spread()));
    } else {
      explain_widespread(gaps.size(sides_.spread()));
    }
    return std::move(result_);
  }

  Sides corrected() && {
    undo_what_can_be();
    return std::move(sides_);
  }

 private:
  void add(Finding finding, double size) {
    finding.share = size;
    result_.findings.push_back(std::move(finding));
  }

  [[nodiscard]] double in_spreads(double size) const {
    return sides_.spread() > 0 ? size / sides_.spread() : size;
  }

  [[nodiscard]] std::optional<Remainder> local_remainder(const Gaps& gaps) const {
    if (!sides_.motion.is_whole() || !gaps.may_be_local(tolerances())) return {};
    return survey(sides_, tolerances());
  }

  /// On a smooth picture another filter moves most values by no more than rounding would, and the
  /// rest can lie anywhere. Unlike rounding, it follows the picture's detail.
  [[nodiscard]] std::optional<Finding> find_faint_softness(const Gaps& gaps,
                                                           const Remainder& remainder) const {
    const bool differs_inside = Gaps::share_above(gaps.central, 0.7 * sides_.quantum()) > 0.01;
    if (!remainder.may_be_softness || !differs_inside) return {};
    const auto texture = texture_of(sides_);
    auto finding = texture ? find_softness(sides_, *texture, false) : std::nullopt;
    return finding && finding->cause != Cause::other ? finding : std::nullopt;
  }

  void add_loud_border() {
    if (const auto border = find_loud_border(sides_, tolerances())) {
      add(border->finding, in_spreads(border->size));
    }
  }

  /// The sides agree once the floats are held to the range of the other side's integers.
  [[nodiscard]] std::optional<Finding> find_clipping(const Gaps& gaps) const {
    const bool a_is_clipped = !is_float(sides_.a.planes.dtype());
    if (a_is_clipped != is_float(sides_.b.planes.dtype()) || is_scaled_ ||
        !sides_.motion.is_whole() ||
        Gaps::share_above(gaps.all, tolerances().perhaps_rounding) > 0.2) {
      return {};
    }
    Sides held = sides_;
    const ValueRange range = range_of((a_is_clipped ? held.a : held.b).planes.dtype());
    for (SideChannel& channel : (a_is_clipped ? held.b : held.a).channels) channel.limits = range;
    const Remainder rest = survey(held, tolerances());
    if (rest.is_widespread || (rest.finding && rest.finding->cause != Cause::rounding)) return {};
    return Finding{Cause::other,
                   concat(a_is_clipped ? "B" : "A", " overshoots ", range.lowest, "..",
                          range.highest, " where ", a_is_clipped ? "A" : "B", " is clipped to it."),
                   "Cubic and Lanczos filters overshoot at edges. Clip the floats too."};
  }

  /// The shift comes first, as it can be fitted whatever the channels' order and range.
  bool undo_what_can_be(bool may_shift = true) {
    ShiftFit shift = may_shift && !lies_in_place(sides_) ? fit_shift(sides_, true) : ShiftFit{};
    // Halving the chroma moves it, and the mean of the channels a little with it.
    if (shift.is_sure && shift.motion.reach() < 0.2 && find_chroma_loss(sides_)) shift = {};
    const Sides given = sides_;
    if (shift.is_sure) sides_.motion = shift.motion;
    const std::optional<Finding> mixed = find_mixed_colours(sides_);
    const auto order = mixed ? std::nullopt : find_channel_order(sides_);
    if (order) sides_ = order->undone;
    LevelFit levels = mixed ? LevelFit{} : fit_levels(sides_);
    if (may_shift && levels.range && !shift.is_sure && !order) {
      // On a ramp, a shift is also an offset. Between two resizes, a small shift is likelier.
      const ShiftFit plain = fit_shift(sides_, false);
      if (plain.is_sure && plain.explained > 0.95 && plain.motion.reach() <= 2) {
        shift = plain;
        levels = {};
        sides_.motion = plain.motion;
      }
    }
    lasting_ = mixed ? mixed : shift.turn ? shift.turn : levels.curve;
    is_scaled_ = levels.range.has_value();
    if (is_scaled_) sides_ = levels.range->undone;
    if (!is_scaled_ && !order && !shift.is_sure) return false;

    // Each cause's size is that of the difference when it alone is not undone.
    const double spread = sides_.spread();
    const auto size_of_gaps = [&](const Sides& own) { return Gaps(own.thinned()).size(spread); };
    const double left = size_of_gaps(sides_);
    Sides still = sides_;
    still.motion = {};
    const double unshifted = shift.is_sure ? size_of_gaps(still) : left;
    if (unshifted < 0.3 * left) {
      // A border or the channels' own ranges misled the fit.
      sides_ = given;
      return undo_what_can_be(false);
    }
    const auto add_undone = [&](const Finding& finding, const Sides& without) {
      add(finding, size_besides(size_of_gaps(without), left));
    };
    if (is_scaled_) {
      Sides without = order ? order->undone : given;
      without.motion = sides_.motion;
      add_undone(levels.range->finding, without);
    }
    if (order) {
      Sides without = sides_;
      for (int k = 0; k < sides_.channels(); ++k) {
        without.a.channels[k] = sides_.a.channels[sides_.b.channels[k].index];
      }
      add_undone(order->finding, without);
    }
    if (shift.is_sure) {
      add(shift_finding(shift.motion), size_besides(unshifted, left));
      const auto& [offset, growth] = shift.motion;
      result_.shift = {offset[2],       offset[1], growth[2], growth[1],
                       shift.explained, offset[0], growth[0]};
    }
    return true;
  }

  /// One side shows the picture larger, which makes it softer whatever the filters are.
  [[nodiscard]] bool is_zoomed() const {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      const double growth = std::abs(sides_.motion.growth[axis]);
      return growth > std::max(4.0, 0.1 * static_cast<double>(sides_.lengths()[axis]));
    });
  }

  void explain_widespread(double size) {
    const auto compression = find_compression(sides_);
    std::optional<Finding> rest = lasting_ ? lasting_ : find_chroma_loss(sides_);
    if (const auto texture = rest || is_zoomed() ? std::nullopt : texture_of(sides_)) {
      rest = find_softness(sides_, *texture, compression.has_value());
    }
    // Samples that were taken at other places hold other fine detail, which is the shift's doing.
    if (!rest && !compression && sides_.motion.is_whole()) {
      rest = unknown_finding(result_.findings.empty());
    }
    // Neither can be undone, so they get equal shares.
    const double each = rest && compression ? size / 2 : size;
    if (rest) add(*rest, each);
    if (compression) add(*compression, each);
    add_loud_border();
  }

  Sides sides_;
  double promised_;
  double span_;
  bool is_scaled_ = false;
  /// A cause that is not undone, and beside which softness cannot be judged.
  std::optional<Finding> lasting_;
  Diagnosis result_;
};

/// An array of three axes is taken for channels, unless its content has moved along them.
std::optional<Sides> as_shifted_volume(const View& a, const View& b, std::string_view layout) {
  std::string axes(layout);
  const std::size_t axis = axes.find('C');
  if (axis == std::string::npos || axes.find('D') != std::string::npos || a.shape[axis] < 6)
    return {};
  axes[axis] = 'D';
  const Sides sides(a, b, axes);
  const ShiftFit fit = fit_shift(sides, true);
  const bool has_moved = fit.is_sure && fit.explained > 0.5 && fit.motion.reach(0) >= 0.1;
  return has_moved ? std::optional(sides) : std::nullopt;
}

/// One side holds a value far beyond its others, and the other side holds none.
std::optional<Finding> find_lone_outlier(const Sides& sides) {
  const auto outlier_of = [](const Side& side) -> std::optional<double> {
    if (size_of(side.planes.dtype()) == 1) return {};
    double reach = 0;
    for (const SideChannel& channel : side.channels) {
      reach = std::max(reach, magnitude_of(channel.fences));
    }
    const auto [lowest, highest] = finite_range(side.planes);
    const double extreme = -lowest > highest ? lowest : highest;
    return std::abs(extreme) > 2 * reach ? std::optional(extreme) : std::nullopt;
  };
  const auto in_a = outlier_of(sides.a);
  const auto in_b = outlier_of(sides.b);
  if (in_a.has_value() == in_b.has_value()) return {};
  return Finding{Cause::other,
                 concat(in_a ? "A" : "B", " holds a value far beyond its others, ",
                        brief(in_a ? *in_a : *in_b), ", and ", in_a ? "B" : "A", " holds none."),
                 "Check for an overflow, a division by nearly zero, or a mark of missing data.",
                 1 / static_cast<double>(sides.a.planes.count() * sides.a.planes.height() *
                                         sides.a.planes.width())};
}

}  // namespace

Diagnosis diagnose(const View& a, const View& b, std::string_view layout, bool is_guessed,
                   double largest) {
  if (largest == 0) return {{{Cause::identical, "Every value is equal."}}};
  const Closeness close = closeness(a, b, layout, largest);
  if (close.agrees) {
    return {{{Cause::identical,
              concat("The values agree to float accuracy: those that are not equal differ only in "
                     "their last digits, by at most ",
                     brief(largest), "."),
              concat("Sums in another order differ this much; ", accepting_flag(largest),
                     " accepts it.")}}};
  }

  Sides sides(a, b, layout);
  if (auto volume = is_guessed ? as_shifted_volume(a, b, layout) : std::nullopt) sides = *volume;
  Investigation investigation(sides, close);
  if (close.worst <= investigation.tolerances().surely_rounding) {
    return {{rounding_finding(largest)}};
  }
  if (const auto turned = find_rearrangement(a, b, layout)) {
    const double apart = measure(turned->a, turned->b, {.layout = std::string(layout)}).max_abs;
    Diagnosis result = diagnose(turned->a, turned->b, layout, is_guessed, apart);
    std::erase_if(result.findings,
                  [](const Finding& one) { return one.cause == Cause::identical; });
    result.findings.insert(result.findings.begin(), turned->finding);
    return result;
  }

  Diagnosis result = std::move(investigation).run();
  std::vector<Finding>& findings = result.findings;
  if (const auto outlier = find_lone_outlier(sides)) {
    // It says more than a count of pixels does, and is no border even if it lies in a corner.
    const auto is_same = [&](const Finding& one) { return one.share <= 8 * outlier->share; };
    std::erase_if(findings, is_same);
    findings.push_back(*outlier);
  }
  if (findings.empty()) findings.push_back(unknown_finding(true));
  return result;
}

Sides corrected_sides(const View& a, const View& b, std::string_view layout, double largest) {
  return Investigation(Sides(a, b, layout), closeness(a, b, layout, largest)).corrected();
}

Finding settle(std::vector<Finding>& findings) {
  double total = 0;
  for (Finding& finding : findings) {
    if (!(finding.share > 0)) finding.share = 0;
    total += finding.share;
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::share);
  Finding all{findings.front().cause};
  for (Finding& finding : findings) {
    finding.share = total > 0 ? finding.share / total : 1 / static_cast<double>(findings.size());
    all.explanation += concat(all.explanation.empty() ? "" : " ", finding.explanation);
    all.fix += concat(all.fix.empty() || finding.fix.empty() ? "" : " ", finding.fix);
  }
  all.share = findings.front().share;
  return all;
}

}  // namespace halfpixel::causes
