// The proposers that vary the method, the cast before it, its factors and its numbers.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/identify/clamp_fit.hpp"
#include "analysis/identify/endings.hpp"
#include "analysis/identify/number_fit.hpp"
#include "analysis/identify/scale_fit.hpp"
#include "analysis/identify/search.hpp"

namespace halfpixel::diagnosis {

namespace {

/// Whether one factor could give every pair its lengths on these axes.
bool share_a_factor(const Scene& scene, std::span<const int> axes) {
  double lowest = 0;
  double highest = HUGE_VAL;
  for (const Example& example : scene.reading->examples) {
    for (const int axis : axes) {
      const auto from = static_cast<double>(example.input.shape[axis]);
      const auto to = static_cast<double>(scene.output_of(example).shape[axis]);
      lowest = std::max(lowest, (to - 1) / from);
      highest = std::min(highest, (to + 1) / from);
    }
  }
  return lowest < highest;
}

/// With a factor for each axis.
bool could_be_scaled(const Scene& scene) {
  return std::ranges::all_of(scene.resized_axes,
                             [&](const int& axis) { return share_a_factor(scene, {&axis, 1}); });
}

/// A factor moves samples by less than a pixel of the output.
bool is_near_a_factor(const Candidate& leader) {
  const Fit* whole = leader.scene->whole_fit();
  return whole == nullptr ? !leader.scene->is_picture() || leader.fit->distance > 0.1
                          : whole->distance < 1.5;
}

/// A few of its outputs read most of a volume, which is too dear for a fit.
bool is_spline(const Method* method) {
  if (method == nullptr || method->framework == nullptr) return false;
  constexpr auto libraries = std::to_array<std::string_view>({"scipy", "skimage", "itk", "nnunet"});
  return std::ranges::count(libraries, method->framework->name) != 0 &&
         method->family != Family::nearest && method->family != Family::linear;
}

bool overshoots(const Method& method) {
  return method.family == Family::cubic || method.family == Family::lanczos;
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

  // The last bits of floats show only where they are truncated.
  const Example& lead = base.scene->lead();
  const bool may_truncate = !is_float(lead.output.dtype) && lead.input.dtype == DType::float32;
  for (const DType cast :
       std::set{may_truncate ? DType::float64 : DType::float32, lead.output.dtype}) {
    if (cast == lead.input.dtype) continue;
    // Some frameworks make floats of their own accord, which ties with casting first.
    const bool may_tie = cast == DType::float32 && !is_float(lead.input.dtype);
    queue_.add([=, this] {
      Candidates candidates;
      if (found() && cast != known_cast && !(may_tie && is_float(trials_.exact().front().dtype)))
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

const Scene* Search::plain_scene() const {
  return scenes_.front().empty() ? nullptr : scenes_.front().data();
}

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
                         [&](const Method* method) { return overshoots(*method) == clamps; });
    if (clamps && !base.clamp) base.clamp = {0, 255};
    for (const Candidate::Settling settling : {truncated, none, rounded}) {
      base.settling = settling;
      if ((is_near || clamps) && (!with_kin || settling == truncated)) plan_methods(base, some);
    }
  }
}

/// The ends of a clamp and the method are each found better once the other is near.
void Search::plan_clamps(int round) {
  // Where the first excerpt has no clamped sample, those without a clamp would hide the others.
  const std::vector<Attempt> best = trials_.leaders([&](const Candidate& one) {
    return one.has_one_resize() && one.settling == Candidate::Settling::none &&
           (round == 0 || one.clamp) && !is_spline(one.method);
  });
  if (best.empty()) return;
  Candidates clamped = with_fitted_clamps(trials_, best.front(), budget_);
  // One that is further off than the clamp that leads has the wrong order.
  std::erase_if(clamped, [&](const Candidate& one) {
    return trials_.miss_of(one) > best.front().residual.rms;
  });
  Methods methods = usual_;
  // ITK has no usual method, but is usual for scans.
  std::ranges::copy_if(methods_, std::back_inserter(methods), [&](const Method* method) {
    return !options_.spacings.empty() && method->profile.starts_with("itk") && method->changes == 0;
  });
  // Other methods only come near a spline's ends.
  Methods splines;
  std::ranges::copy_if(methods, std::back_inserter(splines), is_spline);
  for (const Candidate& one : clamped) {
    queue_.add([one] { return Candidates{one}; });
    plan_methods(one, methods);
    plan_methods(with_round_ends(one), splines);
  }
  if (!clamped.empty() && round < 2)
    plan(queue_.rank() + 1e-3, [this, round] { plan_clamps(round + 1); });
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
  // Hardly anything is found this late.
  constexpr std::int64_t last_work = 300'000'000;
  budget_.allow(std::min(budget_.left(), last_work));
  const std::optional<Candidate> base = leader();
  if (base) plan_methods(*base, methods_);
  for (const Scene& scene : scenes_.front()) {
    // Sketches tell pictures' colours apart, unless they have too few pixels.
    if (!scene.is_picture() || scene.lead().output.size() < 500 || !base)
      plan_methods({&scene, scene.whole_fit()}, methods_);
  }
}

void Search::plan_resize(const Scene& scene, const step::Resize& resize, const Methods& methods) {
  const Framing framing{{resize}, 12};
  auto fit = std::ranges::find_if(
      further_fits_, [&](const Fit& one) { return one.framings.front().steps == framing.steps; });
  const Fit* own = fit != further_fits_.end()
                       ? &*fit
                       : &further_fits_.emplace_back(Fit{.framings = {framing}, .is_whole = true});
  plan_methods({&scene, own}, methods);
}

/// A voxel size gives each scan lengths of its own.
void Search::plan_spacings(int most_changes) {
  using enum SizeRounding;
  const Scene* scene = plain_scene();
  if (scene == nullptr) return;
  const auto gives_shapes = [&](const step::Resize& resize) {
    Request request = scene->given;
    resize.to(request);
    request.mode = Mode::nearest;
    return std::ranges::all_of(scene->reading->examples, [&](const Example& example) {
      const auto recipe = verifier_.recipe_of(example.on_its_grid(request), example.input);
      return recipe && recipe->output.shape == scene->output_of(example).shape;
    });
  };
  // Those that read a file's grid have no usual method, so the plainest of every library leads.
  Methods methods = methods_;
  std::erase_if(methods, [&](const Method* method) { return method->changes > most_changes; });
  std::ranges::stable_sort(methods, {}, &Method::changes);
  for (const std::vector<double>& spacing : options_.spacings) {
    const step::Resize plain{Spacing{spacing}};
    const std::array<step::Resize, 4> resizes{{plain,
                                               {plain.geometry, {floor}},
                                               {plain.geometry, {ceil}},
                                               {plain.geometry, {half_even}}}};
    const auto* const fitting = std::ranges::find_if(resizes, gives_shapes);
    if (fitting == resizes.end()) continue;
    // A library may round in that way of its own accord.
    plan_resize(*scene, plain, methods);
    if (fitting != resizes.data()) plan_resize(*scene, *fitting, methods);
  }
}

/// On a large input these are cheap beside the rare methods.
void Search::plan_round_factors(const Reading& reading) {
  const std::optional<Candidate> base = leader(&reading);
  if (!base || is_small() || !could_be_scaled(*base->scene)) return;
  const Scene& scene = *base->scene;
  for (const Geometry& geometry :
       round_scales(scene, scene.lead().input, scene.output_of(scene.lead())))
    plan_resize(scene, {geometry}, usual_);
}

/// Any one factor for all axes, before the other readers and the rare methods use up the work.
void Search::plan_usual_factors() {
  const std::optional<Candidate> base = leader();
  if (base && !is_small() && share_a_factor(*base->scene, base->scene->resized_axes) &&
      is_near_a_factor(*base))
    plan_factors(*base->scene, true, usual_);
}

void Search::plan_factors(const Scene& scene, bool fits) {
  Methods methods = methods_;
  if (!is_small()) {
    const std::optional<Candidate> base = leader(scene.reading);
    if (base) methods = kin_of(*base);
    if (!scene.reading->is_small())
      std::erase_if(methods, [](const Method* method) { return method->changes > 2; });
  }
  plan_factors(scene, fits, methods);
}

void Search::plan_factors(const Scene& scene, bool fits, const Methods& methods) {
  const Example& lead = scene.lead();
  const View output = scene.output_of(lead);
  if (scene.spreads_gray || !could_be_scaled(scene)) return;
  // A fit plans each method some hundred times.
  std::int64_t lengths = 0;
  for (const int axis : scene.resized_axes)
    lengths += std::max(lead.input.shape[axis], output.shape[axis]);
  fits = fits && budget_.affords(150'000 * lengths);
  if (fits) budget_.spend(100'000 * lengths);
  for (const Geometry& geometry : round_scales(scene, lead.input, output))
    plan_resize(scene, {geometry}, methods);

  const auto plan_against = [=, this, &scene, &lead](const View& target) {
    Request base = scene.given;
    base.color = scene.color;
    for (const ScaleGuess& guess :
         guess_scales(scene, base, lead.input, target, methods, fits, options_.threads))
      plan_resize(scene, {guess.geometry}, guess.methods);
  };
  plan(queue_.rank(), [=, this, &scene] {
    const std::vector<Attempt> best =
        found() ? trials_.exact()
                : trials_.leaders([&](const Candidate& one) { return one.scene == &scene; });
    const bool has_levels = !best.empty() && best.front().levels.of(0).gain != 1;
    if (has_levels)
      plan_against(best.front().levels.undone(Tensor(output), scene.axis_of('C')).view());
    // Levels can stand in for a factor among a few pixels, or only undo a framework's own range.
    if (!has_levels || is_small() || !is_float(output.dtype)) plan_against(output);
  });
  if (!is_small() || is_float(lead.output.dtype) || found()) return;
  plan(queue_.rank() + 1e-3, [this, &scene] {
    if (found()) return;
    if (const auto factors = polished_scale(trials_, verifier_))
      plan_resize(scene, {*factors}, methods_);
  });
}

void Search::plan_factors() {
  const std::optional<Candidate> base = leader();
  const Scene* plain = plain_scene();
  if (plain != nullptr && (is_small() || !base)) plan_factors(*plain, true);
  if (!base || (is_small() && base->scene == plain)) return;
  if (is_near_a_factor(*base)) plan_factors(*base->scene, true);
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
