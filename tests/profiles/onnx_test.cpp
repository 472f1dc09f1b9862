// ONNX's Resize and its relatives. The goldens hold the bulk; these are the known traps.
#include <algorithm>

#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using Values = std::vector<double>;
using enum DType;

const std::string coordinates = ",coordinate_transformation_mode=";

Values resized_values(const Tensor& input, const std::string& options) {
  return values_of(resized(input, options));
}

}  // namespace

TEST_CASE("pytorch_half_pixel takes the first sample for an output of length 1") {
  const Tensor input = ramp(float32, {10, 10});
  const std::string request = "size=1x1 like=onnxruntime:linear";
  CHECK(resized_values(input, request) == Values{49.5});
  CHECK(resized_values(input, request + coordinates + "pytorch_half_pixel") == Values{0});
}

TEST_CASE("onnxruntime divides by a float32 scale, which moves a nearest pick") {
  const std::string request = "size=64x1 like=onnxruntime:nearest,nearest_mode=floor";
  CHECK(resized(ramp(float32, {1, 26}), request + coordinates + "asymmetric").at(32) == 12);
}

TEST_CASE("the onnx reference aligned corners to the unrounded length until 1.24") {
  const Tensor input = tensor_of(float32, {2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
  const std::string aligned = ":linear" + coordinates + "align_corners";
  CHECK(resized_values(input, "scale=0.6 like=onnxruntime" + aligned) == Values{1, 4});
  CHECK(resized_values(input, "scale=0.6 like=onnx" + aligned) == Values{1, 4});
  CHECK(largest_difference(resized(input, "scale=0.6 like=onnx" + aligned + ",version=1.23"),
                           tensor_of(float32, {1, 2}, {1, 3.142857})) < 1e-6);
}

TEST_CASE("a float32 scale can lose a sample") {
  const auto length = [](std::int64_t input, const std::string& options) {
    return resized(ramp(float32, {1, input}), options).shape()[1];
  };
  CHECK(length(706, "scale=1,224/706 like=onnxruntime") == 223);
  CHECK(length(10, "scale=1,0.7 like=onnxruntime") == 7);
  CHECK(length(10, "scale=1,0.7 like=onnx") == 6);
}

TEST_CASE("onnxruntime's truncation darkens flat white NCHW, and images go in as NCHW") {
  const auto darkened = [](const Tensor& output) {
    return std::ranges::count(values_of(output), 254);
  };
  const std::string request = "size=10x10 like=onnxruntime:linear layout=";
  CHECK(darkened(resized(flat(uint8, {1, 1, 7, 7}, 255), request + "NCHW")) == 7);
  CHECK(darkened(resized(flat(uint8, {1, 7, 7, 1}, 255), request + "NHWC")) == 0);
  CHECK(resized_values(flat(uint8, {7, 7}, 255), "size=10x10 mode=linear") == Values(100, 255));

  Request image = request_of("size=10x10 like=onnxruntime:linear");
  image.image = true;
  CHECK(darkened(resize(flat(uint8, {7, 7, 3}, 255).view(), image)) == 3 * 7);
}

TEST_CASE("antialiased cubic renormalises its border only with exclude_outside") {
  Random random(1);
  const Tensor input = noise(float32, {64, 64}, random);
  const Tensor renormalized = resized(input, "size=24x24 mode=cubic");
  const std::string request = "size=24x24 like=onnxruntime:cubic,antialias=1,cubic_coeff_a=-0.5";
  CHECK(largest_difference(resized(input, request + ",exclude_outside=1"), renormalized) < 4e-6);
  CHECK(largest_difference(resized(input, request), renormalized) > 0.01);
}

TEST_CASE("--fill is the extrapolation value unless the key is given") {
  const Tensor input = tensor_of(float32, {1, 3}, {1, 2, 3});
  for (const std::string framework : {"onnx", "onnxruntime"}) {
    const std::string request = "size=4x1 roi=0,0,1,1.5 fill=9 like=" + framework + ":linear" +
                                coordinates + "tf_crop_and_resize";
    CHECK(resized_values(input, request) == Values{1, 2, 3, 9});
    CHECK(resized_values(input, request + ",extrapolation_value=0") == Values{1, 2, 3, 0});
  }
}

TEST_CASE("onnxruntime refuses what it would ignore or corrupt") {
  const Tensor input = ramp(uint8, {1, 4, 4, 3});
  const std::string request = "size=6x6 layout=NHWC roi=-1,0,1,1 like=onnxruntime:linear";
  const std::string crop = request + coordinates + "tf_crop_and_resize";
  CHECK_THROWS_AS(resized(input, request), Error);
  CHECK_NOTHROW(resized(input, crop));
  CHECK_THROWS_AS(resized(input, crop + ",antialias=1"), NoRightAnswer);
  CHECK_THROWS_AS(resized(input, crop + ",extrapolation_value=-1"), NoRightAnswer);
}

TEST_CASE("openvino antialiases only volumes and its Pillow modes") {
  Random random(2);
  const auto antialiases = [&](const Shape& shape, const std::string& request) {
    const Tensor input = noise(float32, shape, random);
    return !same_bytes(resized(input, request), resized(input, request + ",antialias=true"));
  };
  CHECK_FALSE(antialiases({1, 1, 9, 9}, "shape=1,1,3,3 like=openvino:linear"));
  CHECK(antialiases({1, 1, 9, 9, 9}, "shape=1,1,3,3,3 like=openvino:linear"));

  const Tensor input = noise(float32, {9, 9}, random);
  CHECK(largest_difference(resized(input, "size=3x3 like=openvino:bicubic_pillow"),
                           resized(input, "size=3x3 mode=cubic")) < 4e-6);
}

TEST_CASE("the importers drop antialiasing: OpenVINO always, and OpenCV after a convolution") {
  Random random(3);
  const Tensor input = noise(float32, {1, 2, 9, 11}, random);
  const auto shrunk = [&](const std::string& like) {
    return resized(input, "shape=1,2,4,5 like=" + like);
  };
  const Tensor plain = shrunk("onnxruntime:linear");
  const Tensor smooth = shrunk("onnxruntime:linear,antialias=1");
  CHECK(largest_difference(plain, smooth) > 0.1);
  CHECK(largest_difference(shrunk("openvino-onnx:linear,antialias=1"), plain) < 4e-6);
  CHECK(largest_difference(shrunk("opencv-dnn:linear,antialias=1,blocked=1"), plain) < 4e-6);
  CHECK(largest_difference(shrunk("opencv-dnn:linear,antialias=1"), smooth) < 4e-6);
}

TEST_CASE("the importers have no right answer where they misread NHWC, but turn a picture") {
  const Tensor batch = ramp(float32, {1, 5, 6, 3});
  const std::string request = "layout=NHWC size=9x8 like=";
  CHECK_THROWS_AS(resized(batch, request + "opencv-dnn:linear"), NoRightAnswer);
  CHECK_THROWS_AS(resized(batch, request + "openvino-onnx:cubic"), NoRightAnswer);
  CHECK(resized(batch, "axes=1,2 shape=8,9 like=openvino-onnx:cubic").shape() == Shape{1, 8, 9, 3});
  for (const std::string like : {"opencv-dnn:cubic", "openvino-onnx:cubic"}) {
    CHECK(resized(ramp(float32, {5, 6, 3}), "size=9x8 like=" + like).shape() == Shape{8, 9, 3});
  }
}

TEST_CASE("the WebGL shader swaps the axes under align_corners") {
  const std::string like = " like=onnxruntime-webgl:linear" + coordinates + "align_corners";
  // Rows advance by the columns' 2/4 and columns by the rows' 2/3, so the last row is not reached.
  const Tensor output = resized(ramp(float32, {3, 3}), "size=5x4" + like);
  CHECK(output.at(1) == Approx(2.0 / 3));
  CHECK(output.at(3 * 5) == Approx(1.5 * 3));
  CHECK_THROWS_AS(resized(ramp(float32, {3, 3}), "size=9x3" + like), NoRightAnswer);
  CHECK_THROWS_AS(resized(ramp(float32, {3, 3}), "size=1x3" + like), NoRightAnswer);
}

TEST_CASE("the WebGL backend loses an odd last plane of a tall, narrow tensor") {
  const std::string options = "layout=NCHW size=2x3498 like=onnxruntime-webgl";
  CHECK_THROWS_AS(resized(ramp(float32, {1, 5, 8, 1}), options), NoRightAnswer);
  CHECK_NOTHROW(resized(ramp(float32, {1, 6, 8, 1}), options));
}

TEST_CASE("directml can align corners, and webnn cannot") {
  const Tensor input = ramp(float32, {1, 65});
  const Tensor aligned = resized(input, "size=513x1 mode=linear coord=align_corners");
  const std::string offsets = ",input_pixel_offsets=0,output_pixel_offsets=0";
  CHECK(same_bytes(resized(input, "size=513x1 like=directml:linear,scales=512/64" + offsets),
                   aligned));
  CHECK(largest_difference(resized(input, "size=513x1 like=webnn:linear"), aligned) ==
        Approx(0.43).margin(0.005));
}

TEST_CASE("webnn's nearest ties go down and directml's up") {
  const Tensor input = ramp(float32, {1, 4});
  CHECK(resized_values(input, "size=2x1 like=webnn") == Values{0, 2});
  CHECK(resized_values(input, "size=2x1 like=directml") == Values{1, 3});
  // The ratio 14/3 has no exact float, and the middle output is still a tie.
  CHECK(resized_values(ramp(float32, {1, 14}), "size=3x1 like=webnn") == Values{2, 6, 11});
}

TEST_CASE("the documented profiles refuse what their specifications rule out") {
  const Tensor volume = ramp(float32, {2, 2, 2});
  CHECK_THROWS_WITH(resized(volume, "shape=3,3,3 like=webnn"), mentions("two axes"));
  CHECK_THROWS_WITH(resized(volume, "shape=3,3,3 like=directml,scales=2:2"), mentions("scales"));
  CHECK_THROWS_WITH(resized(volume, "shape=3,3,3 like=directml,scales=0"), mentions("above zero"));
  CHECK_THROWS_WITH(resized(ramp(uint8, {2, 2}), "size=3x3 like=directml"), mentions("uint8"));
}

}  // namespace halfpixel::test
