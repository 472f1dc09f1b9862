// The prefilter of a cubic B-spline. A Value is a double, or several that are worked side by side.
#pragma once

#include <cmath>
#include <span>

#include "recipe/steps.hpp"

namespace halfpixel::spline {

using Boundary = SplinePrefilter::Boundary;

/// The square root of 3, less 2, correctly rounded. Working it out in double flips integer ties.
inline constexpr double pole = -0.26794919243112270647;

/// Makes the first value of the forward recursion, from the samples that would come before it.
template <class Value>
void start_forward(std::span<Value> line, Boundary boundary) {
  const std::size_t last = line.size() - 1;
  Value first = line[0];
  double power = pole;
  if (boundary == Boundary::periodic) {
    for (std::size_t k = last; k > 0; --k, power *= pole) first += power * line[k];
    line[0] = first / (1 - power);
    return;
  }
  const std::size_t half_period = boundary == Boundary::mirror ? last : line.size();
  const double far = std::pow(pole, static_cast<double>(half_period));
  first += far * line[last];
  for (std::size_t k = 1; k < half_period; ++k, power *= pole) {
    // SciPy 1.17 sums in the first sample's place, which the last term then reads.
    const bool reads_sum = k == last && boundary == Boundary::reflect_in_place;
    first += power * (line[k] + (far * (reads_sum ? first : line[last - k])));
  }
  const double periods = 1 - (far * far);
  line[0] = boundary == Boundary::mirror ? first / periods : (first * (pole / periods)) + line[0];
}

template <class Value>
void start_backward(std::span<Value> line, Boundary boundary) {
  Value& last = line.back();
  if (boundary == Boundary::mirror) {
    last = ((pole * line[line.size() - 2]) + last) * pole / ((pole * pole) - 1);
  } else if (boundary != Boundary::periodic) {
    last *= pole / (pole - 1);
  } else {
    double power = pole;
    for (std::size_t k = 0; k + 1 < line.size(); ++k, power *= pole) last += power * line[k];
    last *= pole / (power - 1);
  }
}

template <class Value>
void prefilter(std::span<Value> line, Boundary boundary) {
  if (line.size() < 2) return;
  for (Value& value : line) value *= (1 - pole) * (1 - (1 / pole));
  start_forward(line, boundary);
  for (std::size_t k = 1; k < line.size(); ++k) line[k] += pole * line[k - 1];
  start_backward(line, boundary);
  for (std::size_t k = line.size() - 1; k > 0; --k) line[k - 1] = pole * (line[k] - line[k - 1]);
}

}  // namespace halfpixel::spline
