// What holds for any list of steps.
#include <algorithm>

#include "core/text.hpp"
#include "engine/regroup.hpp"
#include "engine/schedule.hpp"
#include "pipeline/options.hpp"
#include "plan/make_recipe.hpp"
#include "plan/parse.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using enum DType;

std::string any_size(Random& random, std::int64_t most) {
  return concat(random.integer(8, most), "x", random.integer(8, most));
}

std::string any_geometry(Random& random, std::int64_t most) {
  const std::string rules = random.pick({"", "", "", " multiple-of=14", " no-enlarge=true",
                                         " size-rounding=floor", " max-pixels=900"});
  switch (random.integer(0, 4)) {
    case 0: return concat("fit=", any_size(random, most), rules);
    case 1: return concat("short-edge=", random.integer(8, most / 2), rules);
    case 2: return concat("scale=", random.pick({0.5, 0.73, 1.25}), rules);
    default: return concat("size=", any_size(random, most), rules);
  }
}

std::string any_framing(Random& random, std::int64_t most) {
  const std::string place = random.pick({"center", "top-left", "bottom", "right"});
  const std::string mode = random.pick({"constant fill=9", "clamp", "reflect", "mirror"});
  switch (random.integer(0, 8)) {
    case 0: return concat("crop=", any_size(random, most), " crop-at=", place);
    case 1: return concat("crop=", any_size(random, most), "+", random.integer(0, 7), "-2");
    case 2: return random.pick({"crop=square", "crop=87.5%", "crop=60% crop-rounding=half_even"});
    case 3: return concat("pad=square pad-at=", place, " pad-mode=", mode);
    case 4: return concat("pad-multiple=32 pad-mode=", mode);
    case 5: return concat("border=3,0,11,5 pad-mode=", mode);
    case 6: return random.pick({"flip=horizontal", "flip=vertical"});
    default: return random.pick({"rotate=90", "rotate=180", "rotate=270"});
  }
}

std::string any_group(Random& random, std::int64_t most) {
  switch (random.integer(0, 7)) {
    case 0:
      return random.pick({"color=bgr", "color=gray", "color=rgb", "cast=float32", "divide=2",
                          "mean=1 std=3", "out-layout=CHW", "out-layout=NHWC"});
    case 1:
    case 2:
    case 3: return any_framing(random, most);
    default:
      return concat(
          any_geometry(random, most), " ",
          random.pick({"mode=cubic", "mode=nearest", "like=pillow:bicubic", "like=opencv:linear",
                       "like=opencv:cubic,ipp=false", "like=opencv:area", "like=torch:bilinear",
                       "like=torchvision", "like=onnxruntime:linear", "like=skimage,order=1"}),
          " ", random.integer(0, 2) == 0 ? any_framing(random, most) : "");
  }
}

struct List {
  std::string options;
  Tensor input;
  /// Of its groups, each run by itself on the last one's result.
  Tensor expected;
};

List any_list(Random& random, std::int64_t most) {
  const DType dtype = random.pick({uint8, uint8, uint8, uint16, float32});
  Shape shape{random.integer(most / 2, most), random.integer(most / 2, most)};
  std::string layout = random.pick({"HW", "HWC", "HWC", "CHW"});
  if (layout != "HW") shape.insert(layout == "CHW" ? shape.begin() : shape.end(), 3);
  List list{concat("layout=", layout), noise(dtype, shape, random)};
  list.expected = Tensor(list.input.view());
  for (std::int64_t left = random.integer(2, 5); left > 0;) {
    const std::string group = any_group(random, most);
    try {
      const Plan plan(request_of(concat("layout=", layout, " ", group)), list.expected.shape(),
                      list.expected.dtype());
      if (std::ranges::max(plan.output_shape()) > 3 * most) continue;
      list.expected = plan.run(list.expected.view());
      layout = plan.output_layout();
      list.options += concat(" ", group, --left > 0 ? " then" : "");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): draw again.
    }
  }
  return list;
}

Schedule schedule_of(const std::string& options, const TensorType& input) {
  return Schedule(regrouped(make_recipe(request_of(options), input)));
}

void check_list(const List& list) {
  INFO(concat(list.input.dtype(), " ", list.input.shape(), " ", list.options));
  const Schedule schedule = schedule_of(list.options, {list.input.dtype(), list.input.shape()});
  for (const int threads : {1, 3}) {
    Tensor output(list.expected.dtype(), list.expected.shape());
    schedule.run(list.input.view(), output.mutable_view(), threads);
    REQUIRE(same_bytes(output, list.expected));
  }
}

/// Reads the program's arguments.
Request parsed(const std::vector<std::string>& words) {
  std::string options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(2);
    const Option* const option = find_option(name);
    const bool is_switch = option == nullptr || option->kind == Option::Kind::toggle;
    options += name == "then" ? "then " : concat(name, "=", is_switch ? "true" : *++word, " ");
  }
  return request_of(options);
}

TEST_CASE("a list gives the bytes of its groups run one at a time") {
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    check_list(any_list(random, 60));
  }
}

TEST_CASE("so does one whose stages feed each other in strips", "[lengthy]") {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    check_list(any_list(random, 800));
  }
}

TEST_CASE("two resizes store no whole image between them") {
  Random random(2);
  const Tensor photo = noise(uint8, {500, 600, 3}, random);
  for (const auto& [first, second] : std::vector<std::pair<std::string, std::string>>{
           {"size=700x650 like=pillow", "size=100x90 like=opencv:linear"},
           {"pad=700x700 fill=1,2,3", "size=336x336 like=pillow divide=255 out-layout=CHW"},
           {"size=1000x1000 color=gray", "flip=vertical size=50x50 mode=linear"},
           {"rotate=90", "size=100x90 like=pillow"},
           {"size=700x650", "border=70 pad-mode=reflect"}}) {
    const std::string options = concat(first, " then ", second);
    CAPTURE(options);
    // What is no larger than two strips is held whole.
    if (instruction_set() != "none")
      CHECK(schedule_of(options, {uint8, photo.shape()}).largest_stored() <= 512 * 1024);
    check_list({options, Tensor(photo.view()), resized(resized(photo, first), second)});
  }
}

TEST_CASE("a crop is a view, or part of a table") {
  const auto kernels = [](const std::string& options) {
    auto names = Plan(request_of(options), {400, 600, 3}, uint8).kernels();
    std::erase(names, "view");
    return names;
  };
  CHECK(kernels("crop=100x100+5+7").empty());
  CHECK(kernels("rotate=90 crop=square").empty());
  CHECK(kernels("crop=square then size=224x224 like=pillow").size() == 2);
  CHECK(kernels("size=300x300 like=opencv:linear crop=224x224").size() == 2);
  CHECK(kernels("size=300x300 like=pillow divide=255 then crop=50%").size() == 3);
}

TEST_CASE("a pipeline prints as flags that parse back to itself") {
  const auto check = [](const std::string& options) {
    const Pipeline pipeline = lower(request_of(options));
    const std::vector<std::string> words = arguments_of(pipeline);
    INFO(concat(options, " prints as ", join(words, " ")));
    REQUIRE(lower(parsed(words)) == pipeline);
    CHECK(arguments_of(lower(parsed(words))) == words);
  };
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    check(concat(any_group(random, 60), " then ", any_group(random, 60)));
  }
  for (const char* options :
       {"",
        "nodata=nan scale=224/706,1 axes=-1,0 antialias=false cubic-a=-0.75 edge=constant fill=1",
        "color=rgb background=white like=pillow box=0.5,1,2,3 size=x9 depth=16 truncate=true",
        "color=index then color=gray", "short-edge=8 max-edge=9 max-edge-rule=detr dtype=int16",
        "shape=4,5 roi=0,0,1,0.5 offsets=0.5,-0.5 mode=nearest nearest=ceil",
        "cover=3x4 pad=9x9+1+2",
        "min-pixels=5 coord=asymmetric mean=1,2 std=0.1 then pad=120% size-rounding=ceil"}) {
    check(options);
  }
  CHECK(join(to_arguments(request_of("crop=square then size=2x2 like=Pillow")), " ") ==
        "--crop square --then --size 2x2 --like pillow:bicubic,version=13");
}

TEST_CASE("the mapping holds through any list") {
  // Each pixel holds the coordinates of its own centre, which linear filters keep true.
  Tensor centres(float64, {41, 53, 2});
  for (std::int64_t at = 0; at < centres.size(); ++at)
    centres.set(at, 0.5 + static_cast<double>(at % 2 == 0 ? at / 2 % 53 : at / 2 / 53));
  int points = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::string options = "layout=HWC";
    for (int group = 0; group < 4; ++group) {
      std::string framing = any_framing(random, 60);
      framing = framing.substr(0, framing.find(" pad-mode"));
      const bool resizes = random.integer(0, 2) == 0;
      options += concat(" ", resizes ? any_geometry(random, 60) : framing,
                        " mode=linear antialias=false edge=constant fill=1e99 then");
    }
    INFO(options);
    try {
      const Plan plan(request_of(options), centres.shape(), float64);
      const Tensor result = plan.run(centres.view());
      const auto [forward, inverse] = plan.mapping();
      const std::int64_t row = random.integer(0, result.shape()[0] - 1);
      const std::int64_t column = random.integer(0, result.shape()[1] - 1);
      const std::int64_t at = 2 * ((row * result.shape()[1]) + column);
      if (result.at(at) > 1000) continue;
      const auto [x, y] =
          inverse(0.5 + static_cast<double>(column), 0.5 + static_cast<double>(row));
      CHECK(std::hypot(x - result.at(at), y - result.at(at + 1)) < 1e-6);
      const auto [across, down] = forward(x, y);
      CHECK(std::hypot(across - 0.5 - static_cast<double>(column),
                       down - 0.5 - static_cast<double>(row)) < 1e-6);
      ++points;
    } catch (const StepError&) {  // NOLINT(bugprone-empty-catch): a crop missed the picture.
    }
  }
  CHECK(points > 80);
}

TEST_CASE("a list that cannot work is refused without an input, by step and flag") {
  for (const auto& [options, step, flag] : std::vector<std::tuple<std::string, int, std::string>>{
           {"crop=square then size=4x4 fit=4x4", 1, "size"},
           {"crop-at=top then size=4x4", 0, "crop-at"},
           {"size=100x100 then flip=vertical then pad=50x50", 2, "pad"},
           {"size=10x10 then crop=2x2+10+0", 1, "crop"},
           {"size=10x10 then size=5x5 box=0,0,11,10", 1, "box"},
           {"color=gray then mean=1,2,3", 1, "mean"},
           {"color=rgb then out-layout=HW", 1, "out-layout"},
           {"color=rgb divide=255 then size=4x4 like=pillow", 1, "like"},
           {"cast=uint8 then border=1 fill=300", 1, "fill"},
           {"no-enlarge=true then fit=4x4", 0, "no-enlarge"},
           {"flip=vertical then pad=50%", 1, "pad"},
           {"short-edge=256 then pad=224x224", 1, "pad"},
           {"multiple-of=28 max-pixels=100 then divide=2", 0, "max-pixels"},
           {"mean=1 then depth=8", 1, "depth"},
           {"layout=HWC then layout=CHW", 1, "layout"},
           {"flip=vertical then size=4x4 like=opencv box=0,0,1,1", 1, "like"}}) {
    CAPTURE(options);
    try {
      check_request(request_of(options));
      FAIL("accepted");
    } catch (const StepError& error) {
      CHECK(error.step == static_cast<std::size_t>(step));
      CHECK(error.field == flag);
      CHECK(std::string(error.what()).starts_with(concat("step ", step + 1, ": --", flag)));
    }
  }
}

TEST_CASE("a list that some input gets through is not refused") {
  for (const char* options :
       {"pad=4x4 then mean=1,2,3,4,5,6,7,8,9,10,11,12,13", "shape=2,2,2,2,2,2 then divide=2",
        "crop=9x9+20000+20000 then size=4x4", "scale=0.00001 like=pillow divide=2",
        "like=torch:trilinear scale=2 then divide=2", "like=torch:linear scale=2 divide=2",
        "like=pillow box=20000,0,20001,1 size=2x2 then pad=4x4", "pad=2x2 fill=-5 then divide=2",
        "like=torch:bilinear layout=CHW shape=5,3,3 dtype=int32",
        "like=pillow layout=HWC shape=9,9,2 divide=2"}) {
    CAPTURE(options);
    CHECK_NOTHROW(check_request(request_of(options)));
  }
}

TEST_CASE("a plan names the method of each resize") {
  const auto profile = [](const char* options) {
    return Plan(request_of(options), {9, 9}, uint8).profile();
  };
  CHECK(profile("like=pillow then size=4x4").empty());
  CHECK(profile("size=5x5 like=torch then size=4x4") == "torch:nearest then native");
  CHECK(profile("size=5x5 like=torch then size=4x4 like=torch") == "torch:nearest");
}

TEST_CASE("what stands beside a list has one place in it") {
  const Request list{.like = "pillow",
                     .fill = {5},
                     .color = Color::rgb,
                     .divide = 255,
                     .steps = {{.pad = Area::square()}, {.size = Size{4, 4}}}};
  CHECK(join(to_arguments(list), " ") ==
        "--fill 5 --color rgb --pad square --then --size 4x4 --like pillow --fill 5 --then "
        "--divide 255");
  CHECK_THROWS_WITH(to_arguments({.crop = Size{2, 2}, .steps = {{}}}), mentions("--crop cannot"));
  CHECK_THROWS_WITH(to_arguments({.steps = {{.steps = {{}}}}}), mentions("further steps"));
}

}  // namespace
}  // namespace halfpixel::test
