#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using Values = std::vector<double>;
using enum DType;

std::string refusal(const Tensor& input, const Request& request) {
  try {
    resize(input.view(), request);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

/// Where a crop of a row of ten starts; negative where it pads.
double crop_start(const std::string& options) {
  return Plan(request_of(options), {1, 10}, uint8).mapping().inverse.x.offset;
}

TEST_CASE("colour order, grey and alpha") {
  const Tensor rgba = tensor_of(uint8, {1, 2, 4}, {10, 20, 30, 255, 200, 100, 0, 51});
  const auto colored = [&](const std::string& options) {
    return values_of(resized(rgba, "layout=HWC " + options));
  };
  CHECK(colored("color=keep") == values_of(rgba));
  CHECK(colored("color=rgb") == Values{10, 20, 30, 244, 224, 204});
  CHECK(colored("color=bgr") == Values{30, 20, 10, 204, 224, 244});
  CHECK(colored("color=bgr background=0,0,100") == Values{30, 20, 10, 80, 20, 40});
  CHECK(colored("color=gray") == Values{18, 228});
  CHECK(resized(rgba, "layout=HWC color=gray").shape() == Shape{1, 2});
}

TEST_CASE("grey becomes three channels") {
  const Tensor gray = tensor_of(uint8, {1, 2}, {7, 9});
  for (const std::string geometry : {"size=2x2", "shape=2,2", "scale=2,1", "shape=2 axes=-2"}) {
    const Tensor rgb = resized(gray, "color=rgb " + geometry);
    CHECK(rgb.shape() == Shape{2, 2, 3});
    CHECK(values_of(rgb) == Values{7, 7, 7, 9, 9, 9, 7, 7, 7, 9, 9, 9});
  }
  const Tensor with_alpha = tensor_of(uint16, {2, 1, 1}, {1000, 0});
  CHECK(values_of(resized(with_alpha, "layout=CHW color=rgb")) == Values{65535, 65535, 65535});
  CHECK(values_of(resized(with_alpha, "layout=CHW color=rgb background=1,2,3")) == Values{1, 2, 3});
}

TEST_CASE("a crop starts where its rounding says") {
  CHECK(crop_start("crop=7x1") == 1);
  CHECK(crop_start("crop=7x1 crop-rounding=half_even") == 2);
  CHECK(crop_start("crop=5x1 crop-rounding=half_even") == 2);
  CHECK(crop_start("crop=13x1") == -2);
  CHECK(crop_start("crop=13x1 crop-rounding=half_even") == -1);
  CHECK(crop_start("crop=13x1 crop-rounding=toward_zero") == -1);
  CHECK(values_of(resized(ramp(uint8, {3, 4}), "crop=2x1")) == Values{5, 6});
}

TEST_CASE("a letterbox maps by the lengths and the pad that it really has") {
  const Plan plan(request_of("fit=640x640 pad=640x640"), {2128, 1600, 3}, uint8);
  const auto [forward, inverse] = plan.mapping();
  CHECK(plan.output_shape() == Shape{640, 640, 3});
  CHECK(forward.x.offset == 79);
  CHECK(forward.y.offset == 0);
  CHECK(std::abs(forward.x.scale - (481.0 / 1600)) < 1e-15);
  CHECK(std::abs(inverse.x(79 + 481) - 1600) < 1e-9);
  CHECK(std::abs(inverse.y(640) - 2128) < 1e-9);
}

TEST_CASE("the mapping says where a ramp's values come from") {
  const Tensor columns = ramp(float64, {1, 37});
  for (const std::string coord : {"half_pixel", "align_corners", "asymmetric"}) {
    const Plan plan(request_of("size=50x1 mode=linear crop=21x1 pad=26x1 coord=" + coord),
                    columns.shape(), float64);
    const Tensor result = plan.run(columns.view());
    const auto [forward, inverse] = plan.mapping();
    for (int column = 2; column < 23; ++column) {
      CHECK(std::abs(inverse.x(column + 0.5) - (result.at(column) + 0.5)) < 1e-6);
      CHECK(std::abs(forward.x(result.at(column) + 0.5) - (column + 0.5)) < 1e-6);
    }
  }
}

TEST_CASE("padding is filled before it is normalised, and the layout comes last") {
  const Tensor result =
      resized(tensor_of(uint8, {1, 1, 3}, {10, 20, 30}),
              "layout=HWC pad=2x1 fill=2,4,6 divide=2 mean=1,0,-1 std=2 out-layout=NCHW");
  CHECK(result.dtype() == float32);
  CHECK(result.shape() == Shape{1, 3, 1, 2});
  CHECK(values_of(result) == Values{2, 0, 5, 1, 8, 2});
}

TEST_CASE("dtype keeps the values and depth keeps the range") {
  const Tensor bytes = tensor_of(uint8, {3}, {0, 128, 255});
  CHECK(values_of(resized(bytes, "dtype=uint16")) == Values{0, 128, 255});
  CHECK(values_of(resized(bytes, "depth=16")) == Values{0, 32896, 65535});
  CHECK(values_of(resized(bytes, "cast=float32 depth=16")) == Values{0, 32896, 65535});
  CHECK(values_of(resized(tensor_of(uint16, {3}, {128, 129, 65535}), "depth=8")) ==
        Values{0, 1, 255});
  CHECK(values_of(resized(tensor_of(int16, {2}, {-32768, 32767}), "depth=8")) == Values{0, 255});
  CHECK(values_of(resized(tensor_of(float32, {3}, {-1, 0.2, 2}), "divide=1 depth=8")) ==
        Values{0, 51, 255});
  CHECK(values_of(resized(tensor_of(uint16, {1}, {4095}), "divide=4095 depth=8")) == Values{255});
  CHECK(values_of(resized(tensor_of(float32, {2}, {1.5, 2.5}), "dtype=int8")) == Values{2, 2});
}

TEST_CASE("DETR's limit on the longer side rounds where torchvision's truncates") {
  const std::string edges = "short-edge=800 max-edge=1333";
  CHECK(Plan(request_of(edges), {300, 700}, uint8).output_shape() == Shape{571, 1333});
  CHECK(Plan(request_of(edges), {1080, 1920}, uint8).output_shape() == Shape{749, 1333});
  CHECK(Plan(request_of(edges + " max-edge-rule=detr"), {1080, 1920}, uint8).output_shape() ==
        Shape{750, 1333});
}

TEST_CASE("preprocessing that would lose or garble values is refused") {
  const Tensor photo = flat(uint8, {6, 8, 3}, 200);
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"dtype=int8", "200 does not fit int8"},
           {"cast=int8", "200 does not fit int8"},
           {"pad=4x10", "smaller than the image"},
           {"pad=10x10 fill=300", "--fill: 300 does not fit uint8"},
           {"mean=1,2", "2 values for 3 channels"},
           {"color=gray mean=1,2,3", "3 values for 1 channel"},
           {"std=1,0,1", "--std cannot be zero"},
           {"divide=0", "--divide cannot be zero"},
           {"depth=8 dtype=uint8", "give one"},
           {"depth=8 mean=1", "no full range"},
           {"out-layout=HW", "leaves out the C axis"},
           {"background=0", "needs --color"},
           {"crop-rounding=floor", "needs --crop"},
           {"layout=CHW color=rgb", "1 to 4 channels"},
       }) {
    const std::string message = refusal(photo, request_of(options));
    CAPTURE(options, message);
    CHECK(message.find(cause) != std::string::npos);
  }

  Request request = request_of("divide=255");
  request.image = true;
  CHECK(refusal(flat(uint16, {6, 8, 3}, 200), request).ends_with("--divide 65535"));
}

}  // namespace
}  // namespace halfpixel::test
