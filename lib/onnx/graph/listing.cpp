#include "onnx/graph/listing.hpp"

#include <map>
#include <tuple>
#include <unordered_map>

#include "core/element.hpp"
#include "core/text.hpp"
#include "onnx/graph/lowering.hpp"
#include "onnx/graph/node.hpp"

namespace halfpixel::graph {
namespace {

std::shared_ptr<const Tensor> tensor_of(const Expr& x) {
  auto tensor = std::make_shared<Tensor>(x.dtype(), known_shape(x));
  for (std::int64_t at = 0; at < tensor->size(); ++at)
    store_element(tensor->data(), {x.dtype()}, at, x.node().values[at]);
  return tensor;
}

class Lister {
 public:
  Lister(const Target& target, std::string_view prefix) : lower_(target), prefix_(prefix) {}

  std::vector<Operation> list(std::span<const Output> outputs) {
    for (const auto& [name, value] : outputs) {
      std::size_t id = add(value);
      if (!items_[id].name.empty() || is_constant(items_[id].expr)) id = add_copy(id);
      items_[id].name = name;
      items_[id].scope = 0;
    }
    place();
    return operations_in(0);
  }

  /// Whether what was listed makes floats of its input's lengths.
  [[nodiscard]] bool measures_input() const {
    return std::ranges::any_of(items_, [](const Item& item) {
      const Node& node = item.expr.node();
      return node.op == "Cast" && is_float(node.dtype) && node.inputs[0].dtype() == DType::int64;
    });
  }

  [[nodiscard]] std::optional<Expr> listed_input() const {
    for (const Item& item : items_) {
      if (item.expr.node().op == "Input") return item.expr;
    }
    return std::nullopt;
  }

 private:
  /// A node that differs from all others. Its operands come before it.
  struct Item {
    Expr expr;
    std::vector<std::size_t> operands;
    std::string name;
    /// The innermost graph that holds all its uses.
    std::optional<std::size_t> scope;
    /// Of an If. That of its other side follows.
    std::size_t then_scope = 0;
  };

  struct Scope {
    std::size_t parent = 0;
    std::vector<std::size_t> last_first;
  };

  std::size_t add(const Expr& x) {
    const Node& node = x.node();
    if (const auto seen = ids_.find(&node); seen != ids_.end()) return seen->second;
    visited_.push_back(x);
    const std::optional<Expr> replacement = lower_(x);
    return ids_[&node] = replacement ? add(*replacement) : add_unless_equal(x);
  }

  std::size_t add_unless_equal(const Expr& x) {
    const Node& node = x.node();
    std::vector<std::size_t> operands;
    operands.reserve(node.inputs.size());
    for (const Expr& operand : node.inputs) operands.push_back(add(operand));
    if (node.op == "If" && operands[1] == operands[2]) return operands[1];
    std::string contents = node.name;
    contents.append(reinterpret_cast<const char*>(node.values.data()),
                    node.values.size() * sizeof(double));
    const Shape shape = is_constant(x) ? known_shape(x) : Shape{};
    auto& alike = alike_[{node.op, node.dtype, operands, shape, std::move(contents)}];
    for (const std::size_t id : alike) {
      if (items_[id].expr.node().attributes == node.attributes) return id;
    }
    alike.push_back(items_.size());
    items_.push_back({x, std::move(operands), node.name});
    return alike.back();
  }

  std::size_t add_copy(std::size_t id) {
    const Expr x = items_[id].expr;
    items_.push_back({operation("Identity", {x}, {}, x.dtype(), x.lengths()), {id}});
    return items_.size() - 1;
  }

  void place() {
    for (std::size_t id = items_.size(); id-- > 0;) {
      Item& item = items_[id];
      const std::string& op = item.expr.node().op;
      // Nothing uses the condition of an If whose sides turned out equal.
      if (op == "Input" || op == "Omitted" || !item.scope) continue;
      if (item.name.empty()) item.name = halfpixel::concat(prefix_, op, "_", id);
      const std::size_t own = *item.scope;
      scopes_[own].last_first.push_back(id);
      if (op == "If") {
        item.then_scope = scopes_.size();
        scopes_.insert(scopes_.end(), 2, {own});
      }
      for (std::size_t k = 0; k < item.operands.size(); ++k)
        use(items_[item.operands[k]], op == "If" && k > 0 ? item.then_scope + k - 1 : own);
    }
  }

  void use(Item& item, std::size_t scope) {
    // A scope's number is greater than its parent's.
    for (std::size_t other = item.scope.value_or(scope); other != scope;) {
      std::size_t& inner = other > scope ? other : scope;
      inner = scopes_[inner].parent;
    }
    item.scope = scope;
  }

  [[nodiscard]] Branch branch_of(const Item& result, std::size_t scope) const {
    Branch branch{operations_in(scope), result.name, result.expr.dtype(), result.expr.rank()};
    if (result.scope != scope) {
      branch.output = halfpixel::concat(prefix_, "Branch_", scope);
      branch.operations.push_back({"Identity", {result.name}, branch.output});
    }
    return branch;
  }

  [[nodiscard]] std::vector<Operation> operations_in(std::size_t scope) const {
    std::vector<Operation> operations;
    for (const std::size_t id : scopes_[scope].last_first) {
      const Item& item = items_[id];
      const Node& node = item.expr.node();
      Operation operation{node.op, {}, item.name, node.attributes, node.dtype};
      if (is_constant(item.expr)) operation.value = tensor_of(item.expr);
      for (std::size_t k = 0; k < item.operands.size(); ++k) {
        const Item& operand = items_[item.operands[k]];
        if (node.op == "If" && k > 0) {
          operation.branches.push_back(branch_of(operand, item.then_scope + k - 1));
        } else {
          operation.inputs.push_back(operand.name);
        }
      }
      operations.push_back(std::move(operation));
    }
    std::ranges::reverse(operations);
    return operations;
  }

  using Likeness = std::tuple<std::string, DType, std::vector<std::size_t>, Shape, std::string>;

  Lowering lower_;
  std::string prefix_;
  std::vector<Item> items_;
  std::vector<Scope> scopes_{1};
  std::unordered_map<const Node*, std::size_t> ids_;
  /// Keeps the addresses in `ids_` from being used again.
  std::vector<Expr> visited_;
  std::map<Likeness, std::vector<std::size_t>> alike_;
};

/// Where the CPU has bfloat16, OpenVINO takes it for all that leads to a model's convolutions,
/// which would move samples by levels and positions by whole pixels. It judges the body of an If on
/// its own, so `x` goes into one whose condition always holds, but depends on the samples.
Expr kept_in_float32(const Expr& x, const Expr& input) {
  const Expr row =
      operation("Reshape", {input, constant(DType::int64, {1}, {-1})}, {}, input.dtype(), {1});
  std::vector<Expr> lengths;
  for (const Expr& length : x.lengths())
    lengths.push_back(scalar(DType::int64, length.known().value_or(1)));
  Expr unused = scalar(x.dtype(), 0);
  if (x.rank() > 0)
    unused = operation("Expand", {unused, vector_of(lengths)}, {}, x.dtype(), lengths);
  return choose(abs(cast(entry(row, 0), DType::float32)) >= 0, x, unused);
}

}  // namespace

std::vector<Operation> list_operations(std::span<const Output> outputs, const Target& target,
                                       std::string_view prefix) {
  if (target.opset < oldest_opset)
    fail("an exact graph needs opset ", oldest_opset, " or later, not ", target.opset);
  if (!target.has(Runtime::openvino)) return Lister(target, prefix).list(outputs);
  // Apart, since what two outputs shared would lie outside their Ifs.
  std::vector<Operation> operations;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::string own_prefix = halfpixel::concat(prefix, k, "_");
    Lister lister(target, own_prefix);
    std::vector<Operation> own = lister.list(outputs.subspan(k, 1));
    const std::optional<Expr> input = lister.listed_input();
    if (input && (target.feeds_model || lister.measures_input())) {
      const Output kept{outputs[k].name, kept_in_float32(outputs[k].value, *input)};
      own = Lister(target, own_prefix).list({&kept, 1});
    }
    std::ranges::move(own, std::back_inserter(operations));
  }
  return operations;
}

}  // namespace halfpixel::graph
