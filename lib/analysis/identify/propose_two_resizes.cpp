// The proposers of two resizes, where nothing but their filters shows the size between them.
#include <algorithm>
#include <ranges>
#include <set>

#include "analysis/identify/search.hpp"

namespace halfpixel::diagnosis {
namespace {

bool has_two_resizes(const Candidate& candidate) { return !candidate.has_one_resize(); }

bool may_have_two_resizes(const Scene& scene) {
  if (!scene.is_picture() || !scene.sightings.front().location || !scene.given.box.empty() ||
      !scene.given.roi.empty())
    return false;
  // A first resize by its shorter side would blow a thin input up.
  const auto [width, height] = scene.sightings.front().start.extent();
  return std::max(width, height) <= 8 * std::min(width, height);
}

/// The crop or the pad that a single resize follows, unless the whole picture lies as near.
std::optional<Framing> window_before(const Candidate& candidate) {
  const std::vector<step::Any>& steps = candidate.framing->steps;
  const Fit* whole = candidate.scene->whole_fit();
  if (steps.size() != 2 || !std::holds_alternative<step::Resize>(steps[1]) ||
      (whole != nullptr && whole->distance < 1))
    return std::nullopt;
  return Framing{{steps[0]}, 2};
}

}  // namespace

void Search::plan_two_resizes() {
  const std::vector<Attempt> best = trials_.leaders(&Candidate::has_one_resize);
  // Two resizes never come very near one. They come near it, unless it cannot lie where they do.
  if (best.empty() || handicapped(best.front()) < 1e-3) return;
  const Scene& scene = *best.front().candidate.scene;
  if (!may_have_two_resizes(scene)) return;
  if (handicapped(best.front()) > 0.4 && scene.sightings.front().location->misfit > 0.004) return;

  const Fit* whole = scene.whole_fit();
  std::vector<Fit> all =
      fit_two_resizes(scene.sightings, {}, whole != nullptr && whole->distance < 0.3);
  if (const auto window = window_before(best.front().candidate)) {
    std::ranges::move(fit_two_resizes(scene.sightings, *window, true), std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &Fit::cost);
  }
  std::vector<const Fit*> fits;
  std::set<std::uint64_t> seen;
  for (Fit& fit : all) {
    const Fit& kept = further_fits_.emplace_back(std::move(fit));
    if (seen.insert(kept.lead_signature).second) fits.push_back(&kept);
  }
  const std::vector<SketchOfTwo> sketches =
      sketch_two_resizes(scene, fits, sketching_work, budget_, options_.threads);
  // The nearest single resize may have made up for the other with another reader's errors.
  std::vector<const Scene*> scenes{&scene};
  const auto twin = std::ranges::find_if(scenes_.front(),
                                         [&](const Scene& other) { return other.is_like(scene); });
  if (!scene.reading->reader.empty() && twin != scenes_.front().end()) scenes.push_back(&*twin);
  for (const Scene* one : scenes)
    queue_.add([candidates = candidates_for({one}, sketches)] { return candidates; });

  const double rank = queue_.rank();
  queue_.add(rank + 1e-3, [this] { return other_methods_of_two(3); });
  if (scene.color == Color::gray) {
    queue_.add(rank + 5e-4, [this] { return other_grays_of_two(); });
    queue_.add(rank + 2e-3, [this, &scene] { return other_grays(*scene.reading); });
  }
  plan(rank + 3e-3, [this] {
    const std::vector<Attempt> leaders = trials_.leaders(has_two_resizes);
    if (!leaders.empty()) plan_methods(leaders.front().candidate, usual_);
  });
}

/// Each sketch with the methods that its filters stand for, on the input's type and on floats.
Search::Candidates Search::candidates_for(const Candidate& base,
                                          std::span<const SketchOfTwo> sketches) const {
  const auto usual = [&](std::string_view profile) {
    return *std::ranges::find(usual_, Profile(profile).text(), &Method::profile);
  };
  const Example& lead = base.scene->lead();
  const bool may_cast = is_float(lead.output.dtype) && !is_float(lead.input.dtype);
  Candidates candidates;
  for (const auto& [fit, first, last] : sketches) {
    Candidate candidate = base;
    candidate.fit = fit;
    candidate.first_method = usual(first->on_bytes);
    candidate.offer_with(usual(last->on_bytes), candidates);
    if (!may_cast || last->on_floats.empty()) continue;
    candidate.cast = DType::float32;
    candidate.casts_late = true;
    candidate.offer_with(usual(last->on_floats), candidates);
    if (first->on_floats.empty()) continue;
    candidate.casts_late = false;
    candidate.first_method = usual(first->on_floats);
    candidate.offer_with(usual(last->on_floats), candidates);
  }
  return candidates;
}

/// The nearest misses with their grey made between the resizes, or by a reader.
Search::Candidates Search::other_grays_of_two() {
  Candidates candidates;
  for (const Attempt& attempt : trials_.leaders(has_two_resizes)) {
    const Scene& own = *attempt.candidate.scene;
    if (own.color != Color::gray) continue;
    const Method& first = *attempt.candidate.first_method;
    candidates.emplace_back(attempt.candidate).gray = {.like = first.framework->name,
                                                       .is_between = true};
    Candidate plain = attempt.candidate;
    plain.cast.reset();
    plain.casts_late = false;
    for (const Method* method : {plain.method, plain.first_method}) {
      plain.method = method;
      candidates.emplace_back(plain).gray = {.is_between = true};
      for (const Scene& scene : scenes_ | std::views::join) {
        if (scene.layout == "HW" && scene.out_layout == own.out_layout)
          candidates.emplace_back(plain).scene = &scene;
      }
    }
  }
  return candidates;
}

/// For the nearest `count` fits of two resizes, other methods for the first, the last and both.
Search::Candidates Search::other_methods_of_two(std::size_t count) {
  Candidates candidates;
  std::set<const Fit*> seen;
  for (const Attempt& attempt : trials_.leaders(has_two_resizes)) {
    if (seen.size() == count || !seen.insert(attempt.candidate.fit).second) continue;
    for (const Method* method : usual_) {
      const std::string_view library = method->framework->name;
      if (count > 1 && library != "pillow" && library != "opencv") continue;
      attempt.candidate.offer_with(method, candidates);
      Candidate candidate = attempt.candidate;
      candidate.first_method = method;
      candidates.push_back(candidate);
      candidate.offer_with(method, candidates);
    }
  }
  return candidates;
}

}  // namespace halfpixel::diagnosis
