#include "halfpixel/diff.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

Diff diff_of(const Tensor& a, const Tensor& b, const DiffOptions& options = {}) {
  return diff(a.view(), b.view(), options);
}

}  // namespace

TEST_CASE("PSNR and SSIM are scikit-image's") {
  struct Case {
    DType dtype;
    Shape shape;
    double factor, offset, psnr, ssim;
  };
  // From skimage.metrics 0.26.0, on the arrays that the loop below makes.
  const std::vector<Case> cases{
      {DType::uint8, {23, 31}, 1, 0, 20.837440091534965, 0.9622283270109574},
      {DType::uint8, {20, 17, 3}, 1, 0, 20.822901711676103, 0.9609843933397073},
      {DType::uint16, {7, 7}, 200, 0, 23.44268584262853, 0.958776301242503},
      {DType::float32, {3, 16, 19}, 1.0 / 256, 0, 20.861218394481856, 0.9615372},
      {DType::float64, {12, 40}, 1.0 / 128, -1, 20.88603322815015, 0.49588061825562857},
      {DType::float64, {15, 15}, 3, -100, 18.684794743581044, 0.9463536043611473},
  };
  for (const auto& [dtype, shape, factor, offset, psnr, ssim] : cases) {
    Tensor a(dtype, shape);
    Tensor b(dtype, shape);
    for (std::int64_t i = 0; i < a.size(); ++i) {
      const std::int64_t value = ((i * i / 7) + (3 * i)) % 200;
      a.set(i, (static_cast<double>(value) * factor) + offset);
      b.set(i, (static_cast<double>(value + (i * i * i % 41)) * factor) + offset);
    }
    const Metrics metrics = measure(a.view(), b.view());
    CHECK(std::abs(metrics.psnr - psnr) < 1e-6);
    CHECK(std::abs(*metrics.ssim - ssim) < 1e-6);
  }
}

TEST_CASE("the figures of an array in many pieces are those of its transpose") {
  Random random(3);
  const Tensor a = noise(DType::uint8, {70, 600}, random);
  const Tensor b = noise(DType::uint8, {70, 600}, random);
  const std::array order{1, 0};
  const Metrics wide = measure(a.view(), b.view());
  const Metrics tall = measure(a.view().transposed(order), b.view().transposed(order));
  double sum = 0;
  for (std::int64_t i = 0; i < a.size(); ++i) sum += std::abs(b.at(i) - a.at(i));
  CHECK(wide.mean_abs == Approx(sum / static_cast<double>(a.size())));
  CHECK(wide.mismatched == tall.mismatched);
  CHECK(std::abs(*wide.ssim - *tall.ssim) < 1e-12);
  CHECK(b.at((wide.worst[0] * 600) + wide.worst[1]) == wide.worst_b);
}

TEST_CASE("causes are listed, the largest first") {
  Random random(4);
  const Tensor a = noise(DType::uint8, {30, 40, 3}, random);
  Tensor b(DType::float32, a.shape());
  for (std::int64_t i = 0; i < a.size(); ++i) b.set(i, a.at(i + 2 - (2 * (i % 3))) / 255);
  const Diff result = diff_of(a, b);
  REQUIRE(result.causes.size() == 2);
  CHECK(result.causes[0].cause == Cause::range);
  CHECK(result.causes[1].cause == Cause::channel_order);
  CHECK(result.causes[0].share + result.causes[1].share == Approx(1));
}

TEST_CASE("the metrics place the worst element and count each channel") {
  const Tensor a = flat(DType::uint8, {2, 3, 5, 6}, 100);
  Tensor b = flat(DType::float32, {2, 3, 5, 6}, 100);
  b.set((((((1 * 3) + 2) * 5) + 4) * 6) + 1, 91);
  b.set(0, 103);
  const Metrics metrics = measure(a.view(), b.view());
  CHECK(metrics.worst == Shape{1, 2, 4, 1});
  CHECK(metrics.worst_b == 91);
  CHECK(metrics.max_abs == 9);
  CHECK(metrics.mean_abs == Approx(12.0 / 180));
  CHECK(metrics.bias == Approx(-6.0 / 180));
  CHECK(metrics.mismatched == 2);
  CHECK(!metrics.ssim);
  REQUIRE(metrics.channels.size() == 3);
  CHECK(metrics.channels[0].max_abs == 3);
  CHECK(metrics.channels[1].mismatched == 0);

  CHECK(measure(a.view(), b.view(), {.atol = 3}).mismatched == 1);
  CHECK(diff_of(a, b, {.atol = 4, .rtol = 0.05}).equal);
  CHECK(!diff_of(a, b, {.rtol = 0.08}).equal);
  CHECK_THROWS_WITH(diff_of(a, b, {.atol = -1}), mentions("negative"));
}

TEST_CASE("NaN and infinity match only their like, whatever the tolerance") {
  const Tensor a = tensor_of(DType::float32, {4}, {1, nan, infinity, 2});
  CHECK(diff_of(a, a).equal);
  const Tensor b = tensor_of(DType::float64, {4}, {1, 0, -infinity, 2.5});
  const Diff result = diff_of(a, b, {.atol = 1e300, .rtol = 1e300});
  CHECK(result.metrics->mismatched == 2);
  CHECK(result.metrics->not_finite == 2);
  CHECK(result.metrics->max_abs == 0.5);
  CHECK(result.metrics->worst == Shape{1});
  CHECK_THAT(result.finding.explanation, mentions("NaN"));
}

TEST_CASE("int64 values beyond a double's precision still differ") {
  const std::array<std::int64_t, 2> values{std::int64_t{1} << 60, (std::int64_t{1} << 60) + 1};
  CHECK(!diff({values.data(), DType::int64, {1}}, {&values[1], DType::int64, {1}}).equal);
}

TEST_CASE("labels that differ by one are not rounding") {
  Random random(1);
  Tensor a(DType::uint8, {20, 20});
  Tensor b(DType::uint8, {20, 20});
  for (Tensor* mask : {&a, &b}) {
    for (std::int64_t i = 0; i < mask->size(); ++i) mask->set(i, random.pick({0.0, 1.0}));
  }
  CHECK(diff_of(a, b).finding.cause == Cause::other);
}

TEST_CASE("small unrelated pictures are given no cause") {
  Random random(5);
  for (int round = 0; round < 60; ++round) {
    const Shape shape = random.pick({Shape{12, 12}, Shape{16, 16, 3}, Shape{8, 16, 16}});
    const Diff result =
        diff_of(noise(DType::uint8, shape, random), noise(DType::uint8, shape, random));
    INFO(result.finding.explanation);
    for (const Finding& finding : result.causes) CHECK(finding.cause == Cause::other);
  }
}

TEST_CASE("any two shapes and types give an answer, and unrelated noise has no cause") {
  Random random(2);
  const auto dtype = [&] { return static_cast<DType>(random.integer(0, 9)); };
  for (int round = 0; round < 300; ++round) {
    Shape shape(random.integer(0, 6));
    for (auto& length : shape) length = random.pick({1, 1, 2, 3, shape.size() < 4 ? 33 : 4, 9});
    if (round % 50 == 0) shape.push_back(0);
    const Tensor a = noise(dtype(), shape, random);
    CHECK(diff_of(a, a).finding.cause == Cause::identical);

    const Diff unrelated = diff_of(a, noise(a.dtype(), shape, random));
    INFO(unrelated.finding.explanation);
    if (a.size() > 500) CHECK(unrelated.finding.cause == Cause::other);

    const Shape reversed(shape.rbegin(), shape.rend());
    if (reversed != shape) CHECK(!diff_of(a, noise(dtype(), reversed, random)).equal);
  }
}

}  // namespace halfpixel::test
