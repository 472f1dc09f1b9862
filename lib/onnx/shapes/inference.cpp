#include "onnx/shapes/inference.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "onnx/file/messages.hpp"
#include "onnx/shapes/blocks.hpp"
#include "onnx/shapes/rules.hpp"

namespace halfpixel::onnx::shapes {
namespace {

constexpr std::size_t deepest_path = 32;
constexpr std::int64_t most_work = 2'000'000;

const Rule* rule_for(const NodeProto& node) {
  static const auto rules = [] {
    std::unordered_map<std::string_view, const Rule*> by_name;
    for (const auto table : {arithmetic_rules(), movement_rules(), layer_rules()}) {
      for (const Rule& rule : table) {
        for (const std::string_view name : split(rule.operators, ',')) by_name[name] = &rule;
      }
    }
    return by_name;
  }();
  const auto found = rules.find(node.op_type());
  return is_standard(node) && found != rules.end() ? found->second : nullptr;
}

using Facts = std::vector<Fact>;
using Attributes = std::unordered_map<std::string_view, const AttributeProto*>;

/// The values of a graph or of one call of a function.
struct Scope {
  const Scope* outer = nullptr;
  std::int64_t opset = 0;
  /// Those of the function that it lies in.
  const Attributes* attributes = nullptr;
  /// Nothing for an input that the call leaves out.
  std::unordered_map<std::string_view, std::optional<Fact>> facts;
  std::unordered_map<std::string_view, const ValueInfoProto*> declared;

  [[nodiscard]] std::optional<Fact> find(std::string_view name) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
      if (const auto found = scope->facts.find(name); found != scope->facts.end()) {
        return found->second;
      }
    }
    return Fact{};
  }
};

/// Gives a small tensor a value for each element. False if a length is impossible.
bool settle(Fact& fact) {
  const auto is_impossible = [](double length) {
    return length < 0 || std::isinf(length) || (is_known(length) && length != std::floor(length));
  };
  const bool fits = !fact.shape || std::ranges::none_of(*fact.shape, is_impossible);
  if (fact.shape && (!fits || fact.shape->size() > max_rank)) fact.shape.reset();
  const auto count = fact.shape && fact.is_small() ? product(*fact.shape) : 0;
  if (static_cast<double>(fact.values.size()) != count) {
    fact.values.assign(static_cast<std::size_t>(count), unknown);
  }
  return fits;
}

Fact without_values(Fact fact) { return {fact.dtype, std::move(fact.shape)}; }

std::vector<Factor> factors_after(const Operands& node) {
  constexpr std::size_t most_factors = 8;
  std::vector<Factor> own;
  std::vector<Factor> inherited;
  for (const auto& input : node.inputs) {
    if (!input) continue;
    if (inherited.size() < most_factors)
      inherited.insert(inherited.end(), input->factors.begin(), input->factors.end());
    if (node.node->op_type() == "Mul" && input->origin != Origin::computed &&
        input->dtype == DType::float32 && input->values.size() == 1) {
      own = {{node.node, input->values[0]}};
    }
  }
  inherited.resize(std::min(inherited.size(), most_factors));
  return own.empty() ? inherited : own;
}

class Walk {
 public:
  explicit Walk(const Model& model) : model_(model) {
    for (const FunctionProto& function : model.proto.functions()) {
      functions_.try_emplace(name_of(function), &function);
    }
  }

  Inference run(const InputShapes& shapes) && {
    const GraphProto& graph = model_.proto.graph();
    Facts inputs(graph.input_size());
    for (int k = 0; k < graph.input_size(); ++k) {
      const auto given = shapes.find(graph.input(k).name());
      if (given == shapes.end()) continue;
      inputs[k].shape = given->second;
      const auto& dims = graph.input(k).type().tensor_type().shape().dim();
      for (int axis = 0; axis < dims.size() && axis < std::ssize(given->second); ++axis) {
        const std::string& symbol = dims[axis].dim_param();
        if (!symbol.empty() && symbol != "?") symbols_.try_emplace(symbol, given->second[axis]);
      }
    }
    run_graph(graph, {.opset = opset_of(model_.proto)}, inputs);
    return std::move(result_);
  }

 private:
  /// For each name that is hashed, of which a long one costs more.
  void count(std::string_view name) {
    result_.work += 1 + (std::ssize(name) / 256);
    if (result_.work > most_work) {
      fail("is too large to audit: with its functions unfolded, it has over ", most_work,
           " nodes, values and attributes");
    }
  }

  /// What the model declares fills in only what was not worked out, as it may be stale.
  void define(Scope& scope, const std::string& name, Fact fact) {
    count(name);
    if (name.empty()) return;
    if (const auto found = scope.declared.find(name); found != scope.declared.end()) {
      const TypeProto::Tensor& type = found->second->type().tensor_type();
      if (!fact.dtype) fact.dtype = dtype_of(type.elem_type());
      const std::optional<Numbers> shape = declared_shape(*found->second);
      if (!fact.shape) fact.shape = shape;
      const bool match = shape && fact.shape && shape->size() == fact.shape->size();
      for (int axis = 0; match && axis < type.shape().dim_size(); ++axis) {
        double& length = (*fact.shape)[axis];
        if (is_known(length)) continue;
        const auto symbol = symbols_.find(type.shape().dim(axis).dim_param());
        length = symbol != symbols_.end() ? symbol->second : (*shape)[axis];
      }
    }
    settle(fact);
    scope.facts[name] = std::move(fact);
  }

  void declare(Scope& scope, const google::protobuf::RepeatedPtrField<ValueInfoProto>& values) {
    for (const ValueInfoProto& value : values) {
      count(value.name());
      scope.declared[value.name()] = &value;
    }
  }

  Facts run_graph(const GraphProto& graph, const Scope& outer, Facts inputs) {
    Scope scope{&outer, outer.opset, outer.attributes};
    for (const auto* values : {&graph.output(), &graph.value_info(), &graph.input()}) {
      declare(scope, *values);
    }
    inputs.resize(graph.input_size());
    for (int k = 0; k < graph.input_size(); ++k) define(scope, graph.input(k).name(), inputs[k]);
    for (const TensorProto& tensor : graph.initializer()) {
      define(scope, tensor.name(), fact_of(model_, tensor));
    }
    run_nodes(graph.node(), scope);
    Facts outputs;
    for (const ValueInfoProto& output : graph.output()) {
      outputs.push_back(scope.find(output.name()).value_or(Fact{}));
    }
    return outputs;
  }

  void run_nodes(const Nodes& nodes, Scope& scope) {
    if (path_.size() >= deepest_path) {
      fail("has subgraphs or calls of functions nested over ", deepest_path, " deep");
    }
    for (int position = 0; position < nodes.size(); ++position) {
      const NodeProto& node = nodes[position];
      path_.push_back({&node, position});
      Facts outputs = run_node(operands_of(node, scope), scope);
      path_.pop_back();
      outputs.resize(node.output_size());
      for (int k = 0; k < node.output_size(); ++k) {
        define(scope, node.output(k), std::move(outputs[k]));
      }
    }
  }

  Operands operands_of(const NodeProto& node, const Scope& scope) {
    count(node.op_type());
    Operands operands{&model_, &node, scope.opset};
    for (const std::string& name : node.input()) {
      count(name);
      operands.inputs.push_back(name.empty() ? std::nullopt : scope.find(name));
    }
    for (const AttributeProto& attribute : node.attribute()) {
      count(attribute.ref_attr_name());
      if (const AttributeProto* const value = followed(attribute, scope)) {
        operands.attributes.emplace_back(attribute.name(), value);
      }
    }
    return operands;
  }

  /// Null for a reference to an attribute that the call leaves out.
  static const AttributeProto* followed(const AttributeProto& attribute, const Scope& scope) {
    if (attribute.ref_attr_name().empty()) return &attribute;
    if (scope.attributes == nullptr) return nullptr;
    const auto found = scope.attributes->find(attribute.ref_attr_name());
    return found != scope.attributes->end() ? found->second : nullptr;
  }

  Facts run_node(const Operands& operands, const Scope& scope) {
    const NodeProto& node = *operands.node;
    if (const Rule* const rule = rule_for(node)) {
      if (node.op_type() == "Resize" || node.op_type() == "Upsample") note_resize(operands);
      return apply(*rule, operands);
    }
    if (const auto found = functions_.find(callee_of(node)); found != functions_.end()) {
      return call(*found->second, operands);
    }
    Facts outputs;
    bool is_first = true;
    for (int k = 0; k < node.attribute_size(); ++k) {
      const AttributeProto* const body = followed(node.attribute(k), scope);
      if (body == nullptr || !body->has_g()) continue;
      path_.back().attribute = body == &node.attribute(k) ? k : Hop::by_reference;
      if (node.op_type() == "If") {
        run_branch(body->g(), node.attribute(k).name(), operands, scope, is_first, outputs);
      } else if (node.op_type() == "Loop" || node.op_type() == "Scan") {
        outputs = run_loop(body->g(), operands, scope);
      } else {
        run_graph(body->g(), scope, {});
      }
    }
    return outputs;
  }

  void note_resize(const Operands& operands) {
    if (result_.resizes.size() == most_resizes) {
      fail("is too large to audit: it has over ", most_resizes, " calls of Resize and Upsample");
    }
    result_.resizes.push_back({path_, operands, is_idle_});
  }

  Facts apply(const Rule& rule, const Operands& operands) {
    const NodeProto& node = *operands.node;
    const Fact first = operands.has(0) ? operands.input(0) : Fact{};
    Facts outputs(std::max(node.output_size(), 1), {first.dtype});
    bool fits = true;
    try {
      if (first.shape || rule.needs_no_shape) rule.apply(operands, outputs);
    } catch (const TooLittleKnown&) {
      result_.work += thrown_work;
    } catch (const Misfit&) {
      result_.work += thrown_work;
      fits = false;
    }
    Origin origin = node.op_type() == "Constant"   ? Origin::constant
                    : node.op_type() == "Identity" ? Origin::renamed
                                                   : Origin::folded;
    const Storage storage = storage_after(operands);
    for (const auto& input : operands.inputs) {
      if (input) origin = std::max(origin, input->origin);
    }
    for (Fact& output : outputs) {
      fits = settle(output) && fits;
      output.origin = origin;
      output.storage = storage;
    }
    if (!outputs[0].values.empty()) outputs[0].factors = factors_after(operands);
    if (!fits && !is_uncertain_ && result_.misfit == nullptr) result_.misfit = &node;
    return outputs;
  }

  Facts call(const FunctionProto& function, const Operands& operands) {
    const auto is_call_of_it = [&](const Hop& hop) {
      return callee_of(*hop.node) == name_of(function);
    };
    if (std::ranges::count_if(path_, is_call_of_it) > 1) {
      fail("its function '", one_line(function.name()), "' calls itself");
    }
    Attributes attributes(operands.attributes.begin(), operands.attributes.end());
    for (const AttributeProto& fallback : function.attribute_proto()) {
      count(fallback.name());
      attributes.try_emplace(fallback.name(), &fallback);
    }
    result_.work += function.opset_import_size();
    const std::int64_t opset = opset_of(function);
    Scope scope{nullptr, opset != 0 ? opset : operands.opset, &attributes};
    declare(scope, function.value_info());
    for (int k = 0; k < function.input_size(); ++k) {
      define(scope, function.input(k), operands.has(k) ? operands.input(k) : Fact{});
      if (!operands.has(k)) scope.facts[function.input(k)].reset();
    }
    run_nodes(function.node(), scope);
    Facts outputs;
    for (const std::string& name : function.output()) {
      count(name);
      outputs.push_back(scope.find(name).value_or(Fact{}));
    }
    return outputs;
  }

  /// `outputs` becomes what the branches that may be taken have in common.
  void run_branch(const GraphProto& branch, std::string_view name, const Operands& node,
                  const Scope& scope, bool& is_first, Facts& outputs) {
    const double condition = node.has(0) ? node.scalar(0) : unknown;
    const bool is_taken = is_known(condition) && (condition != 0) == (name == "then_branch");
    const bool may_be_taken = is_taken || !is_known(condition);
    const bool was_idle = std::exchange(is_idle_, is_idle_ || !may_be_taken);
    const bool was_uncertain = std::exchange(is_uncertain_, is_uncertain_ || !is_taken);
    Facts results = run_graph(branch, scope, {});
    is_idle_ = was_idle;
    is_uncertain_ = was_uncertain;
    if (!may_be_taken) return;
    if (std::exchange(is_first, false)) outputs = results;
    results.resize(outputs.size());
    for (std::size_t k = 0; k < outputs.size(); ++k) outputs[k].widen(results[k]);
  }

  /// Runs the body until what is known of the carried values holds for every turn.
  Facts run_loop(const GraphProto& body, const Operands& node, const Scope& scope) {
    const bool is_scan = node.node->op_type() == "Scan";
    const std::size_t count = node.inputs.size();
    Facts inputs;
    for (const auto& input : node.inputs) inputs.push_back(without_values(input.value_or(Fact{})));
    // A Loop's first inputs are the turn and the condition, and a Scan's last ones are sliced.
    const std::size_t first = is_scan ? 0 : std::min<std::size_t>(2, count);
    const double sliced = is_scan ? node.integer("num_scan_inputs", 0) : 0;
    const auto end =
        count - static_cast<std::size_t>(std::clamp(sliced, 0.0, static_cast<double>(count)));
    std::fill_n(inputs.begin(), first, Fact{});
    const AttributeProto* const axes = node.attribute("scan_input_axes");
    for (std::size_t k = end; k < count; ++k) {
      std::optional<Numbers>& shape = inputs[k].shape;
      if (!shape) continue;
      const auto nth = static_cast<int>(k - end);
      std::int64_t axis = axes != nullptr && nth < axes->ints_size() ? axes->ints(nth) : 0;
      if (axis < 0) axis += std::ssize(*shape);
      if (axis >= 0 && axis < std::ssize(*shape)) shape->erase(shape->begin() + axis);
    }

    const std::size_t seen = result_.resizes.size();
    for (bool widens = true; std::exchange(widens, false);) {
      result_.resizes.resize(seen);
      result_.work += std::ssize(inputs);
      Facts outputs = run_graph(body, scope, inputs);
      outputs.resize(count);
      for (std::size_t k = first; k < end; ++k) {
        widens = inputs[k].widen(outputs[is_scan ? k : k - 1]) || widens;
      }
    }
    inputs.resize(end);
    inputs.erase(inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(first));
    return inputs;
  }

  static constexpr std::int64_t thrown_work = 10;

  const Model& model_;
  std::map<FunctionName, const FunctionProto*> functions_;
  /// The lengths that the inputs give to names such as "height".
  std::unordered_map<std::string_view, double> symbols_;
  std::vector<Hop> path_;
  bool is_idle_ = false;
  /// In a branch that may not be taken, where a misfit does no harm.
  bool is_uncertain_ = false;
  Inference result_;
};

}  // namespace

std::optional<Numbers> declared_shape(const ValueInfoProto& value) {
  if (value.type().tensor_type().shape().dim_size() > max_rank) return std::nullopt;
  const std::optional<Shape> shape = shape_of(value);
  if (!shape) return std::nullopt;
  Numbers lengths;
  // Some converters write 0 for a length that varies.
  for (const std::int64_t length : *shape) {
    lengths.push_back(length > 0 ? static_cast<double>(length) : unknown);
  }
  return lengths;
}

Inference infer(const Model& model, const InputShapes& inputs) { return Walk(model).run(inputs); }

}  // namespace halfpixel::onnx::shapes
