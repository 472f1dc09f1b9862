#include "plan/make_recipe.hpp"

#include "plan/layout.hpp"
#include "plan/resolve.hpp"
#include "plan/value.hpp"

namespace halfpixel {

Recipe make_recipe(const Pipeline& pipeline, const TensorType& input) {
  Value value(subject_of(pipeline, input));
  const std::vector<std::size_t>& groups = pipeline.groups;
  for (std::size_t k = 0; k < pipeline.steps.size(); ++k) {
    if (k > 0 && !groups.empty() && groups[k] != groups[k - 1]) value.gained_channels = false;
    std::visit(
        [&](const auto& kind) {
          try {
            add_step(value, kind);
          } catch (const Error& error) {
            if (groups.empty() || groups[k] == Pipeline::beside_list) throw;
            blame(groups[k], step::flag_of(kind), error);
          }
        },
        pipeline.steps[k]);
  }
  Recipe recipe = std::move(value.recipe);
  if (recipe.layout.empty() && !pipeline.has<step::Resize>())
    recipe.layout = layout_keeping(input.shape, {});
  if (recipe.output_layout.empty()) recipe.output_layout = recipe.layout;
  check_limit("the output", recipe.output.dtype, recipe.output.shape);
  return recipe;
}

}  // namespace halfpixel
