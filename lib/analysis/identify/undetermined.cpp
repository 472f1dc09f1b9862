#include "analysis/identify/undetermined.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/noise.hpp"
#include "analysis/measure/sweep.hpp"
#include "analysis/measure/wording.hpp"
#include "halfpixel/options.hpp"
#include "pipeline/pipeline.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::diagnosis {
namespace {

/// A rival that is so much odder than the best is not worth another picture.
constexpr double plausible_oddness = 2.2;

constexpr int ordinary_shapes = 60;
/// Beyond the ends that people give a crop.
constexpr std::int64_t large_side = 2049;

/// Inputs like the lead, in ordinary sizes first.
std::vector<Shape> further_shapes(const Scene& scene) {
  const Shape& lead = scene.lead().input.shape;
  std::vector<Shape> shapes;
  std::int64_t draws = 0;
  const auto drawn = [&](double lowest, double highest) {
    return std::max<std::int64_t>(
        std::llround(lowest + ((highest - lowest) * random_share(16, draws++))), 1);
  };
  if (!scene.is_picture()) {
    for (int k = 0; k < 40; ++k) {
      Shape& shape = shapes.emplace_back(lead);
      for (const int axis : scene.resized_axes)
        shape[axis] = drawn(0.7 * static_cast<double>(lead[axis]),
                            (1.3 * static_cast<double>(lead[axis])) + 8);
    }
    // A long axis narrows its factor.
    for (std::size_t k = 0; k < 36; ++k) {
      const int axis = scene.resized_axes[k % scene.resized_axes.size()];
      const auto length = static_cast<double>(lead[axis]);
      Shape shape = shapes[k];
      shape[axis] = drawn(2 * length, 4 * length);
      shapes.push_back(std::move(shape));
    }
    return shapes;
  }
  const auto add = [&](std::int64_t width, std::int64_t height) {
    Shape& shape = shapes.emplace_back(lead);
    shape[scene.axis_of('W')] = width;
    shape[scene.axis_of('H')] = height;
  };
  const Size output = scene.sightings.front().output;
  const auto longer = static_cast<double>(std::max(output.width, output.height));
  const auto shorter = static_cast<double>(std::min(output.width, output.height));
  const double side =
      std::min(std::sqrt(lead[scene.axis_of('W')] * lead[scene.axis_of('H')]), 1200.0);
  for (int k = 0; k < ordinary_shapes; ++k)
    add(drawn(0.6 * side, 1.6 * side), drawn(0.6 * side, 1.6 * side));
  for (int k = 0; k < 12; ++k) {
    // Small ones, long ones, large ones, and those where a length ends in a half.
    add(drawn(0.4 * shorter, 0.9 * shorter), drawn(0.4 * shorter, 0.9 * shorter));
    add(drawn(1.6 * side, 2.4 * side), drawn(0.5 * side, 0.7 * side));
    add(drawn(2 * side, 3 * side), drawn(2 * side, 3 * side));
    add(std::llround(2 * longer), drawn(longer, 2 * longer));
    add(drawn(2 * shorter, 3 * shorter), std::llround(2 * shorter));
  }
  for (int k = 0; k < 240; ++k) add(drawn(0.5 * side, 2 * side), drawn(0.5 * side, 2 * side));
  return shapes;
}

/// Equal for steps that give an input the same geometry. Nothing if they refuse it.
std::optional<std::uint64_t> geometry_at(std::span<const step::Any> steps, const Scene& scene,
                                         const Shape& input) {
  const auto lists_factors = [](const step::Any& any) {
    const auto* resize = std::get_if<step::Resize>(&any);
    const auto* listed = resize != nullptr ? std::get_if<Factors>(&resize->geometry) : nullptr;
    return listed != nullptr && listed->factors.size() > 1;
  };
  if (scene.is_picture() && std::ranges::none_of(steps, lists_factors)) {
    const auto end = placed(scene.start_of(input), steps);
    return end ? std::optional(end->signature()) : std::nullopt;
  }
  std::uint64_t hash = 0;
  try {
    for (const step::Any& any : steps) {
      const auto* resize = std::get_if<step::Resize>(&any);
      if (resize == nullptr) continue;
      const step::Resize lengths{resize->geometry, resize->rules};
      for (const CallAxis& axis : resolve(lengths, {{DType::float32, input}, scene.layout}).axes)
        hash = mixed(hash, static_cast<double>(axis.output));
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return hash;
}

/// In what two framings that fit the same pairs differ.
std::string_view difference_between(const Framing& ours, const Framing& theirs) {
  const step::Resize* a = ours.last_resize();
  const step::Resize* b = theirs.last_resize();
  if (a == nullptr || b == nullptr) return "the rule for the size";
  if (std::holds_alternative<step::Tile>(ours.steps.back())) return "the rule for the tiles";
  if (*a == *b) {
    const bool resize_twice = std::holds_alternative<step::Resize>(ours.steps.front()) &&
                              &std::get<step::Resize>(ours.steps.front()) != a;
    return resize_twice && ours.steps.front() != theirs.steps.front() ? "the first resize"
                                                                      : "the crop or the padding";
  }
  // Near a length that another rule gives, a rule only rounds otherwise.
  for (const Extent from : {Extent{1517, 1013}, {811, 2203}, {61, 43}}) {
    const Size first = size_after(*a, from).value_or(Size{});
    const Size second = size_after(*b, from).value_or(Size{});
    const std::int64_t unit =
        std::max(a->rules.multiple.value_or(1), b->rules.multiple.value_or(1));
    if (std::max(std::abs(first.width - second.width), std::abs(first.height - second.height)) >
        unit + 1)
      return from.width < 100 ? "whether a small input is enlarged" : "the rule for the size";
  }
  return a->rules.multiple == b->rules.multiple ? "how lengths are rounded"
                                                : "the rule for the size";
}

struct Rival {
  Request request;
  /// For each of the shapes.
  std::vector<bool> parts;
};

Undetermined question_at(std::string_view what, const Shape& shape, const Scene& scene) {
  Shape lengths;
  for (const int axis : scene.resized_axes) lengths.insert(lengths.begin(), shape[axis]);
  return {std::string(what), shape, join(lengths, "x")};
}

/// Takes the shape that settles the most rivals, until none is left that any shape settles.
void add_questions(std::string_view what, std::vector<Rival> rivals, std::span<const Shape> shapes,
                   const Scene& scene, std::vector<Undetermined>& questions) {
  while (!rivals.empty()) {
    const auto settled_by = [&](const Shape& shape) {
      return std::ranges::count_if(
          rivals, [&](const Rival& rival) { return rival.parts[&shape - shapes.data()]; });
    };
    const auto best = std::ranges::max_element(shapes, {}, settled_by);
    if (settled_by(*best) == 0) return;
    Undetermined& question = questions.emplace_back(question_at(what, *best, scene));
    std::erase_if(rivals, [&](const Rival& rival) {
      const bool parts = rival.parts[best - shapes.begin()];
      if (parts) question.alternatives.push_back(words_of(rival.request, *scene.reading));
      return parts;
    });
  }
}

void add_framings(const Request& first, const Candidate& tie, std::span<const Shape> shapes,
                  std::vector<Undetermined>& questions) {
  const Scene& scene = *tie.scene;
  Pipeline pipeline = lower(first);
  std::erase_if(pipeline.steps, [](const step::Any& any) {
    return std::holds_alternative<step::Mirror>(any) || std::holds_alternative<step::Turn>(any);
  });
  // Only the framing knows how a framework rounds a factor, or which crop stands for several.
  const std::vector<step::Any>& steps =
      first == tie.request() ? tie.framing->steps : pipeline.steps;
  std::vector<std::optional<std::uint64_t>> ours;
  for (const Shape& shape : shapes) ours.push_back(geometry_at(steps, scene, shape));

  std::map<std::string_view, std::vector<Rival>> kinds;
  std::set<std::vector<std::optional<std::uint64_t>>> seen{ours};
  for (const Framing& framing : tie.fit->framings) {
    if (framing.oddness > tie.fit->framings.front().oddness + plausible_oddness) break;
    if (tie.method == nullptr && framing.last_resize() != nullptr) continue;
    std::vector<std::optional<std::uint64_t>> theirs;
    std::vector<bool> parts;
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      theirs.push_back(geometry_at(framing.steps, scene, shapes[k]));
      parts.push_back(theirs[k] && theirs[k] != ours[k]);
    }
    if (!seen.insert(theirs).second) continue;
    Candidate rival = tie;
    rival.framing = &framing;
    rival.hands_factor = false;
    if (framing.last_resize() == nullptr) rival.method = nullptr;
    rival.ending.pads_last = rival.ending.pads_last && !framing.steps.empty() &&
                             std::holds_alternative<step::Pad>(framing.steps.back());
    const auto what = &framing == tie.framing ? "whether it is the named steps"
                                              : difference_between(*tie.framing, framing);
    kinds[what].push_back({rival.request(), std::move(parts)});
  }
  for (auto& [what, rivals] : kinds)
    add_questions(what, std::move(rivals), shapes, scene, questions);
}

bool is_whole_ratio(double factor) {
  const double whole = std::max(factor, 1 / factor);
  return std::abs(whole - std::rint(whole)) < 1e-9;
}

/// With one `factor` of the last resize replaced, on each axis that has it.
Framing nudged(const Candidate& tie, double factor, double other) {
  step::Resize resize = *tie.framing->last_resize();
  std::vector<double>& factors = std::get<Factors>(resize.geometry).factors;
  for (const int axis : factors.size() == 1 ? std::vector{0} : tie.scene->resized_axes) {
    if (factors.at(axis) == factor) factors[axis] = other;
  }
  return tie.framing->resized_by(resize);
}

/// Lengths only bound a factor. Its rivals lie far out among those that give every pair the same
/// recipe.
void add_factors(const Candidate& tie, std::span<const Shape> shapes,
                 std::vector<Undetermined>& questions) {
  const Scene& scene = *tie.scene;
  const auto fingerprint_on = [&](const Candidate& candidate, const Shape& shape) {
    const auto recipe = try_recipe(candidate.trial_request(), {scene.lead().input.dtype, shape});
    return recipe ? fingerprint(*recipe) : 0;
  };
  std::map<Shape, std::uint64_t> ours;
  for (const Example& example : scene.reading->examples) ours[example.input.shape];
  for (auto& [shape, hash] : ours) hash = fingerprint_on(tie, shape);

  const std::vector<double>& listed = tie.factors()->factors;
  std::set<double> factors;
  for (const int axis : scene.resized_axes) factors.insert(listed.at(listed.size() > 1 ? axis : 0));
  std::vector<Rival> rivals;
  for (const double factor : factors) {
    // A half or a double that is known to a percent is meant.
    const int finest = is_whole_ratio(factor) ? 6 : 14;
    for (const int sign : {-1, 1}) {
      for (int power = 2; power <= finest; ++power) {
        const double change = 1 + std::ldexp(sign, -power);
        const Framing framing = nudged(tie, factor, significant(factor * change, 6));
        Candidate other = tie;
        other.framing = &framing;
        const auto agrees = [&](const auto& one) {
          return fingerprint_on(other, one.first) == one.second;
        };
        if (!std::ranges::all_of(ours, agrees)) continue;
        Rival& rival = rivals.emplace_back(Rival{other.request()});
        for (const Shape& shape : shapes) {
          rival.parts.push_back(geometry_at(framing.steps, scene, shape) !=
                                geometry_at(tie.framing->steps, scene, shape));
        }
        break;
      }
    }
  }
  add_questions("the exact factor", std::move(rivals), shapes, scene, questions);
  // It may have been computed from that one size, in any way.
  if (ours.size() == 1 && questions.empty() && !std::ranges::all_of(factors, is_whole_ratio))
    questions.push_back(question_at("whether the factor follows the size", shapes.front(), scene));
}

/// Enough odd numbers give a few sizes whatever lengths they have. A fixed size needs no such luck.
bool may_fit_by_chance(const Candidate& tie) {
  constexpr double oddness_for_each_size = 3;
  const std::vector<Sighting>& sightings = tie.scene->sightings;
  const auto differs = [&](const Sighting& one) { return one.output != sightings.front().output; };
  return std::ranges::any_of(sightings, differs) &&
         tie.framing->oddness > oddness_for_each_size * static_cast<double>(sightings.size());
}

/// A window that runs to a picture's end may have an end of its own, beyond all the pairs.
bool may_end_unseen(const Candidate& tie) {
  const auto is_large = [](const Sighting& one) {
    return std::min(one.start.x.length, one.start.y.length) >= large_side;
  };
  if (std::ranges::any_of(tie.scene->sightings, is_large)) return false;
  return std::ranges::any_of(tie.framing->steps, [](const step::Any& any) {
    const auto* crop = std::get_if<step::Crop>(&any);
    if (crop == nullptr || !crop->rule) return false;
    return crop->rule->rule.name() == "trim" || crop->rule->rule.name() == "slice";
  });
}

bool weigh_otherwise(const Recipe& ours, const Recipe& theirs, const Scene& scene) {
  if (ours.output.shape != theirs.output.shape) return true;
  return std::ranges::any_of(scene.resized_axes, [&](int axis) {
    const Indices outputs = spread_indices(0, ours.output.shape[axis], 40);
    const Taps first = axis_weights(ours, axis, outputs);
    const Taps second = axis_weights(theirs, axis, outputs);
    return std::ranges::any_of(every_index(std::ssize(outputs)), [&](std::int32_t k) {
      return weight_distance(first[k], second[k]) > same_weights;
    });
  });
}

/// Methods tie at a whole ratio, or while they only enlarge.
void add_methods(std::span<const Attempt> ties, std::span<const Shape> all,
                 std::vector<Undetermined>& questions) {
  const Candidate& first = ties.front().candidate;
  const Scene& scene = *first.scene;
  const DType dtype = scene.lead().input.dtype;
  std::vector<Shape> shapes{all.front()};
  if (scene.is_picture())
    shapes.insert(shapes.end(), {all[ordinary_shapes], all[ordinary_shapes + 2]});
  std::vector<std::optional<Recipe>> ours;
  ours.reserve(shapes.size());
  for (const Shape& shape : shapes)
    ours.push_back(try_recipe(first.trial_request(), {dtype, shape}));
  std::vector<Rival> rivals;
  for (const Attempt& tie : ties.subspan(1)) {
    Candidate other = tie.candidate;
    if (other.method == nullptr || !other.method->is_usual || other.fit != first.fit) continue;
    other.framing = first.framing;
    other.hands_factor = other.hands_factor && first.hands_factor;
    Rival& rival = rivals.emplace_back(Rival{other.request()});
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      const auto theirs =
          ours[k] ? try_recipe(other.trial_request(), {dtype, shapes[k]}) : std::nullopt;
      rival.parts.push_back(theirs && weigh_otherwise(*ours[k], *theirs, scene));
    }
  }
  add_questions("the method", std::move(rivals), shapes, scene, questions);
}

}  // namespace

std::vector<std::string> words_of(const Request& request, const Reading& reading) {
  std::vector<std::string> words = to_arguments(request);
  for (auto group = words.begin(); group != words.end();) {
    const auto end = std::find(group, words.end(), "--then");
    if (const auto like = std::find(group, end, "--like"); like != end)
      std::rotate(group, like, like + 2);
    group = end == words.end() ? end : end + 1;
  }
  if (!reading.reader.empty()) words.insert(words.end(), {"--reader", reading.reader});
  if (reading.unturned) words.emplace_back("--no-orient");
  return words;
}

std::vector<Undetermined> undetermined_by(const Request& first, std::span<const Attempt> ties) {
  std::vector<Undetermined> questions;
  const Candidate& tie = ties.front().candidate;
  if (!tie.scene->given.box.empty() || tie.scene->resized_axes.empty()) return questions;
  const std::vector<Shape> shapes = further_shapes(*tie.scene);
  add_framings(first, tie, shapes, questions);
  if (tie.factors() != nullptr) add_factors(tie, shapes, questions);
  if (tie.method != nullptr) add_methods(ties, shapes, questions);
  if (questions.empty() && may_fit_by_chance(tie))
    questions.push_back(question_at("whether the rule holds", shapes.front(), *tie.scene));
  if (questions.empty() && may_end_unseen(tie)) {
    Shape large = shapes.front();
    for (const int axis : tie.scene->resized_axes) large[axis] = large_side;
    questions.push_back(
        question_at("whether a larger picture is cropped further", large, *tie.scene));
  }
  return questions;
}

std::optional<Sizes> splitting_sizes(std::span<const Attempt> ties) {
  if (ties.front().candidate.method == nullptr) ties = ties.subspan(1);
  if (ties.size() < 2 || ties.front().candidate.scene->layout.empty()) return std::nullopt;
  const Scene& scene = *ties.front().candidate.scene;
  const int channel_axis = scene.axis_of('C');
  const std::int64_t channels =
      channel_axis == no_axis ? 1 : scene.output_of(scene.lead()).shape[channel_axis];
  const Form form{scene.layout, scene.given.image, std::min<std::int64_t>(channels, 5)};
  const auto recipe_at = [&](const Attempt& tie, const SizeChange& change) {
    const Candidate& candidate = tie.candidate;
    return try_recipe(
        form.sized(candidate.method->applied_to({}), change.to),
        {candidate.cast.value_or(scene.lead().input.dtype), form.shape_of(change.from)});
  };
  const Indices others = spread_indices(1, std::ssize(ties) - 1, 16);
  std::optional<Sizes> best;
  std::size_t most = 0;
  for (const SizeChange& change : core_sweep()) {
    // Long axes cost the most, and part only what nothing else does.
    if (most == others.size() ||
        (most > 0 && std::max(change.from.width, change.from.height) > 100))
      break;
    auto first = recipe_at(ties.front(), change);
    if (!first) continue;
    Yardstick yardstick(std::move(*first), 1);
    std::size_t parting = 0;
    for (const std::int32_t k : others) {
      const auto other =
          ties[k].candidate.method != nullptr ? recipe_at(ties[k], change) : std::nullopt;
      if (!other || other->input != yardstick.recipe().input) continue;
      const Difference difference = yardstick.compare(*other);
      if (difference.verdict == Translation::Verdict::different || difference.share_off > 0)
        ++parting;
    }
    if (parting > most) std::tie(best, most) = std::pair(sizes_of(yardstick.recipe()), parting);
  }
  return best;
}

}  // namespace halfpixel::diagnosis
