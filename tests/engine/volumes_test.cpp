// Large volumes run in bands, slabs and pieces, which must not change a byte.
#include <algorithm>

#include "core/text.hpp"
#include "engine/regroup.hpp"
#include "engine/schedule.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

/// Returns the bytes of the largest result that is held whole.
std::int64_t check_volume(DType dtype, const Shape& shape, const std::string& options,
                          std::string_view kernel) {
  Random random(7);
  const Tensor input = noise(dtype, shape, random);
  const Recipe recipe = regrouped(Plan(request_of(options), shape, dtype).recipe());
  const Schedule schedule(recipe);
  INFO(concat(dtype, " ", shape, " ", options, ": ", join(schedule.kernels(), " ")));
  CHECK(std::ranges::count(schedule.kernels(), kernel) > 0);
  const Tensor expected = run_reference(recipe, input.view());
  for (const int threads : {1, 3}) {
    Tensor result = flat(expected.dtype(), expected.shape(), 1);
    schedule.run(input.view(), result.mutable_view(), threads);
    CHECK(same_bytes(result, expected));
  }
  return schedule.largest_stored();
}

}  // namespace

TEST_CASE("a spline in slabs equals the reference, and holds no volume") {
  if (instruction_set() == "none") return;
  CHECK(check_volume(DType::int16, {100, 81, 131}, "shape=211,9,33 like=itk:bspline layout=DHW",
                     "slab_prefilter") == 0);
  // Every bit of a double shows.
  CHECK(check_volume(DType::float64, {70, 121, 125},
                     "shape=75,9,33 like=scipy,order=5,mode=reflect", "slab_prefilter") == 0);
}

TEST_CASE("slabs serve each edge rule, a clip, and a volume's channels", "[lengthy]") {
  if (instruction_set() == "none") return;
  const Shape shape{61, 131, 133};
  for (const char* like :
       {"scipy", "scipy,order=2,mode=grid-constant fill=7", "scipy,grid_mode=true fill=3",
        "skimage,order=3,mode=symmetric", "nnunet,force_separate_z=false from-spacing=1,1,1"}) {
    for (const DType dtype : {DType::int16, DType::float32}) {
      const auto stored =
          check_volume(dtype, shape, concat("shape=90,11,35 like=", like), "slab_prefilter");
      // Before a clip, a conversion of the input may be held.
      if (std::string_view(like).starts_with("scipy")) CHECK(stored == 0);
    }
  }
  check_volume(DType::float32, {2, 61, 131, 133}, "shape=2,20,31,35 like=scipy", "slab_prefilter");
}

TEST_CASE("slices that are clipped apart equal the reference, along any axis") {
  if (instruction_set() == "none") return;
  for (const char* spacing : {"1,1,4", "1,4,1", "4,1,1"}) {
    for (const DType dtype : {DType::int16, DType::float32})
      check_volume(dtype, {2, 9, 12, 14}, concat("like=nnunet spacing=0.9 from-spacing=", spacing),
                   "clip");
  }
}

TEST_CASE("large planes run in bands, with nothing held between the passes", "[lengthy]") {
  if (instruction_set() == "none") return;
  const Shape shape{5, 530, 520};
  CHECK(check_volume(DType::int16, shape, "layout=DHW shape=3,540,510 mode=cubic",
                     "vertical_float") == 0);
  CHECK(check_volume(DType::int16, shape, "shape=6,300,310 like=scipy,order=1", "cells") == 0);
  CHECK(check_volume(DType::int16, shape, "from-spacing=0.8,0.8,2.4 spacing=1 like=itk",
                     "vertical_float") == 0);
}

}  // namespace halfpixel::test
