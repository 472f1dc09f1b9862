// A resize invents no label and no height.
#include <algorithm>
#include <functional>
#include <set>

#include "core/element.hpp"
#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using enum DType;
using Set = std::set<double>;

Set distinct(const Tensor& tensor) {
  const auto values = values_of(tensor);
  return {values.begin(), values.end()};
}

Tensor drawn(DType dtype, const Shape& shape, const std::function<double(double, double)>& at) {
  Tensor picture(dtype, shape);
  for (std::int64_t y = 0; y < shape[0]; ++y) {
    for (std::int64_t x = 0; x < shape[1]; ++x)
      picture.set((y * shape[1]) + x, at(static_cast<double>(x), static_cast<double>(y)));
  }
  return picture;
}

double rings(double x, double y) {
  const double radius = std::hypot(x - 60, y - 45);
  if (radius < 15) return 21;
  if (radius < 17) return 255;
  return radius < 40 ? 7 : 0;
}

TEST_CASE("a mask keeps its labels") {
  for (const DType dtype : {uint8, uint16, int16}) {
    const Tensor mask = drawn(dtype, {100, 130}, rings);
    CHECK(distinct(resized(mask, "scale=0.37")) == Set{0, 7, 21, 255});
    CHECK(distinct(resized(mask, "crop=90% then scale=1.7 then scale=0.6")) == Set{0, 7, 21, 255});
    CHECK(distinct(resized(mask, "scale=0.37 mode=cubic")).size() > 20);
    // A plan sees no data.
    const Plan plan(request_of("scale=0.37"), mask.shape(), dtype);
    CHECK(distinct(plan.run(mask.view())).size() > 20);
  }
}

TEST_CASE("masks are told by their content, in any layout") {
  const Tensor mask = drawn(uint8, {100, 130}, rings);
  for (const char* form : {"color=rgb", "color=rgb out-layout=CHW", "out-layout=NCHW", "rotate=90"})
    CHECK(holds_labels(resized(mask, form).view()));
  CHECK(holds_labels(mask.view().transposed(std::array{1, 0})));
  const auto is_mask = [](DType dtype, const std::function<double(double, double)>& at) {
    return holds_labels(drawn(dtype, {300, 400}, at).view());
  };
  CHECK(is_mask(uint8, [](double x, double y) { return x > 390 && y > 3 && y < 6 ? 1 : 0; }));
  CHECK(is_mask(uint8, [](double, double y) { return y < 100 ? 3 : 9; }));
  CHECK(is_mask(
      uint16, [](double x, double y) { return std::floor(x / 12) + (100 * std::floor(y / 12)); }));
  // Small blocks, thin layers, and thin lines on a ground that is to be ignored.
  for (const double side : {2, 3, 4}) {
    CHECK(is_mask(uint8, [&](double x, double y) {
      const auto cell = static_cast<std::uint64_t>((std::floor(y / side) * 999) + (x / side));
      return Random(cell).integer(0, side == 2 ? 3 : 149);
    }));
  }
  CHECK(is_mask(uint8, [](double x, double y) {
    return std::clamp(std::floor((y - 150) / (3 + (2 * std::sin(x / 20)))), 0.0, 8.0);
  }));
  CHECK(is_mask(uint8, [](double x, double y) { return std::fmod(x + y, 50) < 3 ? 0 : 255; }));
  // An outline of one pixel, in a label between the other two.
  CHECK(is_mask(uint8, [](double x, double y) {
    const double radius = std::hypot(x - 200, y - 150);
    return radius < 99 ? 255 : (radius < 100 ? 128 : 0);
  }));
}

TEST_CASE("pictures are not") {
  Random random(1);
  const auto is_mask = [](const std::function<double(double, double)>& at) {
    return holds_labels(drawn(uint8, {300, 400}, at).view());
  };
  CHECK_FALSE(holds_labels(noise(uint8, {50, 60, 3}, random).view()));
  CHECK_FALSE(holds_labels(drawn(float32, {100, 130}, rings).view()));
  CHECK_FALSE(holds_labels(resized(drawn(uint8, {100, 130}, rings), "scale=0.8 mode=area").view()));
  CHECK_FALSE(
      is_mask([](double x, double y) { return 128 + (90 * std::sin(x / 9) * std::cos(y / 7)); }));
  CHECK_FALSE(is_mask([](double x, double y) { return 255 * std::fmod(x + y, 2); }));
  CHECK_FALSE(
      is_mask([](double x, double y) { return 255 * (100.5 - std::hypot(x - 200, y - 150)); }));
  CHECK_FALSE(is_mask([](double x, double) { return x / 5; }));
  // A chart: many hard edges, and one small antialiased disc.
  CHECK_FALSE(is_mask([](double x, double y) {
    return x < 300 ? 99 * std::fmod(std::floor(x / 9), 2)
                   : 255 * (20 - std::hypot(x - 350, y - 99));
  }));
  // Lines of thin black strokes on a white page.
  CHECK_FALSE(is_mask([](double x, double y) {
    return std::fmod(y, 30) < 16 && std::fmod(x + (y / 4), 13) < 3 ? 0 : 255;
  }));
}

TEST_CASE("flat floats stay flat") {
  for (const DType dtype : {float16, float32, float64}) {
    for (const double level :
         {1.0, 0.1, 7e-45, -777.7, range_of(dtype).lowest, range_of(dtype).highest}) {
      for (const char* options : {"size=37x37", "size=141x230 mode=lanczos3", "size=7x9 mode=area",
                                  "size=61x100 mode=linear edge=reflect"}) {
        const Tensor input = flat(dtype, {100, 100, 3}, level);
        CAPTURE(name_of(dtype), level, options);
        CHECK(distinct(resized(input, options)) == Set{input.at(0)});
      }
    }
  }
  const Tensor ones = flat(float32, {100, 100}, 1);
  CHECK(distinct(resized(ones, "size=37x37 dtype=uint8 truncate=true")) == Set{1});
  // Pillow sums in double.
  const Tensor lowest = flat(float32, {100, 100}, -3.4e38);
  CHECK(distinct(resized(lowest, "size=37x37 like=pillow:lanczos")) == Set{lowest.at(0)});

  Request with_alpha = request_of("size=37x37");
  with_alpha.image = true;
  const Tensor tinted = flat(float32, {100, 100, 4}, 0.3);
  CHECK(distinct(resize(tinted.view(), with_alpha)) == Set{tinted.at(0)});
}

TEST_CASE("a spike of the largest float overflows nowhere") {
  Tensor heights = flat(float32, {40, 40}, 500);
  heights.set((20 * 40) + 20, range_of(float32).lowest);
  for (const char* options : {"size=71x71", "size=71x71 like=pillow:lanczos", "size=17x17"}) {
    CAPTURE(options);
    CHECK(std::ranges::all_of(values_of(resized(heights, options)),
                              [](double value) { return std::isfinite(value); }));
  }
}

TEST_CASE("missing depths make no false ones") {
  Random random(1);
  const Tensor depths = drawn(
      uint16, {180, 135}, [&](double, double) { return random.integer(0, 19) == 0 ? 0 : 2000; });
  for (const std::string method : {"", "mode=lanczos3", "like=opencv:linear", "like=pillow"}) {
    CAPTURE(method);
    CHECK(distinct(resized(depths, "size=180x240 nodata=0 " + method)) == Set{0, 2000});
  }
  CHECK(distinct(resized(depths, "size=45x60 mode=area nodata=0")) == Set{2000});
  CHECK_THROWS_WITH(resized(depths, "scale=2 nodata=0 like=scipy"), mentions("spline"));
}

TEST_CASE("a hole stays a hole through every step, whatever marks it") {
  for (const auto& [dtype, marker] :
       std::vector<std::pair<DType, std::string>>{{float32, "-9999"},
                                                  {float32, "-3.4e38"},
                                                  {float32, "nan"},
                                                  {float64, "-inf"},
                                                  {int16, "-32768"},
                                                  {uint16, "65535"}}) {
    Request request =
        request_of(concat("nodata=", marker, " scale=0.6 border=4 then scale=1.3 std=1"));
    const NoData hole = *request.steps[0].nodata;
    const Tensor heights = drawn(dtype, {100, 120}, [&](double x, double y) {
      return std::hypot(x - 60, y - 50) < 20 ? hole.value : 350 + x + y;
    });
    const Plan plan(request, heights.shape(), dtype);
    const Tensor result = plan.run(heights.view());
    CAPTURE(marker);
    REQUIRE(plan.output_nodata() == NoData(static_cast<float>(hole.value)));
    const auto is_missing = [&](double value) { return plan.output_nodata()->marks(value); };
    CHECK(std::ranges::all_of(values_of(result), [&](double value) {
      return is_missing(value) || (value > 348 && value < 570);
    }));
    const std::int64_t width = result.shape()[1];
    CHECK(is_missing(result.at(0)));
    CHECK(is_missing(result.at((44 * width) + 52)));
    CHECK_FALSE(is_missing(result.at((15 * width) + 15)));
  }
}

TEST_CASE("a valid sample never comes out as the marker") {
  const Tensor edge = drawn(uint8, {20, 20}, [](double x, double) { return x < 10 ? 1 : 255; });
  CHECK(*distinct(resized(edge, "scale=3 mode=cubic")).begin() == 0);
  CHECK(*distinct(resized(edge, "scale=3 mode=cubic nodata=0")).begin() == 1);
  const Tensor pair = tensor_of(float32, {1, 2}, {-1, 1});
  CHECK(resized(pair, "size=1x1 mode=area nodata=0").at(0) != 0);
  CHECK(values_of(resized(tensor_of(uint8, {1, 2}, {0, 9}), "nodata=0 mean=3")) ==
        std::vector<double>{0, 6});
  CHECK(resized(tensor_of(uint8, {1, 1}, {3}), "nodata=0 mean=3").at(0) != 0);
}

}  // namespace
}  // namespace halfpixel::test
