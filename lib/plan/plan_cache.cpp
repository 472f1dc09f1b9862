#include <algorithm>
#include <list>

#include "halfpixel/limits.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel {

Plan cached_plan(const Request& request, const Shape& input_shape, DType input_dtype) {
  struct Entry {
    Shape shape;
    DType dtype;
    Request request;
    std::int64_t max_bytes;
    Plan plan;
  };
  constexpr std::size_t most_plans = 16;
  // Tables grow with the lengths of the axes, so this bounds what a thread holds on to.
  constexpr std::int64_t longest_cached = 1 << 16;
  thread_local std::list<Entry> recent;

  const auto found = std::ranges::find_if(recent, [&](const Entry& entry) {
    return entry.shape == input_shape && entry.dtype == input_dtype && entry.request == request &&
           entry.max_bytes == ByteLimit::current();
  });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
    return found->plan;
  }
  Plan plan(request, input_shape, input_dtype);
  if (std::max(std::ranges::max(input_shape), std::ranges::max(plan.output_shape())) <=
      longest_cached) {
    recent.push_front({input_shape, input_dtype, request, ByteLimit::current(), plan});
    if (recent.size() > most_plans) recent.pop_back();
  }
  return plan;
}

Tensor resize(const View& input, const Request& request, int threads) {
  return cached_plan(request, input.shape, input.dtype).run(input, threads);
}

}  // namespace halfpixel
