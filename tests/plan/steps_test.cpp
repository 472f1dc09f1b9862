// Each step on values that can be checked by eye.
#include "core/text.hpp"
#include "profiles/profile.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using Values = std::vector<double>;
using enum DType;

/// 0 1 2
/// 3 4 5
Values small(std::string_view options) { return values_of(resized(ramp(uint8, {2, 3}), options)); }

/// The width and height that a picture gets.
Shape size_for(std::int64_t width, std::int64_t height, std::string_view options) {
  const Shape shape = Plan(request_of(options), {height, width}, uint8).output_shape();
  return {shape[1], shape[0]};
}

TEST_CASE("flips and quarter turns") {
  CHECK(small("flip=horizontal") == Values{2, 1, 0, 5, 4, 3});
  CHECK(small("flip=vertical") == Values{3, 4, 5, 0, 1, 2});
  CHECK(small("rotate=90") == Values{3, 0, 4, 1, 5, 2});
  CHECK(small("rotate=180") == Values{5, 4, 3, 2, 1, 0});
  CHECK(small("rotate=270") == Values{2, 5, 1, 4, 0, 3});
  CHECK(small("rotate=-90") == small("rotate=270"));
  CHECK(small("rotate=90 flip=vertical") == Values{0, 3, 1, 4, 2, 5});
  CHECK(size_for(30, 20, "rotate=90 size=8x") == Shape{8, 12});
}

TEST_CASE("a crop keeps any part") {
  CHECK(small("crop=2x1+1+1") == Values{4, 5});
  CHECK(small("crop=2x2-1+1 fill=9") == Values{9, 3, 9, 9});
  CHECK(small("crop=square") == Values{0, 1, 3, 4});
  CHECK(small("crop=square crop-at=right") == Values{1, 2, 4, 5});
  CHECK(small("crop=1x1 crop-at=bottom-left") == Values{3});
  CHECK(small("crop=1x1 crop-at=top") == Values{1});
  CHECK(size_for(256, 100, "crop=87.5%") == Shape{224, 88});
  CHECK(size_for(256, 100, "crop=87.5% size-rounding=floor") == Shape{224, 87});
}

TEST_CASE("a pad lies anywhere, and holds a value or the picture's own") {
  CHECK(small("pad=square fill=9") == Values{0, 1, 2, 3, 4, 5, 9, 9, 9});
  CHECK(small("pad=square pad-at=bottom") == Values{0, 0, 0, 0, 1, 2, 3, 4, 5});
  CHECK(small("pad=4x2+1+0 fill=9") == Values{9, 0, 1, 2, 9, 3, 4, 5});
  CHECK(small("pad-multiple=2 pad-at=top-right fill=9") == Values{9, 0, 1, 2, 9, 3, 4, 5});
  const auto row = [](const std::string& mode) {
    return values_of(resized(tensor_of(uint8, {1, 3}, {1, 2, 3}), "border=2,0,4,0 " + mode));
  };
  CHECK(row("pad-mode=constant") == Values{0, 0, 1, 2, 3, 0, 0, 0, 0});
  CHECK(row("pad-mode=clamp") == Values{1, 1, 1, 2, 3, 3, 3, 3, 3});
  CHECK(row("pad-mode=reflect") == Values{2, 1, 1, 2, 3, 3, 2, 1, 1});
  CHECK(row("pad-mode=mirror") == Values{3, 2, 1, 2, 3, 2, 1, 2, 3});
  CHECK(size_for(500, 333, "fit=640x640 pad-multiple=32") == Shape{640, 448});
  CHECK(size_for(10, 10, "border=1,2") == Shape{12, 14});
}

TEST_CASE("a fill belongs to its group") {
  CHECK(small("pad=4x2 fill=7 then pad=5x2") == Values{0, 1, 2, 7, 0, 3, 4, 5, 7, 0});
}

TEST_CASE("size rules round as they are told") {
  CHECK(size_for(1280, 853, "fit=640x640") == Shape{640, 427});
  CHECK(size_for(1280, 853, "fit=640x640 size-rounding=half_even") == Shape{640, 426});
  CHECK(size_for(1280, 721, "size=640x size-rounding=ceil") == Shape{640, 361});
  CHECK(size_for(741, 500, "short-edge=224 size-rounding=half_up") == Shape{332, 224});
  CHECK(size_for(25, 30, "scale=0.58 size-rounding=floor") == Shape{14, 17});
  CHECK(size_for(100, 100, "scale=0.29 size-rounding=floor") == Shape{29, 29});
  CHECK(size_for(25, 30, "scale=0.58 size-rounding=ceil like=torch") == Shape{15, 18});
}

TEST_CASE("multiples, budgets and no enlarging") {
  CHECK(size_for(500, 333, "multiple-of=28") == Shape{504, 336});
  CHECK(size_for(70, 5, "multiple-of=28 size-rounding=half_even") == Shape{56, 28});
  CHECK(size_for(500, 333, "short-edge=256 multiple-of=14") == Shape{378, 252});
  CHECK(size_for(4000, 3000, "max-pixels=120000") == Shape{400, 300});
  CHECK(size_for(40, 30, "max-pixels=120000") == Shape{40, 30});
  CHECK(size_for(40, 30, "min-pixels=5000") == Shape{82, 62});
  CHECK(size_for(4000, 3000, "multiple-of=28 max-pixels=1003520") == Shape{1148, 840});
  CHECK(size_for(100, 60, "fit=128x128 no-enlarge=true") == Shape{100, 60});
  CHECK(size_for(1000, 60, "fit=128x128 no-enlarge=true") == Shape{128, 8});
  CHECK(size_for(100, 60, "size=80x80 no-enlarge=true") == Shape{80, 60});
  CHECK(size_for(100, 60, "multiple-of=32 no-enlarge=true") == Shape{96, 32});
  CHECK(size_for(100, 60, "fit=128x128 no-enlarge=true like=onnx:linear") == Shape{100, 60});
}

TEST_CASE("rules that keep the aspect ratio keep that of the region") {
  for (const std::string method : {"", "like=pillow "}) {
    const auto boxed = [&](const std::string& rule) {
      return size_for(451, 300, method + "box=10,10,110,110 " + rule);
    };
    for (const char* rule : {"fit=200x200", "cover=200x100", "size=200x", "size=x200",
                             "short-edge=200", "scale=2", "min-pixels=40000"}) {
      CAPTURE(method, rule);
      CHECK(boxed(rule) == Shape{200, 200});
    }
  }
  CHECK(size_for(400, 100, "roi=0,0.25,1,0.5 fit=50x50") == Shape{50, 50});
}

TEST_CASE("a stack of small feature maps is not taken for a picture") {
  const auto doubled = [](const Shape& shape, const std::string& method) {
    return Plan(request_of("scale=2 " + method), shape, float32).output_shape();
  };
  CHECK(doubled({1, 512, 4, 4}, "like=torch:bilinear") == Shape{1, 512, 8, 8});
  CHECK(doubled({1, 2048, 8, 4}, "like=torch") == Shape{1, 2048, 16, 8});
  CHECK(doubled({1, 21, 65, 65}, "like=torch:bilinear") == Shape{1, 21, 130, 130});
  CHECK(doubled({1, 64, 2, 2, 2}, "like=torch:trilinear") == Shape{1, 64, 4, 4, 4});
  CHECK(doubled({256, 3, 3}, "like=torchvision") == Shape{256, 6, 6});
  CHECK(doubled({1, 480, 640, 3}, "like=torch:bilinear") == Shape{1, 960, 1280, 3});
  CHECK(doubled({1, 4, 4, 512}, "like=tf") == Shape{1, 8, 8, 512});
  CHECK(doubled({1, 3, 48, 64}, "like=tf") == Shape{1, 3, 96, 128});
  for (const Shape& shape : {Shape{1, 512, 4, 4}, {1, 256, 3, 3}, {1, 8, 4, 4}, {1, 2, 3, 960}}) {
    CHECK_THROWS_WITH(doubled(shape, ""), mentions("NCHW or NHWC"));
    CHECK_THROWS_WITH(doubled(shape, "like=onnxruntime"), mentions("NCHW or NHWC"));
  }
}

TEST_CASE("a clip is resized frame by frame, in any layout") {
  Random random(1);
  const Tensor clip = noise(uint8, {8, 90, 160, 3}, random);
  for (const std::string method : {"", "like=torchvision", "like=opencv:linear", "like=pillow",
                                   "like=tflite", "like=onnxruntime:linear", "like=onednn"}) {
    CAPTURE(method);
    const std::string steps = method + " short-edge=64 crop=56x56 ";
    const Tensor frames = resized(clip, steps + "layout=NHWC");
    const Tensor expected(frames.view().transposed(std::array{3, 0, 1, 2}));
    CHECK(expected.shape() == Shape{3, 8, 56, 56});
    CHECK(same_bytes(resized(clip, steps + "layout=THWC out-layout=CTHW"), expected));
    CHECK(same_bytes(resized(clip, steps + "out-layout=CTHW"), expected));

    const Tensor planar =
        resized(resized(clip, "layout=NHWC out-layout=NCHW"), steps + "layout=NCHW");
    const Tensor batch = resized(clip, "layout=THWC out-layout=NCTHW");
    CHECK(same_bytes(resized(batch, steps + "layout=NCTHW out-layout=TCHW"), planar));
  }
  CHECK(Plan(request_of("layout=THW scale=2"), {5, 6, 7}, uint8).output_shape() ==
        Shape{5, 12, 14});
}

TEST_CASE("every mode of every framework takes a clip as it takes a batch") {
  Random random(2);
  int taken = 0;
  for (const Framework* framework : frameworks()) {
    for (const FrameworkMode& mode : framework->modes) {
      const std::string steps = concat("size=7x9 like=", framework->name,
                                       mode.keys.empty() ? ":" : ",", mode.name, mode.keys);
      for (const auto& [channels, layout] : {std::pair{1, "THW"}, {3, "CTHW"}, {3, "NTCHW"}}) {
        CAPTURE(steps, layout);
        const Tensor batch = noise(float32, {4, channels, 11, 6}, random);
        const auto as_clip = [&, to = layout](const Tensor& frames) {
          return resized(frames, concat("layout=TCHW out-layout=", to));
        };
        Tensor expected;
        try {
          expected = as_clip(resized(batch, steps + " layout=NCHW"));
        } catch (const Error&) {
          continue;
        }
        CHECK(largest_difference(resized(as_clip(batch), concat(steps, " layout=", layout)),
                                 expected) < 1e-6);
        ++taken;
      }
    }
  }
  CHECK(taken > 150);
}

TEST_CASE("the white level is carried from group to group") {
  const Tensor bytes = tensor_of(uint8, {1, 2}, {51, 255});
  CHECK(values_of(resized(bytes, "like=tf then depth=16")) == Values{13107, 65535});
  CHECK(values_of(resized(bytes, "divide=255 then depth=8")) == Values{51, 255});
  CHECK(values_of(resized(bytes, "depth=16 then depth=8")) == Values{51, 255});
}

TEST_CASE("depth refuses floats that do not run from 0 to 1") {
  for (const DType dtype : {float16, float32, float64}) {
    const auto levels = [&](double last, const std::string& options = "depth=8") {
      Tensor input = flat(dtype, {40, 100}, 0.2);
      input.set(input.size() - 1, last);
      return resized(input, options).at(input.size() - 1);
    };
    CHECK(levels(1.2) == 255);
    CHECK(levels(-0.2) == 0);
    CHECK_THROWS_WITH(levels(200), mentions("--divide 255"));
    CHECK_THROWS_WITH(levels(-1), mentions("from 0 to 1"));
    CHECK_THROWS_WITH(levels(NAN), mentions("NaN"));
    CHECK_THROWS_WITH(levels(NAN, "divide=255 depth=8"), mentions("NaN"));
    CHECK(levels(200, "divide=255 depth=8") == 200);
    CHECK(levels(200, "divide=1 depth=8") == 255);
    CHECK(levels(255.4, "dtype=uint8") == 255);
    CHECK_THROWS_WITH(levels(256, "dtype=uint8"), mentions("does not fit uint8"));
  }
}

}  // namespace
}  // namespace halfpixel::test
