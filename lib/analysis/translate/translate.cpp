#include "halfpixel/translate.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "analysis/measure/methods.hpp"
#include "analysis/measure/weights.hpp"
#include "analysis/translate/agreement.hpp"
#include "core/for_each.hpp"
#include "halfpixel/options.hpp"
#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"

namespace halfpixel {
namespace {

using namespace diagnosis;
using Verdict = Translation::Verdict;

/// The source's resize at one size.
struct Case {
  Request request;
  Yardstick source;
  SizeChange change;
};

/// One way to ask the target, and how it has fared so far.
struct TranslationTrial {
  const Method* method = nullptr;
  /// A key that takes a factor for each axis, to be given the source's own.
  std::string_view scale_key;
  /// Asks for the source's output shape, rather than repeat its geometry flags.
  bool by_shape = false;

  std::size_t cases_done = 0;
  int refusals = 0;
  bool differs = false;
  double cost = 0;
};

Request request_for(const TranslationTrial& trial, const Case& on) {
  const Request& asked = on.request;
  const Recipe& source = on.source.recipe();
  Request request = asked;
  if (trial.by_shape) {
    request = {.shape = source.output.shape,
               .layout = source.layout,
               .roi = asked.roi,
               .box = asked.box,
               .fill = asked.fill,
               .image = asked.image};
  }
  request.mode = {}, request.coord = {}, request.offsets = {}, request.nearest = {};
  request.antialias = {}, request.cubic_a = {}, request.edge = {};
  request.like = trial.method->profile;
  if (trial.scale_key.empty()) return request;

  std::vector<double> scales;
  for (std::size_t axis = 0; axis < source.layout.size(); ++axis) {
    if (!is_spatial(source.layout[axis])) continue;
    scales.push_back(std::min<double>(1 / source.maps[axis].step, FLT_MAX));
  }
  request.like += concat(",", trial.scale_key, "=", join(scales, ":"));
  return request;
}

std::optional<Recipe> recipe_for(const TranslationTrial& trial, const Case& on) {
  const Recipe& source = on.source.recipe();
  auto recipe = try_recipe(request_for(trial, on), source.input);
  return recipe && recipe->output.shape == source.output.shape ? std::move(recipe) : std::nullopt;
}

std::string why_refused(const TranslationTrial& trial, const Case& on) {
  try {
    const Recipe recipe = make_recipe(request_for(trial, on), on.source.recipe().input);
    return concat("it gives the shape ", recipe.output.shape);
  } catch (const Error& error) {
    return error.what();
  }
}

std::string change_text(const Case& on) {
  const Sizes sizes = sizes_of(on.source.recipe());
  return concat(sizes.from_size, " to ", sizes.size);
}

class Translator {
 public:
  Translator(const TranslateSource& source, const Framework& target, int threads)
      : source_(source), target_(target), threads_(threads) {
    const Geometry geometry = geometry_of(source.request);
    const bool is_relative = !std::holds_alternative<SameSize>(geometry) &&
                             !std::holds_alternative<GivenSize>(geometry) &&
                             !std::holds_alternative<ListedLengths>(geometry);
    for (const Method& method : methods_of(&target)) {
      // A port must run wherever its framework does.
      if (method.conventions.needs_gpu) continue;
      trials_.push_back({&method});
      if (is_relative) trials_.push_back({.method = &method, .by_shape = true});
    }
    for (const Key& key : target.keys) {
      if (key.kind != Key::Kind::numbers || key.name != "scales") continue;
      for (const Method& method : methods_of(&target)) trials_.push_back({&method, key.name, true});
    }
  }

  Translation run() && {
    result_.framework = target_.name;
    result_.dtype = source_.dtype;
    if (!choose_form()) return result_;
    for (const SizeChange& change : core_sweep()) add_case(cases_, change);
    if (has_sizes()) {
      judge_given(leader());
    } else {
      judge_sweep();
    }
    return result_;
  }

 private:
  [[nodiscard]] bool has_sizes() const { return source_.from_size || !source_.from_shape.empty(); }

  [[nodiscard]] std::vector<Form> forms() const {
    const std::string& layout = source_.request.layout;
    if (!source_.from_shape.empty()) return {{layout, source_.request.image}};
    if (!layout.empty()) return {{layout}, {layout, false, 1}};
    if (has_sizes()) return {{"HWC", true}, {"HW", true}};
    return {{"HWC", true}, {"HW", true}, {"NCW"}, {"NCDHW"}};
  }

  /// The given sizes, or else everyday ones for the code.
  [[nodiscard]] Case example(const Form& form, const SizeChange& everyday) const {
    Request request = has_sizes() ? source_.request : form.sized(source_.request, everyday.to);
    request.layout = form.layout;
    request.image = form.image;
    const Shape shape = source_.from_shape.empty()
                            ? form.shape_of(source_.from_size.value_or(everyday.from))
                            : source_.from_shape;
    return {request, {make_recipe(request, {source_.dtype, shape}), threads_}};
  }

  /// Finds a kind of input that both sides take: Pillow, for one, has floats only in grey.
  bool choose_form() {
    std::string source_refusal;
    for (const Form& form : forms()) {
      for (const SizeChange everyday :
           {SizeChange{{640, 480}, {224, 224}}, {{65, 65}, {130, 130}}}) {
        try {
          Case on = example(form, everyday);
          const Recipe& recipe = on.source.recipe();
          result_.source = recipe.profile.empty() ? "native" : recipe.profile;
          if (result_.notes.empty()) result_.notes = {why_refused(trials_.front(), on)};
          const auto accepts = [&](const TranslationTrial& trial) {
            return recipe_for(trial, on).has_value();
          };
          if (std::ranges::none_of(trials_, accepts)) continue;
          result_.notes.clear();
          result_.layout = recipe.layout;
          const auto channel_axis = recipe.layout.find('C');
          const bool has_few =
              channel_axis != std::string::npos && recipe.input.shape[channel_axis] <= 4;
          form_ = {recipe.layout, form.image, has_few ? recipe.input.shape[channel_axis] : 3};
          if (has_sizes()) cases_.push_back(std::move(on));
          return true;
        } catch (const Error& error) {
          if (source_refusal.empty()) source_refusal = error.what();
        }
      }
    }
    if (result_.source.empty()) fail(source_refusal);
    return false;
  }

  /// Leaves out a size that the source itself refuses.
  void add_case(std::vector<Case>& cases, const SizeChange& change) const {
    Request request = form_.sized(source_.request, change.to);
    if (auto recipe = try_recipe(request, {source_.dtype, form_.shape_of(change.from)})) {
      cases.push_back({std::move(request), {std::move(*recipe), 1}, change});
    }
  }

  /// Any difference of weights costs more than all rounding. The given sizes outweigh the sweep,
  /// which then only chooses among the settings that suit them.
  void advance(TranslationTrial& trial) {
    const bool is_given = has_sizes() && trial.cases_done == 0;
    Case& on = cases_[trial.cases_done++];
    double cost = 0;
    if (const auto recipe = recipe_for(trial, on)) {
      const Difference difference = on.source.compare(*recipe);
      if (difference.verdict == Verdict::rounding) {
        cost = is_given ? 1e-2 : 1e-6 + (1e-4 * difference.share_off);
      }
      if (difference.verdict == Verdict::different) cost = 0.05 + difference.distance;
      trial.differs = trial.differs || difference.verdict == Verdict::different;
    } else {
      cost = is_given || ++trial.refusals > 6 ? 100 : 0.04;
    }
    const int changes = trial.method->changes + (trial.scale_key.empty() ? 0 : 1);
    trial.cost += is_given ? 1e6 * std::ceil(cost * 100) : cost * (1 + (0.03 * changes));
  }

  /// The cheapest trial over all cases. Costs only grow, so the others need not finish.
  TranslationTrial& leader() {
    for (;;) {
      TranslationTrial& trial = *std::ranges::min_element(trials_, {}, &TranslationTrial::cost);
      if (trial.cases_done == cases_.size()) return trial;
      advance(trial);
    }
  }

  [[nodiscard]] std::string code_for(const TranslationTrial& trial, const Case& on) const {
    const Request request = request_for(trial, on);
    return target_.code(resolve(request, on.source.recipe().input));
  }

  void describe(const TranslationTrial& trial, const Case& on) {
    const Profile profile(request_for(trial, on).like);
    result_.profile = profile.text();
    result_.evidence = name_of(profile.mode_entry().evidence);
    result_.code = code_for(trial, on);
    result_.code_sizes = sizes_of(on.source.recipe());
    note_results(on.source.recipe(), recipe_for(trial, on).value());
  }

  /// What sets two results apart besides their weights and rounding.
  void note_results(const Recipe& source, const Recipe& target) {
    const auto returned = [&](const Recipe& recipe) {
      const bool rescales = !is_float(source_.dtype) && recipe.white == 1;
      return concat(recipe.output.dtype,
                    rescales && is_float(recipe.output.dtype) ? " scaled to 0..1" : "");
    };
    if (returned(source) != returned(target)) {
      result_.notes.push_back(concat(target_.name, " returns ", returned(target), ", where ",
                                     result_.source, " returns ", returned(source)));
    }
    if (!target_.caveat.empty()) result_.notes.emplace_back(target_.caveat);
    if (has_step<Clip>(source) != has_step<Clip>(target)) {
      result_.notes.push_back(concat("only ",
                                     has_step<Clip>(source) ? result_.source : result_.profile,
                                     " clips its result to the input's range"));
    }
  }

  void set_counterexample(const TranslationTrial& trial, Case& on) {
    const Difference difference = on.source.compare(recipe_for(trial, on).value(), true);
    result_.verdict = Verdict::different;
    result_.counterexample = {sizes_of(on.source.recipe()), difference.max_abs,
                              difference.max_shift, code_for(trial, on)};
  }

  void judge_given(const TranslationTrial& trial) {
    Case& given = cases_.front();
    describe(trial, given);
    result_.swept = change_text(given) + " only";
    const Difference difference = given.source.compare(recipe_for(trial, given).value());
    result_.verdict = difference.verdict;
    if (difference.verdict == Verdict::different) {
      set_counterexample(trial, given);
      return;
    }
    result_.max_abs = difference.max_abs;
    if (difference.verdict == Verdict::rounding && difference.max_abs == 0) {
      result_.max_abs = given.source.search_difference(recipe_for(trial, given).value());
    }
    for (Case& on : std::span(cases_).subspan(1)) {
      const auto recipe = recipe_for(trial, on);
      if (!recipe || on.source.compare(*recipe).verdict != Verdict::different) continue;
      result_.notes.push_back(concat("they differ at other sizes, such as ", change_text(on)));
      return;
    }
  }

  void judge_sweep() {
    // Nearest turns on single ties, which are rare and cheap to look for.
    const Recipe& typical = cases_.front().source.recipe();
    const Taps weights = axis_weights(typical, static_cast<int>(typical.layout.find('W')));
    const std::int64_t longest = weights.most_taps() == 1 ? 64 : 24;
    std::vector<Case> dense;
    for (const SizeChange& change : dense_sweep(longest)) add_case(dense, change);

    const auto differs_on = [](const TranslationTrial& trial, const Case& on) {
      const auto recipe = recipe_for(trial, on);
      return recipe && on.source.compare_weights(*recipe).verdict == Verdict::different;
    };
    TranslationTrial* best = &leader();
    while (!best->differs &&
           std::ranges::any_of(dense, [&](const Case& on) { return differs_on(*best, on); })) {
      best->differs = true;
      best->cost += 0.05;
      best = &leader();
    }
    tally(*best, dense);
    result_.swept = concat(cases_.size(), " sizes on noise (shrinking, enlarging, whole ratios, ",
                           "ties, length 1, axes up to 5000), and the weights for every pair of ",
                           "lengths up to ", longest);
    describe_everyday(*best);
  }

  void tally(const TranslationTrial& trial, std::vector<Case>& dense) {
    std::vector<std::pair<SizeChange, bool>> agrees;
    std::vector<Case*> refused;
    std::vector<Case*> differing;
    result_.verdict = Verdict::identical;
    for (auto* cases : {&dense, &cases_}) {
      for (Case& on : *cases) {
        const auto recipe = recipe_for(trial, on);
        if (!recipe) {
          refused.push_back(&on);
          continue;
        }
        // The many small sizes are run only where their weights could cost the verdict.
        Difference difference = on.source.compare_weights(*recipe);
        if (cases != &dense ||
            (result_.verdict == Verdict::identical && difference.worst_distance > 1e-6)) {
          difference = on.source.compare(*recipe);
        }
        result_.verdict = std::max(result_.verdict, difference.verdict);
        agrees.emplace_back(on.change, difference.verdict != Verdict::different);
        if (agrees.back().second) result_.max_abs = std::max(result_.max_abs, difference.max_abs);
        if (!agrees.back().second) differing.push_back(&on);
      }
    }
    if (!refused.empty()) {
      result_.notes.push_back(concat(refused.size(), " of the ", refused.size() + agrees.size(),
                                     " sizes are refused, such as ", change_text(*refused.back()),
                                     ": ", why_refused(trial, *refused.back())));
    }
    if (differing.empty()) return;
    result_.agrees = agreement(agrees);
    // A length of 1 is often a case of its own, so it serves only where nothing else differs.
    const auto plainness = [](const Case* on) {
      const auto [shortest, longest] = std::minmax({on->change.from.width, on->change.from.height,
                                                    on->change.to.width, on->change.to.height});
      return std::pair(shortest == 1, longest);
    };
    set_counterexample(trial, *std::ranges::min(differing, {}, plainness));
  }

  void describe_everyday(const TranslationTrial& trial) {
    std::vector<Case> examples;
    add_case(examples, {{640, 480}, {224, 224}});
    for (const auto* cases : {&examples, &cases_}) {
      for (const Case& on : *cases) {
        if (!recipe_for(trial, on)) continue;
        describe(trial, on);
        if (trial.scale_key.empty()) return;
        result_.notes.push_back(
            concat(trial.scale_key, " depends on the sizes; these are for ", change_text(on)));
        return;
      }
    }
  }

  const TranslateSource& source_;
  const Framework& target_;
  int threads_;
  Form form_;
  std::vector<TranslationTrial> trials_;
  /// The given sizes, if any, and then the core sweep.
  std::vector<Case> cases_;
  Translation result_;
};

void check(const TranslateSource& source) {
  if (source.from_size && !source.from_shape.empty()) {
    fail("--from-size and --from-shape each describe the input; give one");
  }
  const Request& request = source.request;
  if (!request.steps.empty()) fail("translate ports one resize, and takes no list of steps");
  std::string geometry_flag;
  for (const Option& option : request_options()) {
    if (option.get(request).empty()) continue;
    if (option.group == Option::Group::preprocessing || option.name == "nodata") {
      fail("translate ports a resize alone, and takes no --", option.name);
    }
    if (option.group == Option::Group::geometry && option.name != "layout")
      geometry_flag = concat(option.get(request) == "false" ? "no-" : "", option.name);
  }
  const bool has_input = source.from_size || !source.from_shape.empty();
  const bool has_geometry = !std::holds_alternative<SameSize>(geometry_of(request)) ||
                            size_rules_of(request).set_a_size();
  if (has_input && !has_geometry) fail("the input's size needs a geometry, such as --size WxH");
  if (!has_input && !geometry_flag.empty()) {
    fail("--", geometry_flag, " needs the input's size: give --from-size WxH or --from-shape");
  }
}

}  // namespace

std::string_view name_of(Translation::Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"identical", "rounding", "different"};
  return names.at(static_cast<std::size_t>(verdict));
}

Translation translate(const TranslateSource& source, std::string_view framework, int threads) {
  check(source);
  return Translator(source, find_framework(framework), threads).run();
}

std::vector<Translation> translate_to_all(const TranslateSource& source, int threads) {
  check(source);
  std::vector<Translation> all(frameworks().size());
  for_each_index(all.size(), threads,
                 [&](std::size_t k) { all[k] = Translator(source, *frameworks()[k], 1).run(); });
  return all;
}

}  // namespace halfpixel
