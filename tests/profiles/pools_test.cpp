#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using Values = std::vector<double>;

Values pooled(const Values& line, const char* options, DType dtype = DType::int16) {
  return values_of(resized(tensor_of(dtype, {std::ssize(line)}, line), options));
}

}  // namespace

TEST_CASE("max and min take every sample that overlaps a cell") {
  const Values line{1, 7, -3, 4, 2};
  CHECK(pooled(line, "shape=2 mode=max") == Values{7, 4});
  CHECK(pooled(line, "shape=2 mode=min") == Values{-3, -3});
  CHECK(pooled({1, 7}, "shape=4 mode=max") == Values{1, 1, 7, 7});
  CHECK(pooled({1, 7}, "shape=3 mode=min") == Values{1, 1, 7});
  // A border that a decimal spacing misses by a bit takes in no further sample.
  CHECK(pooled({9, 9, 9, 1, 1, 1, 9, 9, 9}, "shape=3 mode=max") == Values{9, 1, 9});
  const Tensor row = tensor_of(DType::uint8, {1, 9}, {9, 9, 9, 1, 1, 1, 9, 9, 9});
  CHECK(values_of(resized(row, "from-spacing=0.1,1 spacing=0.3,1 mode=max")) == Values{9, 1, 9});
}

TEST_CASE("majority weighs by area, over all axes at once") {
  CHECK(pooled({5, 5, 8, 8, 5}, "shape=2 mode=majority") == Values{5, 8});
  // The rows' own majorities are 1, 1 and 2.
  const Tensor cell = tensor_of(DType::uint8, {3, 3}, {1, 1, 2, 1, 1, 2, 2, 2, 2});
  CHECK(resized(cell, "size=1x1 mode=majority").at(0) == 2);
}

TEST_CASE("a tie goes to the sample that nearest picks, or else to the smallest") {
  CHECK(pooled({9, 4, 4, 9}, "shape=2 mode=majority") == Values{9, 4});
  CHECK(pooled({9, 4, 4, 9}, "shape=2 mode=majority nearest=round_prefer_ceil") == Values{4, 9});
  CHECK(pooled({9, 9, 1, 4, 4}, "shape=1 mode=majority") == Values{4});
}

TEST_CASE("NaN wins max and min, is one value in a vote, and may be no-data") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
    CHECK(std::isnan(pooled({1, nan, 3}, "shape=1 mode=max", dtype)[0]));
    CHECK(std::isnan(pooled({1, -nan, 3}, "shape=1 mode=min", dtype)[0]));
    CHECK(std::isnan(pooled({nan, 1, -nan}, "shape=1 mode=majority", dtype)[0]));
    CHECK(pooled({2, nan, 2}, "shape=1 mode=majority", dtype) == Values{2});
    CHECK(pooled({-0.0, 1, 0}, "shape=1 mode=majority", dtype) == Values{0});
    CHECK(pooled({-1, nan, -3}, "shape=1 mode=max nodata=nan", dtype) == Values{-1});
  }
  CHECK(pooled({0, 255, 255, 255}, "shape=2 mode=max nodata=255", DType::uint8) == Values{0, 255});
  CHECK(pooled({0, 0, 7, 0, 0, 0}, "shape=2 mode=majority nodata=0") == Values{7, 0});
}

TEST_CASE("a pool keeps integers that a double cannot hold") {
  Tensor input(DType::int64, {2});
  input.data<std::int64_t>()[0] = (std::int64_t{1} << 60) + 1;
  input.data<std::int64_t>()[1] = std::int64_t{1} << 60;
  CHECK(resized(input, "shape=1 mode=max").data<std::int64_t>()[0] ==
        input.data<std::int64_t>()[0]);
}

}  // namespace halfpixel::test
