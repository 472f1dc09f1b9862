#include "onnx/shapes/blocks.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"

namespace halfpixel::onnx::shapes {
namespace {

enum class Treatment : std::uint8_t {
  convolves,  ///< Makes blocks, and takes in the simple layers after it.
  makes,
  fuses,  ///< Keeps them, and may become part of a convolution.
  keeps,
  clips,    ///< Keeps them only as part of a convolution.
  combines  ///< Keeps them if each of its inputs has them, or is a single number.
};

std::optional<Treatment> treatment_of(std::string_view name) {
  using enum Treatment;
  static const auto treatments = [] {
    std::unordered_map<std::string_view, Treatment> all;
    const auto add = [&](Treatment treatment, std::string_view names) {
      for (const std::string_view each : split(names, ',')) all[each] = treatment;
    };
    add(convolves, "Conv");
    add(makes, "ConvTranspose,MaxPool");
    add(fuses, "BatchNormalization");
    add(keeps,
        "Abs,AveragePool,Ceil,Celu,Cos,Elu,Erf,Exp,Floor,Gelu,GlobalAveragePool,GlobalMaxPool,"
        "GroupNormalization,HardSigmoid,HardSwish,InstanceNormalization,LeakyRelu,Log,Mish,Neg,"
        "PRelu,Pad,Reciprocal,Relu,Resize,Round,Selu,Sigmoid,Sin,Softplus,Softsign,Split,Sqrt,"
        "Tanh");
    add(clips, "Clip");
    add(combines, "Add,Concat,Div,Max,Mean,Min,Mul,Sub,Sum");
    return all;
  }();
  const auto found = treatments.find(name);
  return found == treatments.end() ? std::nullopt : std::optional(found->second);
}

bool has_blocks(const std::optional<Fact>& input) {
  return input && input->storage != Storage::plain;
}

/// An Add or a Mul of one constant for each channel.
bool scales_or_shifts_convolution(const Operands& node) {
  const std::string& name = node.node->op_type();
  if ((name != "Add" && name != "Mul") || !node.has(1)) return false;
  const Fact& other = node.input(1);
  return node.input(0).storage == Storage::convolved && other.origin == Origin::constant &&
         other.shape && other.shape->size() >= 3 && product(*other.shape) == other.shape->end()[-3];
}

}  // namespace

Storage storage_after(const Operands& node) {
  using enum Storage;
  const std::optional<Treatment> treatment = treatment_of(node.node->op_type());
  if (!treatment || !node.has(0)) return plain;
  const Storage first = node.input(0).storage;
  const auto fits = [](const std::optional<Fact>& input) {
    return has_blocks(input) || (input && input->shape && product(*input->shape) == 1);
  };
  switch (*treatment) {
    case Treatment::convolves: return convolved;
    case Treatment::makes: return blocked;
    case Treatment::fuses: return first;
    case Treatment::keeps: return std::min(first, blocked);
    case Treatment::clips: return first == convolved ? blocked : plain;
    default:
      if (scales_or_shifts_convolution(node)) return convolved;
      return std::ranges::any_of(node.inputs, has_blocks) && std::ranges::all_of(node.inputs, fits)
                 ? blocked
                 : plain;
  }
}

}  // namespace halfpixel::onnx::shapes
