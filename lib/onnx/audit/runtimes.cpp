#include "onnx/audit/runtimes.hpp"

#include <algorithm>
#include <array>

#include "analysis/measure/wording.hpp"
#include "onnx/audit/judge.hpp"
#include "onnx/file/messages.hpp"

namespace halfpixel::onnx::auditing {
namespace {

std::vector<Request> imported_by(std::string_view framework, const Resizing& node) {
  return {request_of(node, profile_of(node, framework))};
}

std::vector<Request> in_opencv_dnn(const Resizing& node) {
  if (!node.surroundings.states_mode) fail("opencv-dnn needs the attribute mode");
  using enum shapes::Origin;
  std::string profile = profile_of(node, "opencv-dnn");
  const shapes::Origin origin = node.surroundings.origin;
  // It looks through Identity only for three sizes.
  if (origin != constant && (origin != renamed || node.sizes.size() != 3)) {
    profile += origin == computed ? ",inputs=computed" : ",inputs=folded";
  }
  const bool minds_blocks = node.attributes.antialias || node.input.size() == 3;
  if (node.surroundings.is_blocked && minds_blocks) profile += ",blocked=1";
  if (node.surroundings.is_from_pytorch && node.opset < 10) profile += ",producer=pytorch";
  const bool lists_all = node.sizes.size() == 4 && node.input.size() == 4;
  if (origin == constant || node.attributes.aspect_policy == "stretch" || !lists_all ||
      node.sizes[0] != node.input[0] || node.sizes[1] != node.input[1]) {
    return {request_of(node, std::move(profile))};
  }
  // It keeps the aspect of the last two axes alone.
  Resizing plane = node;
  plane.attributes.axes = {2, 3};
  plane.sizes = {node.sizes[2], node.sizes[3]};
  if (!node.roi.empty()) plane.roi = {node.roi[2], node.roi[3], node.roi[6], node.roi[7]};
  return {request_of(plane, std::move(profile))};
}

/// For an API with only nearest and linear, which is given the lengths.
Request by_lengths(std::string_view api, std::string_view nearest, Resizing node) {
  const std::string& mode = node.attributes.mode;
  if (mode != "nearest" && mode != "linear") fail(api, " has no mode '", one_line(mode), "'");
  node.roi.clear();
  return request_of(node.with_sizes(node.output()),
                    concat(api, ":", mode == "nearest" ? nearest : mode));
}

/// Its scales and offsets can put the samples on any straight line.
std::vector<Request> in_directml(const Resizing& node) {
  const Request plain = by_lengths("directml", "nearest", node);
  std::vector<Request> requests{plain};
  Resizing of_floats = node;
  of_floats.dtype = DType::float32;
  const Request call = imported_by("onnxruntime", node)[0];
  std::optional<Recipe> meant;
  try {
    meant = recipe_for(call, of_floats);
  } catch (const Error&) {
    return requests;
  }
  // It rounds to the nearest sample, with ties going up. A nudge settles the ties that float32
  // blurs.
  const bool picks = node.attributes.mode == "nearest";
  const std::string_view rule =
      node.opset < 11 ? "floor" : std::string_view(node.attributes.nearest);
  const double bias = !picks ? 0 : rule == "floor" ? -0.5 : rule == "ceil" ? 0.5 : 0;
  for (const double nudge : picks ? Numbers{0, 0.125, -0.125} : Numbers{0}) {
    Numbers scales;
    Numbers offsets;
    for (std::size_t axis = 0; axis < node.input.size(); ++axis) {
      const auto [step, start] = meant->maps[axis];
      const bool is_kept = step == 1 && start == 0;
      const double shift = bias + (nudge / static_cast<double>(plain.shape[axis]));
      scales.push_back(significant(std::min(1 / step, 1e30), 8));
      offsets.push_back(is_kept ? 0 : significant(0 - (start + shift), 8));
    }
    requests.push_back(plain);
    requests.back().like +=
        concat(",scales=", join(scales, ":"), ",input_pixel_offsets=", join(offsets, ":"),
               ",output_pixel_offsets=", join(Shape(offsets.size()), ":"));
  }
  return requests;
}

}  // namespace

std::span<const Runtime> all_runtimes() {
  using enum graph::Runtime;
  static const auto runtimes = std::to_array<Runtime>({
      {"onnxruntime",
       [](const Resizing& node) { return imported_by("onnxruntime", node); },
       {onnxruntime},
       true},
      {"openvino",
       [](const Resizing& node) { return imported_by("openvino-onnx", node); },
       {openvino},
       true,
       true},
      {"opencv-dnn", in_opencv_dnn, {opencv_dnn}, true, true},
      {"onnxruntime-webgl",
       [](const Resizing& node) { return imported_by("onnxruntime-webgl", node); }},
      {"webnn",
       [](const Resizing& node) {
         return std::vector{by_lengths("webnn", "nearest-neighbor", node)};
       }},
      {"directml", in_directml},
  });
  return runtimes;
}

Runtimes runtimes_named(const std::vector<std::string>& names) {
  std::vector<std::string_view> choices;
  for (const Runtime& runtime : all_runtimes()) choices.push_back(runtime.name);
  choices.emplace_back("all");
  Runtimes chosen;
  const auto add_those = [&](const auto& is_meant) {
    for (const Runtime& runtime : all_runtimes()) {
      if (is_meant(runtime) && std::ranges::count(chosen, &runtime) == 0)
        chosen.push_back(&runtime);
    }
  };
  if (names.empty()) add_those([](const Runtime& runtime) { return runtime.is_default; });
  for (const std::string& word : names) {
    const std::string_view name = choices[parse_choice("runtime", word, choices)];
    add_those([&](const Runtime& runtime) { return name == "all" || name == runtime.name; });
  }
  return chosen;
}

}  // namespace halfpixel::onnx::auditing
