#include "halfpixel/plan.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "engine/regroup.hpp"
#include "engine/rows.hpp"
#include "engine/schedule.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel {
namespace {

void check_view(std::string_view role, const View& view, DType dtype, const Shape& shape) {
  if (view.dtype != dtype || view.shape != shape) {
    fail("the ", role, " must be ", dtype, " ", shape, ", not ", view.dtype, " ", view.shape);
  }
  if (view.data == nullptr || view.strides.size() != shape.size()) {
    fail("the ", role, " needs data, and one stride for each axis");
  }
}

bool overlap(const View& a, const View& b) {
  const auto first = extent_of(a);
  const auto second = extent_of(b);
  return std::less()(first.data(), second.data() + second.size()) &&
         std::less()(second.data(), first.data() + first.size());
}

/// The caller's output, with the axes that the last step has.
MutableView unarranged(const MutableView& output, const Recipe& recipe) {
  if (recipe.output_order.empty()) return output;
  MutableView view(output.data, output.dtype, recipe.output.shape);
  for (int k = 0; k < output.rank(); ++k) {
    if (recipe.output_order[k] != no_axis) view.strides[recipe.output_order[k]] = output.strides[k];
  }
  return view;
}

}  // namespace

struct Plan::State {
  explicit State(Recipe given)
      : recipe(std::move(given)),
        output_shape(recipe.arranged_shape()),
        schedule(regrouped(recipe)) {}

  Recipe recipe;
  Shape output_shape;
  Schedule schedule;
};

Plan::Plan(const Request& request, const Shape& input_shape, DType input_dtype)
    : Plan(make_recipe(request, {input_dtype, input_shape})) {}

Plan::Plan(Recipe recipe) : state_(std::make_shared<State>(std::move(recipe))) {}

const Shape& Plan::output_shape() const { return state_->output_shape; }
DType Plan::output_dtype() const { return state_->recipe.output.dtype; }
const Recipe& Plan::recipe() const { return state_->recipe; }
std::vector<std::string> Plan::kernels() const { return state_->schedule.kernels(); }

void Plan::run(const View& input, const MutableView& output, int threads) const {
  const auto& [recipe, output_shape, schedule] = *state_;
  const View source = recipe.as_input(input);
  check_view("input", source, recipe.input.dtype, recipe.input.shape);
  check_view("output", output, recipe.output.dtype, output_shape);
  const Tensor saved = overlap(source, output) ? Tensor(source) : Tensor();
  schedule.run(saved.size() > 0 ? saved.view() : source, unarranged(output, recipe),
               std::min(available_threads(threads), schedule.useful_threads()));
}

Tensor Plan::run(const View& input, int threads) const {
  Tensor output(output_dtype(), output_shape());
  run(input, output.mutable_view(), threads);
  return output;
}

}  // namespace halfpixel
