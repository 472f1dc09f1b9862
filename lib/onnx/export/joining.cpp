#include "onnx/export/joining.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "onnx/export/export.hpp"
#include "onnx/export/picture.hpp"

namespace halfpixel::onnx {
namespace {

using graph::Expr;

/// With as many axes as `wanted`, if that only adds or drops leading ones.
Expr with_rank_of(const Expr& value, const Shape& wanted) {
  const Shape shape = graph::known_shape(value);
  const auto ones = std::ranges::find_if(shape, [](auto length) { return length != 1; });
  const bool can = shape.end() - ones <= std::ssize(wanted);
  return can ? graph::with_leading_axes(value, static_cast<int>(wanted.size())) : value;
}

bool fits_lengths(const Shape& shape, const Shape& wanted) {
  return std::ranges::equal(shape, wanted,
                            [](auto given, auto asked) { return asked < 0 || given == asked; });
}

bool takes_shape(const ValueInfoProto& input, const Expr& value) {
  const std::optional<Shape> wanted = shape_of(input);
  return wanted && fits_lengths(graph::known_shape(with_rank_of(value, *wanted)), *wanted);
}

/// The flag that would make the shapes agree, where one stands out.
std::string shape_advice(const Shape& shape, const Shape& wanted) {
  const std::size_t rank = wanted.size();
  if (shape.size() != rank || rank < 3) return {};
  if (rank > 3 && wanted[0] > 1)
    return "; the graph takes one picture, so the batch must be 1 or vary";
  const auto is_few = [](std::int64_t length) { return length == 1 || length == 3; };
  const auto channel_axis = [&](const Shape& any) {
    return rank - (is_few(any[rank - 1]) && !is_few(any[rank - 3]) ? 1 : 3);
  };
  const std::size_t given = channel_axis(shape);
  const std::size_t asked = channel_axis(wanted);
  const bool is_last = asked == rank - 1;
  if (wanted[asked] > 0 && !is_few(wanted[asked])) return {};
  if (wanted[asked] == 1 && shape[given] == 3) return "; --color gray makes one channel";
  if (wanted[asked] == 3 && shape[given] == 1) return "; --color rgb makes three channels";
  if (given != asked) return concat("; give --out-layout ", is_last ? "NHWC" : "NCHW");
  const std::int64_t height = wanted[rank - (is_last ? 3 : 2)];
  const std::int64_t width = wanted[rank - (is_last ? 2 : 1)];
  return concat("; --size, --crop or --pad fixes the size",
                height > 0 && width > 0 ? concat(", which must be ", width, "x", height) : "");
}

Expr fitted_to(const ValueInfoProto& input, Expr value, bool is_picture) {
  const std::string name = concat("its input '", one_line(input.name()), "'");
  const std::optional<DType> dtype = dtype_of(input.type().tensor_type().elem_type());
  if (!dtype) fail(name, " has a type that the steps cannot give");
  if (const std::optional<Shape> wanted = shape_of(input)) {
    value = with_rank_of(value, *wanted);
    if (const Shape shape = graph::known_shape(value); !fits_lengths(shape, *wanted)) {
      fail(name, " takes the shape ", lengths_text(*wanted), ", and the steps give ",
           lengths_text(shape), is_picture ? shape_advice(shape, *wanted) : "");
    }
  }
  // Between whole numbers and floats, only the user knows the range that the model was trained on.
  if (is_picture && value.dtype() != dtype && !(is_float(value.dtype()) && is_float(*dtype))) {
    fail(name, " takes ", *dtype, ", and the steps give ", value.dtype(), "; give --dtype ", *dtype,
         " to keep the values", is_float(*dtype) ? ", or --divide 255 for 0 to 1" : "");
  }
  return graph::cast(value, *dtype);
}

/// `inputs` has the position of each that is free.
std::string input_for_picture(const GraphProto& graph, const std::map<std::string, int>& inputs,
                              const graph::Output& picture, const std::string& asked) {
  if (inputs.empty()) fail("has no input");
  if (inputs.contains(asked.empty() ? picture.name : asked))
    return asked.empty() ? picture.name : asked;
  constexpr std::size_t most_listed = 8;
  std::vector<std::string> listed;
  std::vector<std::string> fitting;
  for (const auto& [name, position] : inputs) {
    if (listed.size() < most_listed) listed.push_back(one_line(name));
    if (inputs.size() == 1 || takes_shape(graph.input(position), picture.value))
      fitting.push_back(name);
  }
  if (!asked.empty()) fail("has no input '", asked, "'; it has ", join(listed, ", "));
  if (fitting.size() == 1) return fitting[0];
  fail("has the inputs ", join(listed, ", "), "; --into-input says which takes the picture");
}

}  // namespace

std::vector<int> free_inputs(const GraphProto& graph) {
  std::unordered_set<std::string_view> weights;
  for (const TensorProto& tensor : graph.initializer()) weights.insert(tensor.name());
  for (const auto& tensor : graph.sparse_initializer()) weights.insert(tensor.values().name());
  std::vector<int> positions;
  for (int k = 0; k < graph.input_size(); ++k) {
    if (!weights.contains(graph.input(k).name())) positions.push_back(k);
  }
  return positions;
}

std::vector<graph::Output> take_inputs(GraphProto& graph, std::span<const graph::Output> outputs,
                                       const ExportOptions& options) {
  std::map<std::string, int> inputs;
  for (const int position : free_inputs(graph)) inputs[graph.input(position).name()] = position;
  std::vector<graph::Output> fed;
  std::vector<int> taken;
  for (const graph::Output& output : outputs) {
    const bool is_picture = fed.empty();
    const auto input = inputs.extract(
        is_picture ? input_for_picture(graph, inputs, output, options.into_input) : output.name);
    if (!input) continue;
    fed.push_back({input.key(), fitted_to(graph.input(input.mapped()), output.value, is_picture)});
    taken.push_back(input.mapped());
  }
  std::ranges::sort(taken, std::greater());
  for (const int position : taken) {
    *graph.add_value_info() = graph.input(position);
    graph.mutable_input()->DeleteSubrange(position, 1);
  }
  return fed;
}

}  // namespace halfpixel::onnx
