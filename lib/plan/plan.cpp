#include "halfpixel/plan.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "engine/regroup.hpp"
#include "engine/rows.hpp"
#include "engine/schedule.hpp"
#include "plan/check_view.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel {
namespace {

bool overlap(const View& a, const View& b) {
  const auto first = extent_of(a);
  const auto second = extent_of(b);
  return std::less()(first.data(), second.data() + second.size()) &&
         std::less()(second.data(), first.data() + first.size());
}

}  // namespace

struct Plan::State {
  explicit State(Recipe given) : recipe(std::move(given)), schedule(regrouped(recipe)) {}

  Recipe recipe;
  Schedule schedule;
};

Plan::Plan(const Request& request, const Shape& input_shape, DType input_dtype)
    : Plan(make_recipe(request, {input_dtype, input_shape})) {}

Plan::Plan(Recipe recipe) : state_(std::make_shared<State>(std::move(recipe))) {}

const Shape& Plan::output_shape() const { return state_->recipe.output.shape; }
DType Plan::output_dtype() const { return state_->recipe.output.dtype; }
const Recipe& Plan::recipe() const { return state_->recipe; }
std::vector<std::string> Plan::kernels() const { return state_->schedule.kernels(); }

const std::string& Plan::input_layout() const { return recipe().layout; }
const std::string& Plan::output_layout() const { return recipe().output_layout; }
std::optional<NoData> Plan::output_nodata() const { return recipe().missing; }
const std::string& Plan::profile() const { return recipe().profile; }
bool Plan::is_copy() const { return recipe().steps.empty(); }

std::string Plan::output_name() const {
  return recipe().output_name.empty() ? std::string(default_output_name) : recipe().output_name;
}

std::vector<NamedTensor> Plan::further_outputs() const {
  std::vector<NamedTensor> outputs;
  write_further_outputs([&](const std::string& name, const TensorType& type) {
    outputs.push_back({name, Tensor(type.dtype, type.shape)});
    return outputs.back().tensor.mutable_view();
  });
  return outputs;
}

void Plan::write_further_outputs(const PlaceFor& place_for) const {
  for (const Constant& constant : recipe().constants) {
    const MutableView place = place_for(constant.name, constant.type);
    check_view(constant.name, place, constant.type.dtype, constant.type.shape);
    if (!place.is_dense()) fail("the ", constant.name, " must be C-ordered");
    constant.write(place.data);
  }
}

void Plan::run(const View& input, const MutableView& output, int threads) const {
  const auto& [recipe, schedule] = *state_;
  check_view("input", input, recipe.input.dtype, recipe.input.shape);
  check_view("output", output, recipe.output.dtype, recipe.output.shape);
  const Tensor saved = overlap(input, output) ? Tensor(input) : Tensor();
  schedule.run(saved.size() > 0 ? saved.view() : input, output,
               std::min(available_threads(threads), schedule.useful_threads()));
}

Tensor Plan::run(const View& input, int threads) const {
  Tensor output(output_dtype(), output_shape());
  run(input, output.mutable_view(), threads);
  return output;
}

}  // namespace halfpixel
