// Masks, boxes and points go where the picture's own pixels go, and come back.
#include <cmath>

#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using Corners = Route::Box;

Route route_for(std::string_view options, const Shape& shape) {
  return {request_of(options), shape, DType::uint8};
}

/// Each pixel holds its own column, or its own row.
Tensor coordinates(DType dtype, const Shape& shape, bool of_rows) {
  Tensor result(dtype, shape);
  for (std::int64_t k = 0; k < result.size(); ++k)
    result.set(k, static_cast<double>(of_rows ? k / shape[1] : k % shape[1]));
  return result;
}

std::string any_move(Random& random) {
  const std::string size = concat(random.integer(5, 60), "x", random.integer(5, 60));
  switch (random.integer(0, 5)) {
    case 0: return concat("crop=", size, "+", random.integer(0, 3), "-2 fill=9999");
    case 1:
      return concat("border=3,0,7,5 pad-mode=",
                    random.pick({"constant fill=9999", "clamp", "reflect", "mirror"}));
    case 2: return random.pick({"flip=horizontal", "flip=vertical"});
    case 3: return random.pick({"rotate=90", "rotate=180", "rotate=270"});
    default:
      return concat("size=", size, " ",
                    random.pick({"mode=nearest", "mode=nearest coord=asymmetric nearest=floor",
                                 "like=pillow:nearest", "like=opencv:nearest", "like=torch:nearest",
                                 "like=torch:nearest-exact", "like=tf1:nearest",
                                 "like=scipy,order=0,mode=nearest"}));
  }
}

}  // namespace

TEST_CASE("a mask takes the very pixels that a nearest picture does, through any list") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string options =
        concat(any_move(random), " then ", any_move(random), " then ", any_move(random));
    const Shape shape{random.integer(6, 50), random.integer(6, 50)};
    CAPTURE(options, shape);
    const Tensor picture = ramp(DType::float32, shape);
    const Route route(request_of(options), shape, DType::float32);
    const Tensor mask = route.mask(ramp(DType::int64, shape).view(), 9999);
    CHECK(mask.dtype() == DType::int64);
    REQUIRE(largest_difference(mask, resized(picture, options)) == 0);
  }
}

TEST_CASE("a mask's pixel is the nearest to where the picture's filter is centred") {
  const std::string method =
      GENERATE("mode=linear antialias=false coord=align_corners",
               "mode=linear antialias=false coord=asymmetric", "like=torch:bilinear",
               "like=torch:bilinear,align_corners=true", "like=tf1:bilinear", "like=opencv:linear",
               "like=onnxruntime:linear,nearest_mode=floor", "like=scipy,order=1,mode=nearest");
  const std::string options = concat(GENERATE("size=11x9 ", "size=100x77 "), method);
  CAPTURE(options);
  const Shape shape{30, 43};
  const Route route(request_of(options), shape, DType::float32);
  for (const bool of_rows : {false, true}) {
    const Tensor places = coordinates(DType::float32, shape, of_rows);
    CHECK(largest_difference(route.mask(places.view()), resized(places, options)) < 0.501);
  }
}

TEST_CASE("ties fall as in the framework's own centred nearest") {
  const auto [filter, nearest] =
      GENERATE(std::pair{"like=pillow:bicubic", "like=pillow:nearest"},
               std::pair{"like=torchvision:bilinear,input=pil", "like=pillow:nearest"},
               std::pair{"like=torch:bilinear,antialias=true", "like=torch:nearest-exact"},
               std::pair{"like=opencv:area", "like=opencv:nearest_exact"},
               std::pair{"mode=lanczos3", "mode=nearest"});
  for (const std::string size : {"size=30x15 ", "size=21x35 ", "size=90x105 "}) {
    const Tensor mask = ramp(DType::float32, {70, 60});
    CAPTURE(filter, size);
    CHECK(same_bytes(route_for(size + filter, {70, 60, 3}).mask(mask.view()),
                     resized(mask, size + nearest)));
  }
}

TEST_CASE("a mask leaves out colour, levels, layout and patches, and runs on vector kernels") {
  const Route route = route_for(
      "color=gray fit=28x28 pad=28x28 fill=114 divide=255 mean=0.5 patches=14", {40, 80, 3});
  for (const DType dtype : {DType::boolean, DType::uint8, DType::int16, DType::int64}) {
    const Tensor masks = flat(dtype, {5, 40, 80}, 1);
    const Tensor moved = route.mask(masks.view());
    CHECK(same_bytes(moved, resized(flat(dtype, {5, 14, 28}, 1), "layout=CHW pad=28x28")));
    for (const std::string& kernel : route.mask_plan({dtype, masks.shape()}, {}).kernels())
      CHECK((kernel != "reference" || instruction_set() == "none"));
  }
  const Tensor colors = flat(DType::uint8, {40, 80, 3}, 7);
  const Tensor moved =
      route.mask_plan({DType::uint8, colors.shape()}, {{1, 2, 3}, "HWC"}).run(colors.view());
  CHECK(moved.shape() == Shape{28, 28, 3});
  CHECK(moved.at(2) == 3);
}

TEST_CASE("a volume's mask follows all three axes") {
  const Tensor mask = ramp(DType::int32, {6, 9, 8});
  const Route route(request_of("layout=DHW shape=4,13,5 mode=linear"), mask.shape(), DType::int16);
  CHECK(same_bytes(route.mask(mask.view()), resized(mask, "layout=DHW shape=4,13,5")));
  CHECK(route.mask_back(route.mask(mask.view()).view()).shape() == mask.shape());
}

TEST_CASE("a later step's spacing counts from what the earlier steps left") {
  const std::string options = "from-spacing=1,2 size=10x30 then rotate=90 spacing=1,1";
  const Shape shape = Plan(request_of(options), {20, 30}, DType::uint8).output_shape();
  CHECK(route_for(options, {20, 30}).output_size() == Size{shape[1], shape[0]});
}

TEST_CASE("a route refuses what cannot follow it") {
  const Route route = route_for("size=8x8 border=1", {20, 30, 3});
  CHECK_THROWS_WITH(route.mask(flat(DType::uint8, {30, 20}, 0).view()),
                    "the mask is 20x30, and its picture is 30x20");
  CHECK_THROWS_WITH(route.mask(flat(DType::uint8, {20, 30}, 0).view(), -1), mentions("not fit"));
  CHECK_THROWS_WITH(route.mask(flat(DType::uint8, {20}, 0).view()), mentions("needs the axes"));
  CHECK_THROWS_WITH(route.then(route), mentions("the next starts with 30"));
  CHECK_THROWS_WITH(route_for("tiles=10x10", {20, 30, 3}), mentions("several pictures"));
}

TEST_CASE("boxes are clipped to what a crop keeps, even where a pad follows") {
  const Route route = route_for("crop=40x20+10+30 then scale=2 border=5,7", {100, 100, 3});
  CHECK(route.kept() == Corners{10, 30, 50, 50});
  CHECK(route.content() == Corners{5, 7, 85, 47});
  CHECK(route.box({0, 35, 20, 90}) == Corners{5, 17, 25, 47});
  CHECK(route.box({20, 40, 20, 45}) == Corners{25, 27, 25, 37});
  CHECK_FALSE(route.box({0, 35, 10, 40}));
  CHECK_FALSE(route.box({30, 35, 20, 40}));
  CHECK_FALSE(route.box({NAN, 35, 20, 40}));
  CHECK(route.box_back({0, 17, 25, 54}) == Corners{10, 35, 20, 50});
  CHECK_FALSE(route.box_back({0, 0, 90, 6}));
  CHECK(route.keeps({10, 50}));
  CHECK_FALSE(route.keeps({9, 40}));
  CHECK(route.point({9, 40}) == Route::Point{3, 27});
  CHECK(route.point_back({3, 27}) == Route::Point{9, 40});
}

TEST_CASE("a box stays around its pixels, and both come back, under every orientation") {
  const Shape upright{12, 20};
  const Route route =
      route_for("rotate=270 scale=3 crop=27x45+3+6 then flip=vertical border=4,1,0,2", upright);
  for (unsigned tag = 1; tag <= 8; ++tag) {
    CAPTURE(tag);
    const Route stored = route.from_stored(tag);
    const auto [width, height] = stored.input_size();
    Tensor mask = flat(DType::uint8, {height, width}, 0);
    mask.set((5 * width) + 6, 1);
    const Tensor moved = stored.mask(mask.view());
    const Corners box = stored.box({6, 5, 7, 6}).value();
    for (std::int64_t k = 0; k < moved.size(); ++k) {
      const auto [row, column] = std::div(k, moved.shape()[1]);
      const double x = static_cast<double>(column) + 0.5;
      const double y = static_cast<double>(row) + 0.5;
      REQUIRE((moved.at(k) == 1) == (x > box[0] && x < box[2] && y > box[1] && y < box[3]));
    }
    CHECK(same_bytes(stored.mask_back(moved.view()), mask));
    CHECK(stored.box_back(box).value()[0] == Approx(6));
    CHECK(stored.box_back(box).value()[3] == Approx(6));
  }
}

TEST_CASE("labels that were enlarged come back as they were, under any convention") {
  const std::string method =
      GENERATE("like=pillow:bilinear", "like=torch:nearest", "like=opencv:nearest",
               "like=tf1:bilinear", "like=torch:bilinear,align_corners=true");
  CAPTURE(method);
  const Tensor mask = ramp(DType::int32, {13, 17});
  const Route route = route_for(concat("size=57x43 border=3,2 ", method), {13, 17, 3});
  CHECK(same_bytes(route.mask_back(route.mask(mask.view(), -1).view()), mask));
}

TEST_CASE("only a crop leaves pixels without an answer") {
  const Tensor ones = flat(DType::float32, {4, 4}, 1);
  const Route legacy = route_for("size=8x8 like=tf1:bilinear", {100, 100, 3});
  CHECK(same_bytes(legacy.mask_back(ones.view()), flat(DType::float32, {100, 100}, 1)));
  const Route cropped = route_for("crop=square then size=8x8 flip=horizontal", {10, 30, 3});
  const Tensor expected = resized(flat(DType::float32, {10, 10}, 1), "pad=30x10 fill=-5");
  CHECK(same_bytes(cropped.mask_back(ones.view(), -5), expected));
  CHECK(largest_difference(cropped.scores_back(ones.view(), -5), expected) < 1e-6);
}

TEST_CASE("scores come back as by torch's bilinear, without the padding") {
  Random random(2);
  const Tensor scores = noise(DType::float32, {2, 3, 16, 16}, random);
  const Route letterbox = route_for("fit=64x64 pad=64x64 flip=horizontal", {100, 200, 3});
  CHECK(largest_difference(letterbox.scores_back(scores.view()),
                           resized(scores,
                                   "layout=NCHW crop=16x8 flip=horizontal then size=200x100 "
                                   "like=torch:bilinear")) < 1e-5);
  const std::string corners = " like=torch:bilinear,align_corners=true";
  const Plan back =
      route_for("size=61x61" + corners, {100, 200, 3})
          .scores_back_plan({scores.dtype(), scores.shape()}, {.align_corners = true});
  CHECK(largest_difference(back.run(scores.view()),
                           resized(scores, "layout=NCHW size=200x100" + corners)) < 1e-5);
}

}  // namespace halfpixel::test
