#include "engine/schedule.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "engine/feed.hpp"
#include "engine/pieces.hpp"
#include "engine/slab_schedule.hpp"
#include "engine/stack_schedule.hpp"
#include "engine/views.hpp"
#include "engine/widen.hpp"
#include "kernels/in_place.hpp"

namespace halfpixel {
namespace {

using Steps = std::span<const Step>;

/// About 40 microseconds.
constexpr double least_work_per_thread = 1e6;
constexpr double reference_slowness = 50;
constexpr double whole_kernel_slowness = 8;

double work_of(const Step& step, const TensorType& input, const TensorType& output) {
  const auto outputs = static_cast<double>(element_count(output.shape));
  if (std::holds_alternative<Gather>(step) || is_view(step))
    return outputs * static_cast<double>(size_of(input.dtype)) / 2;
  double terms = 1;
  if (const auto* filter = std::get_if<Filter>(&step))
    terms = static_cast<double>(filter->taps.most_taps());
  const auto add_axes = [&](std::span<const Joint::Axis> axes) {
    for (const auto& part : axes) terms *= static_cast<double>(part.taps.most_taps());
  };
  if (const auto* joint = std::get_if<Joint>(&step)) add_axes(joint->axes);
  if (const auto* pool = std::get_if<Pool>(&step)) add_axes(pool->axes);
  return outputs * (terms + 2);
}

bool ends_stage(const Step& step) { return is_view(step) || std::holds_alternative<Stack>(step); }

/// Whether a stage's output is better made in strips than stored.
bool makes_strips(const Stage& stage, const TensorType& output) {
  constexpr std::int64_t largest_strip = 16 << 20;
  const std::int64_t row_bytes = element_count(output.shape) * size_of(output.dtype) / stage.rows();
  const std::int64_t strip = StageFeed::strip_rows(row_bytes);
  return stage.rows() > 2 * strip && strip * row_bytes <= largest_strip;
}

bool reads_strips(const Stage& stage) {
  // With fewer, one thread would be left with all the work.
  constexpr std::int64_t least_rows_read = 16;
  return stage.takes_feed() && stage.rows() >= least_rows_read;
}

}  // namespace

Schedule::Schedule(const Recipe& recipe, bool keeps_steps) {
  TensorType type = recipe.input;
  const std::vector<Step> stacked = in_pieces(recipe.steps, type);
  Steps rest = stacked.empty() ? recipe.steps : stacked;
  const std::vector<Step> wide = widened(rest, type);
  if (!wide.empty()) rest = wide;
  const auto take = [&](std::size_t count, double slowness) {
    for (const Step& step : rest.first(count)) {
      TensorType next = type_after(step, type);
      work_ += slowness * work_of(step, type, next);
      type = std::move(next);
    }
    rest = rest.subspan(count);
  };
  for (;;) {
    while (!rest.empty() && add_touch(rest[0])) take(1, whole_kernel_slowness);
    // Only what is stored can be seen through other strides.
    bool is_stored = entries_.empty() || !entries_.back().stage || !entries_.back().touches.empty();
    std::vector<Seeing> views;
    while (!rest.empty() && (is_view(rest[0]) || (is_stored && is_slice(rest[0], type.shape)))) {
      is_stored = is_stored || !keeps_order(rest[0], type.shape);
      views.push_back({rest[0], type.shape});
      take(1, entries_.empty() ? 1 : 0);
    }
    if (rest.empty()) {
      last_views_ = std::move(views);
      return;
    }
    Entry entry{std::move(views), type};
    const Steps own = rest;
    if (const auto* stack = std::get_if<Stack>(rest.data())) {
      entry.composite = std::make_shared<StackSchedule>(*stack);
      take(1, 0);
    } else if (const auto slabs = SlabSchedule::make(rest, type)) {
      entry.composite = slabs;
      take(slabs->steps(), 0);
    } else {
      std::size_t count = std::ranges::find_if(rest, ends_stage) - rest.begin();
      entry.stage = fuse(rest.first(count), type);
      while (!entry.stage && count > 1) entry.stage = fuse(rest.first(--count), type);
      if (entry.stage) {
        take(count, 1);
      } else {
        entry.whole = {rest[0], whole_kernel_for(rest[0], type.dtype)};
        const bool is_reference = entry.whole->kernel.run == run_reference_step;
        take(1, is_reference ? reference_slowness : whole_kernel_slowness);
      }
    }
    if (entry.composite) work_ += entry.composite->work();
    entry.output = type;
    if (keeps_steps) entry.steps.assign(own.data(), rest.data());
    if (!entries_.empty()) {
      Entry& before = entries_.back();
      before.feeds_next = !is_stored && entry.stage && makes_strips(*before.stage, before.output) &&
                          reads_strips(*entry.stage);
      if (!before.feeds_next) {
        check_limit("the result of one pass", before.output.dtype, before.output.shape,
                    working_limit());
      }
    }
    entries_.push_back(std::move(entry));
  }
}

bool Schedule::add_touch(const Step& step) {
  if (entries_.empty()) return false;
  Entry& last = entries_.back();
  const bool keeps = last.whole && std::holds_alternative<Keep>(last.whole->step);
  const bool may_feed = last.stage && last.touches.empty() &&
                        std::holds_alternative<Gather>(step) &&
                        makes_strips(*last.stage, last.output);
  const auto kernel = keeps || may_feed ? std::nullopt : in_place_kernel_for(step, last.output);
  if (kernel) last.touches.push_back({step, *kernel});
  return kernel.has_value();
}

std::vector<std::string> Schedule::kernels() const {
  std::vector<std::string> names;
  const auto add_slices = [&](std::span<const Seeing> views) {
    for (const Seeing& view : views) {
      if (!is_view(view.step)) names.emplace_back("view");
    }
  };
  for (const Entry& entry : entries_) {
    add_slices(entry.views);
    if (entry.stage) entry.stage->add_names(names);
    if (entry.composite) entry.composite->add_names(names);
    if (entry.whole) names.emplace_back(entry.whole->kernel.name);
    for (const Whole& touch : entry.touches) names.emplace_back(touch.kernel.name);
  }
  add_slices(last_views_);
  return names;
}

int Schedule::useful_threads() const {
  return static_cast<int>(std::clamp(work_ / least_work_per_thread, 1.0, 1024.0));
}

std::int64_t Schedule::largest_stored() const {
  std::int64_t largest = 0;
  for (const Entry& entry : entries_) {
    if (entry.feeds_next || &entry == &entries_.back()) continue;
    largest = std::max(largest, element_count(entry.output.shape) * size_of(entry.output.dtype));
  }
  return largest;
}

void Schedule::run_stages(std::span<const Entry> chain, const View& input,
                          const MutableView& output, Share share) {
  const Stage& last = *chain.back().stage;
  const Span rows = share.of(last.rows());
  if (rows.size() == 0) return;
  if (chain.size() == 1) return last.run({input, nullptr, output, 0, rows});
  std::deque<StageFeed> feeds;
  View source = input;
  for (std::size_t k = 0; k + 1 < chain.size(); ++k) {
    Feed* const upstream = k == 0 ? nullptr : &feeds.back();
    feeds.emplace_back(*chain[k].stage, std::move(source), upstream, chain[k].output, share);
    source = {nullptr, chain[k + 1].input.dtype, chain[k + 1].input.shape};
  }
  last.run({source, &feeds.back(), output, 0, rows});
}

void Schedule::run(const View& input, const MutableView& output, int threads,
                   const Opening* opening) const {
  // The last views become a way of seeing the output, as far as they can.
  MutableView target = output;
  std::span<const Seeing> last_views = last_views_;
  while (!last_views.empty() && see_as_input_of(last_views.back(), target))
    last_views = last_views.first(last_views.size() - 1);

  Tensor held;
  Tensor held_for_clip;
  View kept;
  View current = input;
  const auto make_dense = [&] {
    if (current.is_dense()) return;
    Tensor dense(current.dtype, current.shape);
    copy_side_by_side(current, dense.mutable_view(), threads);
    held = std::move(dense);
    current = held.view();
  };
  const auto see_through = [&](std::span<const Seeing> views) {
    for (const Seeing& view : views) {
      if (std::holds_alternative<Reshape>(view.step)) make_dense();
      current = seen_through(view.step, std::move(current));
    }
  };
  for (std::span<const Entry> rest = entries_; !rest.empty();) {
    const Opening* const own = std::exchange(opening, nullptr);
    const auto chain = rest.first(
        own ? own->stages : std::ranges::find(rest, false, &Entry::feeds_next) - rest.begin() + 1);
    const Entry& last = chain.back();
    rest = rest.subspan(chain.size());
    see_through(chain[0].views);
    if (last.whole) make_dense();
    if (last.whole && std::holds_alternative<Keep>(last.whole->step)) {
      kept = current;
      if (held.size() > 0) held_for_clip = std::exchange(held, {});
      continue;
    }
    const bool delivers = rest.empty() && last_views.empty() &&
                          ((!last.whole && last.touches.empty()) || target.is_dense());
    Tensor next = delivers ? Tensor() : Tensor(last.output.dtype, last.output.shape);
    const MutableView result = delivers ? std::exchange(target, {}) : next.mutable_view();
    const auto run_share = [&](Share share) {
      if (last.stage) return run_stages(chain, current, result, share);
      last.whole->kernel.run(last.whole->step, {current, result, kept, share});
    };
    if (own != nullptr) {
      own->run(result);
    } else if (last.composite) {
      last.composite->run(current, result, threads);
    } else {
      run_in_parallel(threads, run_share);
    }
    for (const Whole& touch : last.touches) {
      const View made{result.data, result.dtype, result.shape};
      run_in_parallel(
          threads, [&](Share share) { touch.kernel.run(touch.step, {made, result, kept, share}); });
    }
    if (delivers) return;
    current = next.view();
    held = std::move(next);
  }
  see_through(last_views);
  copy_side_by_side(current, target, threads);
}

}  // namespace halfpixel
