#include "analysis/compare/distances.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/metrics.hpp"
#include "core/parallel.hpp"

namespace halfpixel::compare {
namespace {

using Gaps = std::vector<std::vector<Gap>>;

/// Short enough that a stretch of every tensor stays in the cache while all the pairs are formed.
constexpr std::int64_t stretch_length = 2048;

/// In the narrowest type that holds both sides, since a vector then takes most of them.
template <class T>
bool any_beyond(const T* a, const T* b, std::int64_t count, double size) {
  if constexpr (std::is_integral_v<T>) {
    T largest = 0;
#pragma omp simd reduction(max : largest)
    for (std::int64_t k = 0; k < count; ++k) {
      const T high = a[k] > b[k] ? a[k] : b[k];
      const T low = a[k] > b[k] ? b[k] : a[k];
      const T apart = high - low;
      largest = apart > largest ? apart : largest;
    }
    return largest > size;
  } else {
    // NaN counts as beyond. The bound errs on that side too, where it is rounded.
    const auto bound = static_cast<T>(size * (1 - 1e-6));
    T beyond = 0;
#pragma omp simd reduction(+ : beyond)
    for (std::int64_t k = 0; k < count; ++k) beyond += std::abs(b[k] - a[k]) <= bound ? T{0} : T{1};
    return beyond > 0;
  }
}

/// A stretch of one tensor, which is converted only when a pair needs that.
class Stretch {
 public:
  explicit Stretch(const Tensor& tensor)
      : tensor_(&tensor), flat_({tensor.data(), tensor.dtype(), {tensor.size()}}, "W") {}

  void move_to(std::int64_t start) {
    start_ = start;
    count_ = std::clamp<std::int64_t>(tensor_->size() - start, 0, stretch_length);
    doubles_.values.clear();
    floats_.clear();
  }

  /// Raises `gap` to the largest difference in this stretch.
  void widen(Gap& gap, Stretch& other) {
    if (count_ == 0 || !may_exceed(other, gap.size)) return;
    const double* a = doubles();
    const double* b = other.doubles();
    for (std::int64_t k = 0; k < count_; ++k) {
      const double distance = distance_between(a[k], b[k]);
      if (distance > gap.size) gap = {distance, start_ + k, a[k], b[k]};
    }
  }

 private:
  [[nodiscard]] bool is(DType dtype) const { return tensor_->dtype() == dtype; }

  bool may_exceed(Stretch& other, double size) {
    using enum DType;
    if (is(uint8) && other.is(uint8)) {
      return any_beyond(own<std::uint8_t>(), other.own<std::uint8_t>(), count_, size);
    }
    if ((is(uint8) || is(float32)) && (other.is(uint8) || other.is(float32))) {
      return any_beyond(floats(), other.floats(), count_, size);
    }
    return any_beyond(doubles(), other.doubles(), count_, size);
  }

  template <class T>
  [[nodiscard]] const T* own() const {
    return tensor_->data<T>() + start_;
  }

  const float* floats() {
    if (is(DType::float32)) return own<float>();
    if (floats_.empty()) {
      floats_.resize(count_);
      const auto* from = own<std::uint8_t>();
      float* to = floats_.data();
      const std::int64_t count = count_;
#pragma omp simd
      for (std::int64_t k = 0; k < count; ++k) to[k] = from[k];
    }
    return floats_.data();
  }

  const double* doubles() {
    if (doubles_.values.empty()) flat_.read(0, {0, start_, 1, count_}, doubles_);
    return doubles_.values.data();
  }

  const Tensor* tensor_;
  Planes flat_;
  std::int64_t start_ = 0;
  std::int64_t count_ = 0;
  std::vector<float> floats_;
  Grid doubles_;
};

}  // namespace

Gaps gaps_among(std::span<const Tensor* const> tensors, std::size_t first, int threads) {
  const std::size_t count = tensors.size();
  std::int64_t longest = 0;
  for (const Tensor* tensor : tensors) longest = std::max(longest, tensor->size());
  const auto alike = [&](std::size_t i, std::size_t j) {
    return tensors[i]->shape() == tensors[j]->shape();
  };
  const auto is_wide = [&](std::size_t i) { return tensors[i]->dtype() == DType::int64; };

  Gaps all(count, std::vector<Gap>(count));
  std::vector<Gaps> shares(available_threads(threads), all);
  run_in_parallel(static_cast<int>(shares.size()), [&](Share share) {
    Gaps& own = shares[share.part];
    std::vector<Stretch> stretches;
    stretches.reserve(count);
    for (const Tensor* tensor : tensors) stretches.emplace_back(*tensor);
    for (std::int64_t start = share.part * stretch_length; start < longest;
         start += share.parts * stretch_length) {
      for (Stretch& stretch : stretches) stretch.move_to(start);
      for (std::size_t i = first; i < count; ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          if (alike(i, j)) stretches[i].widen(own[i][j], stretches[j]);
        }
      }
    }
  });
  for (std::size_t i = first; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      Gap& gap = all[i][j];
      for (const Gaps& share : shares) {
        const Gap& own = share[i][j];
        if (own.size > gap.size || (own.size == gap.size && own.at < gap.at)) gap = own;
      }
      if (!alike(i, j)) gap.size = NAN;
      // Doubles round large neighbours together.
      if (gap.size == 0 && (is_wide(i) || is_wide(j))) {
        gap.size = measure(tensors[i]->view(), tensors[j]->view()).max_abs;
      }
    }
  }
  return all;
}

}  // namespace halfpixel::compare
