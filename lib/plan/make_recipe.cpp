#include "plan/make_recipe.hpp"

#include <algorithm>

#include "core/overloaded.hpp"
#include "plan/layout.hpp"
#include "plan/resolve.hpp"
#include "plan/value.hpp"

namespace halfpixel {

namespace {

/// The method of each step that resizes, without repeats. Empty if all are native.
std::string methods_of(const Pipeline& pipeline) {
  std::vector<std::string> methods;
  for (const step::Any& any : pipeline.steps) {
    const auto* const resize = std::get_if<step::Resize>(&any);
    const auto* const tile = std::get_if<step::Tile>(&any);
    if (tile == nullptr && (resize == nullptr || !resize->resamples())) continue;
    const std::string& like = tile != nullptr ? tile->method.like : resize->like;
    const std::string method = like.empty() ? "native" : Profile(like).text();
    if (methods.empty() || methods.back() != method) methods.push_back(method);
  }
  return methods == std::vector<std::string>{"native"} ? "" : join(methods, " then ");
}

bool makes_integers(const step::Any& any) {
  const auto* const cast = std::get_if<step::Cast>(&any);
  const auto* const retype = std::get_if<step::Retype>(&any);
  return (cast != nullptr && !is_float(cast->dtype)) ||
         (retype != nullptr && !is_float(retype->dtype));
}

}  // namespace

bool is_rounded_after(const Pipeline& pipeline, std::size_t step) {
  return std::ranges::any_of(std::span(pipeline.steps).subspan(step + 1), makes_integers);
}

void add_steps(Value& value, const Pipeline& pipeline, std::size_t first, std::size_t end) {
  const std::vector<std::size_t>& groups = pipeline.groups;
  for (std::size_t k = first; k < end; ++k) {
    const step::Any& any = pipeline.steps[k];
    if (k > 0 && !groups.empty() && groups[k] != groups[k - 1]) value.gained_channels = false;
    value.is_rounded_later = is_rounded_after(pipeline, k);
    const auto add_rest = [&](Value& tile) { add_steps(tile, pipeline, k + 1, end); };
    try {
      std::visit(
          Overloaded{[&](const step::Tile& tile) { add_tiles(value, tile, add_rest); },
                     [](const step::Outputs&) {}, [&](const auto& kind) { add_step(value, kind); }},
          any);
    } catch (const StepError&) {
      throw;
    } catch (const Error& error) {
      if (groups.empty() || groups[k] == Pipeline::beside_list) throw;
      blame(groups[k], std::visit([](const auto& kind) { return step::flag_of(kind); }, any),
            error);
    }
    if (std::holds_alternative<step::Tile>(any)) return;
    if (value.facts) update_facts(value, any);
  }
}

Recipe make_recipe(const Pipeline& pipeline, const TensorType& input) {
  Value value(subject_of(pipeline, input));
  const auto outputs = pipeline.all<step::Outputs>();
  if (!outputs.empty()) start_facts(value);
  add_steps(value, pipeline, 0, pipeline.steps.size());
  if (!outputs.empty()) add_outputs(value, *outputs[0]);
  Recipe recipe = std::move(value.recipe);
  if (pipeline.all<step::Resize>().size() > 1 && pipeline.resamples())
    recipe.profile = methods_of(pipeline);
  if (recipe.layout.empty() && !pipeline.has<step::Resize>())
    recipe.layout = layout_keeping(input.shape, {});
  if (recipe.output_layout.empty()) recipe.output_layout = recipe.layout;
  check_limit("the output", recipe.output.dtype, recipe.output.shape);
  return recipe;
}

}  // namespace halfpixel
