// What is known of a model's values without running it.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "onnx/file/model.hpp"

namespace halfpixel::onnx::shapes {

/// Lengths and elements are doubles: what is unknown spreads through any formula, and no product
/// overflows.
using Numbers = std::vector<double>;
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
inline bool is_known(double number) { return !std::isnan(number); }
bool are_known(const Numbers& numbers);
double product(const Numbers& numbers);

/// Only tensors this small have their elements followed. That is enough for shapes and pads.
inline constexpr int most_elements = 64;

/// From the most constant to the least. A `renamed` constant has passed only through Identity.
enum class Origin : std::uint8_t { constant, renamed, folded, computed };
/// How OpenCV holds a tensor: see blocks.hpp. What is `convolved` is in blocks too.
enum class Storage : std::uint8_t { plain, blocked, convolved };

using Index = std::vector<std::int64_t>;

/// A float32 constant, and the Mul that applies it.
struct Factor {
  const NodeProto* node = nullptr;
  double value = 1;
};

struct Fact {
  std::optional<DType> dtype;
  /// Nothing if even the rank is unknown.
  std::optional<Numbers> shape;
  /// Every element of a small tensor, and none of another.
  Numbers values;
  Origin origin = Origin::computed;
  Storage storage = Storage::plain;
  /// The last ones that a small tensor's elements may have been multiplied by.
  std::vector<Factor> factors;

  [[nodiscard]] bool is_small() const;
  /// With broadcasting. Unknown outside the tensor, and in a large one.
  [[nodiscard]] double at(const Index& index) const;
  /// Sets each element of a small tensor.
  void fill(const std::function<double(const Index&)>& element);
  /// Keeps only what `other` has in common with it. False if that is everything.
  bool widen(const Fact& other);
};

Fact fact_of(const Model& model, const TensorProto& tensor);

/// Thrown by a rule that knows too little to go on.
struct TooLittleKnown {};
/// Thrown by a rule whose operator would fail on these inputs.
struct Misfit {};

/// A node as it is called. The accessors throw the two above.
struct Operands {
  const Model* model = nullptr;
  const NodeProto* node = nullptr;
  std::int64_t opset = 0;
  /// With each reference to a function's attribute followed.
  std::vector<std::pair<std::string_view, const AttributeProto*>> attributes;
  /// Nothing for one that is left out.
  std::vector<std::optional<Fact>> inputs;

  [[nodiscard]] bool has(std::size_t k) const { return k < inputs.size() && inputs[k]; }
  [[nodiscard]] const Fact& input(std::size_t k) const;
  [[nodiscard]] const Numbers& shape(std::size_t k) const;
  /// Some may be unknown.
  [[nodiscard]] const Numbers& values(std::size_t k) const;
  [[nodiscard]] double scalar(std::size_t k) const;

  [[nodiscard]] const AttributeProto* attribute(std::string_view name) const;
  [[nodiscard]] double integer(std::string_view name, double fallback) const;
  [[nodiscard]] float real(std::string_view name, float fallback) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view fallback) const;
  [[nodiscard]] Numbers list(std::string_view name, Numbers fallback = {}) const;
  /// A list that later opsets moved from an attribute to input `k`.
  [[nodiscard]] Numbers list_or_input(std::string_view name, std::size_t k) const;
};

/// An axis that may count from the end, as a position.
std::size_t position_of(double axis, std::size_t rank);
/// The same for each of `axes`, or every position if there are none.
std::vector<std::size_t> positions_of(const Numbers& axes, std::size_t rank);
/// The length of two axes that must be equal.
double same_length(double a, double b);
Numbers broadcast(Numbers a, Numbers b);

}  // namespace halfpixel::onnx::shapes
