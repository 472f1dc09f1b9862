#include "halfpixel/identify.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/identify/filter_fit.hpp"
#include "analysis/identify/search.hpp"
#include "analysis/identify/undetermined.hpp"
#include "core/text.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel {
namespace diagnosis {
namespace {

/// A result is close when its error is below this share of the output's standard deviation.
constexpr double close_residual = 0.25;

Match match_of(const Request& request, const Reading& reading, double max_abs) {
  Match match{"native",      {}, max_abs, words_of(request, reading), request, reading.unturned,
              reading.reader};
  const Pipeline pipeline = lower(request);
  std::vector<std::string> profiles;
  std::optional<Evidence> weakest;
  for (const step::Resize* resize : pipeline.all<step::Resize>()) {
    if (!resize->resamples()) continue;
    const std::string profile = resize->like.empty() ? "native" : resize->like;
    if (profiles.empty() || profiles.back() != profile) profiles.push_back(profile);
    if (!resize->like.empty())
      weakest = std::max(weakest, {Profile(profile).mode_entry().evidence});
  }
  if (!profiles.empty()) match.profile = join(profiles, " then ");
  if (weakest) match.evidence = name_of(*weakest);
  return match;
}

Match match_of(const Attempt& attempt) {
  return match_of(attempt.candidate.request(), *attempt.candidate.scene->reading,
                  attempt.residual.largest);
}

Match match_of(const NamedMatch& named) {
  Match match = match_of(named.request, *named.reading, named.max_abs);
  match.name = named.known->name;
  match.preset = named.known->preset;
  if (match.preset.empty()) return match;
  match.overrides = named.overrides;
  match.args = words_of(named.overrides, *named.reading);
  match.args.insert(match.args.begin(), {"--preset", match.preset});
  return match;
}

/// Whether the rest of a pipeline points to its method's library.
bool is_at_home(const Attempt& tie) {
  const Scene& scene = *tie.candidate.scene;
  const Method& method = *tie.candidate.method;
  if (method.framework == nullptr || !method.is_usual) return false;
  if (!scene.reading->reader.empty())
    return scene.reading->reader.starts_with(method.framework->name);
  if (is_float(scene.lead().input.dtype) || !tie.resizes_floats()) return false;
  // Floats made of integers tie in many libraries.
  const bool has_planes = scene.out_layout.find("CH") != std::string::npos;
  return has_planes ? method.framework->name.starts_with("torch")
                    : tie.residual.largest == 0 && !tie.candidate.cast;
}

auto order_of(const Attempt& tie) {
  const Method* method = tie.candidate.method;
  const std::ptrdiff_t scene = tie.candidate.scene->rank;
  if (method == nullptr)
    return std::tuple(false, scene, false, false, false, std::ptrdiff_t{-1}, 0);
  const bool is_off_a_level = !is_float(tie.dtype) && tie.residual.largest > 1e-4;
  // Those who resample a volume seldom round its lengths themselves.
  const bool needs_rounding = !tie.candidate.scene->is_picture() && !tie.candidate.hands_factor &&
                              tie.candidate.factors() != nullptr &&
                              tie.candidate.framing->last_resize()->rules.rounding;
  const auto rank = std::ranges::find(frameworks(), method->framework) - frameworks().begin();
  return std::tuple(is_off_a_level, scene, !is_at_home(tie), !method->is_usual, needs_rounding,
                    rank, method->changes);
}

Identification ties_of(Search& search) {
  Identification result{Identification::Verdict::exact};
  std::vector<Attempt> ties = search.trials().exact();
  std::ranges::stable_sort(ties, {}, order_of);
  for (const NamedMatch& named : search.named()) result.matches.push_back(match_of(named));
  for (const Attempt& attempt : ties) result.matches.push_back(match_of(attempt));
  if (ties.empty()) return result;
  result.split = splitting_sizes(ties);
  result.undetermined = undetermined_by(result.matches.front().request, ties);
  return result;
}

Identification nearest_of(Search& search) {
  Identification result;
  std::vector<Attempt> nearest;
  for (Attempt& attempt : search.trials().nearest()) {
    const Candidate& candidate = attempt.candidate;
    const auto is_repeat = [&](const Attempt& other) {
      return other.candidate.method == candidate.method;
    };
    if (nearest.size() == 3 || std::ranges::any_of(nearest, is_repeat)) continue;
    if (const auto residual =
            search.verifier().measure(candidate.request(), *candidate.scene->reading)) {
      attempt.residual = *residual;
      nearest.push_back(std::move(attempt));
    }
  }
  if (nearest.empty()) return result;
  std::ranges::stable_sort(nearest, {}, handicapped);
  const std::vector<Example>& examples = nearest.front().candidate.scene->reading->examples;
  double spread = 0;
  for (const Example& example : examples)
    spread = std::hypot(spread, standard_deviation(example.output) / std::sqrt(examples.size()));
  result.residual = nearest.front().residual.rms / spread;
  if (*result.residual < close_residual) {
    result.verdict = Identification::Verdict::close;
    for (const Attempt& attempt : nearest) result.matches.push_back(match_of(attempt));
  }
  result.measured = measure_filter(nearest.front());
  return result;
}

}  // namespace
}  // namespace diagnosis

std::string_view name_of(Identification::Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"exact", "close", "none"};
  return names.at(static_cast<std::size_t>(verdict));
}

Identification identify(std::span<const ResizePair> pairs, const IdentifyOptions& options) {
  if (pairs.empty()) fail("there is no pair of an input and an output to identify");
  for (const ResizePair& pair : pairs) {
    for (const View* view : {&pair.input, &pair.output}) {
      if (view->shape.empty() || element_count(view->shape) == 0) {
        fail("the ", view == &pair.input ? "input" : "output", " is empty: its shape is ",
             view->shape);
      }
    }
  }
  // A wrong layout or region is the caller's mistake, not a failure to match.
  const TensorType input{pairs.front().input.dtype, pairs.front().input.shape};
  Request given{
      .layout = options.layout, .roi = options.roi, .box = options.box, .image = options.image};
  Request warp = given;
  warp.like = "opencv-warp";
  given.mode = Mode::nearest;
  // Only a warp takes a box that reaches beyond the picture.
  if (options.box.empty() || !diagnosis::try_recipe(warp, input)) make_recipe(given, input);
  diagnosis::Search search(pairs, options);
  search.run();
  const bool is_exact = !search.named().empty() || !search.trials().exact().empty();
  Identification result = is_exact ? diagnosis::ties_of(search) : diagnosis::nearest_of(search);
  result.cut_short = search.is_cut_short();
  return result;
}

Identification identify(const View& input, const View& output, const IdentifyOptions& options) {
  const std::array pairs{ResizePair{input, output}};
  return identify(pairs, options);
}

}  // namespace halfpixel
