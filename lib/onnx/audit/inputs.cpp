#include "onnx/audit/inputs.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/text.hpp"
#include "onnx/audit/resizing.hpp"
#include "onnx/file/messages.hpp"

namespace halfpixel::onnx::auditing {
namespace {

using shapes::InputShapes;

struct TrialSize {
  double width = 0;
  double height = 0;
  double batch = 1;
};

// Many models take only multiples of 14, 16, 32 or 64.
// clang-format off
constexpr auto trial_sizes = std::to_array<TrialSize>({
    {448, 224},    {333, 251},    {640, 384, 2}, {90, 170},  {513, 385}, {224, 672, 3}, {256, 320},
    {1920, 1088},  {45, 37},      {500, 375},    {96, 160},  {129, 97},  {1333, 800},   {518, 392},
    {64, 128},     {300, 427},    {1280, 720},   {71, 59},   {352, 288}, {211, 113},    {768, 1024},
    {100, 150, 2}, {896, 1344},   {612, 455},    {224, 224}, {512, 512}, {26, 14},      {48, 80},
});
// clang-format on

/// Without those that have a default value.
std::vector<const ValueInfoProto*> true_inputs(const GraphProto& graph) {
  std::unordered_set<std::string_view> defaults;
  for (const TensorProto& tensor : graph.initializer()) defaults.insert(tensor.name());
  std::vector<const ValueInfoProto*> inputs;
  for (const ValueInfoProto& input : graph.input()) {
    if (!defaults.contains(input.name())) inputs.push_back(&input);
  }
  return inputs;
}

/// A matrix and a picture in HWC start with their height.
bool has_batch(const Numbers& shape) {
  return shape.size() > 3 || (shape.size() == 3 && !(shape[2] <= 4));
}

bool takes(const ValueInfoProto& input, const Numbers& shape) {
  const std::optional<Numbers> declared = shapes::declared_shape(input);
  return !declared || std::ranges::equal(*declared, shape, [](double fixed, double length) {
    return !shapes::is_known(fixed) || fixed == length;
  });
}

std::string inputs_text(std::span<const ValueInfoProto* const> inputs) {
  std::vector<std::string> parts;
  for (const ValueInfoProto* input : inputs.first(std::min<std::size_t>(inputs.size(), 8))) {
    const Shape shape = shape_from(shapes::declared_shape(*input).value_or(Numbers{}));
    parts.push_back(concat("'", one_line(input->name()), "' ", shape));
  }
  return parts.empty() ? "none" : join(parts, ", ");
}

Numbers filled_in(const Numbers& declared, const TrialSize& size) {
  const std::size_t rank = declared.size();
  const bool has_channels_last = rank >= 3 && declared.back() <= 4;
  Numbers shape;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t from_end = rank - axis - (has_channels_last ? 1 : 0);
    if (shapes::is_known(declared[axis])) {
      shape.push_back(declared[axis]);
    } else if (axis == 0 && has_batch(declared)) {
      shape.push_back(size.batch);
    } else if (axis == 1 && rank > 3 && !has_channels_last) {
      shape.push_back(2 + size.batch);
    } else {
      shape.push_back(from_end == 1 ? size.width : size.height);
    }
  }
  return shape;
}

}  // namespace

InputShapes match_inputs(const Model& model, const std::vector<Audit::Input>& given) {
  const std::vector<const ValueInfoProto*> inputs = true_inputs(model.proto.graph());
  InputShapes matched;
  for (const Audit::Input& asked : given) {
    const Numbers lengths(asked.shape.begin(), asked.shape.end());
    if (lengths.empty() || lengths.size() > max_rank || std::ranges::min(lengths) < 1) {
      fail("--from-shape takes 1 to ", max_rank, " lengths above zero, not ", asked.shape);
    }
    const auto found = std::ranges::find_if(inputs, [&](const ValueInfoProto* input) {
      return (asked.name.empty() || input->name() == asked.name) &&
             !matched.contains(input->name()) && takes(*input, lengths);
    });
    if (found == inputs.end()) {
      fail("--from-shape ", asked.name.empty() ? "" : one_line(asked.name) + "=",
           join(asked.shape, ","), " fits none of its inputs: ", inputs_text(inputs));
    }
    matched[(*found)->name()] = lengths;
  }
  for (const ValueInfoProto* input : inputs) {
    const std::optional<Numbers> declared = shapes::declared_shape(*input);
    if (declared && shapes::are_known(*declared)) matched.erase(input->name());
  }
  return matched;
}

std::vector<InputShapes> trial_inputs(const Model& model, const InputShapes& given) {
  constexpr std::size_t most_varied = 64;
  std::vector<const ValueInfoProto*> inputs = true_inputs(model.proto.graph());
  std::erase_if(inputs, [&](const ValueInfoProto* input) {
    const Numbers declared = shapes::declared_shape(*input).value_or(Numbers{});
    return !given.contains(input->name()) && shapes::are_known(declared);
  });
  inputs.resize(std::min(inputs.size(), most_varied));
  std::vector<InputShapes> trials;
  for (std::size_t trial = 0; trial < trial_sizes.size(); ++trial) {
    InputShapes all = given;
    std::map<std::string_view, double> symbols;
    const auto share_symbols = [&](const ValueInfoProto& input, Numbers& shape) {
      const auto& dims = input.type().tensor_type().shape().dim();
      for (int axis = 0; axis < dims.size() && axis < std::ssize(shape); ++axis) {
        const std::string& symbol = dims[axis].dim_param();
        if (symbol.empty() || symbol == "?") continue;
        shape[axis] = symbols.try_emplace(symbol, shape[axis]).first->second;
      }
    };
    for (const ValueInfoProto* input : inputs) {
      if (given.contains(input->name())) share_symbols(*input, all[input->name()]);
    }
    std::size_t nth = 0;
    for (const ValueInfoProto* input : inputs) {
      const std::optional<Numbers> declared = shapes::declared_shape(*input);
      if (given.contains(input->name()) || !declared) continue;
      // Several inputs may have to be of one size, or be meant to differ.
      TrialSize size = trial_sizes[(trial + (trial % 2 * nth++)) % trial_sizes.size()];
      size.batch = trial_sizes[trial].batch;
      share_symbols(*input, all[input->name()] = filled_in(*declared, size));
    }
    if (all != given && std::ranges::count(trials, all) == 0) trials.push_back(std::move(all));
  }
  return trials;
}

std::vector<Audit::Input> pin_inputs(Model& model, const InputShapes& given) {
  std::vector<Audit::Input> pinned;
  for (ValueInfoProto& input : *model.proto.mutable_graph()->mutable_input()) {
    const auto found = given.find(input.name());
    if (found == given.end()) continue;
    const Numbers& lengths = found->second;
    TensorShapeProto& shape = *input.mutable_type()->mutable_tensor_type()->mutable_shape();
    while (shape.dim_size() < std::ssize(lengths)) shape.add_dim();
    for (int axis = has_batch(lengths) ? 1 : 0; axis < std::ssize(lengths); ++axis) {
      shape.mutable_dim(axis)->set_dim_value(static_cast<std::int64_t>(lengths[axis]));
    }
    pinned.push_back({input.name(), shape_from(shapes::declared_shape(input).value_or(lengths))});
  }
  return pinned;
}

}  // namespace halfpixel::onnx::auditing
