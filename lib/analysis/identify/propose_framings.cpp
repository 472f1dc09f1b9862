// The proposers that vary where the output lies, and how its grey is made.
#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "analysis/identify/search.hpp"
#include "core/text.hpp"
#include "pipeline/ruled_box.hpp"

namespace halfpixel::diagnosis {
namespace {

/// The best of those that differ on the lead.
std::vector<const Fit*> distinct_fits(const Scene& scene, std::size_t count) {
  std::vector<const Fit*> fits;
  std::set<std::uint64_t> seen;
  for (const Fit& fit : *scene.fits) {
    if ((fits.size() < count || fit.is_whole) && seen.insert(fit.lead_signature).second)
      fits.push_back(&fit);
  }
  return fits;
}

/// Adds a candidate moved to another fit, if that has a framing for it.
void add_in(const Fit* fit, Candidate candidate, std::vector<Candidate>& candidates) {
  candidate.fit = fit;
  candidate.offer_with(candidate.method, candidates);
}

constexpr auto gray_libraries =
    std::to_array<std::string_view>({"", "pillow", "opencv", "torch", "skimage"});

std::vector<Graying> usual_grays() {
  constexpr auto lumas = std::to_array<std::array<double, 3>>(
      {{1, 1, 1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.2126, 0.7152, 0.0722}, {0.3, 0.59, 0.11}});
  std::vector<Graying> grays;
  for (const bool in_floats : {false, true}) {
    for (const bool is_last : {false, true}) {
      for (const std::string_view like : gray_libraries)
        grays.push_back({is_last, in_floats, false, like});
      // OpenCV's users now and then mistake the order of its channels.
      grays.push_back({is_last, in_floats, true});
      for (const auto& luma : lumas) grays.push_back({is_last, in_floats, false, "", luma});
    }
  }
  return grays;
}

/// The rule that gives a framework the factor for a resize's edge, in place of the lengths.
std::optional<SizeRule> as_factor(const step::Resize& resize) {
  if (resize.rules.set_a_size()) return std::nullopt;
  const auto* edge = std::get_if<ShortEdge>(&resize.geometry);
  const auto* bounds = std::get_if<Bounds>(&resize.geometry);
  if (edge != nullptr && resize.rules.enlarges) {
    const auto& [length, limit, rule] = *edge;
    return SizeRule(limit ? concat("faster_rcnn,edge=", length, ",max_edge=", *limit)
                          : concat("short_factor,edge=", length));
  }
  if (const auto* given = std::get_if<GivenSize>(&resize.geometry);
      given != nullptr && resize.rules.enlarges) {
    if (given->size.width == 0) return SizeRule(concat("height_factor,edge=", given->size.height));
    if (given->size.height == 0) return SizeRule(concat("width_factor,edge=", given->size.width));
  }
  if (bounds == nullptr || bounds->covers || bounds->size.width != bounds->size.height)
    return std::nullopt;
  return SizeRule(concat("long_factor,edge=", bounds->size.width,
                         resize.rules.enlarges ? "" : ",enlarge=false"));
}

/// A fit's framings with such rules, apart where they give a pair different factors.
std::vector<Fit> with_edge_factors(const Fit& fit, std::span<const Sighting> sightings) {
  std::map<std::vector<double>, std::vector<Framing>> groups;
  for (const Framing& framing : fit.framings) {
    const step::Resize* resize = framing.last_resize();
    try {
      const auto rule = resize != nullptr ? as_factor(*resize) : std::nullopt;
      if (!rule) continue;
      std::vector<double> factors;
      for (const Sighting& sighting : sightings) {
        const Size from = placed(sighting.start, framing.steps).value().resized_from.value();
        factors.push_back(rule->factor(from).value());
      }
      groups[factors].push_back(framing.resized_by({Ruled{*rule}}));
    } catch (const Error&) {
      // A length is beyond what rules take.
      continue;
    }
  }
  std::vector<Fit> fits;
  for (auto& [factors, framings] : groups) {
    if (std::ranges::count(factors, factors.front()) == std::ssize(factors)) {
      Framing fixed = framings.front().resized_by({Factors{{factors.front()}}});
      fixed.oddness += 2;
      framings.push_back(std::move(fixed));
      std::ranges::stable_sort(framings, {}, &Framing::oddness);
    }
    fits.push_back({.framings = framings, .distance = fit.distance, .is_whole = fit.is_whole});
  }
  return fits;
}

}  // namespace

std::optional<Candidate> Search::leader(const Reading* reading) {
  const std::vector<Attempt> best = trials_.leaders([&](const Candidate& one) {
    return one.has_one_resize() && (reading == nullptr || one.scene->reading == reading);
  });
  return best.empty() ? std::nullopt : std::optional(best.front().candidate);
}

bool Search::leads(const Reading& reading) {
  const auto least = [&](bool is_own) {
    const std::vector<Attempt> best = trials_.leaders(
        [&](const Candidate& one) { return (one.scene->reading == &reading) == is_own; });
    return best.empty() ? HUGE_VAL : best.front().residual.rms;
  };
  return least(true) < 0.95 * least(false);
}

Search::Candidates Search::sketches(const std::vector<Scene>& scenes) const {
  Candidates candidates;
  for (const Scene& scene : scenes) {
    const std::size_t count = scene.is_picture() ? sketch_count : usual_.size();
    for (const Fit* fit : distinct_fits(scene, 2)) {
      if (scene.given.roi.empty() && scene.given.box.empty()) add_in(fit, {&scene}, candidates);
      for (const Method* method : std::span(usual_).first(count))
        add_in(fit, {.scene = &scene, .method = method}, candidates);
    }
  }
  return candidates;
}

Search::Candidates Search::neighbours(const Reading& reading) {
  std::vector<Attempt> best = trials_.leaders([&](const Candidate& one) {
    return one.scene->reading == &reading && one.method != nullptr;
  });
  best.resize(std::min<std::size_t>(best.size(), 2));
  Candidates candidates;
  for (const Attempt& attempt : best) {
    const Scene& scene = *attempt.candidate.scene;
    for (const Fit* fit : distinct_fits(scene, &attempt == best.data() ? 120 : 12)) {
      add_in(fit, {&scene}, candidates);
      add_in(fit, attempt.candidate, candidates);
    }
  }
  return candidates;
}

Search::Candidates Search::siblings_of(const Candidates& near_hits) const {
  Candidates candidates;
  for (const Candidate& hit :
       std::span(near_hits).first(std::min<std::size_t>(near_hits.size(), 3))) {
    const auto add_among = [&](const auto& fits) {
      for (const Fit& fit : fits) {
        if (&fit != hit.fit && fit.lead_signature == hit.fit->lead_signature)
          add_in(&fit, hit, candidates);
      }
    };
    if (hit.fit->lead_signature == 0) continue;
    hit.has_one_resize() ? add_among(*hit.scene->fits) : add_among(further_fits_);
  }
  return candidates;
}

Search::Candidates Search::other_grays(const Reading& reading) {
  std::vector<Attempt> best =
      trials_.leaders([&](const Candidate& one) { return one.scene->reading == &reading; });
  if (best.empty() || best.front().candidate.scene->color != Color::gray) return {};
  // These are dear, and another reader needs them only if it comes nearer.
  if (!reading.reader.empty() && !leads(reading)) return {};
  best.resize(std::min<std::size_t>(best.size(), 3));
  // Rounding in another order hides the method, and most take a library's own grey.
  Candidates candidates;
  Candidate last = best.front().candidate;
  last.gray = {.is_last = true};
  last.cast.reset();
  for (const Method* method : usual_) last.offer_with(method, candidates);
  for (const Graying& gray : usual_grays()) {
    for (const Attempt& attempt : best) candidates.emplace_back(attempt.candidate).gray = gray;
  }
  // The grey may be another library's than the method's.
  plan(queue_.rank(), [this, &reading] {
    Candidate base = leader(&reading).value();
    for (const std::string_view like : gray_libraries) {
      base.gray.like = like;
      if (like.empty() || base.gray.luma == Graying{}.luma) plan_methods(base, usual_);
    }
  });
  return candidates;
}

/// Readers differ so little that only the right method tells them apart.
Search::Candidates Search::other_readings() {
  Candidates candidates;
  for (const Attempt& attempt : trials_.leaders(&Candidate::has_one_resize)) {
    const Candidate& best = attempt.candidate;
    for (const Scene& scene : scenes_ | std::views::join) {
      const auto fit = std::ranges::find(*scene.fits, best.fit->signature, &Fit::signature);
      if (!scene.is_picture() || !scene.is_like(*best.scene) || fit == scene.fits->end()) continue;
      Candidate moved = best;
      moved.scene = &scene;
      add_in(&*fit, moved, candidates);
    }
  }
  return candidates;
}

/// Few libraries read a region, so the methods that lead elsewhere say nothing of these fits.
void Search::plan_boxes(const std::vector<Scene>& scenes) {
  Methods methods;
  std::ranges::copy_if(usual_, std::back_inserter(methods),
                       [](const Method* method) { return method->framework->takes_box; });
  for (const Scene& scene : scenes) {
    for (const Fit& fit : *scene.fits) {
      const step::Resize* resize = fit.framings.front().last_resize();
      if (resize != nullptr && picks_box(resize->geometry)) plan_methods({&scene, &fit}, methods);
    }
  }
}

void Search::plan_edge_factors(const Reading& reading) {
  std::optional<Candidate> base = leader(&reading);
  if (!base || !base->scene->is_picture()) return;
  const Scene& scene = *base->scene;
  std::vector<Fit> fits;
  for (const Fit& fit : *scene.fits) {
    if (&fit == base->fit || &fit - scene.fits->data() < 8)
      std::ranges::move(with_edge_factors(fit, scene.sightings), std::back_inserter(fits));
  }
  std::ranges::stable_sort(fits, {}, &Fit::cost);
  fits.resize(std::min<std::size_t>(fits.size(), 4));
  Methods methods;
  std::ranges::copy_if(usual_, std::back_inserter(methods), [](const Method* method) {
    return method->framework->name == "opencv" || method->framework->name == "torch";
  });
  for (Fit& fit : fits) {
    base->fit = &further_fits_.emplace_back(std::move(fit));
    plan_methods(*base, methods);
  }
}

}  // namespace halfpixel::diagnosis
