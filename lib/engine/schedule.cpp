#include "engine/schedule.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/overloaded.hpp"
#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

using Steps = std::span<const Step>;

/// Steps are fused only while a few rows still fit the cache.
constexpr std::int64_t largest_fused_row = 1 << 20;
/// Shorter rows are taken several at a time where they can be.
constexpr std::int64_t short_row = 256;
/// About 40 microseconds.
constexpr double least_work_per_thread = 1e6;
constexpr double reference_slowness = 50;

class ReferenceStage final : public Stage {
 public:
  explicit ReferenceStage(Step step) : step_(std::move(step)) {}

  void run(const StepData& data) const override { run_reference_step(step_, data); }
  [[nodiscard]] bool needs_dense() const override { return true; }
  void add_names(std::vector<std::string>& names) const override {
    names.emplace_back("reference");
  }

 private:
  Step step_;
};

/// The first axis along which a step moves samples; for a pointwise step, past the last.
int outermost_axis(const Step& step) {
  return std::visit(Overloaded{
                        [](const Gather& gather) { return gather.axis; },
                        [](const Filter& filter) { return filter.axis; },
                        [](const Joint& joint) {
                          int axis = max_rank;
                          for (const auto& part : joint.axes) axis = std::min(axis, part.axis);
                          return axis;
                        },
                        [](const auto&) { return max_rank; },
                    },
                    step);
}

std::int64_t largest_row(Steps steps, TensorType type, int first_axis) {
  const auto bytes = [&] { return Rows{type, first_axis}.samples() * size_of(type.dtype); };
  std::int64_t largest = bytes();
  for (const Step& step : steps) {
    type = type_after(step, type);
    largest = std::max(largest, bytes());
  }
  return largest;
}

/// Null if the steps cannot run in one sweep.
StagePtr fuse(Steps steps, const TensorType& input) {
  const auto outermost = std::ranges::min_element(steps, {}, outermost_axis);
  const std::size_t position = outermost - steps.begin();
  const int axis = outermost_axis(*outermost);
  const int rank = static_cast<int>(input.shape.size());
  const auto fits = [&](int first_axis) {
    return largest_row(steps, input, first_axis) <= largest_fused_row;
  };

  const bool only_one = std::ranges::count(steps, axis, outermost_axis) == 1;
  const auto* const filter = std::get_if<Filter>(&*outermost);
  const bool must_be_vertical =
      std::holds_alternative<Joint>(*outermost) || (filter && filter->tail);
  if (axis < rank && only_one &&
      (must_be_vertical || Rows{type_after(steps.first(position + 1), input), axis + 1}.samples() >=
                               least_vertical_samples)) {
    if (steps.size() > 1 && !fits(axis + 1)) return nullptr;
    if (!std::holds_alternative<Gather>(*outermost))
      return make_ring_stage(steps, position, input, axis + 1);
    return position == 0 ? make_picking_stage(steps, input, axis + 1) : nullptr;
  }

  int first_axis = std::min(axis, rank - 1);
  if (steps.size() > 1 && !fits(first_axis)) return nullptr;
  while (first_axis > 0 && largest_row(steps, input, first_axis) < short_row &&
         fits(first_axis - 1)) {
    --first_axis;
  }
  // Two steps along a wide axis are better as two vertical passes than as one line per thread.
  if (!only_one && axis < rank && Rows{input, axis + 1}.samples() >= least_vertical_samples)
    return nullptr;
  return make_picking_stage(steps, input, first_axis);
}

double work_of(const Step& step, const TensorType& input, const TensorType& output) {
  const auto outputs = static_cast<double>(element_count(output.shape));
  if (std::holds_alternative<Gather>(step))
    return outputs * static_cast<double>(size_of(input.dtype)) / 2;
  double terms = 1;
  if (const auto* filter = std::get_if<Filter>(&step))
    terms = static_cast<double>(filter->taps.most_taps());
  if (const auto* joint = std::get_if<Joint>(&step)) {
    for (const auto& part : joint->axes) terms *= static_cast<double>(part.taps.most_taps());
  }
  return outputs * (terms + 2);
}

}  // namespace

Schedule::Schedule(const Recipe& recipe) {
  TensorType type = recipe.input;
  for (Steps rest = recipe.steps; !rest.empty();) {
    std::size_t count = rest.size();
    StagePtr stage = fuse(rest, type);
    while (!stage && count > 1) stage = fuse(rest.first(--count), type);
    const double slowness = stage ? 1 : reference_slowness;
    if (!stage) stage = std::make_unique<ReferenceStage>(rest.front());
    for (const Step& step : rest.first(count)) {
      const TensorType next = type_after(step, type);
      work_ += slowness * work_of(step, type, next);
      type = next;
    }
    entries_.push_back({std::move(stage), type, std::holds_alternative<Keep>(rest.front())});
    rest = rest.subspan(count);
    if (!rest.empty())
      check_limit("the result of one pass", type.dtype, type.shape, working_limit());
  }
}

std::vector<std::string> Schedule::kernels() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) entry.stage->add_names(names);
  return names;
}

int Schedule::useful_threads() const {
  return static_cast<int>(std::clamp(work_ / least_work_per_thread, 1.0, 1024.0));
}

void Schedule::run(const View& input, const MutableView& output, int threads) const {
  Tensor held;
  Tensor kept;
  View current = input;
  for (const auto& [stage, type, is_kept] : entries_) {
    if (stage->needs_dense() && !current.is_dense()) {
      held = Tensor(current);
      current = held.view();
    }
    const bool delivers =
        stage == entries_.back().stage && (!stage->needs_dense() || output.is_dense());
    Tensor next = delivers ? Tensor() : Tensor(type.dtype, type.shape);
    const MutableView target = delivers ? output : next.mutable_view();
    const View kept_view = kept.view();
    run_in_parallel(threads, [&, &work = *stage](Share share) {
      work.run({current, target, kept_view, share});
    });
    if (delivers) return;
    current = next.view();
    (is_kept ? kept : held) = std::move(next);
  }
  copy(current, output);
}

}  // namespace halfpixel
