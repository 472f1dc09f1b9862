// The shapes of a model's inputs: those that the user gives, and those that are tried for the rest.
#pragma once

#include "halfpixel/audit.hpp"
#include "onnx/shapes/inference.hpp"

namespace halfpixel::onnx::auditing {

/// Throws Error for a shape that no input takes. Leaves out those that the model declares anyway.
shapes::InputShapes match_inputs(const Model& model, const std::vector<Audit::Input>& given);

/// Ways to fill in the lengths that `given` leaves open, the most telling first. None if there is
/// no such length.
std::vector<shapes::InputShapes> trial_inputs(const Model& model, const shapes::InputShapes& given);

/// Declares these shapes in the model, all but a batch. Returns what the inputs then are.
std::vector<Audit::Input> pin_inputs(Model& model, const shapes::InputShapes& given);

}  // namespace halfpixel::onnx::auditing
