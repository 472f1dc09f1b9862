// What the goldens cannot show: defaults, layouts that the libraries lack, and refusals' reasons.
#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "plan/make_recipe.hpp"
#include "profiles/quick_lanczos.hpp"
#include "recipe/filters.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {

TEST_CASE("Pillow's bilinear antialiases and OpenCV's linear does not") {
  const Tensor input = ramp(DType::float32, {10, 10});
  CHECK(resized(input, "size=5x5 like=pillow:bilinear").at(0) == Approx(7.857143).epsilon(1e-6));
  CHECK(resized(input, "size=5x5 like=opencv:linear").at(0) == 5.5);
}

TEST_CASE("pillow and opencv default to their libraries' modes and to the current wheels") {
  Random random(2);
  const Tensor input = noise(DType::uint16, {90, 20}, random);
  const auto same = [&](const std::string& a, const std::string& b) {
    return same_bytes(resized(input, "size=17x31 like=" + a),
                      resized(input, "size=17x31 like=" + b));
  };
  CHECK(same("pillow", "pillow:bicubic,version=13"));
  CHECK_FALSE(same("pillow", "pillow,version=12"));
  CHECK(same("opencv", "opencv:linear,version=5.1,ipp=true"));
  CHECK_FALSE(same("opencv", "opencv,ipp=false"));
}

TEST_CASE("the quick Lanczos stays within its stated error") {
  Random random(5);
  double worst = 0;
  for (int run = 0; run < 2000; ++run) {
    const double spacing = std::exp2(-random.real(0, run % 100 == 0 ? 10 : 3));
    const double centre = random.real(0, 1e5);
    QuickLanczos quick(spacing);
    for (auto k = std::llround(centre - (3 / spacing)); k < centre + (3 / spacing); ++k) {
      const double x = (k - centre + 0.5) * spacing;
      worst = std::max(worst, std::abs(quick(x) - (std::abs(x) < 3 ? sinc(x) * sinc(x / 3) : 0)));
    }
  }
  CHECK(worst < QuickLanczos::largest_error / 4);
}

TEST_CASE("Pillow's Lanczos weights for bytes are those for floats, rounded") {
  Random random(6);
  for (int run = 0; run < 200; ++run) {
    const std::int64_t width = random.integer(1, 900);
    const std::int64_t wanted =
        width + random.pick<std::int64_t>({1 - width, 0}) + random.integer(1, 300);
    if (wanted == width) continue;
    const Request request = request_of(concat("like=pillow:lanczos size=", wanted, "x1"));
    const auto taps = [&](DType dtype) {
      return std::get<Filter>(make_recipe(request, {dtype, {1, width}}).steps.at(0)).taps;
    };
    REQUIRE(taps(DType::uint8) == quantized(taps(DType::float32), 22, Rounding::half_away));
  }
}

TEST_CASE("a planar batch gets what its images get one by one") {
  Random random(3);
  const Tensor input = noise(DType::uint8, {2, 47, 43, 4}, random);
  constexpr std::array to_planar{0, 3, 1, 2};
  const Tensor planar(input.view().transposed(to_planar));
  for (const std::string options :
       {"size=5x6 like=pillow:lanczos,reducing_gap=2", "size=13x50 like=opencv:cubic,ipp=false",
        "scale=0.25 like=opencv:area"}) {
    INFO(options);
    const Tensor batch = resized(input, "layout=NHWC " + options);
    CHECK(same_bytes(resized(planar, "layout=NCHW " + options),
                     Tensor(batch.view().transposed(to_planar))));

    const Tensor second(View(input.data() + (input.size() / 2), DType::uint8, {47, 43, 4}));
    const Tensor alone = resized(second, options);
    CHECK(
        same_bytes(alone, Tensor(View(batch.data() + alone.size(), DType::uint8, alone.shape()))));
  }
}

TEST_CASE("blocks that the image cuts short stay on the vector kernels") {
  if (instruction_set() == "none") return;
  for (const auto* options :
       {"scale=0.5 like=opencv:linear", "size=40x30 like=pillow,reducing_gap=2"}) {
    INFO(options);
    const Plan plan(request_of(options), {243, 323, 3}, DType::uint8);
    CHECK(std::ranges::count(plan.kernels(), "reference") == 0);
  }
}

TEST_CASE("pillow and opencv say why they refuse") {
  const Tensor grey = ramp(DType::uint8, {8, 8});
  CHECK_THROWS_WITH(resized(grey, "size=4x4 box=0,0,9,8 like=pillow"),
                    mentions("inside the image"));
  CHECK_THROWS_WITH(resized(grey, "size=4x4 box=5,0,4,8 like=pillow"), mentions("ends after"));
  CHECK_THROWS_WITH(resized(grey, "size=4x4 like=pillow:mks2021,version=12"),
                    mentions("version 13"));
  CHECK_THROWS_WITH(resized(grey, "scale=0.0625 like=opencv"), mentions("to 0"));
  CHECK_THROWS_WITH(resized(ramp(DType::float32, {8, 8, 3}), "size=4x4 like=pillow"),
                    mentions("3 channels of float32"));
}

TEST_CASE("OpenCV 4's nearest_exact has no right answer once its indices overflow") {
  const Tensor row = flat(DType::uint8, {1, 32768}, 7);
  CHECK_THROWS_AS(resized(row, "size=5x1 like=opencv:nearest_exact,version=4.13"), NoRightAnswer);
  CHECK(resized(row, "size=5x1 like=opencv:nearest_exact").at(4) == 7);
}

}  // namespace halfpixel::test
