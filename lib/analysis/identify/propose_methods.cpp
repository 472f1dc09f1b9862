// The proposers that vary the method, the cast before it and its numbers.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "analysis/identify/endings.hpp"
#include "analysis/identify/number_fit.hpp"
#include "analysis/identify/search.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Of the input, before its resize.
std::set<DType> likely_casts(const Scene& scene) {
  const DType from = scene.lead().input.dtype;
  const DType to = scene.lead().output.dtype;
  // The last bits of floats show only where they are truncated.
  const bool may_truncate = !is_float(to) && from == DType::float32;
  std::set casts{may_truncate ? DType::float64 : DType::float32, to};
  // Whole numbers in floats are a scan's own integers, which were only stored that way.
  const Tensor& values = scene.more.values;
  const auto is_whole = [&](std::int64_t at) { return values.at(at) == std::rint(values.at(at)); };
  if (is_float(from) && is_float(to) &&
      std::ranges::all_of(std::views::iota(std::int64_t{0}, values.size()), is_whole))
    casts.insert(DType::int16);
  casts.erase(from);
  return casts;
}

}  // namespace

void Search::plan_methods(Candidate base, const Methods& methods) {
  if (base.fit == nullptr) return;
  const std::optional<DType> known_cast = base.cast;
  base.ending = {};
  base.cast.reset();
  base.casts_late = false;
  const auto plain = std::make_shared<Candidates>();
  for (const Method* method : methods) base.offer_with(method, *plain);
  if (!options_.roi.empty() || !options_.box.empty()) {
    for (std::vector<double>& fill : corner_fills(*base.scene)) {
      base.edge_fill = std::move(fill);
      for (const Method* method : methods) base.offer_with(method, *plain);
    }
  }
  queue_.add([plain] { return *plain; });

  const Example& lead = base.scene->lead();
  for (const DType cast : likely_casts(*base.scene)) {
    // Some frameworks make floats of their own accord, which ties with casting first.
    const bool may_tie = cast == DType::float32 && !is_float(lead.input.dtype);
    queue_.add([=, this] {
      Candidates candidates;
      if (found() && cast != known_cast && !(may_tie && trials_.exact().front().resizes_floats()))
        return candidates;
      for (const Candidate& candidate : *plain) {
        if (!trials_.is_hopeful(candidate)) continue;
        Candidate with_cast = candidate;
        with_cast.cast = cast;
        candidates.push_back(with_cast);
        with_cast.casts_late = true;
        if (candidate.first_method != nullptr) candidates.push_back(with_cast);
      }
      return candidates;
    });
  }
}

/// For the best fit, and those next to it that are nearly as near.
void Search::plan_usual_methods(const Reading& reading, std::size_t most_fits) {
  const std::vector<Attempt> best = trials_.leaders(
      [&](const Candidate& one) { return one.has_one_resize() && one.scene->reading == &reading; });
  std::set<const Fit*> fits;
  for (const Attempt& attempt : best) {
    if (fits.size() == most_fits || handicapped(attempt) > 1.3 * handicapped(best.front())) break;
    if (fits.insert(attempt.candidate.fit).second) plan_methods(attempt.candidate, usual_);
  }
}

/// On a large input, the methods of those families whose usual ones came near.
Search::Methods Search::kin_of(const Candidate& base) const {
  if (is_small() || base.method == nullptr) return methods_;
  std::set<Family> families{base.method->family};
  Candidate plain = base;
  plain.cast.reset();
  for (const Method* method : usual_) {
    const auto candidate = plain.with(method);
    if (candidate && trials_.came_near(*candidate)) families.insert(method->family);
  }
  Methods kin;
  std::ranges::copy_if(methods_, std::back_inserter(kin), [&](const Method* method) {
    return method->changes == 0 || families.contains(method->family);
  });
  return kin;
}

void Search::plan_kin() {
  // A few pixels say little of which miss is nearest.
  const Scene* plain = plain_scene();
  const std::optional<Candidate> base = leader();
  if (plain != nullptr && (is_small() || !base))
    plan_methods({plain, plain->whole_fit()}, methods_);
  if (!base) return;
  plan_methods(*base, kin_of(*base));
}

void Search::plan_kin_again() {
  if (!leader()) return;
  queue_.add([this] { return neighbours(*leader()->scene->reading); });
  plan(queue_.rank() + 0.1, [this] {
    if (const Candidate best = leader().value(); best.method != nullptr)
      plan_methods(best, kin_of(best));
  });
}

/// Crops and pads by a pixel can lead the search away from a plain resize by a rare method.
void Search::plan_rare_methods() {
  const std::vector<Attempt> best = trials_.leaders([](const Candidate& one) {
    return one.fit == one.scene->whole_fit() && one.method != nullptr && !one.clamp &&
           one.settling == Candidate::Settling::none;
  });
  if (best.empty() || best.front().candidate.fit->distance > 1) return;
  const Candidate& base = best.front().candidate;
  // A few at a time, so that the plainer ones also get their casts before the work runs out.
  constexpr std::size_t each = 100;
  for (const Methods& methods : {kin_of(base), methods_}) {
    for (std::size_t first = 0; first < methods.size(); first += each) {
      const auto some = std::span(methods).subspan(first, std::min(each, methods.size() - first));
      plan_methods(base, {some.begin(), some.end()});
    }
  }
}

void Search::plan_the_rest() {
  const std::optional<Candidate> base = leader();
  if (base) plan_methods(*base, methods_);
  for (const Scene& scene : scenes_.front()) {
    // Sketches tell pictures' colours apart, unless they have too few pixels.
    if (!scene.is_picture() || scene.lead().output.size() < 500 || !base)
      plan_methods({&scene, scene.whole_fit()}, methods_);
  }
}

/// A number such as a cubic's coefficient may have any value. The nearest miss tells which, and a
/// factor and a number are each found better once the other is near.
void Search::plan_number(int rounds) {
  const auto tuned = fit_number(trials_, methods_);
  if (!tuned) return;
  const Methods others = std::exchange(methods_, {});
  for (const Method& method : tuned->methods)
    methods_.push_back(&further_methods_.emplace_back(method));
  const Scene& scene = *tuned->start.scene;
  plan_methods(tuned->start, methods_);
  plan_methods({&scene, scene.whole_fit()}, methods_);
  const double rank = queue_.rank();
  if (tuned->start.fit->is_whole) plan(rank + 0.01, [this, &scene] { plan_factors(scene, true); });
  if (rounds > 1) plan(rank + 0.1, [this, rounds] { plan_number(rounds - 1); });
  plan(rank + 0.5, [this, others] { methods_ = others; });
}

}  // namespace halfpixel::diagnosis
