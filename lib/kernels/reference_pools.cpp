// The reference for `Pool`.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "kernels/reference.hpp"

namespace halfpixel {
namespace {

/// It holds every value of every type.
using Sample = long double;

/// NaN is one value, above all others.
struct SampleOrder {
  bool operator()(Sample a, Sample b) const { return !std::isnan(a) && (std::isnan(b) || a < b); }
};

class PoolCell {
 public:
  PoolCell(const Pool& step, const View& input) : step_(step), input_(input) {}

  Sample result_at(const Shape& position) {
    scores_.clear();
    position_ = position;
    add_samples(position, 0, 1);
    if (scores_.empty()) return step_.missing.value_or(0);
    const Sample highest = scores_.rbegin()->first;
    if (step_.rule == Pool::Rule::largest) return highest;
    if (step_.rule == Pool::Rule::smallest)
      return std::isnan(highest) ? highest : scores_.begin()->first;

    const auto best = std::ranges::max_element(scores_, {}, [](auto& one) { return one.second; });
    for (std::size_t k = 0; k < step_.axes.size(); ++k)
      position_[step_.axes[k].axis] = step_.centres[k][position[step_.axes[k].axis]];
    const auto centre = scores_.find(sample());
    return centre != scores_.end() && centre->second == best->second ? centre->first : best->first;
  }

 private:
  [[nodiscard]] Sample sample() const {
    std::int64_t at = 0;
    for (std::size_t k = 0; k < position_.size(); ++k) at = (at * input_.shape[k]) + position_[k];
    if (input_.dtype == DType::int64) return load_as<std::int64_t>(input_.data, at);
    return load_element(input_.data, input_.dtype, at) + 0.0;
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
  void add_samples(const Shape& output, std::size_t part, double weight) {
    if (part == step_.axes.size()) {
      const Sample value = sample();
      const bool is_missing = step_.missing && (value == *step_.missing ||
                                                (std::isnan(value) && std::isnan(*step_.missing)));
      if (!is_missing) scores_[value] += weight;
      return;
    }
    const auto& [axis, taps] = step_.axes[part];
    for (const Tap& tap : taps[output[axis]]) {
      position_[axis] = tap.index;
      add_samples(output, part + 1, weight * tap.weight);
    }
  }

  const Pool& step_;
  const View& input_;
  Shape position_;
  std::map<Sample, double, SampleOrder> scores_;
};

}  // namespace

void run_reference(const Pool& step, const StepData& data) {
  const Shape& shape = data.output.shape;
  PoolCell cell(step, data.input);
  Shape position(shape.size());
  const auto [begin, end] = data.share.of(element_count(shape));
  for (std::int64_t at = begin; at < end; ++at) {
    std::int64_t rest = at;
    for (std::size_t k = shape.size(); k-- > 0; rest /= shape[k]) position[k] = rest % shape[k];
    const Sample value = cell.result_at(position);
    if (data.output.dtype == DType::int64) {
      static_cast<std::int64_t*>(data.output.data)[at] = static_cast<std::int64_t>(value);
    } else {
      store_element(data.output.data, {data.output.dtype}, at,
                    std::isnan(value) ? std::numeric_limits<double>::quiet_NaN()
                                      : static_cast<double>(value));
    }
  }
}

}  // namespace halfpixel
