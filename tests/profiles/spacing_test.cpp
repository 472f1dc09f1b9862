#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using Catch::Matchers::Contains;

/// Each voxel holds the coordinate of its centre along one axis.
Tensor coordinate_ramp(const Shape& shape, int axis) {
  Tensor ramp(DType::float64, shape);
  const std::int64_t inner = element_count(std::span(shape).subspan(axis + 1));
  for (std::int64_t at = 0; at < ramp.size(); ++at)
    ramp.set(at, static_cast<double>(at / inner % shape[axis]) + 0.5);
  return ramp;
}

Plan spaced_plan(const std::string& options, const Shape& shape = {12, 41, 40}) {
  return {request_of("from-spacing=0.8,0.7,2.5 " + options), shape, DType::float64};
}

}  // namespace

TEST_CASE("a spacing is met exactly, around the same centre") {
  const Plan plan = spaced_plan("spacing=1.5,1,0.9");
  REQUIRE(plan.output_shape() == Shape{33, 29, 21});
  const Mapping::Axes back = plan.mapping().inverse;
  CHECK(back.x.scale == 1.5 / 0.8);
  CHECK(back.y.scale == 1 / 0.7);
  CHECK(back.z.scale == 0.9 / 2.5);
  CHECK(back.x(21.0 / 2) == Approx(20));
  CHECK(back.y(29.0 / 2) == Approx(20.5));
  CHECK(back.z(33.0 / 2) == Approx(6));
}

TEST_CASE("the mapping says where each method samples under a spacing") {
  const Shape shape{12, 41, 40};
  for (const char* method :
       {"mode=linear antialias=false", "mode=linear antialias=false coord=asymmetric", "like=itk",
        "like=itk size-rounding=ceil", "like=scipy,order=1", "like=skimage,anti_aliasing=false",
        "like=torch:trilinear", "like=nnunet,order=1,force_separate_z=false"}) {
    INFO(method);
    const Plan plan = spaced_plan(concat("spacing=1.5,1,0.9 ", method));
    const Shape& made = plan.output_shape();
    const Mapping::Axes back = plan.mapping().inverse;
    const std::int64_t at = (((10 * made[1]) + 10) * made[2]) + 10;
    int axis = 0;
    for (const Affine& map : {back.z, back.y, back.x})
      CHECK(plan.run(coordinate_ramp(shape, axis++).view()).at(at) ==
            Approx(map(10.5)).epsilon(1e-6));
  }
}

TEST_CASE("a spacing follows the steps before it, and may name fewer axes") {
  CHECK(spaced_plan("spacing=1").output_shape() == Shape{30, 29, 32});
  CHECK(spaced_plan("spacing=1,1").output_shape() == Shape{12, 29, 32});
  CHECK(spaced_plan("scale=0.5 then spacing=1").output_shape() == Shape{30, 29, 32});
  CHECK(spaced_plan("rotate=90 spacing=1").output_shape() == Shape{30, 32, 29});
  CHECK(spaced_plan("spacing=1", {2, 12, 41, 40}).output_shape() == Shape{2, 30, 29, 32});
  CHECK(spaced_plan("spacing=1000").output_shape() == Shape{1, 1, 1});
  // As a file holds 0.8.
  CHECK(spaced_plan("spacing=0.800000011920929,0.7,2.5").is_copy());
}

TEST_CASE("a spacing that cannot be met is refused with its cause") {
  const auto plan = [](const char* options, const Shape& shape) {
    return Plan(request_of(options), shape, DType::int16);
  };
  CHECK_THROWS_WITH(plan("spacing=1,1,1", {4, 5, 6}), Contains("--from-spacing"));
  CHECK_THROWS_WITH(plan("spacing=1,1,1 from-spacing=1,1", {4, 5, 6}), Contains("along D"));
  CHECK_THROWS_WITH(plan("spacing=1,1,1 from-spacing=1", {5, 6}), Contains("layout is HW"));
  CHECK_THROWS_WITH(spaced_plan("spacing=0"), Contains("above zero"));
  CHECK_THROWS_WITH(spaced_plan("spacing=1e-300"), Contains("longer than"));
  CHECK_THROWS_WITH(spaced_plan("spacing=1 multiple-of=8"), Contains("--pad-multiple"));
  CHECK_THROWS_WITH(spaced_plan("spacing=1 coord=align_corners"), Contains("--coord"));
  CHECK_THROWS_WITH(plan("shape=3,3,3 like=nnunet", {4, 5, 6}), Contains("--from-spacing"));
}

TEST_CASE("itk keeps the origin, and blanks the slice that lies past the end") {
  const Tensor ones = flat(DType::int16, {12, 40, 40}, 1);
  const Tensor result = resized(ones, "from-spacing=0.8,0.8,2.5 spacing=1 like=itk");
  REQUIRE(result.shape() == Shape{30, 32, 32});
  const std::vector<double> values = values_of(result);
  CHECK(std::ranges::find(values, 0) - values.begin() == 29 * 32 * 32);
  CHECK(std::ranges::count(values, 0) == 32 * 32);
}

}  // namespace halfpixel::test
