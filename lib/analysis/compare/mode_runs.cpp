#include "analysis/compare/mode_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/compare/bands.hpp"
#include "analysis/diff/arrangement.hpp"
#include "analysis/diff/diagnose.hpp"
#include "analysis/measure/closeness.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "core/for_each.hpp"
#include "halfpixel/plan.hpp"
#include "pipeline/text.hpp"
#include "plan/layout.hpp"
#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::compare {
namespace {

using Source = Contender::Source;

/// One contender on its way to a result.
struct ContenderRun {
  Result result;
  std::string refusal;
  /// Absent for the live call and for a reference.
  std::optional<std::uint64_t> fingerprint;
  /// It takes many times as long as any other kind of resize.
  bool has_spline = false;
  /// The run with the same recipe that is really made. It may be this one.
  ContenderRun* twin = nullptr;
  /// Its values on the shelf, once they are made.
  std::optional<std::size_t> number;
};

/// The factor that brings integers back from a framework that turns them into floats from 0 to 1.
double rescaling_of(const Recipe& recipe) {
  double factor = 1;
  for (const Step& step : recipe.steps) {
    if (const auto* convert = std::get_if<Convert>(&step)) factor /= convert->factor;
  }
  return !is_float(recipe.input.dtype) && is_float(recipe.output.dtype) ? factor : 1;
}

/// The axes of the `x` in a framework's code, which may not be those of the input.
std::string layout_in_code(const Call& call) {
  const Profile& profile = call.profile();
  const std::string_view name = profile.framework().name;
  const auto own = [&](char axis) {
    return std::string(call.axis_of(axis) == no_axis ? 0 : 1, axis);
  };
  std::string space;
  for (const CallAxis& axis : call.spatial()) space += call.layout[axis.axis];
  if (name == "torch") return "NC" + space;
  if (name == "torchvision" && profile.value("input") != "pil") return own('N') + "CHW";
  if (name == "torchvision" || name == "pillow" || name == "opencv" || name == "matlab") {
    return call.channels() == 1 ? "HW" : "HWC";
  }
  if (name == "tf") return own('N') + "HWC";
  if (name == "tf1" || name == "tflite") return "NHWC";
  if (name == "tvm" || name == "armnn" || name == "onednn") {
    return call.layout.back() == 'C' ? "N" + space + "C" : "NC" + space;
  }
  return call.layout;
}

/// The framework's line, with a comment that says what `x` is.
std::string commented_code(const Call& call) {
  const std::string_view name = call.profile().framework().name;
  std::string code = call.profile().framework().code(call);
  if (code.find(" x is ") != std::string::npos) return code;
  const bool is_c_like =
      name == "armnn" || name == "onednn" || name == "directml" || name == "webnn";
  const std::string_view mark = is_c_like ? "  // " : name == "matlab" ? "  % " : "  # ";
  return concat(code, code.find(mark) == std::string::npos ? mark : "; ", "x is ",
                layout_in_code(call));
}

void describe(Result& result, const SharedInput& subject) {
  const Request& request = result.contender.request;
  // In a group of their own, the steps before it do not take on its framework's conventions.
  const bool has_steps_before = !subject.before.steps.empty();
  Pipeline first = has_steps_before ? subject.before : lower(request);
  // A picture's axes go without saying.
  if (first.input.image && !first.input.bands) first.input.layout.clear();
  result.flags = arguments_of(first);
  if (has_steps_before) {
    result.flags.emplace_back("--then");
    std::ranges::copy(arguments_of({.steps = lower(request).steps}),
                      std::back_inserter(result.flags));
  }
  if (request.like.empty()) return;
  const Call call = resolve(request, {subject.input.dtype, subject.input.shape});
  if (call.profile().framework().code != nullptr) result.code = commented_code(call);
}

/// The recipe is not kept: with a long axis, the tables of them all would outweigh the input.
void check_recipe(ContenderRun& run, const SharedInput& subject) {
  const Contender& contender = run.result.contender;
  if (contender.source == Source::reference) return;
  try {
    const Recipe recipe =
        make_recipe(contender.request, {subject.input.dtype, subject.input.shape});
    const auto [step, start] = recipe.maps[subject.layout.find('W')];
    run.result.map = {step, start};
    run.result.rescaled_by = rescaling_of(recipe);
    run.result.type = recipe.output;
    run.has_spline = std::ranges::any_of(
        recipe.steps, [](const Step& one) { return std::holds_alternative<SplinePrefilter>(one); });
    if (contender.source != Source::live) run.fingerprint = diagnosis::fingerprint(recipe);
    describe(run.result, subject);
  } catch (const Error& error) {
    // The live call is not made either: it might be one that reads out of bounds.
    run.refusal = error.what();
  }
}

/// Results with the same digest are taken to have the same bytes.
using Digest = std::tuple<DType, Shape, std::size_t>;

Digest digest_of(const Tensor& tensor) {
  const std::string_view bytes(tensor.data<char>(), tensor.byte_size());
  return {tensor.dtype(), tensor.shape(), std::hash<std::string_view>()(bytes)};
}

std::vector<Cause> causes_beyond_rounding(const Diff& diff) {
  std::vector<Cause> causes;
  for (const Finding& finding : diff.causes) {
    if (finding.cause > Cause::rounding) causes.push_back(finding.cause);
  }
  return causes;
}

class ModeRuns {
 public:
  ModeRuns(Family family, const std::vector<Contender>& all, const SharedInput& subject,
           const Settings& settings)
      : subject_(subject),
        settings_(settings),
        runs_(all.size()),
        room_(std::min(
            settings.max_bytes,
            (element_count(subject.input.shape) * size_of(subject.input.dtype)) + (80 << 20))),
        shelf_(room_),
        mode_{family} {
    for (std::size_t k = 0; k < all.size(); ++k) runs_[k].result.contender = all[k];
  }

  ModeComparison compare(double share) && {
    plan_all();
    make_all();
    for (ContenderRun& run : runs_) {
      if (run.twin->number) continue;
      mode_.refusals.push_back({run.result.contender, run.twin->refusal});
    }
    if (shelf_.size() == 0) return std::move(mode_);
    measure_gaps();
    form_groups();
    if (settings_.pack_scene) mode_.scene = settings_.pack_scene(mode_, values_of(share));
    return std::move(mode_);
  }

 private:
  [[nodiscard]] std::string layout_for(const Shape& shape) const {
    return shape.size() == subject_.layout.size() ? subject_.layout : likely_layout(shape);
  }

  void plan_all() {
    for_each_index(runs_.size(), settings_.threads,
                   [&](std::size_t k) { check_recipe(runs_[k], subject_); });
    std::map<std::uint64_t, ContenderRun*> by_recipe;
    for (ContenderRun& run : runs_) {
      run.twin = run.fingerprint ? by_recipe.emplace(*run.fingerprint, &run).first->second : &run;
    }
  }

  /// What the contender returns, times `factor`.
  [[nodiscard]] Tensor returned_by(const ContenderRun& run, double factor, int threads) const {
    const Contender& contender = run.result.contender;
    const View& input = subject_.input;
    if (run.fingerprint) {
      // Wider bands spend less on their overlap.
      const auto band_values = std::max<std::int64_t>(2'000'000, element_count(input.shape) / 14);
      Recipe recipe = make_recipe(contender.request, {input.dtype, input.shape});
      if (factor != 1) recipe.add(Convert{{DType::float32}, factor});
      auto banded = run_in_bands(recipe, input, band_values, threads);
      return banded ? std::move(*banded) : Plan(std::move(recipe)).run(input, threads);
    }
    if (contender.source == Source::reference) return Tensor(contender.reference);
    return settings_.opencv.resize(input, contender.request);
  }

  /// In the layout of the others: a reference may be CHW where they are HWC.
  [[nodiscard]] Held comparable(const ContenderRun& run, Tensor values) const {
    if (run.result.contender.source == Source::reference && usual_ &&
        usual_->shape().size() == subject_.layout.size() && values.shape() != usual_->shape()) {
      if (const auto arranged = arrange_like(usual_->view(), values.view(), subject_.layout)) {
        values = Tensor(arranged->b);
      }
    }
    return std::make_shared<const Tensor>(std::move(values));
  }

  /// Makes some runs side by side, shelves those that are new, and returns them.
  std::vector<std::pair<std::size_t, Held>> make(std::span<ContenderRun* const> batch) {
    std::vector<Tensor> returned(batch.size());
    for_each_index(batch.size(), settings_.threads, [&](std::size_t k) {
      try {
        returned[k] = returned_by(*batch[k], batch[k]->result.rescaled_by,
                                  batch.size() == 1 ? settings_.threads : 1);
      } catch (const Error& error) {
        batch[k]->refusal = error.what();
      }
    });
    std::vector<std::pair<std::size_t, Held>> fresh;
    for (std::size_t k = 0; k < batch.size(); ++k) {
      ContenderRun& run = *batch[k];
      if (!run.refusal.empty()) continue;
      std::vector<Result*> results;
      for (ContenderRun& other : runs_) {
        if (other.twin != &run) continue;
        if (!run.fingerprint) other.result.type = {returned[k].dtype(), returned[k].shape()};
        results.push_back(&other.result);
      }
      if (settings_.on_results && run.result.contender.source != Source::reference) {
        const bool is_rescaled = run.result.rescaled_by != 1;
        const Tensor raw = is_rescaled ? returned_by(run, 1, settings_.threads) : Tensor();
        settings_.on_results(mode_.family, results, is_rescaled ? raw : returned[k]);
      }
      const Held values = comparable(run, std::move(returned[k]));
      const auto [entry, is_new] = by_digest_.emplace(digest_of(*values), shelf_.size());
      run.number = entry->second;
      if (!is_new) continue;
      const auto again = [this, &run] {
        return comparable(run, returned_by(run, run.result.rescaled_by, settings_.threads));
      };
      shelf_.add(values, again, run.has_spline);
      types_.push_back({values->dtype(), values->shape()});
      diffs_.emplace_back();
      fresh.emplace_back(*run.number, values);
    }
    return fresh;
  }

  /// Makes each distinct recipe once, and holds each result against the baseline while it is there.
  void make_all() {
    std::vector<ContenderRun*> waiting;
    for (ContenderRun& run : runs_) {
      if (run.twin == &run && run.refusal.empty()) waiting.push_back(&run);
    }
    std::vector<std::pair<std::size_t, Held>> fresh;
    const auto is_made = [&](ContenderRun& run) {
      if (std::erase(waiting, run.twin) != 0)
        std::ranges::move(make({&run.twin, 1}), std::back_inserter(fresh));
      return run.twin->number.has_value();
    };
    const auto first = std::ranges::find_if(runs_, is_made);
    if (first == runs_.end()) return;
    usual_ = fresh.front().second;
    const auto chosen = std::ranges::find_if(
        runs_, [&](ContenderRun& run) { return run.result.contender.is_baseline && is_made(run); });
    baseline_ = &*(chosen == runs_.end() ? first : chosen);
    const Held baseline = fresh.back().second;

    // Some recipes hold their input as doubles, so large ones take turns.
    const std::int64_t largest = std::max(element_count(subject_.input.shape), usual_->size());
    const auto at_once =
        static_cast<std::size_t>(std::max<std::int64_t>(room_ / 16 / (largest + 1), 1));
    const DiffOptions options{.layout = baseline->shape().size() == subject_.input.shape.size()
                                            ? subject_.named_layout
                                            : ""};
    for (std::span rest(waiting);;) {
      for_each_index(fresh.size(), settings_.threads, [&](std::size_t k) {
        diffs_[fresh[k].first] = diff(baseline->view(), fresh[k].second->view(), options);
      });
      fresh.clear();
      if (rest.empty()) break;
      const std::size_t count = std::min(at_once, rest.size());
      fresh = make(rest.first(count));
      rest = rest.subspan(count);
    }
  }

  /// Whether results that are `apart` by this much could still agree, as floats do.
  [[nodiscard]] bool may_agree(DType a, DType b, double apart) const {
    const bool halves = a == DType::float16 && b == DType::float16;
    const double most =
        halves ? float16_last_place(subject_.magnitude) : float_bound * subject_.magnitude;
    return is_float(a) && is_float(b) && apart <= most;
  }

  void measure_gaps() {
    std::vector<std::size_t> all(shelf_.size());
    std::iota(all.begin(), all.end(), 0);
    gaps_.assign(all.size(), std::vector<Gap>(all.size()));
    shelf_.for_all_pairs(all, [&](const auto& numbers, const auto& values, std::size_t first) {
      const auto gaps = gaps_among(values, first, settings_.threads);
      for (std::size_t i = first; i < numbers.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          gaps_[numbers[i]][numbers[j]] = gaps[i][j];
          gaps_[numbers[j]][numbers[i]] = gaps[i][j].reversed();
        }
      }
    });
  }

  bool agree(std::size_t a, std::size_t b) {
    const double apart = gaps_[a][b].size;
    if (apart == 0) return true;
    // Most pairs are told apart without a look at their elements.
    if (!may_agree(types_[a].dtype, types_[b].dtype, apart)) return false;
    const Held first = shelf_.get(a);
    const Held second = shelf_.get(b);
    return closeness(first->view(), second->view(), layout_for(first->shape()), apart,
                     subject_.ordinary_magnitude)
        .agrees;
  }

  void form_groups() {
    // Nearest the baseline first, so that like results sit together.
    std::vector<std::size_t> order(shelf_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t k) {
      const auto& metrics = diffs_[k].metrics;
      return k == *baseline_->twin->number ? -1 : metrics ? metrics->mean_abs : HUGE_VAL;
    });
    std::vector<std::size_t> groups(order.size());
    for (const std::size_t k : order) {
      groups[k] =
          std::ranges::find_if(leaders_, [&](std::size_t other) { return agree(other, k); }) -
          leaders_.begin();
      if (groups[k] == leaders_.size()) leaders_.push_back(k);
    }
    for (ContenderRun& run : runs_) {
      if (!run.twin->number) continue;
      run.result.diff = diffs_[*run.twin->number];
      run.result.group = groups[*run.twin->number];
      mode_.results.insert(&run == baseline_ ? mode_.results.begin() : mode_.results.end(),
                           run.result);
    }
    std::ranges::stable_sort(mode_.results, {}, &Result::group);
    for (const std::size_t i : leaders_) {
      std::vector<double>& row = mode_.distances.emplace_back();
      for (const std::size_t j : leaders_) row.push_back(gaps_[i][j].size);
    }
  }

  /// Groups that differ only by rounding differ from all others alike, so one of them is diagnosed.
  void add_kinds(ModeValues& values) {
    const bool has_levels = !is_float(subject_.input.dtype) && subject_.ordinary_magnitude >= 8;
    const double rounding = has_levels ? 2.01 : rounding_share * subject_.ordinary_magnitude;
    std::vector<std::size_t> firsts;
    for (const std::size_t own : leaders_) {
      const auto alike = std::ranges::find_if(firsts, [&](std::size_t other) {
        return gaps_[own][other].size <= rounding &&
               causes_beyond_rounding(diffs_[own]) == causes_beyond_rounding(diffs_[other]);
      });
      values.kinds.push_back(group_of(alike == firsts.end() ? own : *alike));
      if (alike == firsts.end()) firsts.push_back(own);
    }
    firsts.erase(firsts.begin());
    shelf_.for_all_pairs(firsts, [&](const auto& numbers, const auto& tensors, std::size_t first) {
      std::vector<std::tuple<std::size_t, std::size_t, Finding*>> pairs;
      for (std::size_t i = first; i < numbers.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          const auto [a, b] =
              group_of(numbers[i]) < group_of(numbers[j]) ? std::pair(i, j) : std::pair(j, i);
          pairs.emplace_back(a, b,
                             &values.between_kinds[{group_of(numbers[a]), group_of(numbers[b])}]);
        }
      }
      for_each_index(pairs.size(), settings_.threads, [&](std::size_t k) {
        const auto [a, b, finding] = pairs[k];
        *finding = finding_between(*tensors[a], *tensors[b], gaps_[numbers[a]][numbers[b]].size);
      });
    });
  }

  [[nodiscard]] Finding finding_between(const Tensor& a, const Tensor& b, double apart) const {
    const std::string layout = layout_for(a.shape());
    if (!std::isfinite(apart)) return diff(a.view(), b.view(), {.layout = layout}).finding;
    causes::Diagnosis found = causes::diagnose(a.view(), b.view(), layout, false, apart);
    return causes::settle(found.findings);
  }

  [[nodiscard]] std::size_t group_of(std::size_t leader) const {
    return std::ranges::find(leaders_, leader) - leaders_.begin();
  }

  ModeValues values_of(double share) {
    ModeValues values{subject_.name, subject_.input.shape[subject_.layout.find('W')]};
    values.picture_of = [this](std::size_t group) -> ModeValues::Picture {
      const Held held = shelf_.get(leaders_[group]);
      return {held->view(), layout_for(held->shape()), held};
    };
    for (const std::size_t i : leaders_) {
      std::vector<Gap>& row = values.gaps.emplace_back();
      for (const std::size_t j : leaders_) row.push_back(gaps_[i][j]);
    }
    add_kinds(values);
    values.share = share;
    return values;
  }

  const SharedInput& subject_;
  const Settings& settings_;
  std::vector<ContenderRun> runs_;
  std::int64_t room_;
  Shelf shelf_;
  std::map<Digest, std::size_t> by_digest_;
  /// The first result, which shows the layout that references are brought to.
  Held usual_;
  const ContenderRun* baseline_ = nullptr;
  /// Each of these is by the numbers on the shelf.
  std::vector<TensorType> types_;
  std::vector<Diff> diffs_;
  std::vector<std::vector<Gap>> gaps_;
  /// The number of each group's first result.
  std::vector<std::size_t> leaders_;
  ModeComparison mode_;
};

}  // namespace

ModeComparison compare_mode(Family family, const std::vector<Contender>& contenders,
                            const SharedInput& subject, const Settings& settings, double share) {
  return ModeRuns(family, contenders, subject, settings).compare(share);
}

}  // namespace halfpixel::compare
