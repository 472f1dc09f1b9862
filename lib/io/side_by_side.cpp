#include "io/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "core/parallel.hpp"
#include "core/text.hpp"

namespace halfpixel::io {

void for_each_input(std::size_t count, int threads,
                    const std::function<void(std::size_t index, int threads)>& work) {
  threads = available_threads(threads);
  const auto workers = static_cast<int>(std::clamp<std::size_t>(count, 1, threads));
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed = count;
  std::exception_ptr error;
  run_in_parallel(workers, [&](Share) {
    for (std::size_t index = 0; (index = next++) < count;) {
      try {
        work(index, threads / workers);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed) error = std::current_exception();
        failed = std::min(failed, index);
      }
    }
  });
  if (error) std::rethrow_exception(error);
}

Stacking::Stacking(const Plan& first, std::size_t count)
    : each_{first.output_dtype(), first.output_shape()}, stacked_(each_) {
  if (!first.output_layout().starts_with('N')) stacked_.shape.insert(stacked_.shape.begin(), 1);
  stacked_.shape[0] *= static_cast<std::int64_t>(count);
}

bool Stacking::takes(const Plan& plan) const {
  return plan.output_dtype() == each_.dtype && plan.output_shape() == each_.shape;
}

void Stacking::check(const Plan& plan) const {
  if (takes(plan)) return;
  fail("gives ", plan.output_dtype(), " ", plan.output_shape(), ", where the first input gives ",
       each_.dtype, " ", each_.shape);
}

MutableView Stacking::place(MutableView stack, std::size_t index) const {
  const bool has_own_axis = stacked_.shape.size() > each_.shape.size();
  const std::int64_t first = static_cast<std::int64_t>(index) * (has_own_axis ? 1 : each_.shape[0]);
  stack.data = static_cast<std::byte*>(stack.data) + (first * stack.strides[0]);
  stack.shape = each_.shape;
  if (has_own_axis) stack.strides.erase(stack.strides.begin());
  return stack;
}

}  // namespace halfpixel::io
