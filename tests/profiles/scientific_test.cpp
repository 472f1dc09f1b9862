#include <algorithm>
#include <array>
#include <cmath>

#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {

TEST_CASE("scipy's constant edge blanks a last sample that rounds past the end") {
  const Tensor ones = flat(DType::float64, {8}, 1);
  const Tensor result = resized(ones, "shape=26 like=scipy,order=1");
  CHECK(result.at(24) == 1);
  CHECK(result.at(25) == 0);
  CHECK(resized(ones, "shape=26 like=scipy,order=1,mode=nearest").at(25) == 1);
}

TEST_CASE("skimage clips to the range of what it resizes, not of what was read") {
  // The opaque alpha is the largest value until --color drops it, giving 0..1 as rgba2rgb does.
  std::vector<double> pixels;
  for (const double grey : {50, 50, 100, 100}) pixels.insert(pixels.end(), {grey, grey, grey, 255});
  const Tensor result =
      resized(tensor_of(DType::uint8, {1, 4, 4}, pixels),
              "layout=HWC color=rgb size=9x1 like=skimage,order=3,preserve_range=true");
  const auto [lowest, highest] = std::ranges::minmax(values_of(result));
  CHECK(lowest == Approx(50.0 / 255));
  CHECK(highest == Approx(100.0 / 255));
}

TEST_CASE("skimage's cubic takes a table that grows only with the length") {
  const ByteLimit limit(std::int64_t{1} << 28);
  const Tensor line = ramp(DType::float64, {16000});
  const Tensor result = resized(line, "shape=16 like=skimage,order=3,mode=edge");
  // Away from the ends, a blur leaves a ramp as it is.
  CHECK(result.at(8) == Approx(8499.5).epsilon(1e-9));
}

TEST_CASE("a spline stays finite beside a spike whose coefficients pass float32's range") {
  Tensor input = flat(DType::float32, {9, 9}, 1);
  input.set(40, -3.4e38);
  const Tensor output = resized(input, "size=12x12 like=scipy");
  // Row 5 of scipy.ndimage.zoom(x, 12 / 9), from column 3 on.
  const std::array expected{1.2470912e37, 1.6165997e37, -2.0006646e38, -2.0006646e38};
  for (int k = 0; k < 4; ++k) CHECK(std::abs(output.at(63 + k) - expected.at(k)) < 4e-6 * 3.4e38);
  CHECK(std::ranges::all_of(values_of(output), [](double value) { return std::isfinite(value); }));
}

TEST_CASE("spline steps give the same bytes on any number of threads") {
  Random random(3);
  const Tensor input = noise(DType::float32, {90, 70}, random);
  const Plan plan(request_of("size=131x60 like=skimage,order=3,mode=constant"), input.shape(),
                  input.dtype());
  CHECK(same_bytes(plan.run(input.view(), 1), plan.run(input.view(), 7)));
}

TEST_CASE("matlab's bicubic gives the four decimals that MATLAB prints") {
  // From https://stackoverflow.com/questions/17380407, of 2013, when MATLAB replicated edges.
  const Tensor printed =
      tensor_of(DType::float64, {1, 10},
                {0, -0.0234, -0.0703, 0.2031, 0.7969, 1.0938, 1.0938, 0.7969, 0.2031, -0.0703});
  const Tensor row = tensor_of(DType::float64, {1, 5}, {0, 0, 1, 1, 0});
  CHECK(largest_difference(resized(row, "size=10x1 like=matlab,padding=replicate"), printed) <
        5.1e-5);
  // Mirroring adds the weight at 1.75 to the one at 1.25.
  CHECK(resized(row, "size=10x1 like=matlab").at(9) == -0.09375);
}

TEST_CASE("jax rounds a position twice on a short axis") {
  // Output 17 lies at 17.5 * 77 / 42 - 0.5, and subtracting crosses the power of two 32.
  Tensor impulse = flat(DType::float32, {77}, 0);
  impulse.set(32, 1);
  const float product = 17.5F * (77.0F / 42);
  CHECK(resized(impulse, "shape=42 like=jax:linear,antialias=false").at(17) == product - 31.5F);
}

TEST_CASE("each library has its own rule for a scaled length") {
  const Tensor input = flat(DType::float32, {5, 9}, 1);
  CHECK(resized(input, "scale=0.5 like=scipy").shape() == Shape{2, 4});
  CHECK(resized(input, "scale=0.01 like=skimage").shape() == Shape{1, 1});
  CHECK(resized(input, "scale=0.25 like=matlab").shape() == Shape{2, 3});
  CHECK_THROWS_AS(resized(input, "scale=1e-300 like=matlab"), Error);
}

TEST_CASE("scikit-image's cubic shrinks a long, thin picture in little memory") {
  const ByteLimit limit(32 << 20);
  const Tensor result =
      resized(flat(DType::uint8, {2, 20000}, 51), "size=224x224 like=skimage,order=3");
  CHECK(largest_difference(result, flat(DType::float64, {224, 224}, 0.2)) < 1e-12);
}

TEST_CASE("JAX's resize shrinks a long, thin picture in little memory") {
  const ByteLimit limit(16 << 20);
  const Tensor result =
      resized(flat(DType::uint8, {2, 40000, 3}, 51), "layout=HWC size=224x224 like=jax");
  CHECK(largest_difference(result, flat(DType::float32, {224, 224, 3}, 51)) < 1e-4);
}

}  // namespace halfpixel::test
