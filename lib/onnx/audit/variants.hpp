// Nodes that differ from one in a few attributes. A runtime that is wrong mostly computes one of
// them, and another may be what it gets right.
#pragma once

#include "onnx/audit/resizing.hpp"

namespace halfpixel::onnx::auditing {

struct AttributeChange {
  std::string_view name;
  std::string from;
  std::string to;
};

/// By ONNX's names.
std::vector<AttributeChange> changes_between(const Attributes& from, const Attributes& to);

/// The node's own first, and then by the number of changes. They keep its mode and its axes.
std::vector<Attributes> variants_of(const Resizing& node);

/// The node with other attributes, and without a region that they do not read.
Resizing with_attributes(Resizing node, const Attributes& attributes);

}  // namespace halfpixel::onnx::auditing
