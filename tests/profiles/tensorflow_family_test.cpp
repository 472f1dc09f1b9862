// What the goldens of tf, tf1, tflite, armnn, onednn and tvm cannot show: defaults, other layouts,
// coordinate maps, code, and the reasons for refusals.
#include <array>

#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

std::string code_of(std::string_view options) {
  const Request request = request_of(options);
  const Call call = resolve(request, {DType::float32, {1, 65, 65, 3}});
  return call.profile().framework().code(call);
}

}  // namespace

TEST_CASE("TensorFlow and its relatives default as their libraries do") {
  Random random(1);
  const Tensor input = noise(DType::int8, {30, 20}, random);
  const auto same = [&](const std::string& a, const std::string& b) {
    return same_bytes(resized(input, "size=47x13 like=" + a),
                      resized(input, "size=47x13 like=" + b));
  };
  CHECK(same("tf", "tf1:bilinear,half_pixel_centers=true"));
  CHECK_FALSE(same("tf", "tf1"));
  CHECK_FALSE(same("tf", "tf,antialias=true"));
  CHECK(same("tflite", "tflite:bilinear,kernel=xnnpack"));
  CHECK_FALSE(same("tflite", "tflite,kernel=optimized"));
  CHECK(same("armnn", "tf1:nearest"));
  CHECK(same("tvm:nearest_neighbor", "tvm:nearest_neighbor,rounding_method=floor"));
  CHECK_FALSE(same("tvm:nearest_neighbor", "tf:nearest"));
}

TEST_CASE("TensorFlow's profiles give a planar tensor what they give it channels-last") {
  Random random(2);
  const Tensor input = noise(DType::uint8, {2, 17, 23, 3}, random);
  constexpr std::array to_planar{0, 3, 1, 2};
  const Tensor planar(input.view().transposed(to_planar));
  for (const std::string method :
       {"like=tf:lanczos3", "like=tf1 roi=0.1,-0.2,0.9,1.1 fill=7", "like=tflite",
        "like=tflite,kernel=reference", "like=tflite,kernel=optimized"}) {
    INFO(method);
    const Tensor batch = resized(input, "size=31x9 layout=NHWC " + method);
    CHECK(same_bytes(resized(planar, "size=31x9 layout=NCHW " + method),
                     Tensor(batch.view().transposed(to_planar))));
  }
}

TEST_CASE("the maps of TensorFlow and its relatives say where a ramp is sampled") {
  const Tensor input = ramp(DType::float32, {1, 40});
  for (const std::string method :
       {"tf", "tf1", "tf1,align_corners=true", "tf1 roi=0,0.9,1,0.2", "tflite", "armnn:bilinear",
        "onednn", "tvm", "tvm,coordinate_transformation_mode=tf_half_pixel_for_nn"}) {
    INFO(method);
    const std::string options = "size=25x1 like=" + method;
    const AxisMap map = make_recipe(request_of(options), {input.dtype(), input.shape()}).maps[1];
    CHECK(resized(input, options).at(11) == Approx(map.start + (11 * map.step)).epsilon(1e-5));
  }
}

TEST_CASE("TFLite's built-in signed kernels drift, and are refused once they leave the axis") {
  const std::string like = " like=tflite,half_pixel_centers=true,kernel=";
  const TensorType row{DType::int8, {1, 1000}};
  const AxisMap map = make_recipe(request_of("size=3000x1" + like + "optimized"), row).maps[1];
  CHECK(map.step == 341.0 / 1024);

  const Tensor input = flat(DType::int8, {1, 256}, 9);
  CHECK_THROWS_AS(resized(input, "size=1920x1" + like + "optimized"), NoRightAnswer);
  CHECK_THROWS_AS(resized(input, "size=1920x1" + like + "reference"), NoRightAnswer);
  CHECK(resized(input, "size=1920x1" + like + "xnnpack").at(1919) == 9);
  // XNNPACK has no int16 kernel.
  CHECK_THROWS_AS(resized(flat(DType::int16, {1, 256}, 9), "size=1920x1" + like + "xnnpack"),
                  NoRightAnswer);
}

TEST_CASE("TVM's undefined casts have no right answer") {
  const Tensor input = ramp(DType::uint8, {4, 4});
  CHECK_THROWS_AS(resized(input, "size=5x5 like=tvm:cubic"), NoRightAnswer);
  const std::string crop =
      "size=5x5 like=tvm,coordinate_transformation_mode=tf_crop_and_resize roi=0,0,2,2 fill=";
  CHECK_THROWS_AS(resized(input, crop + "300"), NoRightAnswer);
  CHECK(resized(input, crop + "7.9").at(24) == 7);
}

TEST_CASE("TensorFlow and its relatives name the cause of a refusal") {
  const Tensor input = ramp(DType::int16, {6, 6, 3});
  const auto refuses = [&](const std::string& options, const std::string& reason) {
    INFO(options);
    CHECK_THROWS_WITH(resized(input, options), mentions(reason));
  };
  refuses("size=5x5 like=tf1,align_corners=true,half_pixel_centers=true", "not both");
  refuses("size=5x5 like=tf1:bicubic roi=0,0,1,1", "nearest or bilinear");
  refuses("size=5x5 like=tf1 roi=0,0,2,2 fill=1,2,3", "one --fill value");
  refuses("size=5x5 like=tf1 roi=0,0,1,1e30", "far outside");
  refuses("size=5x5 like=tvm roi=0,0,1,1", "tf_crop_and_resize");
  refuses("size=5x1 like=tvm,coordinate_transformation_mode=align_corners", "divides by zero");
  refuses("size=5x5 like=onednn", "not int16");
  for (const std::string like : {"tf", "tf1", "tf1 roi=0,0,1,1", "tflite", "armnn", "tvm"}) {
    refuses("scale=0.01 like=" + like, "empty");
  }
}

TEST_CASE("code for TensorFlow and its relatives has the height first") {
  CHECK(code_of("size=513x300 like=tf:bicubic,antialias=true") ==
        R"(y = tf.image.resize(x, (300, 513), method="bicubic", antialias=True))");
  CHECK(code_of("size=513x300 like=tf1:nearest,align_corners=true") ==
        "y = tf.compat.v1.image.resize_nearest_neighbor(x, (300, 513), align_corners=True)");
  CHECK(code_of("size=513x300 like=tvm:cubic,bicubic_alpha=-0.5,bicubic_exclude=true") ==
        R"(y = tvm.topi.image.resize2d(x, [0.0, 0.0, 1.0, 1.0], (300, 513), layout="NHWC", )"
        R"(method="cubic", bicubic_alpha=-0.5, bicubic_exclude=1))");
}

}  // namespace halfpixel::test
