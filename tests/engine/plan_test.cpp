#include <algorithm>
#include <thread>

#include "core/text.hpp"
#include "engine/regroup.hpp"
#include "engine/schedule.hpp"
#include "halfpixel/limits.hpp"
#include "kernels/kernel.hpp"
#include "plan/make_recipe.hpp"
#include "profiles/profile.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using enum DType;

struct Job {
  Request request;
  Tensor input;
  std::string description;
};

/// A request of any framework, or a native one, that is not refused.
Job any_job(Random& random) {
  for (;;) {
    const bool planar = random.integer(0, 1) == 0;
    const auto length = [&] {
      return random.pick<std::int64_t>({1, random.integer(2, 20), random.integer(20, 70)});
    };
    Shape shape{random.integer(1, 2), length(), length()};
    shape.insert(shape.begin() + (planar ? 1 : 3), random.integer(1, 4));
    std::string options =
        concat("layout=", planar ? "NCHW" : "NHWC", " size=", length(), "x", length());
    if (random.integer(0, 3) == 0) {
      options += concat(" mode=", random.pick({"nearest", "linear", "lanczos3"}));
    } else {
      const Framework& framework = *frameworks()[random.integer(0, std::ssize(frameworks()) - 1)];
      const FrameworkMode& mode =
          framework.modes[random.integer(0, std::ssize(framework.modes) - 1)];
      options +=
          concat(" like=", framework.name, mode.keys.empty() ? ":" : ",", mode.name, mode.keys);
    }
    options += random.pick({"", "", " crop=9x7", " pad=75x71", " divide=255", " out-layout=NCHW"});
    const DType dtype = random.pick({uint8, uint8, float32, float32, uint16, int8, float64});
    try {
      const Request request = request_of(options);
      make_recipe(request, {dtype, shape});
      return {request, noise(dtype, shape, random), concat(dtype, " ", shape, " ", options)};
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): draw again.
    }
  }
}

/// Every other element, backwards along the last axis, of a tensor twice as long on each axis.
MutableView scattered(Tensor& room, DType dtype, const Shape& shape) {
  Shape doubled = shape;
  for (std::int64_t& length : doubled) length *= 2;
  room = Tensor(dtype, doubled);
  MutableView view = room.mutable_view();
  view.shape = shape;
  for (std::int64_t& stride : view.strides) stride *= 2;
  view.data = room.data() + ((shape.back() - 1) * view.strides.back());
  view.strides.back() *= -1;
  return view;
}

/// As after a framework that computes float64 data in float32.
bool holds_float32(const Tensor& tensor) {
  return std::ranges::all_of(values_of(tensor),
                             [](double value) { return static_cast<float>(value) == value; });
}

}  // namespace

TEST_CASE("fused stages give the reference's bytes on 1, 2 and 7 threads") {
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Job job = any_job(random);
    INFO(job.description);
    const Recipe literal = make_recipe(job.request, {job.input.dtype(), job.input.shape()});
    const Recipe recipe = regrouped(literal);
    const Tensor expected = run_reference(recipe, job.input.view());
    const Schedule schedule(recipe);
    for (const int threads : {1, 2, 7}) {
      Tensor output = flat(expected.dtype(), expected.shape(), 77);
      schedule.run(job.input.view(), output.mutable_view(), threads);
      REQUIRE(same_bytes(output, expected));
    }
    // Regrouping changes only sums that end in float32, by a quarter of the promise at most.
    const bool ends_in_float32 =
        expected.dtype() == float32 || (expected.dtype() == float64 && holds_float32(expected));
    const double magnitude = is_float(job.input.dtype()) ? 1 : range_of(job.input.dtype()).highest;
    CHECK(largest_difference(expected, run_reference(literal, job.input.view())) <=
          (ends_in_float32 ? 1e-6 * magnitude : 0));
  }
}

TEST_CASE("strides change nothing, in the input or in the output") {
  for (int seed = 1000; seed < 1200; ++seed) {
    Random random(seed);
    const Job job = any_job(random);
    INFO(job.description);
    const Plan plan(job.request, job.input.shape(), job.input.dtype());
    Tensor input_room;
    Tensor output_room;
    const MutableView input = scattered(input_room, job.input.dtype(), job.input.shape());
    const MutableView output = scattered(output_room, plan.output_dtype(), plan.output_shape());
    copy(job.input.view(), input);
    plan.run(input, output);
    REQUIRE(same_bytes(Tensor(output), plan.run(job.input.view())));
  }
}

TEST_CASE("views at either end and between stages give the reference's bytes") {
  Random random(3);
  for (const bool resizes_after : {false, true}) {
    Recipe recipe = make_recipe(request_of("crop=60x40 then size=48x36"), {uint8, {50, 70, 3}});
    recipe.add(Reshape{{3, 12, 4, 12, 3}});
    recipe.add(Rearrange{{0, 2, 4, 1, 3}});
    recipe.add(Reshape{{12, 3, 12, 12}});
    if (resizes_after) recipe.append(make_recipe(request_of("shape=12,3,5,5"), recipe.output));
    const Tensor input = noise(uint8, recipe.input.shape, random);
    const Tensor expected = run_reference(recipe, input.view());
    Tensor room;
    const MutableView output = scattered(room, uint8, expected.shape());
    Schedule(recipe).run(input.view(), output, 3);
    CHECK(same_bytes(Tensor(output), expected));
    CHECK(same_bytes(Plan(recipe).run(input.view()), expected));
  }
}

TEST_CASE("rows may be apart, reversed or all the same") {
  Random random(5);
  const Tensor whole = noise(uint8, {60, 80, 3}, random);
  for (const std::int64_t row_stride : {240, -240, 0}) {
    const View part(whole.data() + (30 * 240), uint8, {29, 50, 3}, {row_stride, 3, 1});
    for (const char* options :
         {"size=20x11 like=pillow", "size=20x11", "size=70x41 mode=nearest"}) {
      CHECK(same_bytes(resize(part, request_of(options)), resized(Tensor(part), options)));
    }
  }
}

TEST_CASE("the output may be the input") {
  Tensor tensor = ramp(uint8, {4, 40});
  Plan(request_of("roi=1,1,0,0 mode=nearest"), tensor.shape(), uint8)
      .run(tensor.view(), tensor.mutable_view());
  CHECK(tensor.at(0) == 159);
  CHECK(tensor.at(159) == 0);
}

TEST_CASE("common requests never fall back to the reference") {
  if (instruction_sets().empty()) return;
  const auto check = [](DType dtype, const Shape& shape, const std::string& method) {
    for (const char* size : {"size=224x224 ", "size=320x240 ", "size=1000x700 "}) {
      INFO(concat(dtype, " ", shape, " ", size, method));
      CHECK(std::ranges::count(Plan(request_of(size + method), shape, dtype).kernels(),
                               "reference") == 0);
    }
  };
  for (const DType dtype : {uint8, float32}) {
    for (const char* method :
         {"mode=cubic", "mode=nearest", "mode=area", "like=pillow:nearest", "like=pillow:lanczos",
          "like=opencv:linear", "like=opencv:cubic", "like=opencv:cubic,ipp=false",
          "like=opencv:area", "like=opencv:lanczos4", "like=torch:bilinear",
          "like=torch:bicubic,antialias=true", "like=torchvision:bilinear",
          "like=onnxruntime:linear", "like=onnx:linear", "like=onnx:cubic"}) {
      check(dtype, {480, 640}, method);
      if (dtype == float32 && std::string_view(method).starts_with("like=pillow")) continue;
      check(dtype, {1, 480, 640, 3}, method);
      check(dtype, {2, 3, 480, 640}, method);
    }
  }
}

TEST_CASE("threads may share a plan") {
  Random random(2);
  const Tensor input = noise(uint8, {200, 300, 3}, random);
  const Plan plan(request_of("size=90x70 like=pillow"), input.shape(), uint8);
  std::vector<Tensor> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Tensor& result : results) threads.emplace_back([&] { result = plan.run(input.view()); });
  }
  for (const Tensor& result : results) CHECK(same_bytes(result, plan.run(input.view(), 1)));
}

TEST_CASE("a plan refuses arrays that it was not made for") {
  const Plan plan(request_of("size=2x2"), {4, 4}, uint8);
  CHECK_THROWS_WITH(plan.run(ramp(uint8, {4, 5}).view()),
                    "the input must be uint8 (4, 4), not uint8 (4, 5)");
  Tensor output(float32, {2, 2});
  CHECK_THROWS_WITH(plan.run(ramp(uint8, {4, 4}).view(), output.mutable_view()),
                    mentions("the output must be"));
}

TEST_CASE("planning for a very long axis is refused before its tables are built") {
  const ByteLimit limit(1 << 20);
  for (const char* options : {"size=37x23 antialias=false", "size=1x1 like=skimage,order=0"}) {
    CHECK_THROWS_WITH(Plan(request_of(options), {1 << 30, 124}, float32), mentions("--max-bytes"));
  }
}

}  // namespace halfpixel::test
