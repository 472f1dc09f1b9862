// A model's resizes, each with the calls at which it is judged.
#pragma once

#include "onnx/audit/resizing.hpp"
#include "onnx/shapes/inference.hpp"

namespace halfpixel::onnx::auditing {

/// A node, or one call of the function that it lies in.
struct Site {
  /// As in `Audit::Node`.
  std::string name;
  std::string op;
  std::vector<std::string> within;
  std::string swept;

  /// What holds whenever the model runs.
  Resizing known;
  /// With every number known. None if no runtime could run the node, for the reason in `flaw`.
  std::vector<Resizing> samples;
  std::string flaw;

  /// Its type or its rank is a guess.
  bool is_guessed = false;
  std::vector<shapes::Hop> path;
};

struct Survey {
  /// The same ones in the same order, whatever the shapes.
  std::vector<Site> sites;
  std::vector<std::string> notes;
};

/// Whether a call is small enough to judge, and not empty.
bool is_within_limits(const Resizing& call);

/// Chooses the samples, from what is known and from the node's calls at trial sizes. Throws Error
/// if it is too large.
void sample_site(Site& site, const std::vector<Resizing>& trials);

/// Throws Error for a model that is past the limits.
Survey survey_of(const Model& model, const shapes::InputShapes& given);

}  // namespace halfpixel::onnx::auditing
