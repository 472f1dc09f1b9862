#include <algorithm>
#include <list>

#include "halfpixel/limits.hpp"
#include "halfpixel/plan.hpp"
#include "plan/labels.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel {
namespace {

struct Prepared {
  Plan plan;
  bool leaves_mode_open;
};

Prepared prepared(const Request& request, const Shape& input_shape, DType input_dtype) {
  struct Entry {
    Shape shape;
    DType dtype;
    Request request;
    std::int64_t max_bytes;
    Prepared result;
    std::int64_t longest_axis;
  };
  constexpr std::size_t most_plans = 16;
  // Tables grow with the lengths of the axes, so this bounds what a thread holds on to.
  constexpr std::int64_t most_length = 1 << 20;
  thread_local std::list<Entry> recent;

  const auto found = std::ranges::find_if(recent, [&](const Entry& entry) {
    return entry.shape == input_shape && entry.dtype == input_dtype && entry.request == request &&
           entry.max_bytes == ByteLimit::current();
  });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
    return found->result;
  }
  const Pipeline pipeline = lower(request);
  Prepared result{Plan(make_recipe(pipeline, {input_dtype, input_shape})),
                  pipeline.leaves_mode_open()};
  const std::int64_t longest =
      std::max(std::ranges::max(input_shape), std::ranges::max(result.plan.output_shape()));
  if (longest > most_length) return result;
  recent.push_front({input_shape, input_dtype, request, ByteLimit::current(), result, longest});
  std::int64_t length = 0;
  for (const Entry& entry : recent) length += entry.longest_axis;
  for (; length > most_length || recent.size() > most_plans; recent.pop_back())
    length -= recent.back().longest_axis;
  return result;
}

}  // namespace

Plan cached_plan(const Request& request, const Shape& input_shape, DType input_dtype) {
  return prepared(request, input_shape, input_dtype).plan;
}

Plan plan_for(const View& input, const Request& request) {
  const auto [plan, leaves_mode_open] = prepared(request, input.shape, input.dtype);
  if (!leaves_mode_open || !holds_labels(input, plan.input_layout())) return plan;
  Request for_labels = request;
  for_labels.labels = true;
  return cached_plan(for_labels, input.shape, input.dtype);
}

Tensor resize(const View& input, const Request& request, int threads) {
  return plan_for(input, request).run(input, threads);
}

}  // namespace halfpixel
