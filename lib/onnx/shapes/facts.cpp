#include "onnx/shapes/facts.hpp"

#include <algorithm>
#include <numeric>

#include "onnx/file/messages.hpp"

namespace halfpixel::onnx::shapes {

bool are_known(const Numbers& numbers) { return std::ranges::all_of(numbers, is_known); }

double product(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies());
}

bool Fact::is_small() const {
  const auto is_short = [](double length) { return length >= 0 && length <= most_elements; };
  return shape && std::ranges::all_of(*shape, is_short) && product(*shape) <= most_elements;
}

double Fact::at(const Index& index) const {
  if (values.empty() || !shape || shape->size() > index.size()) return unknown;
  std::int64_t flat = 0;
  auto position = index.end() - std::ssize(*shape);
  for (const double length : *shape) {
    const std::int64_t k = length == 1 ? 0 : *position;
    ++position;
    if (k < 0 || static_cast<double>(k) >= length) return unknown;
    flat = (flat * static_cast<std::int64_t>(length)) + k;
  }
  return values[flat];
}

void Fact::fill(const std::function<double(const Index&)>& element) {
  if (!shape || !is_small()) return;
  values.resize(static_cast<std::size_t>(product(*shape)));
  Index index(shape->size());
  for (double& value : values) {
    value = element(index);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      if (static_cast<double>(++index[axis]) < (*shape)[axis]) break;
      index[axis] = 0;
    }
  }
}

bool Fact::widen(const Fact& other) {
  bool widens = false;
  const auto keep_common = [&](Numbers& ours, const Numbers& theirs) {
    for (std::size_t k = 0; k < ours.size(); ++k) {
      if (!is_known(ours[k]) || (ours.size() == theirs.size() && ours[k] == theirs[k])) continue;
      ours[k] = unknown;
      widens = true;
    }
  };
  if (shape && other.shape && shape->size() == other.shape->size()) {
    keep_common(*shape, *other.shape);
  } else if (shape) {
    shape.reset();
    widens = true;
  }
  keep_common(values, other.values);
  if (!is_small()) values.clear();
  origin = Origin::computed;
  return widens;
}

Fact fact_of(const Model& model, const TensorProto& tensor) {
  Fact fact{.dtype = dtype_of(tensor.data_type()), .origin = Origin::constant};
  if (tensor.dims_size() > max_rank) return fact;
  fact.shape.emplace(tensor.dims().begin(), tensor.dims().end());
  if (!fact.is_small()) return fact;
  const std::optional<Tensor> values = model.values_of(tensor, most_elements);
  std::int64_t next = 0;
  fact.fill([&](const Index&) { return values ? values->at(next++) : unknown; });
  return fact;
}

const Fact& Operands::input(std::size_t k) const {
  if (k >= inputs.size()) throw Misfit();
  const std::optional<Fact>& fact = inputs[k];
  if (!fact) throw Misfit();
  return *fact;
}

const Numbers& Operands::shape(std::size_t k) const {
  const std::optional<Numbers>& lengths = input(k).shape;
  if (!lengths) throw TooLittleKnown();
  return *lengths;
}

const Numbers& Operands::values(std::size_t k) const {
  if (!input(k).is_small()) throw TooLittleKnown();
  return input(k).values;
}

double Operands::scalar(std::size_t k) const {
  return input(k).values.size() == 1 ? input(k).values[0] : unknown;
}

const AttributeProto* Operands::attribute(std::string_view name) const {
  for (const auto& [key, value] : attributes) {
    if (key == name) return value;
  }
  return nullptr;
}

double Operands::integer(std::string_view name, double fallback) const {
  const AttributeProto* const found = attribute(name);
  return found != nullptr ? static_cast<double>(found->i()) : fallback;
}

float Operands::real(std::string_view name, float fallback) const {
  const AttributeProto* const found = attribute(name);
  return found != nullptr ? found->f() : fallback;
}

std::string_view Operands::text(std::string_view name, std::string_view fallback) const {
  const AttributeProto* const found = attribute(name);
  return found != nullptr ? found->s() : fallback;
}

Numbers Operands::list(std::string_view name, Numbers fallback) const {
  const AttributeProto* const found = attribute(name);
  if (found == nullptr) return fallback;
  if (found->ints_size() + found->floats_size() > most_elements) throw TooLittleKnown();
  Numbers numbers(found->ints().begin(), found->ints().end());
  numbers.insert(numbers.end(), found->floats().begin(), found->floats().end());
  return numbers;
}

Numbers Operands::list_or_input(std::string_view name, std::size_t k) const {
  return has(k) ? values(k) : list(name);
}

std::size_t position_of(double axis, std::size_t rank) {
  if (!is_known(axis)) throw TooLittleKnown();
  const auto count = static_cast<double>(rank);
  if (axis < -count || axis >= count) throw Misfit();
  return static_cast<std::size_t>(axis < 0 ? std::floor(axis) + count : axis);
}

std::vector<std::size_t> positions_of(const Numbers& axes, std::size_t rank) {
  std::vector<std::size_t> positions(axes.empty() ? rank : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const double axis : axes) {
    const std::size_t position = position_of(axis, rank);
    if (std::ranges::count(positions, position) != 0) throw Misfit();
    positions.push_back(position);
  }
  return positions;
}

double same_length(double a, double b) {
  if (is_known(a) && is_known(b) && a != b) throw Misfit();
  return is_known(a) ? a : b;
}

Numbers broadcast(Numbers a, Numbers b) {
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    if (b[axis] != 1) a[axis] = a[axis] == 1 ? b[axis] : same_length(a[axis], b[axis]);
  }
  return a;
}

}  // namespace halfpixel::onnx::shapes
