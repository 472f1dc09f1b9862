#include <algorithm>
#include <array>

#include "onnx/shapes/rules.hpp"

namespace halfpixel::onnx::shapes {
namespace {

/// An index that lies outside every tensor, unless the number is one.
std::int64_t as_index(double number) {
  return number >= 0 && number <= most_elements ? static_cast<std::int64_t>(number) : -1;
}

void set_list(Fact& y, DType dtype, const Numbers& values) {
  y = {dtype, Numbers{static_cast<double>(values.size())}, values};
}

void make_constant(const Operands& node, std::span<Fact> y) {
  if (const AttributeProto* const value = node.attribute("value")) {
    y[0] = fact_of(*node.model, value->t());
  } else if (node.attribute("value_ints") != nullptr) {
    set_list(y[0], DType::int64, node.list("value_ints"));
  } else if (node.attribute("value_floats") != nullptr) {
    set_list(y[0], DType::float32, node.list("value_floats"));
  } else if (node.attribute("value_int") != nullptr) {
    y[0] = {DType::int64, Numbers{}, {node.integer("value_int", 0)}};
  } else if (node.attribute("value_float") != nullptr) {
    y[0] = {DType::float32, Numbers{}, {node.real("value_float", 0)}};
  }
}

void constant_of_shape(const Operands& node, std::span<Fact> y) {
  const AttributeProto* const value = node.attribute("value");
  const Fact element =
      value != nullptr ? fact_of(*node.model, value->t()) : Fact{DType::float32, Numbers{1}, {0}};
  y[0].dtype = element.dtype;
  y[0].shape = node.values(0);
  y[0].fill([&](const Index&) { return element.at({0}); });
}

void make_range(const Operands& node, std::span<Fact> y) {
  const double first = node.scalar(0);
  const double step = node.scalar(2);
  y[0].shape = Numbers{std::max(std::ceil((node.scalar(1) - first) / step), 0.0)};
  y[0].fill([&](const Index& at) { return first + (step * static_cast<double>(at[0])); });
}

void take_shape(const Operands& node, std::span<Fact> y) {
  y[0].dtype = DType::int64;
  const Numbers& x = node.shape(0);
  const auto rank = static_cast<double>(x.size());
  const auto bound = [&](double axis) {
    return x.begin() + as_index(std::clamp(axis < 0 ? axis + rank : axis, 0.0, rank));
  };
  const auto first = bound(node.integer("start", 0));
  set_list(y[0], DType::int64, {first, std::max(first, bound(node.integer("end", rank)))});
}

void take_size(const Operands& node, std::span<Fact> y) {
  y[0] = {DType::int64, Numbers{}, {node.input(0).shape ? product(node.shape(0)) : unknown}};
}

/// The same elements in another shape.
void view_as(const Operands& node, Fact& y, Numbers shape) {
  y.shape = std::move(shape);
  y.values = node.input(0).values;
}

void reshape_to(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.values(1);
  const Numbers x = node.input(0).shape.value_or(Numbers(shape.size() + 1, unknown));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 0 || node.integer("allowzero", 0) != 0) continue;
    shape[axis] = x[position_of(static_cast<double>(axis), x.size())];
  }
  if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
    *rest = std::floor(product(x) / -product(shape));
  }
  same_length(product(x), product(shape));
  view_as(node, y[0], shape);
}

void flatten(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  const double axis = node.integer("axis", 1);
  const auto middle =
      x.begin() + static_cast<std::ptrdiff_t>(position_of(axis, x.size() + (axis < 0 ? 0 : 1)));
  view_as(node, y[0], {product({x.begin(), middle}), product({middle, x.end()})});
}

void squeeze(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  const Numbers axes = node.list_or_input("axes", 1);
  if (axes.empty() && !are_known(x)) return;
  const std::vector<std::size_t> listed = positions_of(axes, x.size());
  Numbers shape;
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    if (axes.empty() ? x[axis] != 1 : std::ranges::count(listed, axis) == 0) {
      shape.push_back(x[axis]);
    } else {
      same_length(x[axis], 1);
    }
  }
  view_as(node, y[0], shape);
}

void unsqueeze(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.shape(0);
  const Numbers axes = node.list_or_input("axes", 1);
  if (axes.empty()) throw Misfit();
  std::vector<std::size_t> added = positions_of(axes, shape.size() + axes.size());
  std::ranges::sort(added);
  for (const std::size_t axis : added) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  }
  view_as(node, y[0], shape);
}

void transpose_axes(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  std::vector<std::size_t> order = positions_of(node.list("perm"), x.size());
  if (node.attribute("perm") == nullptr) std::ranges::reverse(order);
  if (order.size() != x.size()) throw Misfit();
  Numbers& shape = y[0].shape.emplace();
  for (const std::size_t axis : order) shape.push_back(x[axis]);
  y[0].fill([&](const Index& at) {
    Index from(at.size());
    for (std::size_t k = 0; k < at.size(); ++k) from[order[k]] = at[k];
    return node.input(0).at(from);
  });
}

void concatenate(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.shape(0);
  const std::size_t axis = position_of(node.integer("axis", 1), shape.size());
  for (std::size_t k = 1; k < node.inputs.size(); ++k) {
    const Numbers part = node.input(k).shape.value_or(Numbers(shape.size(), unknown));
    if (part.size() != shape.size()) throw Misfit();
    for (std::size_t a = 0; a < shape.size(); ++a) {
      shape[a] = a == axis ? shape[a] + part[a] : same_length(shape[a], part[a]);
    }
  }
  y[0].shape = shape;
  y[0].fill([&](Index at) {
    std::size_t k = 0;
    for (; static_cast<double>(at[axis]) >= node.shape(k)[axis]; ++k) {
      at[axis] -= as_index(node.shape(k)[axis]);
    }
    return node.input(k).at(at);
  });
}

void split_up(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.shape(0);
  const std::size_t axis = position_of(node.integer("axis", 0), shape.size());
  const double whole = shape[axis];
  const Numbers parts = node.list_or_input("split", 1);
  if (!parts.empty() && parts.size() != y.size()) throw Misfit();
  const double even = std::ceil(whole / static_cast<double>(y.size()));
  double first = 0;
  for (std::size_t k = 0; k < y.size(); first += shape[axis], ++k) {
    shape[axis] = parts.empty() ? std::min(even, whole - first) : parts[k];
    y[k].shape = shape;
    y[k].fill([&](Index at) {
      at[axis] = as_index(first + static_cast<double>(at[axis]));
      return is_known(first) ? node.input(0).at(at) : unknown;
    });
  }
}

void slice_axes(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.shape(0);
  const Numbers starts = node.list_or_input("starts", 1);
  const Numbers ends = node.list_or_input("ends", 2);
  const Numbers given_steps = node.has(4) ? node.values(4) : Numbers(starts.size(), 1);
  const std::vector<std::size_t> axes = positions_of(node.list_or_input("axes", 3), shape.size());
  if (std::min({ends.size(), given_steps.size(), axes.size()}) < starts.size()) throw Misfit();
  Numbers firsts(shape.size(), 0);
  Numbers steps(shape.size(), 1);
  for (std::size_t k = 0; k < starts.size(); ++k) {
    const double length = shape[axes[k]];
    const double step = steps[axes[k]] = given_steps[k];
    const double back = step < 0 ? 1 : 0;
    const auto bound = [&](double at, double lowest) {
      return std::min(std::max(at < 0 ? at + length : at, lowest), length - back);
    };
    const double first = firsts[axes[k]] = bound(starts[k], 0);
    const double count = std::max(std::ceil((bound(ends[k], -back) - first) / step), 0.0);
    shape[axes[k]] = is_known(length) ? count : unknown;
  }
  y[0].shape = shape;
  y[0].fill([&](Index at) {
    for (std::size_t a = 0; a < at.size(); ++a) {
      at[a] = as_index(firsts[a] + (steps[a] * static_cast<double>(at[a])));
    }
    return node.input(0).at(at);
  });
}

void gather_along(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  const Numbers& indices = node.shape(1);
  const auto axis = static_cast<std::ptrdiff_t>(position_of(node.integer("axis", 0), x.size()));
  Numbers& shape = y[0].shape.emplace(x);
  shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
  y[0].fill([&](Index at) {
    const auto first = at.begin() + axis;
    const double picked = node.input(1).at({first, first + std::ssize(indices)});
    at.insert(at.erase(first, first + std::ssize(indices)),
              as_index(picked < 0 ? picked + x[axis] : picked));
    return node.input(0).at(at);
  });
}

void gather_elements(const Operands& node, std::span<Fact> y) { y[0].shape = node.shape(1); }

void gather_tuples(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  Numbers shape = node.shape(1);
  const double used = node.integer("batch_dims", 0) + shape[position_of(-1, shape.size())];
  if (used < 0) throw Misfit();
  shape.pop_back();
  shape.insert(shape.end(),
               x.begin() + static_cast<std::ptrdiff_t>(position_of(used, x.size() + 1)), x.end());
  y[0].shape = shape;
}

void expand_to(const Operands& node, std::span<Fact> y) {
  y[0].shape = broadcast(node.shape(0), node.values(1));
  y[0].fill([&](const Index& at) { return node.input(0).at(at); });
}

void tile(const Operands& node, std::span<Fact> y) {
  const Numbers& x = node.shape(0);
  Numbers shape = node.values(1);
  if (shape.size() != x.size()) throw Misfit();
  std::ranges::transform(shape, x, shape.begin(), std::multiplies());
  y[0].shape = shape;
}

void pad_axes(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.shape(0);
  const Numbers pads = node.list_or_input("pads", 1);
  const std::vector<std::size_t> axes = positions_of(node.list_or_input("axes", 3), shape.size());
  if (pads.size() != 2 * axes.size()) throw Misfit();
  for (std::size_t k = 0; k < axes.size(); ++k) shape[axes[k]] += pads[k] + pads[k + axes.size()];
  y[0].shape = shape;
}

void top_k(const Operands& node, std::span<Fact> y) {
  Numbers shape = node.shape(0);
  shape[position_of(node.integer("axis", -1), shape.size())] =
      node.has(1) ? node.scalar(1) : node.integer("k", unknown);
  for (Fact& output : y) output.shape = shape;
  if (y.size() > 1) y[1].dtype = DType::int64;
}

void non_zero(const Operands& node, std::span<Fact> y) {
  y[0].dtype = DType::int64;
  y[0].shape = Numbers{static_cast<double>(node.shape(0).size()), unknown};
}

}  // namespace

std::span<const Rule> movement_rules() {
  static const auto rules = std::to_array<Rule>({
      {"Constant", make_constant, true},
      {"ConstantOfShape", constant_of_shape, true},
      {"Range", make_range, true},
      {"Shape", take_shape, true},
      {"Size", take_size, true},
      {"Reshape", reshape_to, true},
      {"Flatten", flatten},
      {"Squeeze", squeeze},
      {"Unsqueeze", unsqueeze},
      {"Transpose", transpose_axes},
      {"Concat", concatenate},
      {"Split", split_up},
      {"Slice", slice_axes},
      {"Gather", gather_along},
      {"GatherElements", gather_elements},
      {"GatherND", gather_tuples},
      {"Expand", expand_to},
      {"Tile", tile},
      {"Pad", pad_axes},
      {"TopK", top_k},
      {"NonZero", non_zero, true},
  });
  return rules;
}

}  // namespace halfpixel::onnx::shapes
