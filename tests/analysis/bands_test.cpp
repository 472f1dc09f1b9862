#include "analysis/compare/bands.hpp"

#include <cmath>

#include "halfpixel/diff.hpp"
#include "halfpixel/plan.hpp"
#include "recipe/recipe.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {

TEST_CASE("a spline in bands gives what it gives whole") {
  Random random(1);
  for (const char* like : {"scipy,order=3", "skimage,order=3"}) {
    for (const DType dtype : {DType::uint8, DType::float64}) {
      for (const Shape& shape : {Shape{500, 20, 3}, Shape{12, 610, 3}}) {
        Tensor input = noise(dtype, shape, random);
        Request request;
        request.like = like;
        request.layout = "HWC";
        request.shape = {shape[0] * 2 / 3, shape[1] / 2, 3};
        const Plan plan(request, shape, dtype);
        Recipe recipe = plan.recipe();
        const auto banded = compare::run_in_bands(recipe, input.view(), 3000, 1);
        INFO(like << " " << name_of(dtype));
        REQUIRE(banded);
        CHECK(measure(plan.run(input.view(), 1).view(), banded->view()).max_abs < 1e-12);

        if (!is_float(dtype)) continue;
        input.set(7, NAN);
        recipe = plan.recipe();
        CHECK(!compare::run_in_bands(recipe, input.view(), 3000, 1));
      }
    }
  }
}

TEST_CASE("ITK's spline runs in bands where the other axis ends in its fill") {
  Random random(2);
  const Tensor input = noise(DType::float32, {12, 610}, random);
  Request request;
  request.like = "itk:bspline";
  request.shape = {30, 100};
  const Plan plan(request, input.shape(), input.dtype());
  Recipe recipe = plan.recipe();
  const auto banded = compare::run_in_bands(recipe, input.view(), 1000, 1);
  REQUIRE(banded);
  CHECK(measure(plan.run(input.view(), 1).view(), banded->view()).max_abs < 1e-4);
}

}  // namespace halfpixel::test
