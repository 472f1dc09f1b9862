// The proposers of resizes by factors and by spacings.
#include <algorithm>
#include <array>
#include <cmath>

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

}  // namespace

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

}  // namespace halfpixel::diagnosis
