#include "halfpixel/identify.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>

#include "analysis/identify/filter_fit.hpp"
#include "analysis/identify/number_fit.hpp"
#include "analysis/identify/scale_fit.hpp"
#include "analysis/identify/scout.hpp"
#include "analysis/identify/search.hpp"
#include "analysis/measure/sweep.hpp"
#include "core/for_each.hpp"
#include "core/text.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel {
namespace {

using namespace diagnosis;

/// A result is close when its error is below this share of the output's standard deviation.
constexpr double close_residual = 0.25;

std::vector<const Method*> chosen_methods(const IdentifyOptions& options) {
  std::vector<const Framework*> chosen(frameworks().begin(), frameworks().end());
  chosen.push_back(nullptr);
  std::vector<const Framework*> named;
  named.reserve(options.frameworks.size());
  for (const std::string& name : options.frameworks) {
    named.push_back(lower_case(name) == "native" ? nullptr : &find_framework(name));
  }
  std::erase_if(chosen, [&](const Framework* one) {
    return !named.empty() && std::ranges::count(named, one) == 0;
  });
  for_each_index(chosen.size(), options.threads, [&](std::size_t k) { methods_of(chosen[k]); });
  std::vector<const Method*> methods;
  for (const Framework* framework : chosen) {
    for (const Method& method : methods_of(framework)) methods.push_back(&method);
  }
  return methods;
}

/// The mean difference between an input's elements and those a little further on.
double roughness(const Example& example) {
  const Tensor& input = example.input;
  // A multiple of every usual count of channels.
  const std::int64_t gap = std::min<std::int64_t>(12, input.size() - 1);
  double total = 0;
  for (const std::int32_t at :
       spread_indices(0, std::min<std::int64_t>(input.size() - gap, INT32_MAX), 1000)) {
    const double step = std::abs(input.at(at + gap) - input.at(at));
    if (std::isfinite(step)) total += std::sqrt(step);
  }
  return total;
}

/// Whether an input reaches an end of its type, where a filter's overshoot is cut off.
bool saturates(const Example& example) {
  const auto [lowest, highest] = range_of(example.input.dtype());
  return example.range.lowest == lowest || example.range.highest == highest;
}

std::vector<std::string> words_of(const Flags& flags, bool unturned) {
  std::vector<std::string> words;
  for (const auto& [name, value] : flags) {
    words.push_back(concat(value == "false" ? "--no-" : "--", name));
    if (value != "true" && value != "false") words.push_back(value);
  }
  if (unturned) words.emplace_back("--no-orient");
  return words;
}

class Identifier {
 public:
  Identifier(const std::vector<Example>& examples, const IdentifyOptions& options)
      : examples_(examples),
        options_(options),
        lead_(*std::ranges::max_element(examples, {}, roughness)),
        search_(examples, lead_, options),
        methods_(chosen_methods(options)),
        whole_(whole_scenes(lead_.pair, options)),
        is_small_(lead_.is_small()) {}

  Identification run() && {
    search();
    if (!found()) try_fill();
    // A factor and a number are each found better once the other is near.
    for (int round = 0; round < (is_small_ ? 2 : 1) && !found(); ++round) {
      if (!try_numbers()) break;
    }
    Identification result;
    if (search_.exact().empty()) {
      describe_nearest(result);
    } else {
      list_ties(result);
    }
    return result;
  }

 private:
  [[nodiscard]] bool found() const { return !search_.exact().empty(); }

  /// Pairs that the lead's scenes fit.
  [[nodiscard]] std::vector<const Example*> like_the_lead() const {
    std::vector<const Example*> alike;
    for (const Example& example : examples_) {
      if (example.input.shape() == lead_.input.shape() &&
          example.output.shape() == lead_.output.shape() &&
          example.unturned.has_value() == lead_.unturned.has_value()) {
        alike.push_back(&example);
      }
    }
    return alike;
  }

  [[nodiscard]] bool is_whole(const Scene& scene) const {
    return scene.is_whole(scene.output_of(lead_.pair));
  }

  /// By at most one pixel on each axis, as rounding a scaled length down does.
  [[nodiscard]] bool barely_crops(const Scene& scene) const {
    const Shape shape = scene.output_of(lead_.pair).shape;
    return std::ranges::all_of(scene.resized_axes, [&](int axis) {
      return scene.resized[axis] == shape[axis] || scene.resized[axis] == shape[axis] + 1;
    });
  }

  /// Nothing surrounds the resize.
  [[nodiscard]] bool is_plain(const Scene& scene) const {
    return scene.color == Color::keep && !scene.unturned && is_whole(scene) &&
           std::ranges::is_sorted(scene.output_axes);
  }

  /// So few pixels can be matched by chance.
  [[nodiscard]] bool is_tiny(const Scene& scene) const {
    std::int64_t pixels = 1;
    for (const int axis : scene.resized_axes) pixels *= scene.resized[axis];
    return pixels <= 150;
  }

  /// The scenes that the scouts favour, and those that they cannot judge.
  std::vector<const Scene*> likely_scenes() {
    const Example* smooth =
        std::ranges::min(like_the_lead(), {}, [](const Example* one) { return roughness(*one); });
    scouted_ = scout(whole_, smooth->pair, lead_.pair, options_);
    std::vector<const Scene*> scenes;
    bool has_whole = false;
    for (const auto& [scene, unexplained] : scouted_) {
      const double best = scouted_.front().unexplained;
      const bool stands_out = scenes.size() < 3 && unexplained < std::min(1.3 * best + 1e-6, 0.9);
      // A resize by a factor looks like a slight crop.
      const bool may_be_scaled =
          unexplained < (20 * best) + 0.01 || barely_crops(scouted_.front().scene);
      if (stands_out || (is_whole(scene) && !has_whole && may_be_scaled)) {
        scenes.push_back(&scene);
        has_whole = has_whole || is_whole(scene);
      }
    }
    for (const Scene& scene : whole_) {
      const bool is_picture = scene.resized_axes.size() == 2 && scene.axis_of('H') != no_axis;
      if (!is_picture && (scene.layout != "DHW" || scenes.empty())) scenes.push_back(&scene);
    }
    return scenes;
  }

  void search() {
    if (whole_.empty()) return;
    // A small input is cheap to search, and gives the scouts little to go by.
    const Scene* plain = is_small_ && is_plain(whole_.front()) ? &whole_.front() : nullptr;
    if (plain != nullptr) try_scene(*plain);
    std::vector<const Scene*> scenes = found() ? std::vector<const Scene*>{} : likely_scenes();
    for (const Scene* scene : scenes) {
      const bool was_tried = plain != nullptr && is_plain(*scene) && scene->layout == plain->layout;
      if (!found() && !was_tried) try_scene(*scene);
    }
    std::erase_if(scenes, [&](const Scene* scene) { return !is_whole(*scene); });
    if (plain != nullptr && (scenes.empty() || is_plain(*scenes.front()) || is_tiny(*plain))) {
      // Where a crop matched, a factor may tie with it: nearest at 1.01 drops the last pixel.
      const bool by_size = found() && search_.exact().front().scene == plain;
      const bool is_copy = found() && search_.exact().front().residual.largest == 0 && !by_size &&
                           search_.exact().size() > 20;
      if (!found() || by_size || is_copy || is_tiny(*plain))
        try_scales(*plain, !by_size || is_tiny(*plain));
    } else if (!found() && !scenes.empty()) {
      try_scales(*scenes.front(), true);
    }
  }

  /// No cast before the resize, and then those that the types suggest.
  void try_with_casts(const Scene& scene, const Flags& geometry,
                      const std::vector<const Method*>& methods) {
    const std::vector<const Method*> hopeful = search_.try_methods(scene, geometry, methods);
    if (geometry == scene.geometry) hopeful_[&scene] = hopeful;
    const DType from = lead_.input.dtype();
    const DType to = lead_.output.dtype();
    // Some frameworks make floats of their own accord, which ties with casting first.
    const bool may_tie = is_float(to) && !is_float(from) &&
                         std::ranges::all_of(search_.exact(), [](const Attempt& one) {
                           return is_float(one.dtype);
                         });
    if (from != DType::float32 && (!found() || may_tie)) {
      search_.try_methods(scene, geometry + Flags{{"cast", "float32"}}, hopeful);
    }
    if (to != from && to != DType::float32 && !found()) {
      search_.try_methods(scene, geometry + Flags{{"cast", to_text(to)}}, hopeful);
    }
  }

  /// What a region reads beyond the input is filled in, and that shows in a corner.
  void try_geometry(const Scene& scene, const Flags& geometry,
                    const std::vector<const Method*>& methods) {
    try_with_casts(scene, geometry, methods);
    if (options_.roi.empty()) return;
    for (const double fill :
         std::set{lead_.output.at(0), lead_.output.at(lead_.output.size() - 1)}) {
      if (fill != 0 && std::isfinite(fill))
        try_with_casts(scene, geometry + Flags{{"fill", to_text(fill)}}, methods);
    }
  }

  void try_scene(const Scene& scene) { try_geometry(scene, scene.geometry, methods_); }

  void try_fill() {
    if (const auto attempt = with_fitted_fill(search_, lead_)) {
      search_.try_methods(*attempt->scene, attempt->before, methods_);
    }
  }

  /// A number such as a cubic's coefficient may have any value. The nearest miss tells which.
  bool try_numbers() {
    const std::vector<Attempt> nearest = search_.nearest();
    const auto tuned = fit_number(search_, nearest, methods_);
    if (!tuned) return false;
    methods_.clear();
    for (const Method& method : tuned->methods) methods_.push_back(&tuned_.emplace_back(method));
    try_scene(*tuned->scene);
    if (!found() && tuned->scene != &whole_.front() && is_small_) try_scene(whole_.front());
    if (is_whole(*tuned->scene)) try_scales(*tuned->scene, !found());
    return true;
  }

  void try_scales(const Scene& scene, bool fits) {
    const View output = scene.output_of(lead_.pair);
    for (const Flags& geometry : round_scales(scene, scene.input_of(lead_.pair), output)) {
      try_geometry(scene, geometry, methods_);
    }
    if (found() && !is_small_) return;
    const Request base = search_.request_of(search_.scene_flags(scene));
    // Where the factor moves samples by most of a pixel, nearness by size says little.
    const bool looks_cropped = !scouted_.empty() && !is_whole(scouted_.front().scene) &&
                               barely_crops(scouted_.front().scene);
    const auto try_against = [&](const View& target) {
      for (const auto& [geometry, methods] : guess_scales(
               scene, base, scene.input_of(lead_.pair), target,
               is_small_ || looks_cropped ? methods_ : hopeful_[&scene], fits, options_.threads)) {
        try_geometry(scene, geometry, methods);
        if (found() && !is_small_) break;
      }
    };
    const Attempt* nearest = search_.leading();
    const bool has_levels = nearest != nullptr && nearest->levels.of(0).gain != 1 &&
                            nearest->scene->layout == scene.layout;
    if (has_levels) try_against(nearest->levels.undone(Tensor(output), scene.axis_of('C')).view());
    // Levels can stand in for a factor among a few pixels, or only undo a framework's own range.
    if (!has_levels || !found()) try_against(output);
    if (found() || !is_small_ || is_float(lead_.output.dtype())) return;
    if (const auto geometry = polished_scale(search_, search_.nearest()))
      try_geometry(scene, *geometry, methods_);
  }

  [[nodiscard]] Match match_of(const Attempt& attempt) const {
    const Flags flags = search_.flags_of(attempt);
    const Method& method = *attempt.method;
    Match match{"native",
                {},
                attempt.residual.largest,
                words_of(flags, attempt.scene->unturned),
                search_.request_of(flags)};
    if (method.framework != nullptr) {
      match.profile = method.profile;
      match.evidence = name_of(Profile(method.profile).mode_entry().evidence);
    }
    return match;
  }

  void list_ties(Identification& result) const {
    std::vector<Attempt> ties = search_.exact();
    std::ranges::stable_sort(ties, {}, [&](const Attempt& one) {
      const bool is_off_a_level = !is_float(one.dtype) && one.residual.largest > 1e-4;
      const auto rank =
          std::ranges::find(frameworks(), one.method->framework) - frameworks().begin();
      return std::tuple(is_off_a_level, rank, one.method->changes);
    });
    result.verdict = Identification::Verdict::exact;
    for (const Attempt& attempt : ties) result.matches.push_back(match_of(attempt));
    result.split = splitting_sizes(*ties.front().scene, result.matches);
  }

  /// Of the core sweep, the sizes at which the first match parts from the most others.
  [[nodiscard]] std::optional<Sizes> splitting_sizes(const Scene& scene,
                                                     const std::vector<Match>& matches) const {
    if (scene.layout.empty() || matches.size() < 2) return std::nullopt;
    const int channel_axis = scene.axis_of('C');
    const Form form{
        scene.layout, options_.image,
        channel_axis == no_axis ? 1 : std::min<std::int64_t>(scene.resized[channel_axis], 5)};
    const auto recipe_at = [&](const Match& match, const SizeChange& change) {
      const DType dtype = match.request.cast.value_or(lead_.input.dtype());
      return try_recipe(form.sized(match.request, change.to), {dtype, form.shape_of(change.from)});
    };
    std::optional<Sizes> best;
    int most = 0;
    for (const SizeChange& change : core_sweep()) {
      auto first = recipe_at(matches.front(), change);
      if (!first) continue;
      Yardstick yardstick(std::move(*first), 1);
      int parting = 0;
      for (const std::int32_t k : spread_indices(1, std::ssize(matches) - 1, 24)) {
        const auto other = recipe_at(matches[k], change);
        if (!other || other->input != yardstick.recipe().input) continue;
        const Difference difference = yardstick.compare(*other);
        if (difference.verdict == Translation::Verdict::different || difference.share_off > 0)
          ++parting;
      }
      if (parting > most) std::tie(best, most) = std::pair(sizes_of(yardstick.recipe()), parting);
    }
    return best;
  }

  void describe_nearest(Identification& result) {
    std::vector<Attempt> nearest;
    for (Attempt& attempt : search_.nearest()) {
      const auto is_repeat = [&](const Attempt& other) { return other.method == attempt.method; };
      if (nearest.size() < 3 && std::ranges::none_of(nearest, is_repeat) &&
          search_.measure(attempt)) {
        nearest.push_back(std::move(attempt));
      }
    }
    if (nearest.empty()) return;
    std::ranges::stable_sort(nearest, {}, [](const Attempt& one) { return one.residual.rms; });
    double spread = 0;
    for (const Example& example : examples_) {
      spread = std::hypot(spread, standard_deviation(example.output) / std::sqrt(examples_.size()));
    }
    result.residual = nearest.front().residual.rms / spread;
    if (*result.residual < close_residual) {
      result.verdict = Identification::Verdict::close;
      for (const Attempt& attempt : nearest) result.matches.push_back(match_of(attempt));
    }
    result.measured = measured(nearest.front());
  }

  [[nodiscard]] std::vector<AxisMeasurement> measured(const Attempt& nearest) const {
    std::vector<const Example*> examples = like_the_lead();
    const auto is_cut_off = [](const Example* example) { return saturates(*example); };
    if (!std::ranges::all_of(examples, is_cut_off)) std::erase_if(examples, is_cut_off);
    examples.resize(std::min<std::size_t>(examples.size(), 4));

    const Scene& scene = *nearest.scene;
    const View input = scene.input_of(lead_.pair);
    const auto recipe_of = [&](const Flags& flags) {
      return without_views(make_recipe(search_.request_of(flags), {input.dtype, input.shape}));
    };
    const Flags centred = Flags{{"mode", "nearest"}} + scene.geometry + search_.scene_flags(scene);
    return measure_filter(examples, nearest, recipe_of(search_.flags_of(nearest)),
                          recipe_of(centred).maps);
  }

  const std::vector<Example>& examples_;
  const IdentifyOptions& options_;
  /// The pair with the most detail.
  const Example& lead_;
  Search search_;
  std::vector<const Method*> methods_;
  /// For each scene, the methods that came near by size.
  std::map<const Scene*, std::vector<const Method*>> hopeful_;
  std::deque<Method> tuned_;
  std::vector<Scene> whole_;
  std::vector<ScoutedScene> scouted_;
  bool is_small_;
};

}  // namespace

std::string_view name_of(Identification::Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"exact", "close", "none"};
  return names.at(static_cast<std::size_t>(verdict));
}

Identification identify(std::span<const ResizePair> pairs, const IdentifyOptions& options) {
  if (pairs.empty()) fail("there is no pair of an input and an output to identify");
  std::vector<Example> examples;
  for (const ResizePair& pair : pairs) {
    for (const View* view : {&pair.input, &pair.output}) {
      if (view->shape.empty() || element_count(view->shape) == 0) {
        fail("the ", view == &pair.input ? "input" : "output", " is empty: its shape is ",
             view->shape);
      }
    }
    examples.emplace_back(pair);
  }
  // A wrong layout or region is the caller's mistake, not a failure to match.
  const View& input = pairs.front().input;
  make_recipe({.layout = options.layout,
               .roi = options.roi,
               .box = options.box,
               .mode = Mode::nearest,
               .image = options.image},
              {input.dtype, input.shape});
  const std::vector<Example> calm = without_spikes(examples);
  if (calm.empty()) return Identifier(examples, options).run();
  Identification result = Identifier(calm, options).run();
  if (result.verdict == Identification::Verdict::exact) return result;
  // A spline carries a spike further than the NaN that stands for it. Short of an exact match, the
  // spikes would only make every method look close.
  Identification whole = Identifier(examples, options).run();
  return whole.verdict == Identification::Verdict::exact ? whole : result;
}

Identification identify(const View& input, const View& output, const IdentifyOptions& options) {
  const std::array pairs{ResizePair{input, output}};
  return identify(pairs, options);
}

}  // namespace halfpixel
