// What each operator makes of what is known of its inputs.
#pragma once

#include <span>

#include "onnx/shapes/facts.hpp"

namespace halfpixel::onnx::shapes {

struct Rule {
  /// Joined with commas.
  std::string_view operators;
  /// There is at least one output, and each starts with the type of the first input.
  void (*apply)(const Operands& node, std::span<Fact> outputs) = nullptr;
  /// It can tell something although the rank of its first input is unknown.
  bool needs_no_shape = false;
};

/// Element by element, and reductions.
std::span<const Rule> arithmetic_rules();
/// Making, picking and rearranging elements.
std::span<const Rule> movement_rules();
/// Convolutions, pools, products and resizes.
std::span<const Rule> layer_rules();

/// What a Resize or Upsample node is given for the axes that it lists. One of `scales` and `sizes`
/// is empty. Where the model does not tell the rank, it is taken to be 4.
struct ResizeArguments {
  Numbers input;
  std::vector<std::size_t> axes;
  Numbers scales;
  Numbers sizes;
  Numbers roi;
  /// The input that holds the scales or the sizes, or 0 where an attribute does.
  std::size_t source = 0;
};

ResizeArguments resize_arguments(const Operands& node);
/// As ONNX Runtime works it out.
Numbers resized_shape(const ResizeArguments& arguments, std::string_view aspect_policy);

}  // namespace halfpixel::onnx::shapes
