// OpenCV's dnn module: what readNetFromONNX makes of Resize and Upsample, on the CPU.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "profiles/frameworks.hpp"
#include "profiles/imported_node.hpp"
#include "profiles/onnx_taps.hpp"
#include "profiles/opencv_dnn_taps.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace opencv_dnn {
namespace {

bool crops(const Profile& profile) { return coord_of(profile) == Coord::tf_crop_and_resize; }

/// Which numbers of `scales` or `sizes` the importer takes depends on where they come from.
void check_inputs(const Call& call, const ImportedNode& node) {
  const std::string& inputs = call.profile().value("inputs");
  const std::size_t count = node.listed.size();
  const bool is_constant = inputs == "constant" || node.opset < 9;
  if (inputs == "folded" && call.by_scale && node.opset > 10) {
    call.refuse("cannot take scales that other nodes compute from constants");
  }
  const bool takes_line = is_constant && !call.by_scale;
  if (node.axes.size() < (takes_line ? 3 : 4) || (node.axes.size() > 4 && count > 4)) {
    call.refuse("resizes only NCHW, and NCW by constant sizes");
  }
  const bool takes_pair = !is_constant && node.opset > 9;
  if (count != 4 && count != (takes_line ? 3 : 4) && count != (takes_pair ? 2 : 4)) {
    call.refuse("needs ", call.by_scale ? "scales" : "sizes", " for all four axes",
                is_constant ? " where they are constant" : ", or for two");
  }
  if (crops(call.profile()) &&
      (is_constant || (call.by_scale && (count != 2 || call.roi.empty())))) {
    call.refuse("has tf_crop_and_resize only where the sizes are computed");
  }
}

/// Types are checked only where the output's shape is known before the model runs.
void check_type(const Call& call, const ImportedNode& node) {
  using enum DType;
  const Profile& profile = call.profile();
  if (profile.value("inputs") != "computed" && !crops(profile)) {
    if (node.opset < 10) call.require_dtype({float32, float16, float64, uint8, int8, int64});
    call.require_dtype({float32, float16, float64, uint8, int8, int32, int64});
  }
  const DType dtype = call.input.dtype;
  const bool is_wide = !is_float(dtype) && size_of(dtype) > 1;
  if (profile.mode() != "nearest" && (dtype == boolean || (node.opset < 10 && is_wide))) {
    fail("halfpixel does not reproduce how opencv-dnn interpolates ", dtype, " in this node");
  }
}

void check_upsample(const Call& call, const ImportedNode& node) {
  const Profile& profile = call.profile();
  if (profile.mode() == "linear" && profile.value("producer") != "pytorch") {
    call.refuse("has a linear Upsample only in a model whose producer is pytorch");
  }
  for (const CallAxis& axis : node.axes | std::views::drop(2)) {
    const auto scale = static_cast<float>(axis.scale);
    if (node.opset < 9 && scale != std::floor(scale)) {
      call.refuse("takes only whole scales before opset 9");
    }
  }
}

void check_blocks(const Call& call, const ImportedNode& node) {
  const Profile& profile = call.profile();
  if (node.axes.size() != 3 || !profile.toggle("blocked")) return;
  if (profile.toggle("antialias") && profile.mode() != "nearest") {
    throw NoRightAnswer("opencv-dnn misreads NCW after a convolution, and returns another shape");
  }
  call.refuse("cannot resize NCW after a convolution");
}

/// The layer takes its lengths by their place in the list, and gives them to the axes from 2 on.
void check_misreading(const Call& call, const ImportedNode& node) {
  const std::vector<CallAxis>& axes = node.axes;
  const std::vector<int>& listed = node.listed;
  std::vector<CallAxis> read{axes[listed.end()[-2]], axes[listed.back()]};
  if (listed.size() == 3) read.front() = {};
  const bool finds_axes = call.profile().value("inputs") != "constant" &&
                          std::ranges::count(listed, 2) + std::ranges::count(listed, 3) == 2;
  const auto is_read = [&](const CallAxis& meant, const CallAxis& given) {
    return call.by_scale ? meant.scale == given.scale : meant.output == given.output;
  };
  const bool reads_plane = axes.size() == 3 || finds_axes ||
                           (is_read(axes[2], read.front()) && is_read(axes[3], read.back()));
  if (axes.size() > 4 || axes[0].output != axes[0].input || axes[1].output != axes[1].input ||
      !reads_plane || (axes.size() == 3 && !is_read(axes[2], read.back()))) {
    throw NoRightAnswer(
        "opencv-dnn takes every tensor for NCHW, whatever the axes, and returns another shape");
  }
}

std::vector<OnnxAxis> axes_of(const Call& call, const ImportedNode& node) {
  const std::vector<OnnxAxis> all = onnx_axes<float>(call);
  std::vector<OnnxAxis> axes;
  for (const CallAxis& given : node.axes | std::views::drop(2)) {
    OnnxAxis& axis = axes.emplace_back(all[given.axis]);
    if (!call.by_scale) continue;
    axis.output =
        static_cast<std::int64_t>(static_cast<float>(axis.scale) * static_cast<float>(axis.input));
    axis.roi_start = 0;
    axis.roi_end = 1;
  }
  return axes;
}

/// Upsample becomes an older layer, which has cv::resize make each plane.
Recipe upsample(const Call& call, const std::vector<OnnxAxis>& axes) {
  const Profile& profile = call.profile();
  const DType dtype = call.input.dtype;
  Call plane = call;
  plane.like = Profile(concat("opencv:", profile.mode()));
  plane.by_scale = false;
  plane.layout.assign(call.axes.size(), 'N');
  plane.layout[axes[0].axis] = 'H';
  plane.layout[axes[1].axis] = 'W';
  for (CallAxis& axis : plane.axes) axis.scale = 1;
  for (const OnnxAxis& axis : axes) plane.axes[axis.axis].output = axis.output;
  Recipe recipe(call.input);
  add_cast(recipe, {DType::float32});
  plane.input = recipe.output;
  recipe.append(opencv_framework().recipe(plane));
  add_cast(recipe, {dtype});
  if (profile.mode() == "linear" && !is_float(dtype)) recipe.modelled_bound = 1;
  return recipe;
}

class ResizeLayer {
 public:
  explicit ResizeLayer(const Call& call)
      : call_(call),
        profile_(call.profile()),
        coord_(coord_of(profile_)),
        // The layer's code for channels in blocks has no antialiasing.
        antialias_(profile_.toggle("antialias") && profile_.mode() != "nearest" &&
                   !profile_.toggle("blocked")),
        recipe_(call.input) {}

  Recipe build(std::vector<OnnxAxis> axes) && {
    using enum DType;
    const auto is_kept = [](const OnnxAxis& axis) { return axis.output == axis.input; };
    if (std::ranges::all_of(axes, is_kept)) return std::move(recipe_);
    const DType dtype = call_.input.dtype;
    if (dtype == int32 && profile_.mode() != "nearest") call_.refuse("has only nearest for int32");

    const bool has_bytes = dtype == uint8 || dtype == int8;
    if (!has_bytes && dtype != int32 && dtype != float16) add_cast(recipe_, {float32});
    if (antialias_) std::ranges::reverse(axes);
    for (const OnnxAxis& axis : axes) {
      const bool rounds = has_bytes && &axis == &axes.back();
      add_pass(axis, rounds ? dtype : float32);
    }
    for (const OnnxAxis& axis : axes) {
      if (coord_ == Coord::tf_crop_and_resize && !antialias_) add_extrapolation(axis);
    }
    add_cast(recipe_, {dtype});
    return std::move(recipe_);
  }

 private:
  [[nodiscard]] float step_of(const OnnxAxis& axis) const {
    const auto input = static_cast<float>(axis.input);
    const auto output = static_cast<float>(axis.output);
    if (antialias_) return 1 / (call_.by_scale ? static_cast<float>(axis.scale) : output / input);
    if (coord_ == Coord::align_corners) return output > 1 ? (input - 1) / (output - 1) : input;
    return call_.by_scale ? 1 / static_cast<float>(axis.scale) : input / output;
  }

  void add_pass(OnnxAxis axis, DType stored) {
    if (antialias_) {
      axis.roi_start = 0;
      axis.roi_end = 1;
    }
    const float step = step_of(axis);
    const std::vector<double> coordinates = coordinates_of(axis, coord_, step);
    recipe_.maps[axis.axis] = map_through(axis, coordinates);
    Filter filter{axis.axis, {}, {Precision::float32, Sum::plain, {stored}}};
    if (profile_.mode() == "nearest") {
      const Nearest rule = nearest_of(profile_);
      add_nearest(recipe_, axis.axis, axis.output, [&](std::int64_t i) {
        return index_near_tie(coordinates[i], axis.input, rule, 1e-6F);
      });
      return;
    }
    if (antialias_) {
      filter.taps = antialiased_taps(coordinates, axis.input, step, profile_);
    } else if (profile_.mode() == "cubic") {
      const auto a = static_cast<float>(profile_.number("cubic_coeff_a"));
      filter.taps = cubic_taps(coordinates, axis.input, a, profile_.toggle("exclude_outside"));
    } else {
      filter.taps = linear_taps(coordinates, axis.input);
      filter.arithmetic.sum = Sum::lerp;
      if (!is_float(stored)) filter.arithmetic.store.rounding = Rounding::toward_zero;
    }
    recipe_.add(std::move(filter));
  }

  /// An output is extrapolated as soon as one of its taps lies outside, even with no weight.
  void add_extrapolation(const OnnxAxis& axis) {
    const double before = profile_.mode() == "cubic" ? 1 : 0;
    const double after = profile_.mode() == "nearest" ? 0 : before + 1;
    const std::vector<double> coordinates = coordinates_of(axis, coord_, 1);
    std::vector<std::int32_t> outputs = window(0, axis.output, axis.output);
    for (std::int32_t& output : outputs) {
      const double x = coordinates[output];
      if (x < before || x + after >= static_cast<double>(axis.input)) output = Gather::outside;
    }
    double value = extrapolation_value(call_);
    if (!is_float(recipe_.output.dtype)) {
      const auto [lowest, highest] = range_of(recipe_.output.dtype);
      const bool rounds = profile_.mode() == "cubic";
      value = std::clamp(rounds ? std::rint(value) : std::trunc(value), lowest, highest);
    }
    recipe_.add(Gather{axis.axis, std::move(outputs), {value}});
  }

  const Call& call_;
  const Profile& profile_;
  Coord coord_;
  bool antialias_;
  Recipe recipe_;
};

Recipe recipe_of(const Call& call) {
  const ImportedNode node(call);
  check_inputs(call, node);
  check_type(call, node);
  if (node.opset < 10) check_upsample(call, node);
  check_blocks(call, node);
  check_misreading(call, node);
  const std::vector<OnnxAxis> axes = axes_of(call, node);
  return node.opset < 10 ? upsample(call, axes) : ResizeLayer(call).build(axes);
}

std::string code_of(const Call& call) {
  const Profile& profile = call.profile();
  const std::string code =
      imported_code(call,
                    "net = cv2.dnn.readNetFromONNX(np.frombuffer(m, np.uint8)); "
                    "net.setInput(cv2.Mat(t, wrap_channels=False)); y = net.forward()");
  std::vector<std::string> unsaid;
  if (profile.value("inputs") != "constant") {
    unsaid.push_back(concat("the ", call.by_scale ? "scales" : "sizes", " come from other nodes"));
  }
  if (profile.toggle("blocked")) unsaid.emplace_back("a convolution comes first");
  if (profile.value("producer") == "pytorch") unsaid.emplace_back("producer_name is pytorch");
  return unsaid.empty() ? code : concat(code, "  # in a model where ", join(unsaid, " and "));
}

}  // namespace
}  // namespace opencv_dnn

const Framework& opencv_dnn_framework() {
  static const Framework framework{
      .name = "opencv-dnn",
      .title = "OpenCV 5.1's ONNX importer",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest}, {"linear", Family::linear}, {"cubic", Family::cubic}},
      .keys = resize_keys(
          {opset_key(),
           {"inputs", Key::Kind::choice, "constant", {"constant", "folded", "computed"}},
           {"blocked", Key::Kind::toggle, "0"},
           {"producer", Key::Kind::choice, "other", {"other", "pytorch"}}}),
      .recipe = opencv_dnn::recipe_of,
      .code = opencv_dnn::code_of,
      .takes_roi = true,
  };
  return framework;
}

}  // namespace halfpixel
