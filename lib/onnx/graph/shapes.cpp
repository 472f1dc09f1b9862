// The operators that move elements or change the lengths.
#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "onnx/graph/listing.hpp"
#include "onnx/graph/node.hpp"

namespace halfpixel::graph {
namespace {

Expr as_length(const Expr& x) { return cast(x, DType::int64); }

Expr index_constant(std::int64_t value) { return scalar(DType::int64, static_cast<double>(value)); }

std::int64_t known_whole(const Expr& x) { return static_cast<std::int64_t>(x.known().value()); }

bool all_constant(const std::vector<Expr>& list) { return std::ranges::all_of(list, is_constant); }

Shape element_strides(const Shape& shape) { return dense_strides(shape, DType::uint8); }

/// The elements of an array of `shape` that lie in `values` at these strides.
std::vector<double> strided_values(const std::vector<double>& values, const Shape& shape,
                                   const Shape& strides) {
  std::vector<double> result(element_count(shape));
  Shape position(shape.size());
  std::int64_t from = 0;
  for (double& value : result) {
    value = values[from];
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < shape[axis]) break;
      from -= strides[axis] * std::exchange(position[axis], 0);
    }
  }
  return result;
}

/// Gives a node the lengths that it turns out to have, where `shape` does not know them.
Expr with_measured_lengths(Node node, const std::vector<std::optional<Expr>>& lengths) {
  // A copy is measured, since a node that held its own lengths would never be freed.
  node.lengths.resize(lengths.size());
  const Expr shape =
      operation("Shape", {expr_of(node)}, {}, DType::int64, {index_constant(std::ssize(lengths))});
  for (std::int64_t axis = 0; axis < std::ssize(lengths); ++axis)
    node.lengths[axis] = lengths[axis].value_or(entry(shape, index_constant(axis)));
  return expr_of(std::move(node));
}

Expr extreme(const char* op, const Expr& x, double (*pick)(const std::vector<double>&)) {
  if (is_constant(x)) return scalar(x.dtype(), pick(x.node().values));
  return operation(op, {x}, {{"keepdims", std::int64_t{0}}}, x.dtype(), {});
}

}  // namespace

bool is_same_length(const Expr& a, const Expr& b) {
  return &a.node() == &b.node() || (a.known() && a.known() == b.known());
}

Shape shape_of(const std::vector<Expr>& lengths) {
  Shape shape;
  for (const Expr& length : lengths)
    shape.push_back(length.known() ? known_whole(length) : unknown_length);
  return shape;
}

Shape known_shape(const Expr& x) { return shape_of(x.lengths()); }

std::vector<Expr> broadcast_lengths(const std::vector<Expr>& operands) {
  std::vector<Expr> lengths = std::ranges::max(operands, {}, &Expr::rank).lengths();
  for (const Expr& x : operands) {
    auto length = lengths.end() - x.rank();
    for (const Expr& own : x.lengths()) {
      if (length->known() == 1 || own.known() > 1) *length = own;
      ++length;
    }
  }
  return lengths;
}

std::vector<double> broadcast_values(const Expr& x, const Shape& shape) {
  Shape own = known_shape(x);
  if (own == shape) return x.node().values;
  own.insert(own.begin(), shape.size() - own.size(), 1);
  Shape strides = element_strides(own);
  for (std::size_t axis = 0; axis < own.size(); ++axis) strides[axis] *= own[axis] == 1 ? 0 : 1;
  return strided_values(x.node().values, shape, strides);
}

Expr input(std::string name, DType dtype, const Shape& shape) {
  std::vector<std::optional<Expr>> lengths(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != unknown_length) lengths[axis] = index_constant(shape[axis]);
  }
  return with_measured_lengths({.op = "Input", .dtype = dtype, .name = std::move(name)}, lengths);
}

Expr choose(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  if (condition.known()) return condition.known() == 1 ? if_true : if_false;
  std::vector<std::optional<Expr>> lengths(if_true.rank());
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    if (is_same_length(if_true.lengths()[axis], if_false.lengths()[axis]))
      lengths[axis] = if_true.lengths()[axis];
  }
  return with_measured_lengths({"If", {condition, if_true, if_false}, {}, if_true.dtype()},
                               lengths);
}

Expr range(const Expr& count) {
  if (!count.known()) {
    return operation("Range", {index_constant(0), as_length(count), index_constant(1)}, {},
                     DType::int64, {count});
  }
  std::vector<double> values(known_whole(count));
  std::iota(values.begin(), values.end(), 0);
  return constant(DType::int64, {known_whole(count)}, std::move(values));
}

Expr reshape(const Expr& x, std::vector<Expr> lengths) {
  for (Expr& length : lengths) length = as_length(length);
  if (std::ranges::equal(lengths, x.lengths(), is_same_length)) return x;
  if (x.node().op == "Reshape") return reshape(x.node().inputs[0], std::move(lengths));
  const Shape shape = shape_of(lengths);
  if (is_constant(x) && all_constant(lengths)) return constant(x.dtype(), shape, x.node().values);
  // The operator works out one length itself.
  const Expr listed =
      std::ranges::count(shape, unknown_length) > 1
          ? vector_of(lengths)
          : constant(DType::int64, {std::ssize(shape)}, {shape.begin(), shape.end()});
  return operation("Reshape", {x, listed}, {}, x.dtype(), std::move(lengths));
}

Expr transpose(const Expr& x, std::vector<int> order) {
  if (std::ranges::is_sorted(order)) return x;
  if (x.node().op == "Transpose") {
    const auto& first = std::get<std::vector<std::int64_t>>(x.node().attributes[0].value);
    for (int& axis : order) axis = static_cast<int>(first[axis]);
    return transpose(x.node().inputs[0], std::move(order));
  }
  std::vector<Expr> lengths;
  lengths.reserve(order.size());
  for (const int axis : order) lengths.push_back(x.lengths()[axis]);
  if (!is_constant(x)) {
    return operation("Transpose", {x}, {{"perm", Shape(order.begin(), order.end())}}, x.dtype(),
                     std::move(lengths));
  }
  const Shape own = element_strides(known_shape(x));
  Shape strides;
  for (const int axis : order) strides.push_back(own[axis]);
  const Shape shape = shape_of(lengths);
  return constant(x.dtype(), shape, strided_values(x.node().values, shape, strides));
}

Expr slice(const Expr& x, int axis, const Expr& first, const Expr& count) {
  if (is_same_length(count, x.lengths()[axis])) return x;
  const Expr start = as_length(first);
  if (all_constant({x, first, count})) return gather(x, axis, start + range(count));
  std::vector<Expr> lengths = x.lengths();
  lengths[axis] = count;
  std::vector<Expr> inputs{x, vector_of({start}), vector_of({start + as_length(count)}),
                           vector_of({index_constant(axis)})};
  // One node cuts several axes with one copy.
  if (const Node& before = x.node();
      before.op == "Slice" && std::ranges::count(before.inputs[3].node().values, axis) == 0) {
    inputs[0] = before.inputs[0];
    for (std::size_t k = 1; k < inputs.size(); ++k)
      inputs[k] = concat({before.inputs[k], inputs[k]}, 0);
  }
  return operation("Slice", std::move(inputs), {}, x.dtype(), std::move(lengths));
}

Expr gather(const Expr& x, int axis, const Expr& indices) {
  std::vector<Expr> lengths = x.lengths();
  lengths.insert(lengths.erase(lengths.begin() + axis), indices.lengths().begin(),
                 indices.lengths().end());
  if (!all_constant({x, indices})) {
    return operation("Gather", {x, as_length(indices)}, {{"axis", std::int64_t{axis}}}, x.dtype(),
                     std::move(lengths));
  }
  const std::vector<double>& source = x.node().values;
  const std::int64_t inner = element_strides(known_shape(x))[axis];
  const std::int64_t block = inner * known_whole(x.lengths()[axis]);
  std::vector<double> values;
  for (auto start = source.begin(); start != source.end(); start += block) {
    for (const double index : indices.node().values)
      std::copy_n(start + (static_cast<std::int64_t>(index) * inner), inner, back_inserter(values));
  }
  return constant(x.dtype(), shape_of(lengths), std::move(values));
}

Expr gather_elements(const Expr& x, const Expr& indices) {
  if (!all_constant({x, indices})) {
    return operation("GatherElements", {x, indices}, {{"axis", std::int64_t{x.rank() - 1}}},
                     x.dtype(), indices.lengths());
  }
  const std::int64_t read = known_whole(x.lengths().back());
  const std::int64_t written = known_whole(indices.lengths().back());
  std::vector<double> values = indices.node().values;
  for (std::int64_t at = 0; at < std::ssize(values); ++at)
    values[at] = x.node().values[(at / written * read) + static_cast<std::int64_t>(values[at])];
  return constant(x.dtype(), known_shape(indices), std::move(values));
}

Expr entry(const Expr& x, const Expr& index) { return gather(x, 0, index); }

Expr concat(const std::vector<Expr>& parts, int axis) {
  if (parts.size() == 1) return parts[0];
  std::vector<Expr> lengths = parts[0].lengths();
  lengths[axis] = index_constant(0);
  for (const Expr& part : parts) lengths[axis] = lengths[axis] + part.lengths()[axis];
  const DType dtype = parts[0].dtype();
  if (!all_constant(parts))
    return operation("Concat", parts, {{"axis", std::int64_t{axis}}}, dtype, std::move(lengths));
  const Shape shape = shape_of(lengths);
  const std::int64_t outer = element_count(std::span(shape).first(axis));
  std::vector<double> values;
  for (std::int64_t k = 0; k < outer; ++k) {
    for (const Expr& part : parts) {
      const std::int64_t block = std::ssize(part.node().values) / outer;
      std::copy_n(part.node().values.begin() + (k * block), block, back_inserter(values));
    }
  }
  return constant(dtype, shape, std::move(values));
}

Expr stack(const std::vector<Expr>& parts) {
  std::vector<Expr> lengths = parts[0].lengths();
  lengths.insert(lengths.begin(), 1);
  std::vector<Expr> entries;
  entries.reserve(parts.size());
  for (const Expr& part : parts) entries.push_back(reshape(part, lengths));
  return concat(entries, 0);
}

Expr vector_of(const std::vector<Expr>& scalars) { return stack(scalars); }

Expr expand(const Expr& x, std::vector<Expr> lengths) {
  for (Expr& length : lengths) length = as_length(length);
  if (std::ranges::equal(lengths, x.lengths(), is_same_length)) return x;
  if (is_constant(x) && all_constant(lengths))
    return constant(x.dtype(), shape_of(lengths), broadcast_values(x, shape_of(lengths)));
  return operation("Expand", {x, vector_of(lengths)}, {}, x.dtype(), lengths);
}

Expr along(const Expr& values, int axis, int rank) {
  std::vector<Expr> lengths(rank, 1);
  lengths[axis] = values.lengths()[0];
  return reshape(values, std::move(lengths));
}

Expr largest(const Expr& x) {
  return extreme("ReduceMax", x,
                 [](const std::vector<double>& all) { return std::ranges::max(all); });
}

Expr smallest(const Expr& x) {
  return extreme("ReduceMin", x,
                 [](const std::vector<double>& all) { return std::ranges::min(all); });
}

Expr sum(const Expr& x) {
  return operation("ReduceSum", {x, vector_of({index_constant(0)})},
                   {{"keepdims", std::int64_t{0}}}, x.dtype(),
                   {x.lengths().begin() + 1, x.lengths().end()});
}

Expr running_sums(const Expr& x) {
  return operation("CumSum", {x, index_constant(0)}, {}, x.dtype(), x.lengths());
}

Expr sum_in_order(const Expr& x) {
  return operation("SumInOrder", {x}, {}, x.dtype(), {x.lengths().begin() + 1, x.lengths().end()});
}

}  // namespace halfpixel::graph
