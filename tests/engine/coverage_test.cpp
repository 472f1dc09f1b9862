// No ordinary request is left to the scalar reference.
#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "profiles/profile.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

struct LaidOut {
  const char* layout;
  Shape shape;
};

const std::array<LaidOut, 8> laid_out{{{"HW", {36, 48}},
                                       {"HWC", {36, 48, 3}},
                                       {"NHWC", {1, 36, 48, 4}},
                                       {"NCHW", {2, 3, 36, 48}},
                                       {"NCHW", {1, 21, 36, 48}},
                                       {"NCW", {1, 3, 48}},
                                       {"DHW", {24, 36, 48}},
                                       {"NCDHW", {1, 2, 24, 36, 48}}}};

/// Halved, enlarged, shrunk strongly, by an odd ratio, only across, and to one sample.
constexpr int geometries = 6;

std::int64_t resized_length(std::int64_t length, int geometry, char letter) {
  const std::array<std::int64_t, geometries> lengths{
      length / 2, length + 7, length / 12, length - 7, letter == 'W' ? 5 : length, 1};
  return lengths.at(geometry);
}

class Coverage {
 public:
  /// A request that the framework rejects does not count.
  void plan(const std::string& options, const LaidOut& input, DType dtype, int geometry) {
    Shape shape = input.shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const char letter = input.layout[axis];
      if (letter != 'N' && letter != 'C')
        shape[axis] = resized_length(shape[axis], geometry, letter);
    }
    const std::string request =
        concat("layout=", input.layout, " shape=", join(shape, ","), " ", options);
    try {
      const auto kernels = Plan(request_of(request), input.shape, dtype).kernels();
      ++planned_;
      if (std::ranges::count(kernels, "reference") > 0)
        slow_.push_back(concat(dtype, " ", request, ": ", join(kernels, " ")));
    } catch (const Error&) {
      ++rejected_;
    }
  }

  void plan_all(const std::string& options) {
    for (const DType dtype : every_dtype()) {
      for (const LaidOut& input : laid_out) {
        for (int geometry = 0; geometry < geometries; ++geometry)
          plan(options, input, dtype, geometry);
      }
    }
  }

  void plan_each_type(const std::string& options) {
    for (const DType dtype : every_dtype()) {
      plan(options, laid_out.at(random_.integer(0, laid_out.size() - 1)), dtype,
           static_cast<int>(random_.integer(0, geometries - 1)));
    }
  }

  void check(int least_planned) const {
    INFO(concat(planned_, " planned and ", rejected_, " rejected"));
    CHECK(planned_ >= least_planned);
    for (const std::string& request : slow_) UNSCOPED_INFO(request);
    CHECK(slow_.empty());
  }

 private:
  static std::array<DType, 10> every_dtype() {
    using enum DType;
    return {boolean, int8, uint8, int16, uint16, int32, int64, float16, float32, float64};
  }

  Random random_{1};
  std::vector<std::string> slow_;
  int planned_ = 0;
  int rejected_ = 0;
};

}  // namespace

TEST_CASE("no profile, mode or type runs on the reference", "[lengthy]") {
  if (instruction_set() == "none") return;
  Coverage coverage;
  for (const Framework* framework : frameworks()) {
    for (const FrameworkMode& mode : framework->modes) {
      const std::string like = concat("like=", framework->name, mode.name.empty() ? "," : ":",
                                      mode.name.empty() ? mode.keys : mode.name);
      coverage.plan_all(like);
      for (const Key& key : framework->keys) {
        const bool toggles = key.kind == Key::Kind::toggle;
        for (const auto value :
             toggles ? std::vector<std::string_view>{"true", "false"} : key.values) {
          if (value != key.fallback)
            coverage.plan_each_type(concat(like, ",", key.name, "=", value));
        }
      }
    }
  }
  coverage.check(15000);
}

TEST_CASE("no native resize, or step beside one, runs on the reference", "[lengthy]") {
  if (instruction_set() == "none") return;
  for (const char* options : {"mode=nearest",
                              "mode=linear",
                              "mode=cubic edge=constant",
                              "mode=lanczos3",
                              "mode=area",
                              "mode=linear nodata=1",
                              "mode=linear color=rgb",
                              "mode=linear color=gray",
                              "like=opencv:nearest color=gray",
                              "like=pillow,reducing_gap=2",
                              "like=onnx:cubic,antialias=1",
                              "like=skimage,order=0,anti_aliasing=true",
                              "like=skimage depth=8",
                              "like=skimage,order=3,mode=constant fill=1 dtype=int32",
                              "like=torchvision:bilinear,antialias=false",
                              "mode=nearest divide=255 mean=0.5 std=0.5",
                              "mode=nearest cast=int64",
                              "mode=nearest cast=float16",
                              "mode=max",
                              "mode=min nodata=1",
                              "mode=majority",
                              "like=nnunet from-spacing=1,1,5",
                              "like=nnunet:labels from-spacing=1,1,1"}) {
    INFO(options);
    Coverage coverage;
    coverage.plan_all(options);
    coverage.check(20);
  }
}

}  // namespace halfpixel::test
