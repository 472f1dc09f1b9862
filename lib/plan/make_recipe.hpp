#pragma once

#include "pipeline/pipeline.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

struct Value;

/// Whether a step after this one makes integers.
bool is_rounded_after(const Pipeline& pipeline, std::size_t step);

/// Adds the steps from `first` to before `end`.
void add_steps(Value& value, const Pipeline& pipeline, std::size_t first, std::size_t end);

/// Every step of a pipeline, each in its framework's own order and arithmetic.
Recipe make_recipe(const Pipeline& pipeline, const TensorType& input);

inline Recipe make_recipe(const Request& request, const TensorType& input) {
  return make_recipe(lower(request), input);
}

}  // namespace halfpixel
