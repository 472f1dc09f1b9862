#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"
#include "onnx/shapes/rules.hpp"

namespace halfpixel::onnx::shapes {
namespace {

/// The shape of an input with a batch, channels and further axes.
const Numbers& planes_of(const Operands& node, std::size_t k) {
  if (node.shape(k).size() < 3) throw Misfit();
  return node.shape(k);
}

/// A kernel's way along each spatial axis.
struct Sliding {
  Sliding(const Operands& node, const Numbers& kernel_of_weights)
      : count(planes_of(node, 0).size() - 2),
        spans(node.list("kernel_shape", kernel_of_weights)),
        strides(node.list("strides", Numbers(count, 1))),
        pads(node.list("pads", Numbers(2 * count, 0))),
        is_same(node.text("auto_pad", "").starts_with("SAME")) {
    const Numbers dilations = node.list("dilations", Numbers(count, 1));
    if (spans.size() != count || strides.size() != count || dilations.size() != count ||
        pads.size() != 2 * count) {
      throw Misfit();
    }
    for (std::size_t k = 0; k < count; ++k) spans[k] = ((spans[k] - 1) * dilations[k]) + 1;
  }

  std::size_t count;
  Numbers spans;
  Numbers strides;
  Numbers pads;
  bool is_same;
};

Numbers slid(const Operands& node, const Numbers& kernel) {
  const auto [count, spans, strides, pads, is_same] = Sliding(node, kernel);
  Numbers shape = node.shape(0);
  for (std::size_t k = 0; k < count; ++k) {
    double& length = shape[k + 2];
    const double starts = std::ceil((length + (is_same ? 0 : pads[k])) / strides[k]);
    const double steps = (length + pads[k] + pads[k + count] - spans[k]) / strides[k];
    // No window starts in the padding at the end.
    const double windows = node.integer("ceil_mode", 0) != 0
                               ? std::min(std::ceil(steps) + 1, starts)
                               : std::floor(steps) + 1;
    length = is_same ? starts : windows;
    if (length < 1) throw Misfit();
  }
  return shape;
}

void pool(const Operands& node, std::span<Fact> y) { y[0].shape = slid(node, {}); }

Numbers weights_of(const Operands& node, std::size_t k) {
  return node.input(k).shape ? planes_of(node, k) : Numbers(planes_of(node, 0).size(), unknown);
}

template <std::size_t weights_input>
void convolve(const Operands& node, std::span<Fact> y) {
  const Numbers weights = weights_of(node, weights_input);
  y[0].shape.emplace(slid(node, {weights.begin() + 2, weights.end()}))[1] = weights[0];
}

void convolve_integers(const Operands& node, std::span<Fact> y) {
  y[0].dtype = DType::int32;
  convolve<1>(node, y);
}

void convolve_transposed(const Operands& node, std::span<Fact> y) {
  const Numbers weights = weights_of(node, 1);
  const auto [count, spans, strides, pads, is_same] =
      Sliding(node, {weights.begin() + 2, weights.end()});
  const Numbers extra = node.list("output_padding", Numbers(count, 0));
  const Numbers given = node.list("output_shape");
  if (extra.size() != count) throw Misfit();
  Numbers& shape = y[0].shape.emplace(node.shape(0));
  shape[1] = weights[1] * node.integer("group", 1);
  for (std::size_t k = 0; k < count; ++k) {
    double& length = shape[k + 2];
    const double full = ((length - 1) * strides[k]) + spans[k] + extra[k];
    length = is_same ? length * strides[k] : full - pads[k] - pads[k + count];
    if (given.size() >= count) length = given[given.size() - count + k];
  }
}

void pool_globally(const Operands& node, std::span<Fact> y) {
  Numbers& shape = y[0].shape.emplace(planes_of(node, 0));
  std::fill(shape.begin() + 2, shape.end(), 1);
}

template <bool to_space>
void shuffle_blocks(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  if (x.size() != 4) throw Misfit();
  const double block = node.integer("blocksize", unknown);
  y[0].shape = to_space ? Numbers{x[0], x[1] / (block * block), x[2] * block, x[3] * block}
                        : Numbers{x[0], x[1] * block * block, x[2] / block, x[3] / block};
}

void sample_grid(const Operands& node, std::span<Fact> y) {
  const Numbers& grid = planes_of(node, 1);
  Numbers shape{grid[0], planes_of(node, 0)[1]};
  shape.insert(shape.end(), grid.begin() + 1, grid.end() - 1);
  y[0].shape = shape;
}

void align_regions(const Operands& node, std::span<Fact> y) {
  const Numbers regions = node.input(1).shape.value_or(Numbers{});
  y[0].shape = Numbers{regions.empty() ? unknown : regions[0], planes_of(node, 0)[1],
                       node.integer("output_height", 1), node.integer("output_width", 1)};
}

void multiply_matrices(const Operands& node, std::span<Fact> y) {
  const Numbers& a = node.shape(0);
  const Numbers& b = node.shape(1);
  if (a.empty() || b.empty()) throw Misfit();
  same_length(a.back(), b[b.size() - std::min<std::size_t>(b.size(), 2)]);
  const auto batch_of = [](const Numbers& x) {
    return Numbers(x.begin(), x.end() - std::min<std::ptrdiff_t>(std::ssize(x), 2));
  };
  Numbers& shape = y[0].shape.emplace(broadcast(batch_of(a), batch_of(b)));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
}

void multiply_and_add(const Operands& node, std::span<Fact> y) {
  if (node.shape(0).size() != 2 || node.shape(1).size() != 2) throw Misfit();
  y[0].shape = Numbers{node.shape(0)[node.integer("transA", 0) != 0 ? 1 : 0],
                       node.shape(1)[node.integer("transB", 0) != 0 ? 0 : 1]};
}

/// Only with the output spelled out, and no ellipsis.
void sum_products(const Operands& node, std::span<Fact> y) {
  const std::string_view equation = node.text("equation", "").substr(0, most_elements + 1);
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos || equation.size() > most_elements ||
      equation.find('.') != std::string_view::npos) {
    return;
  }
  std::map<char, double> lengths;
  std::size_t k = 0;
  for (const std::string_view letters : split(equation.substr(0, arrow), ',')) {
    const Numbers& x = node.shape(k++);
    if (x.size() != letters.size()) return;
    for (std::size_t axis = 0; axis < x.size(); ++axis) {
      double& length = lengths.try_emplace(letters[axis], 1).first->second;
      length = broadcast({length}, {x[axis]})[0];
    }
  }
  Numbers& shape = y[0].shape.emplace();
  for (const char letter : equation.substr(arrow + 2)) {
    if (lengths.contains(letter)) shape.push_back(lengths[letter]);
  }
}

void attend(const Operands& node, std::span<Fact> y) {
  if (node.shape(0).size() != 4 || node.shape(2).size() != 4) return;
  y[0].shape.emplace(node.shape(0)).back() = node.shape(2).back();
}

void resize_axes(const Operands& node, std::span<Fact> y) {
  y[0].shape =
      resized_shape(resize_arguments(node), node.text("keep_aspect_ratio_policy", "stretch"));
}

bool is_given(const Operands& node, std::size_t k) {
  return node.has(k) && (!node.input(k).is_small() || !node.input(k).values.empty());
}

}  // namespace

ResizeArguments resize_arguments(const Operands& node) {
  ResizeArguments arguments;
  auto& [input, axes, scales, sizes, roi, source] = arguments;
  const bool is_old = node.opset < 11 || node.node->op_type() == "Upsample";
  const bool by_sizes = !is_old && is_given(node, 3);
  source = is_old ? (node.has(1) ? 1 : 0) : (by_sizes ? 3 : 2);
  Numbers& given = by_sizes ? sizes : scales;
  given = source == 0 ? node.list("scales") : node.input(source).values;
  const Numbers listed = node.list("axes");
  const std::size_t rank = given.empty() || !listed.empty() ? 4 : given.size();
  input = node.input(0).shape.value_or(Numbers(rank, unknown));
  axes = positions_of(listed, input.size());
  if (source != 0 && !node.input(source).is_small()) given.assign(axes.size(), unknown);
  if (given.size() != axes.size() || input.empty()) throw Misfit();
  if (is_old || !is_given(node, 1) ||
      node.text("coordinate_transformation_mode", "") != "tf_crop_and_resize") {
    return arguments;
  }
  roi = node.input(1).is_small() ? node.input(1).values : Numbers(2 * axes.size(), unknown);
  if (roi.size() != 2 * axes.size()) throw Misfit();
  return arguments;
}

Numbers resized_shape(const ResizeArguments& arguments, std::string_view aspect_policy) {
  const auto& [input, axes, scales, sizes, roi, source] = arguments;
  const bool keeps_aspect = !sizes.empty() && aspect_policy != "stretch";
  float common = 0;
  for (std::size_t k = 0; keeps_aspect && k < axes.size(); ++k) {
    const float ratio = static_cast<float>(sizes[k]) / static_cast<float>(input[axes[k]]);
    const bool rules = aspect_policy == "not_larger" ? ratio < common : ratio > common;
    if (k == 0 || rules || std::isnan(ratio)) common = ratio;
  }
  Numbers shape = input;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto length = static_cast<float>(input[axes[k]]);
    if (keeps_aspect) {
      shape[axes[k]] = std::round(common * length);
    } else if (!sizes.empty()) {
      shape[axes[k]] = sizes[k];
    } else if (scales[k] != 1) {
      shape[axes[k]] = std::floor(static_cast<float>(scales[k]) * length);
    }
  }
  return shape;
}

std::span<const Rule> layer_rules() {
  static const auto rules = std::to_array<Rule>({
      {"Conv, DeformConv", convolve<1>},
      {"QLinearConv", convolve<3>},
      {"ConvInteger", convolve_integers, true},
      {"ConvTranspose", convolve_transposed},
      {"MaxPool, AveragePool, LpPool", pool},
      {"GlobalMaxPool, GlobalAveragePool, GlobalLpPool", pool_globally},
      {"DepthToSpace", shuffle_blocks<true>},
      {"SpaceToDepth", shuffle_blocks<false>},
      {"GridSample", sample_grid},
      {"RoiAlign", align_regions},
      {"MatMul", multiply_matrices},
      {"Gemm", multiply_and_add},
      {"Einsum", sum_products},
      {"Attention", attend},
      {"Resize, Upsample", resize_axes, true},
  });
  return rules;
}

}  // namespace halfpixel::onnx::shapes
