#include "profiles/profile.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

Shape shape_for(const Shape& input, std::string_view options) {
  return Plan(request_of(options), input, DType::float32).output_shape();
}

}  // namespace

TEST_CASE("each geometry gives its lengths") {
  const Shape photo{500, 741, 3};
  CHECK(shape_for(photo, "") == photo);
  CHECK(shape_for(photo, "size=320x240") == Shape{240, 320, 3});
  CHECK(shape_for(photo, "size=100x") == Shape{67, 100, 3});
  CHECK(shape_for(photo, "size=x100") == Shape{100, 148, 3});
  CHECK(shape_for(photo, "short-edge=224") == Shape{224, 331, 3});
  CHECK(shape_for(photo, "short-edge=224 max-edge=300") == Shape{203, 300, 3});
  CHECK(shape_for(photo, "fit=100x100") == Shape{67, 100, 3});
  CHECK(shape_for(photo, "cover=100x100") == Shape{100, 148, 3});
  CHECK(shape_for(photo, "scale=0.5") == Shape{250, 371, 3});
  CHECK(shape_for(photo, "scale=1,2,1") == Shape{500, 1482, 3});
  CHECK(shape_for(photo, "shape=7,9 axes=1,-3") == Shape{9, 7, 3});
  CHECK(shape_for({1, 1000}, "fit=10x10") == Shape{1, 10});
  CHECK(shape_for({2, 3, 10}, "layout=NCW size=4x") == Shape{2, 3, 4});
  CHECK(shape_for({1, 1, 4, 6, 8}, "layout=NCDHW scale=2") == Shape{1, 1, 8, 12, 16});
  // The decimal counts, although 0.58 * 25 is just under 14.5 in doubles.
  CHECK(shape_for({25}, "scale=0.58") == Shape{15});
}

TEST_CASE("a layout is inferred only where one reading has few channels") {
  CHECK(shape_for({1, 3, 40, 50}, "size=5x4") == Shape{1, 3, 4, 5});
  CHECK(shape_for({1, 40, 50, 3}, "size=5x4") == Shape{1, 4, 5, 3});
  CHECK(shape_for({3, 40, 50}, "size=5x4") == Shape{3, 4, 5});
  CHECK_THROWS_WITH(shape_for({1, 21, 65, 65}, "size=5x4"), mentions("NCHW or NHWC"));
  CHECK_THROWS_WITH(shape_for({3, 40, 3}, "size=5x4"), mentions("CHW or HWC"));
  CHECK(shape_for({1, 21, 6, 6}, "shape=1,21,9,9 like=torch:bilinear") == Shape{1, 21, 9, 9});
}

TEST_CASE("a wrong request names its flag and the cause") {
  const auto refusal = [](std::string_view options, const std::string& words) {
    CHECK_THROWS_WITH(shape_for({40, 50, 3}, options), mentions(words));
  };
  refusal("size=0x5", "--size: a length must be at least 1");
  refusal("size=5x5x5", "--size: expected WxH");
  refusal("size=9999999999x1", "--size: the length");
  refusal("scale=-1", "--scale must be above zero");
  refusal("scale=nan", "--scale: 'nan' is not a finite number");
  refusal("scale=0.001", "leaves nothing");
  refusal("shape=4,4", "--shape has 2 values for 3 axes");
  refusal("shape=4,4 axes=0,0", "twice");
  refusal("size=4x4 scale=2", "--size and --scale");
  refusal("layout=NCHW size=4x4", "names 4 axes");
  refusal("mode=cubik", "did you mean 'cubic'?");
  refusal("siez=4x4", "did you mean 'size'?");
  refusal("like=pillow mode=cubic", "--mode cannot go with --like");
  refusal("like=pilow", "did you mean 'pillow'?");
  refusal("like=torch:bilinear,align_corner=true", "did you mean 'align_corners'?");
  refusal("like=opencv box=0,0,4,4", "opencv has no --box");
  refusal("box=0,0,51,4", "--box");
  refusal("edge=constant fill=1,2 scale=2", "--fill has 2 values for 3 channels");
}

TEST_CASE("a profile is read in any letter case, and printed with its version") {
  CHECK(Profile("Pillow:BILINEAR").text() == "pillow:bilinear,version=13");
  CHECK(Profile("pillow,version=12").text() == "pillow:bicubic,version=12");
  CHECK(Profile("torch:bilinear,Align_Corners=True").toggle("align_corners"));
  CHECK_THROWS_WITH(Profile("pillow,version=12,version=13"), mentions("twice"));
}

}  // namespace halfpixel::test
