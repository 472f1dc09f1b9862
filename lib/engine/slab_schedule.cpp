#include "engine/slab_schedule.hpp"

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "engine/feed.hpp"
#include "engine/reach.hpp"
#include "kernels/slab_prefilter.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

bool is_prefilter(const Step& step) { return std::holds_alternative<SplinePrefilter>(step); }

void prefilter_in_place(std::span<const Step> steps, const MutableView& plane) {
  for (const Step& step : steps)
    whole_kernel_for(step, plane.dtype).run(step, {{plane.data, plane.dtype, plane.shape}, plane});
}

}  // namespace

/// The latest planes of coefficients.
class SlabSchedule::Planes {
 public:
  explicit Planes(const SlabSchedule& schedule)
      : shape_(schedule.coefficients_.shape), count_(schedule.held_) {
    shape_[schedule.across_.axis] = 1;
    stride_ = padded_row(samples() * 8);
    memory_ = Tensor(DType::uint8, {count_, stride_});
  }

  [[nodiscard]] std::int64_t samples() const { return element_count(shape_); }
  [[nodiscard]] const std::byte* operator[](std::int64_t index) const {
    return memory_.data() + (index % count_ * stride_);
  }
  MutableView view(std::int64_t index) {
    return {memory_.data() + (index % count_ * stride_), DType::float64, shape_};
  }

 private:
  Shape shape_;
  std::int64_t count_;
  std::int64_t stride_;
  Tensor memory_;
};

/// Gives the same lines of each plane.
class SlabSchedule::BandFeed final : public Feed {
 public:
  BandFeed(const Planes& planes, Span bytes) : planes_(planes), bytes_(bytes) {}

  void read(std::int64_t offset, std::int64_t bytes, std::byte* to) override {
    std::copy_n(planes_[offset / bytes_.size()] + bytes_.begin, bytes, to);
  }

 private:
  const Planes& planes_;
  Span bytes_;
};

std::shared_ptr<const SlabSchedule> SlabSchedule::make(std::span<const Step> steps,
                                                       const TensorType& input) {
  // Below this, the coefficients stay in the cache as they are.
  constexpr std::int64_t fewest_samples = 1 << 20;
  const auto first = std::ranges::find_if(steps, is_prefilter);
  if (first == steps.end() || element_count(input.shape) < fewest_samples) return nullptr;
  const auto last = std::find_if_not(first, steps.end(), is_prefilter);
  auto made = std::make_shared<SlabSchedule>();
  const Shape& shape = (made->coefficients_ = type_after({steps.begin(), last}, input)).shape;
  const auto axis =
      std::ranges::find_if(shape, [](auto length) { return length > 1; }) - shape.begin();
  bool has_passed = false;
  for (const Step& step : std::span(first, last)) {
    const auto& prefilter = std::get<SplinePrefilter>(step);
    if (prefilter.axis != axis) {
      (has_passed ? made->after_ : made->before_).push_back(step);
    } else if (std::exchange(has_passed, true)) {
      return nullptr;
    } else {
      made->across_ = prefilter;
    }
  }
  // A plane needs enough lines to be worth its calls, which a picture's row has not.
  if (!has_passed || !SlabPrefilter::takes(made->across_, shape[axis]) ||
      axis + 2 >= std::ssize(shape) ||
      Rows{input, static_cast<int>(axis) + 2}.samples() < least_vertical_samples) {
    return nullptr;
  }
  made->steps_ = last - steps.begin();
  const bool can_run =
      made->take_opening({steps.begin(), first}, input) && made->take_sums({last, steps.end()});
  return can_run ? made : nullptr;
}

bool SlabSchedule::take_opening(std::span<const Step> steps, const TensorType& input) {
  const int axis = across_.axis;
  sources_ = {axis, window(0, input.shape[axis], input.shape[axis])};
  const auto* const pad = steps.empty() ? nullptr : std::get_if<Gather>(steps.data());
  if (pad != nullptr && pad->axis == axis && pad->fill.size() == 1) {
    sources_ = *pad;
    steps = steps.subspan(1);
  }
  TensorType plane = input;
  plane.shape[axis] = 1;
  Recipe recipe(plane);
  for (const Step& step : steps) {
    if (!leaves_alone(step, axis)) return false;
    recipe.add(step);
  }
  add_cast(recipe, {DType::float64});
  opening_.emplace(recipe);
  return true;
}

bool SlabSchedule::take_sums(std::span<const Step> steps) {
  const int axis = across_.axis;
  const auto moves = [&](const Step& step) { return !leaves_alone(step, axis); };
  const auto sum = std::ranges::find_if(steps, moves);
  const Taps* const taps = sum == steps.end() ? nullptr : taps_along(*sum, axis);
  if (taps == nullptr || !cut_slabs(*taps)) return false;
  for (auto end = std::find_if(sum + 1, steps.end(), moves); end != sum; --end) {
    bands_ = bands_of({steps.begin(), end}, coefficients_, axis);
    if (bands_.empty()) continue;
    steps_ += end - steps.begin();
    work_ = 100 * static_cast<double>(element_count(coefficients_.shape));
    return true;
  }
  return false;
}

bool SlabSchedule::cut_slabs(const Taps& taps) {
  constexpr std::int64_t least_slab_samples = 1 << 18;
  const auto [outer, length, samples] = split_at(coefficients_.shape, across_.axis);
  const std::int64_t thickness = std::max({SlabPrefilter::best_thickness(across_, length),
                                           least_slab_samples / samples, std::int64_t{2}});
  const auto count = static_cast<int>(length / thickness);
  if (count < 2) return false;
  // A ring reads on to the furthest plane of any earlier output.
  std::vector<std::int64_t> ends{0};
  for (std::int64_t y = 0; y < taps.outputs(); ++y) {
    if (taps[y].empty()) return false;
    ends.push_back(
        std::max<std::int64_t>(ends.back(), std::ranges::max(taps[y], {}, &Tap::index).index + 1));
  }
  slabs_.resize(count);
  outputs_.resize(count);
  std::int64_t first = taps.outputs();
  for (int k = count; k-- > 0;) {
    const Span slab = slabs_[k] = Share{k, count}.of(length);
    const std::int64_t end = first;
    while (first > 0 && std::ranges::min(taps[first - 1], {}, &Tap::index).index >= slab.begin)
      --first;
    outputs_[k] = {first, end};
    held_ = std::max(held_, std::max(ends[end], slab.end) - slab.begin);
  }
  check_limit("a slab of the spline", DType::float64, {held_, samples}, working_limit());
  return true;
}

void SlabSchedule::add_names(std::vector<std::string>& names) const {
  std::ranges::move(opening_->kernels(), std::back_inserter(names));
  const std::string_view within = whole_kernel_for(across_, DType::float64).name;
  names.insert(names.end(), before_.size(), std::string(within));
  names.emplace_back("slab_prefilter");
  names.insert(names.end(), after_.size(), std::string(within));
  bands_[0].stage->add_names(names);
}

void SlabSchedule::load(const View& input, std::int64_t index, const MutableView& plane) const {
  const std::int32_t source = sources_.indices[index];
  View samples = sliced(input, across_.axis, std::max(source, 0), 1);
  double fill = 0;
  if (source == Gather::outside) {
    store_element(&fill, {input.dtype}, 0, sources_.fill[0]);
    samples = {&fill, input.dtype, samples.shape, Shape(samples.shape.size(), 0)};
  }
  opening_->run(samples, plane, 1);
  prefilter_in_place(before_, plane);
}

void SlabSchedule::sum(const Planes& planes, Span rows, const MutableView& output,
                       Share share) const {
  const int line_axis = across_.axis + 1;
  const std::int64_t line_bytes = 8 * split_at(coefficients_.shape, line_axis).inner;
  // Counts the rows through all bands.
  const Span own = share.of(std::ssize(bands_) * rows.size());
  for (std::int64_t k = 0; k < std::ssize(bands_); ++k) {
    const std::int64_t skipped = (k * rows.size()) - rows.begin;
    const Span part{std::max(own.begin - skipped, rows.begin),
                    std::min(own.end - skipped, rows.end)};
    if (part.size() <= 0) continue;
    const auto& [stage, read, made] = bands_[k];
    Shape shape = coefficients_.shape;
    shape[line_axis] = read.size();
    BandFeed feed(planes, read.times(line_bytes));
    stage->run({{nullptr, DType::float64, shape},
                &feed,
                sliced(output, line_axis, made.begin, made.size()),
                0,
                part});
  }
}

void SlabSchedule::run(const View& input, const MutableView& output, int threads) const {
  Planes planes(*this);
  SlabPrefilter prefilter(across_, slabs_, planes.samples());
  for (const SlabPrefilter::Visit& visit : prefilter.visits()) {
    const Span slab = slabs_[visit.slab];
    const auto for_each_plane = [&](const auto& work) {
      run_in_parallel(threads, [&](Share share) {
        for (auto [k, end] = share.of(slab.size()); k < end; ++k) work(slab.begin + k);
      });
    };
    for_each_plane([&](std::int64_t k) { load(input, k, planes.view(k)); });
    std::vector<std::byte*> places;
    for (std::int64_t k = slab.begin; k < slab.end; ++k)
      places.push_back(static_cast<std::byte*>(planes.view(k).data));
    run_in_parallel(threads, [&](Share share) { prefilter.run(visit, places, share); });
    if (!visit.finishes) continue;
    for_each_plane([&](std::int64_t k) { prefilter_in_place(after_, planes.view(k)); });
    run_in_parallel(threads,
                    [&](Share share) { sum(planes, outputs_[visit.slab], output, share); });
  }
}

}  // namespace halfpixel
