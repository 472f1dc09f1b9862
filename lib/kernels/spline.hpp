// The prefilter of a B-spline. A Value is a double, or several that are worked side by side.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "recipe/splines.hpp"
#include "recipe/steps.hpp"

namespace halfpixel::spline {

using Boundary = SplinePrefilter::Boundary;

inline double gain_of(const SplinePrefilter& step) {
  double gain = 1;
  for (const double pole : step.poles) gain *= (1 - pole) * (1 - (1 / pole));
  return gain;
}

/// A recursion forward and one backward, each in place.
struct Recursion {
  Recursion(double its_pole, Boundary its_boundary)
      : pole(its_pole),
        boundary(its_boundary),
        horizon(reach_of(pole, boundary == Boundary::mirror_nearby ? 1e-10 : 1e-24)) {}

  [[nodiscard]] bool mirrors() const {
    return boundary == Boundary::mirror || boundary == Boundary::mirror_nearby;
  }

  template <class Value>
  void step_forward(Value& value, const Value& before) const {
    value += pole * before;
  }

  template <class Value>
  void step_backward(Value& value, const Value& after) const {
    value = pole * (after - value);
  }

  /// On a line beyond the horizon. `sum` has each sample before that times its power of the pole.
  template <class Value>
  void start_forward(Value& first, const Value& sum) const {
    first = mirrors() ? sum : (sum * pole) + first;
  }

  /// Unless the boundary is periodic.
  template <class Value>
  void start_backward(Value& last, const Value& before) const {
    if (!mirrors()) return void(last *= pole / (pole - 1));
    const Value sum = (pole * before) + last;
    const double divisor = (pole * pole) - 1;
    last = boundary == Boundary::mirror ? sum * pole / divisor : sum * (pole / divisor);
  }

  template <class Value>
  void run(std::span<Value> line) const {
    const std::int64_t last = std::ssize(line) - 1;
    const bool is_periodic = boundary == Boundary::periodic;
    if (is_periodic) {
      const auto [sum, power] = sum_from(line[0], last, [&](auto k) { return line[last + 1 - k]; });
      line[0] = sum / (1 - power);
    } else if (last >= horizon) {
      start_forward(line[0], sum_from(line[0], last, [&](auto k) { return line[k]; }).first);
    } else {
      line[0] = boundary == Boundary::mirror_nearby ? first_of_paired(line) : first_of_short(line);
    }
    for (std::int64_t k = 1; k <= last; ++k) step_forward(line[k], line[k - 1]);
    if (is_periodic) {
      const auto [sum, power] = sum_from(line[last], last, [&](auto k) { return line[k - 1]; });
      line[last] = sum * (pole / (power - 1));
    } else {
      start_backward(line[last], line[last - 1]);
    }
    for (std::int64_t k = last; k > 0; --k) step_backward(line[k - 1], line[k]);
  }

  double pole;
  Boundary boundary;
  /// The samples from here on take no part in the start of a recursion.
  std::int64_t horizon;

 private:
  /// Adds `sample(k)` times the pole's power k, from 1 on. Also returns the next power.
  template <class Value, class Sample>
  [[nodiscard]] std::pair<Value, double> sum_from(Value sum, std::int64_t last,
                                                  Sample sample) const {
    double power = pole;
    for (std::int64_t k = 1; k <= last && k < horizon; ++k, power *= pole) sum += power * sample(k);
    return {sum, power};
  }

  /// From all the samples that would come before the first.
  template <class Value>
  [[nodiscard]] Value first_of_short(std::span<Value> line) const {
    const std::size_t last = line.size() - 1;
    const std::size_t half_period = mirrors() ? last : line.size();
    const double far = std::pow(pole, static_cast<double>(half_period));
    Value first = line[0] + (far * line[last]);
    double power = pole;
    for (std::size_t k = 1; k < half_period; ++k, power *= pole) {
      // SciPy 1.17 sums in the first sample's place, which the last term then reads.
      const bool reads_sum = k == last && boundary == Boundary::reflect_in_place;
      first += power * (line[k] + (far * (reads_sum ? first : line[last - k])));
    }
    const double periods = 1 - (far * far);
    if (mirrors()) return first / periods;
    return (boundary == Boundary::reflect ? first * pole / periods : first * (pole / periods)) +
           line[0];
  }

  /// The same for a mirror, with each sample's two weights added first.
  template <class Value>
  [[nodiscard]] Value first_of_paired(std::span<Value> line) const {
    const std::size_t last = line.size() - 1;
    const double inverse = 1 / pole;
    double far = std::pow(pole, static_cast<double>(last));
    Value first = line[0] + (far * line[last]);
    far *= far * inverse;
    double power = pole;
    for (std::size_t k = 1; k < last; ++k, power *= pole, far *= inverse)
      first += (power + far) * line[k];
    return first / (1 - (power * power));
  }
};

class Prefilter {
 public:
  explicit Prefilter(const SplinePrefilter& step) : gain_(gain_of(step)) {
    for (const double pole : step.poles) recursions_.emplace_back(pole, step.boundary);
  }

  [[nodiscard]] double gain() const { return gain_; }
  [[nodiscard]] std::span<const Recursion> recursions() const { return recursions_; }

  template <class Value>
  void run(std::span<Value> line) const {
    if (line.size() < 2) return;
    for (Value& value : line) value *= gain_;
    for (const Recursion& recursion : recursions_) recursion.run(line);
  }

 private:
  double gain_;
  std::vector<Recursion> recursions_;
};

}  // namespace halfpixel::spline
