// --fast: the Resize node whose weights are the framework's, in every runtime of the target.
#include "analysis/measure/sweep.hpp"
#include "onnx/arithmetic/rules.hpp"
#include "pipeline/pipeline.hpp"
#include "plan/make_recipe.hpp"
#include "recipe/build.hpp"

namespace halfpixel::graph {
namespace {

struct ResizeNode {
  std::string mode;
  std::string coordinates;
  bool antialias = false;
  float cubic_a = -0.75F;

  [[nodiscard]] std::vector<Attribute> attributes() const {
    std::vector<Attribute> list{{"mode", mode}, {"coordinate_transformation_mode", coordinates}};
    if (mode == "cubic") list.push_back({"cubic_coeff_a", cubic_a});
    if (antialias) {
      for (const char* name : {"antialias", "exclude_outside"})
        list.push_back({name, std::int64_t{1}});
    }
    return list;
  }

  [[nodiscard]] std::string profile_on(Runtime runtime) const {
    constexpr std::array names{"onnxruntime", "openvino-onnx", "opencv-dnn"};
    std::string text = halfpixel::concat(names.at(static_cast<std::size_t>(runtime)), ":", mode);
    for (const auto& [name, value] : attributes()) {
      if (name == "mode") continue;
      std::visit([&](const auto& each) { text += halfpixel::concat(",", name, "=", each); }, value);
    }
    return text;
  }
};

std::vector<ResizeNode> plain_candidates(const Target& target) {
  std::vector<ResizeNode> nodes;
  for (const char* coordinates : {"half_pixel", "align_corners", "asymmetric"}) {
    for (const bool antialias : {false, true}) {
      if (antialias && target.opset < 18) continue;
      nodes.push_back({"linear", coordinates, antialias});
      for (const float a : {-0.75F, -0.5F}) nodes.push_back({"cubic", coordinates, antialias, a});
    }
  }
  return nodes;
}

/// The framework's recipe for other lengths.
Recipe recipe_at(Call call, const diagnosis::SizeChange& change) {
  const auto [height, width] = positions_of(call);
  for (const auto& [axis, from, to] : {std::tuple{height, change.from.height, change.to.height},
                                       {width, change.from.width, change.to.width}}) {
    call.input.shape[axis] = call.axes[axis].input = from;
    call.axes[axis].output = call.by_scale ? std::llround(from * call.axes[axis].scale) : to;
  }
  return call.profile().framework().recipe(call);
}

/// What the runtime makes of the node, between the casts, for the same input and output.
Recipe node_recipe(const std::string& profile, const Call& call, const Recipe& exact) {
  const std::vector<int> axes{no_axis, call.axis_of('C'), call.axis_of('H'), call.axis_of('W')};
  const auto planes = [&](const Shape& shape) {
    return Shape{1, call.channels(), shape[axes[2]], shape[axes[3]]};
  };
  Recipe recipe(exact.input);
  add_cast(recipe, {DType::float32});
  const Request request{.shape = planes(exact.output.shape), .layout = "NCHW", .like = profile};
  recipe.append(make_recipe(lower(request), {DType::float32, planes(exact.input.shape)}), axes);
  add_cast(recipe, {exact.output.dtype});
  return recipe;
}

/// The largest difference, unless the weights differ in some runtime at one of these sizes.
std::optional<diagnosis::Difference> difference_of(const ResizeNode& node, const Call& call,
                                                   std::vector<diagnosis::Yardstick>& exact,
                                                   const Target& target) {
  diagnosis::Difference largest;
  for (diagnosis::Yardstick& yardstick : exact) {
    for (const Runtime runtime : target.runtimes) {
      try {
        const auto difference =
            yardstick.compare(node_recipe(node.profile_on(runtime), call, yardstick.recipe()));
        if (difference.verdict == Translation::Verdict::different) return std::nullopt;
        largest.max_abs = std::max(largest.max_abs, difference.max_abs);
        if (&yardstick == &exact.back())
          largest.share_off = std::max(largest.share_off, difference.share_off);
      } catch (const Error&) {
        return std::nullopt;
      }
    }
  }
  return largest;
}

Expr with_resize_node(const AnySizeResize& resize, const ResizeNode& node,
                      const HeightWidth<Int>& outputs, DType dtype, const Target& target) {
  const Call& call = resize.call;
  std::vector<int> order{call.axis_of('C'), call.axis_of('H'), call.axis_of('W')};
  const Expr planes = transpose(resize.x, order);
  std::vector<Expr> lengths{Int(1), planes.lengths()[0], planes.lengths()[1], planes.lengths()[2]};
  const Expr batch = cast(reshape(planes, lengths), DType::float32);
  std::ranges::copy(outputs, lengths.begin() + 2);
  const Expr unused = target.opset < 13 ? constant(DType::float32, {0}, {}) : omitted();
  const Expr result = operation("Resize", {batch, unused, unused, vector_of(lengths)},
                                node.attributes(), DType::float32, lengths);
  const Samples samples =
      stored(reshape(result, {lengths.begin() + 1, lengths.end()}), {dtype}, target);
  std::vector<int> back(3);
  for (int axis = 0; axis < 3; ++axis) back[order[axis]] = axis;
  return transpose(result_of(samples), std::move(back));
}

}  // namespace

std::optional<PlainResize> plainly_resized(const AnySizeResize& resize, const Target& target) {
  const Call& call = resize.call;
  if (!call.like || call.missing || call.axis_of('C') == no_axis || resize.x.rank() != 3)
    return std::nullopt;
  const auto [height, width] = positions_of(call);
  const bool is_fixed = length_of(resize.x, height).known() && length_of(resize.x, width).known();
  std::vector<diagnosis::Yardstick> exact;
  for (const diagnosis::SizeChange& change : diagnosis::core_sweep()) {
    if (is_fixed) break;
    try {
      exact.emplace_back(recipe_at(call, change), 1);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the framework refuses this size.
    }
  }
  const Recipe own = call.profile().framework().recipe(call);
  exact.emplace_back(own, 1);

  for (const ResizeNode& node : plain_candidates(target)) {
    const auto difference = difference_of(node, call, exact, target);
    if (!difference) continue;
    HeightWidth<Int> outputs{own.output.shape[height], own.output.shape[width]};
    if (!is_fixed) outputs = {axes_of(resize)[0].output, axes_of(resize)[1].output};
    return PlainResize{with_resize_node(resize, node, outputs, own.output.dtype, target),
                       difference->max_abs, difference->share_off};
  }
  return std::nullopt;
}

}  // namespace halfpixel::graph
