#include "analysis/identify/sketches_of_two.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/identify/cell_means.hpp"
#include "analysis/identify/telling_picks.hpp"
#include "analysis/measure/moments.hpp"
#include "core/for_each.hpp"
#include "profiles/native_kernel.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr auto sketch_filters = std::to_array<SketchFilter>({
    {Mode::cubic, true, -0.5, "pillow:bicubic", "torch:bicubic,antialias=true", 0},
    {Mode::linear, true, 0, "pillow:bilinear", "torch:bilinear,antialias=true", 0},
    {Mode::linear, false, 0, "opencv:linear", "torch:bilinear", 0},
    {Mode::lanczos3, true, 0, "pillow:lanczos", "tf:lanczos3,antialias=true", 1},
    {Mode::area, true, 0, "opencv:area", "torch:area", 2},
    {Mode::cubic, false, -0.75, "opencv:cubic", "torch:bicubic", 2},
    {Mode::box, true, 0, "pillow:box", "", 3},
    {Mode::lanczos3, false, 0, "opencv:lanczos4", "", 4},
    {Mode::box, false, 0, "pillow:nearest", "", 4},
    {Mode::linear, false, 0, "torch:bilinear,align_corners=true",
     "torch:bilinear,align_corners=true", 3, Sampling::corners},
});

/// The weights of consecutive samples.
struct WeightRun {
  std::int64_t first = 0;
  std::vector<float> weights;
};

WeightRun run_around(const SketchFilter& filter, double spacing, double position) {
  const NativeKernel kernel({.antialias = filter.antialias, .cubic_a = filter.cubic_a}, filter.mode,
                            spacing);
  WeightRun run{std::llround(std::ceil(position - kernel.radius()))};
  float total = 0;
  for (auto k = run.first; static_cast<double>(k) <= position + kernel.radius(); ++k) {
    run.weights.push_back(static_cast<float>(kernel.weight(static_cast<double>(k) - position)));
    total += run.weights.back();
  }
  for (float& weight : run.weights) weight /= total;
  return run;
}

/// The weights of both resizes together, for some outputs along one axis.
class TwoPasses {
 public:
  /// The maps lead to the input, from between the resizes and from the output.
  TwoPasses(AxisMap middle, AxisMap end, const Indices& outputs)
      : middle_(middle), end_(end), outputs_(outputs) {}

  std::vector<WeightRun> weights(const SketchFilter& first, const SketchFilter& last) {
    std::vector<WeightRun> all;
    for (const std::int32_t output : outputs_) {
      const WeightRun& outer = remembered(outer_, last, output, [&] {
        const double position = (end_.start + (end_.step * output) - middle_.start) / middle_.step;
        return run_around(last, end_.step / middle_.step, position);
      });
      WeightRun& both = all.emplace_back();
      for (std::int64_t k = 0; k < std::ssize(outer.weights); ++k) {
        const WeightRun& inner = remembered(inner_, first, outer.first + k, [&] {
          const auto at = static_cast<double>(outer.first + k);
          return run_around(first, middle_.step, middle_.start + (middle_.step * at));
        });
        if (k == 0) both.first = inner.first;
        const std::int64_t offset = inner.first - both.first;
        both.weights.resize(std::max(both.weights.size(), offset + inner.weights.size()));
        for (std::size_t n = 0; n < inner.weights.size(); ++n)
          both.weights[offset + n] += outer.weights[k] * inner.weights[n];
      }
    }
    return all;
  }

 private:
  using Runs = std::map<std::pair<const SketchFilter*, std::int64_t>, WeightRun>;

  template <class Compute>
  static const WeightRun& remembered(Runs& runs, const SketchFilter& filter, std::int64_t index,
                                     Compute compute) {
    const auto [entry, is_new] = runs.try_emplace({&filter, index});
    if (is_new) entry->second = compute();
    return entry->second;
  }

  AxisMap middle_;
  AxisMap end_;
  const Indices& outputs_;
  Runs outer_;
  Runs inner_;
};

/// The lead's green, or its grey where the output is one.
class SketchPlane {
 public:
  explicit SketchPlane(const Scene& scene) {
    const View input = scene.picture_in(scene.lead().input);
    width_ = input.shape[1];
    height_ = input.shape[0];
    values_.resize(width_ * height_);
    std::vector<double> row(width_);
    for (std::int64_t y = 0; y < height_; ++y) {
      load_brightness(input, y, scene.color == Color::gray, row);
      std::ranges::copy(row, &values_[y * width_]);
    }
  }

  /// NaN where the weights reach beyond it.
  [[nodiscard]] double sum(const WeightRun& down, const WeightRun& across) const {
    if (std::min(down.first, across.first) < 0 || down.first + std::ssize(down.weights) > height_ ||
        across.first + std::ssize(across.weights) > width_)
      return NAN;
    const float* weights = across.weights.data();
    const std::size_t count = across.weights.size();
    const float* row = &values_[(down.first * width_) + across.first];
    double total = 0;
    for (const float weight : down.weights) {
      float part = 0;
#pragma omp simd reduction(+ : part)
      for (std::size_t k = 0; k < count; ++k) part += weights[k] * row[k];
      total += weight * part;
      row += width_;
    }
    return total;
  }

 private:
  std::int64_t width_ = 0;
  std::int64_t height_ = 0;
  std::vector<float> values_;
};

struct RankedSketch {
  SketchOfTwo sketch;
  double misfit = HUGE_VAL;
};

/// Whether no antialiasing at all comes much nearer than antialiasing throughout. The wide filters,
/// which take most of the work, can then be left out.
bool is_aliased(std::span<const RankedSketch> sketches) {
  double sharp = HUGE_VAL;
  double smooth = HUGE_VAL;
  for (const auto& [sketch, misfit] : sketches) {
    if (sketch.first->antialias != sketch.last->antialias) continue;
    double& least = sketch.last->antialias ? smooth : sharp;
    least = std::min(least, misfit);
  }
  return smooth < HUGE_VAL && sharp < smooth / 4;
}

/// Holds sketches against a grid of the lead's outputs.
class SketchJudge {
 public:
  SketchJudge(const Scene& scene, const SketchPlane& plane, int lines)
      : scene_(scene), plane_(plane), excerpt_(inner_excerpt(scene, lines)) {
    const View grid = scene.picture_in(excerpt_.values.view());
    wanted_.resize(grid.shape[0] * grid.shape[1]);
    for (std::int64_t y = 0; y < grid.shape[0]; ++y)
      load_brightness(grid, y, false, std::span(wanted_).subspan(y * grid.shape[1], grid.shape[1]));
  }

  /// They all have one fit. Returns the work, in the units of `Budget`.
  [[nodiscard]] std::int64_t judge(std::span<RankedSketch> sketches, bool skips_wide) const {
    const Fit& fit = *sketches.front().sketch.fit;
    const Framing& framing = fit.framings.front();
    const auto last =
        std::ranges::find(framing.steps, framing.last_resize(),
                          [](const step::Any& any) { return std::get_if<step::Resize>(&any); });
    const Placement start = scene_.sightings.front().start;
    const Placement middle = placed(start, {framing.steps.begin(), last}).value();
    std::map<Sampling, std::array<TwoPasses, 2>> passes;
    for (const Sampling sampling : {Sampling::centres, Sampling::corners}) {
      const Placement end = placed(middle, {last, framing.steps.end()}, sampling).value();
      passes.emplace(sampling, std::array{TwoPasses(middle.x.map, end.x.map, picks_along('W')),
                                          TwoPasses(middle.y.map, end.y.map, picks_along('H'))});
    }
    constexpr double strong = 2.5;
    const double first_step = middle.x.map.step;
    const double last_step = scene_.sightings.front().location->x.step / first_step;
    std::int64_t work = 0;
    for (auto& [sketch, misfit] : sketches) {
      const bool is_wide = (sketch.first->antialias && first_step > strong) ||
                           (sketch.last->antialias && last_step > strong);
      if (sketch.first->sampling != Sampling::centres || (is_wide && skips_wide)) continue;
      work += 10'000;
      auto& [across, down] = passes.at(sketch.last->sampling);
      const std::vector<WeightRun> columns = across.weights(*sketch.first, *sketch.last);
      Moments moments;
      const double* wanted = wanted_.data();
      for (const WeightRun& row : down.weights(*sketch.first, *sketch.last)) {
        for (const WeightRun& column : columns) {
          const double ours = plane_.sum(row, column);
          work += std::ssize(row.weights) * (10 + std::ssize(column.weights)) * 3 / 10;
          if (const double theirs = *wanted++; std::isfinite(ours + theirs))
            moments.add(ours, theirs);
        }
      }
      const double oddness = fit.cost() + sketch.first->oddness + sketch.last->oddness;
      const double unexplained = 1 - (moments.xy * moments.xy / moments.xx / moments.yy);
      const bool tells =
          3 * moments.count >= static_cast<double>(wanted_.size()) && unexplained < 1;
      misfit = tells ? std::max(unexplained, 1e-12) * (1 + (0.04 * oddness)) : HUGE_VAL;
    }
    return work;
  }

 private:
  [[nodiscard]] const Indices& picks_along(char letter) const {
    return excerpt_.picks[scene_.axis_of(letter)];
  }

  const Scene& scene_;
  const SketchPlane& plane_;
  Excerpt excerpt_;
  std::vector<double> wanted_;
};

}  // namespace

std::vector<SketchOfTwo> sketch_two_resizes(const Scene& scene, std::span<const Fit* const> fits,
                                            std::int64_t work, Budget& budget, int threads) {
  constexpr std::int64_t pairs = sketch_filters.size() * sketch_filters.size();
  const SketchPlane plane(scene);
  std::vector<RankedSketch> ranked;
  // Each `count` from `first` on have one fit.
  const auto judge_from = [&](const SketchJudge& judge, std::size_t first, std::size_t count,
                              bool skips_wide) {
    for_each_index((ranked.size() - first) / count, threads, [&](std::size_t k) {
      budget.spend(judge.judge(std::span(ranked).subspan(first + (k * count), count), skips_wide));
    });
  };
  const auto keep_best = [&](std::size_t count) {
    std::ranges::stable_sort(ranked, {}, &RankedSketch::misfit);
    ranked.resize(std::min(ranked.size(), count));
  };

  const SketchJudge coarse(scene, plane, 6);
  const BudgetShare share(budget, work);
  for (bool skips_wide = false; !fits.empty() && !share.is_spent();) {
    const std::size_t first = ranked.size();
    const std::span batch = fits.first(std::min<std::size_t>(fits.size(), 8));
    fits = fits.subspan(batch.size());
    for (const Fit* fit : batch) {
      for (const SketchFilter& earlier : sketch_filters) {
        for (const SketchFilter& last : sketch_filters) ranked.push_back({{fit, &earlier, &last}});
      }
    }
    judge_from(coarse, first, pairs, skips_wide);
    if (first == 0) skips_wide = is_aliased(ranked);
  }
  keep_best(std::clamp<std::size_t>(ranked.size() / 40, 60, 400));
  judge_from(SketchJudge(scene, plane, 20), 0, 1, false);
  keep_best(60);
  std::vector<SketchOfTwo> best(ranked.size());
  std::ranges::transform(ranked, best.begin(), &RankedSketch::sketch);
  return best;
}

}  // namespace halfpixel::diagnosis
