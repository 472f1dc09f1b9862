#include "kernels/slab_prefilter.hpp"

#include <algorithm>

#include "kernels/bundle.hpp"

namespace halfpixel {

/// The same few samples of each of a slab's planes, which stay in the cache together.
class SlabPrefilter::Columns {
 public:
  Columns(std::span<std::byte* const> planes, Span bundles) : planes_(planes), bundles_(bundles) {}

  [[nodiscard]] std::int64_t count() const { return std::ssize(planes_); }
  std::byte* operator[](std::int64_t plane) const { return planes_[plane]; }

  /// Calls `change(value, other)` for each bundle of two planes.
  template <class Change>
  void each(std::byte* values, const std::byte* others, Change change) const {
    for (auto [k, end] = bundles_; k < end; ++k)
      change(reinterpret_cast<Bundle*>(values)[k], reinterpret_cast<const Bundle*>(others)[k]);
  }

  void copy(const std::byte* from, std::byte* to) const {
    each(to, from, [](Bundle& value, const Bundle& other) { value = other; });
  }

 private:
  std::span<std::byte* const> planes_;
  Span bundles_;
};

bool SlabPrefilter::takes(const SplinePrefilter& step, std::int64_t length) {
  return step.boundary != spline::Boundary::periodic &&
         length > spline::Recursion(step.poles[0], step.boundary).horizon;
}

std::int64_t SlabPrefilter::best_thickness(const SplinePrefilter& step, std::int64_t length) {
  return std::llround(std::sqrt(length * ((2 * std::ssize(step.poles)) - 1)));
}

SlabPrefilter::SlabPrefilter(const SplinePrefilter& step, std::span<const Span> slabs,
                             std::int64_t samples)
    : prefilter_(step),
      recursions_(2 * static_cast<int>(step.poles.size())),
      slabs_(slabs),
      bundles_((samples + Bundle::lines - 1) / Bundle::lines),
      carried_(DType::float64,
               {((recursions_ - 1) * (std::ssize(slabs) + 1)) + 1, bundles_ * Bundle::lines}) {}

std::vector<SlabPrefilter::Visit> SlabPrefilter::visits() const {
  const std::int64_t count = std::ssize(slabs_);
  std::vector<Visit> all;
  for (int done = 0; done < recursions_; done += 2) {
    const std::int64_t horizon = prefilter_.recursions()[done / 2].horizon;
    for (std::int64_t k = 0; k < count && slabs_[k].begin < horizon; ++k)
      all.push_back({k, done, true, false});
    for (std::int64_t k = 0; k + 1 < count; ++k) all.push_back({k, done + 1, false, false});
    for (std::int64_t k = count; k-- > 0;)
      all.push_back({k, done + 2, false, done + 2 == recursions_});
  }
  return all;
}

std::byte* SlabPrefilter::carried(int recursion, std::int64_t slab) {
  // No slab goes through the last recursion twice, so one plane serves it.
  const std::int64_t plane =
      (recursion * (std::ssize(slabs_) + 1)) + (recursion + 1 == recursions_ ? 0 : slab);
  return carried_.data() + (plane * bundles_ * std::int64_t{sizeof(Bundle)});
}

void SlabPrefilter::add_to_start(int recursion, std::int64_t slab, const Columns& columns) {
  const spline::Recursion& own = prefilter_.recursions()[recursion / 2];
  std::byte* const sums = carried(recursion, 0);
  const auto [begin, end] = slabs_[slab];
  if (begin == 0) columns.copy(columns[0], sums);
  double power = own.pole;
  for (std::int64_t k = 1; k < std::min(end, own.horizon); ++k, power *= own.pole) {
    if (k < begin) continue;
    columns.each(sums, columns[k - begin],
                 [power](Bundle& sum, const Bundle& value) { sum += power * value; });
  }
}

void SlabPrefilter::run_forward(int recursion, std::int64_t slab, const Columns& columns) {
  const spline::Recursion own = prefilter_.recursions()[recursion / 2];
  const std::byte* before = carried(recursion, slab);
  for (std::int64_t k = 0; k < columns.count(); before = columns[k++]) {
    if (slab == 0 && k == 0) {
      columns.each(columns[k], before, [own](auto& a, auto& b) { own.start_forward(a, b); });
    } else {
      columns.each(columns[k], before, [own](auto& a, auto& b) { own.step_forward(a, b); });
    }
  }
  columns.copy(before, carried(recursion, slab + 1));
}

void SlabPrefilter::run_backward(int recursion, std::int64_t slab, const Columns& columns) {
  const spline::Recursion own = prefilter_.recursions()[recursion / 2];
  const std::byte* after = carried(recursion, slab + 1);
  for (std::int64_t k = columns.count(); k-- > 0; after = columns[k]) {
    if (slabs_[slab].begin + k + 1 == slabs_.back().end) {
      columns.each(columns[k], columns[k - 1],
                   [own](auto& a, auto& b) { own.start_backward(a, b); });
    } else {
      columns.each(columns[k], after, [own](auto& a, auto& b) { own.step_backward(a, b); });
    }
  }
  columns.copy(after, carried(recursion, slab));
}

void SlabPrefilter::run(const Visit& visit, std::span<std::byte* const> planes, Share share) {
  constexpr std::int64_t bundles_at_once = 128;
  const double gain = prefilter_.gain();
  const auto [begin, end] = share.of(bundles_);
  for (std::int64_t first = begin; first < end; first += bundles_at_once) {
    const Columns columns(planes, {first, std::min(first + bundles_at_once, end)});
    for (std::byte* const plane : planes)
      columns.each(plane, plane, [gain](Bundle& value, const Bundle&) { value *= gain; });
    for (int k = 0; k < visit.recursions; ++k)
      k % 2 == 0 ? run_forward(k, visit.slab, columns) : run_backward(k, visit.slab, columns);
    if (visit.adds_to_start) add_to_start(visit.recursions, visit.slab, columns);
  }
}

}  // namespace halfpixel
