#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/mapping.hpp"
#include "halfpixel/request.hpp"
#include "halfpixel/tensor.hpp"

namespace halfpixel {

struct Recipe;

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

/// A request prepared for one input shape and type. Immutable, so threads may share it.
class Plan {
 public:
  /// Throws Error if the request is wrong, or if its framework rejects it.
  Plan(const Request& request, const Shape& input_shape, DType input_dtype);
  explicit Plan(Recipe recipe);

  [[nodiscard]] const Shape& output_shape() const;
  [[nodiscard]] DType output_dtype() const;
  [[nodiscard]] Mapping mapping() const;

  /// A letter for each axis, or empty where the request names axes by number and fits no layout.
  [[nodiscard]] const std::string& input_layout() const;
  [[nodiscard]] const std::string& output_layout() const;
  /// What marks missing samples in the output, if anything does.
  [[nodiscard]] std::optional<NoData> output_nodata() const;
  /// With its version spelled out, and "then" between several. Empty for native settings.
  [[nodiscard]] const std::string& profile() const;
  /// Whether the output is just the input.
  [[nodiscard]] bool is_copy() const;

  /// What `run` gives is "pixel_values", unless `Request::outputs` names it.
  [[nodiscard]] std::string output_name() const;
  /// The other entries of `Request::outputs`, such as masks and grids. They depend on no pixel.
  [[nodiscard]] std::vector<NamedTensor> further_outputs() const;
  /// The same, into the C-ordered arrays that `place_for` gives for each name and type.
  using PlaceFor = std::function<MutableView(const std::string&, const TensorType&)>;
  void write_further_outputs(const PlaceFor& place_for) const;

  /// The kernel behind each step, in order; "reference" marks the scalar fallback.
  [[nodiscard]] std::vector<std::string> kernels() const;
  [[nodiscard]] const Recipe& recipe() const;

  /// With zero `threads`, uses every core. The result does not depend on their number.
  void run(const View& input, const MutableView& output, int threads = 0) const;
  [[nodiscard]] Tensor run(const View& input, int threads = 0) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The plan for a request, from a small cache that each thread keeps.
Plan cached_plan(const Request& request, const Shape& input_shape, DType input_dtype);

/// Whether an array of integers looks like a mask: few values, in flat regions with hard edges.
bool holds_labels(const View& input);

/// The plan that `resize` runs. It looks at the content where that decides the default mode.
Plan plan_for(const View& input, const Request& request);

/// Plans and runs in one call.
Tensor resize(const View& input, const Request& request, int threads = 0);

/// The vector instruction set that new plans use, such as "AVX2", or "none".
std::string instruction_set();

}  // namespace halfpixel
