// The proposers of clamps, and of a cast back to bytes.
#include <algorithm>
#include <cmath>

#include "analysis/identify/clamp_fit.hpp"
#include "analysis/identify/search.hpp"

namespace halfpixel::diagnosis {

/// A cast back to bytes, between the resize and the levels, leaves a miss of under one level. So
/// does a clamp, except where the filter overshoots.
void Search::plan_settling(const Reading& reading, bool with_kin) {
  using enum Candidate::Settling;
  if (reading.lead().input.dtype != DType::uint8) return;
  const std::vector<Attempt> best = trials_.leaders([&](const Candidate& one) {
    return one.scene->reading == &reading && one.method != nullptr;
  });
  if (best.empty()) return;
  const bool is_near = best.front().residual.rms <= std::abs(best.front().levels.of(0).gain);
  if (!is_near && (with_kin || handicapped(best.front()) > 0.3)) return;
  Candidate base = best.front().candidate;
  Methods methods = with_kin ? kin_of(base) : usual_;
  std::erase_if(methods, [&](const Method* method) {
    return method->changes > 3 ||
           std::ranges::count(usual_, method->framework, &Method::framework) == 0;
  });
  for (const bool clamps : {false, true}) {
    Methods some;
    std::ranges::copy_if(methods, std::back_inserter(some),
                         [&](const Method* method) { return method->overshoots() == clamps; });
    if (clamps && !base.clamp) base.clamp = {0, 255};
    for (const Candidate::Settling settling : {truncated, none, rounded}) {
      base.settling = settling;
      if ((is_near || clamps) && (!with_kin || settling == truncated)) plan_methods(base, some);
    }
  }
  if (is_near && !with_kin) queue_.add([this, &reading] { return other_truncations(reading); });
}

/// For the methods that came nearest with a truncation, what else decides its last bits.
Search::Candidates Search::other_truncations(const Reading& reading) {
  const std::vector<Attempt> best = trials_.leaders([&](const Candidate& one) {
    return one.scene->reading == &reading && one.settling == Candidate::Settling::truncated;
  });
  Candidates candidates;
  if (best.empty()) return candidates;
  Candidate base = best.front().candidate;
  base.cast.reset();
  for (const char* like : {"opencv", "pillow"}) {
    if (base.scene->color == Color::gray) candidates.emplace_back(base).gray = {.like = like};
  }
  base.settling = Candidate::Settling::truncated_from_unit;
  if (base.clamp) base.clamp = {0, 1};
  for (const Method* method : usual_) {
    if (method->family == base.method->family) base.offer_with(method, candidates);
  }
  return candidates;
}

/// Rounding tells a picture that was inverted before its resize from one that was inverted after.
void Search::plan_inversion(const Reading& reading) {
  const std::vector<Attempt> best = trials_.leaders(
      [&](const Candidate& one) { return one.scene->reading == &reading && one.has_one_resize(); });
  if (best.empty() || best.front().levels.of(0).gain > 0 ||
      reading.lead().input.dtype != DType::uint8)
    return;
  Candidate base = best.front().candidate;
  base.inverts = true;
  base.gray = {};
  plan_methods(base, usual_);
}

/// The ends of a clamp and the method are each found better once the other is near.
void Search::plan_clamps(int round) {
  // Where the first excerpt has no clamped sample, those without a clamp would hide the others.
  const std::vector<Attempt> best = trials_.leaders([&](const Candidate& one) {
    // A few of its outputs read most of a volume, which is too dear for a fit.
    const bool is_spline = one.method != nullptr && one.method->is_spline();
    return one.has_one_resize() && one.settling == Candidate::Settling::none &&
           (round == 0 || one.clamp) && !is_spline;
  });
  if (best.empty()) return;
  Candidates clamped = with_fitted_clamps(trials_, best.front(), budget_);
  // One that is further off than the clamp that leads has the wrong order.
  std::erase_if(clamped, [&](const Candidate& one) {
    return trials_.miss_of(one) > best.front().residual.rms;
  });
  Methods methods = usual_;
  std::ranges::copy_if(methods_, std::back_inserter(methods), [&](const Method* method) {
    return !options_.spacings.empty() && method->conventions.is_for_scans && method->changes == 0;
  });
  // Other methods only come near a spline's ends.
  Methods splines;
  std::ranges::copy_if(methods, std::back_inserter(splines), &Method::is_spline);
  for (const Candidate& one : clamped) {
    queue_.add([one] { return Candidates{one}; });
    plan_methods(one, methods);
    plan_methods(with_round_ends(one), splines);
  }
  if (!clamped.empty() && round < 2)
    plan(queue_.rank() + 1e-3, [this, round] { plan_clamps(round + 1); });
}

}  // namespace halfpixel::diagnosis
