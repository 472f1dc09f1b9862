// What holds for every processor class. golden/processors has their values.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/regroup.hpp"
#include "kernels/reference.hpp"
#include "models/preprocessor.hpp"
#include "models/transformers/classes.hpp"
#include "plan/make_recipe.hpp"
#include "plan/parse.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

Request request_for(std::string_view name, const char* like) {
  const nlohmann::json file{{"image_processor_type", concat(name, "ImageProcessor")}};
  return parse_request(with_processor_settings(file, {{{"like", like}}}));
}

/// Reads what `to_arguments` printed, in which only toggles have no value.
Request parsed(const std::vector<std::string>& words) {
  RequestText text{{}, {{}}};
  for (std::size_t k = 0; k < words.size(); ++k) {
    if (words[k] == "--then") {
      text.steps.emplace_back();
    } else {
      text.steps.back()[words[k].substr(2)] = words[k + 1];
      ++k;
    }
  }
  return parse_request(text);
}

TEST_CASE("every processor prints as flags that mean the same") {
  for (const auto& processor : transformers::processor_classes()) {
    for (const char* like : {"torchvision", "pillow"}) {
      const Request request = request_for(processor.name, like);
      CAPTURE(join(to_arguments(request), " "));
      CHECK(lower(parsed(to_arguments(request))) == lower(request));
    }
  }
}

TEST_CASE("every processor runs on the vector kernels") {
  if (instruction_set() == "none") return;
  for (const auto& processor : transformers::processor_classes()) {
    for (const char* like : {"torchvision", "pillow"}) {
      const Plan plan(request_for(processor.name, like), {427, 640, 3}, DType::uint8);
      const std::vector<std::string> kernels = plan.kernels();
      CAPTURE(std::string(processor.name), like, join(kernels, " "));
      CHECK(std::ranges::count(kernels, "reference") == 0);
    }
  }
}

TEST_CASE("tiles and patches give the reference's bytes on any threads, into any strides") {
  Random random(3);
  const Tensor input = noise(DType::uint8, {300, 420, 3}, random);
  for (const char* options :
       {"like=pillow:bicubic tiles=internvl,size=96,max_tiles=9 mean=1,2,3 out-layout=CHW",
        "like=torchvision tiles=llava_next,size=100,whole=64,canvases=330x250,count=14,batch=1",
        "tiles=37x23 then flip=horizontal divide=255", "tiles=60 patches=20,order=HWC",
        "size=280x196 std=3,2,1 dtype=float16 patches=14,merge=2,frames=2,count=300"}) {
    CAPTURE(options);
    const Plan plan(request_of(options), input.shape(), input.dtype());
    const Tensor expected = run_reference(regrouped(plan.recipe()), input.view());
    for (const int threads : {1, 3}) {
      CHECK(same_bytes(plan.run(input.view(), threads), expected));
      Tensor wide = flat(plan.output_dtype(), {expected.size(), 2}, 7);
      MutableView every_other(wide.data(), wide.dtype(), plan.output_shape());
      for (std::int64_t& stride : every_other.strides) stride *= 2;
      plan.run(input.view(), every_other, threads);
      CHECK(same_bytes(Tensor(every_other), expected));
    }
  }
}

}  // namespace
}  // namespace halfpixel::test
