#include "onnx/audit/repair.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "onnx/arithmetic/resize.hpp"
#include "onnx/arithmetic/steps.hpp"
#include "onnx/audit/findings.hpp"
#include "onnx/audit/sweep.hpp"
#include "onnx/audit/variants.hpp"
#include "onnx/graph/protos.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::onnx::auditing {
namespace {

using Kind = Audit::Repair::Kind;

/// Past this sum of lengths, only the plainest variants are tried.
constexpr double most_varied_lengths = 1 << 15;

/// The operators of a subgraph that older opsets have in the same form, and since when.
constexpr auto old_operators = std::to_array<std::pair<std::string_view, int>>({
    {"Add", 7},       {"Sub", 7},      {"Mul", 7},       {"Div", 7},       {"Gather", 7},
    {"MatMul", 7},    {"Concat", 7},   {"Transpose", 7}, {"Reshape", 7},   {"Identity", 7},
    {"Cast", 7},      {"Floor", 7},    {"Shape", 7},     {"Unsqueeze", 7}, {"Squeeze", 7},
    {"ReduceSum", 7}, {"Constant", 7}, {"Ceil", 7},      {"Min", 8},       {"Max", 8},
    {"Less", 9},      {"Where", 9},    {"Slice", 10},
});

/// Before opset 11 a Clip's bounds are attributes. `nodes` holds the Constants that they come from.
void make_bounds_attributes(NodeProto& clip, const std::vector<NodeProto>& nodes) {
  for (const NodeProto& node : nodes) {
    if (node.output(0) != clip.input(1) && node.output(0) != clip.input(2)) continue;
    const Tensor bound = Model().values_of(node.attribute(0).t()).value();
    set_attribute(clip, node.output(0) == clip.input(1) ? "min" : "max",
                  static_cast<float>(bound.at(0)));
  }
  clip.mutable_input()->DeleteSubrange(1, 2);
}

void narrow_sums(Step& step) {
  Filter* const filter = std::get_if<Filter>(&step);
  if (filter == nullptr || filter->arithmetic.precision != Precision::float64) return;
  Store store = filter->arithmetic.store;
  if (store.dtype == DType::float64) store.dtype = DType::float32;
  filter->arithmetic = {Precision::float32, Sum::plain, store};
}

/// Constant scales or sizes in the place of a node's own. An unknown size is the input's length.
struct NewLengths {
  Numbers scales;
  Numbers sizes;

  [[nodiscard]] Resizing applied_to(const Resizing& call) const {
    if (!scales.empty()) return call.with_scales(scales);
    if (sizes.empty()) return call;
    Resizing changed = call.with_sizes(sizes);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      if (shapes::is_known(sizes[axis])) continue;
      changed.sizes[axis] = call.input[axis];
      changed.surroundings.origin = shapes::Origin::computed;
    }
    return changed;
  }
};

class Repairer {
 public:
  Repairer(const Site& site, Runtimes runtimes, std::string prefix)
      : site_(site),
        known_(site.known),
        node_(*site.path.back().node),
        runtimes_(std::move(runtimes)),
        prefix_(std::move(prefix)) {
    // What the model means must not change, whichever runtimes are named.
    runtimes_.insert(runtimes_.begin(), all_runtimes().data());
    target_ = {static_cast<int>(std::clamp<std::int64_t>(known_.opset, graph::oldest_opset, 100)),
               {}};
    for (const Runtime* runtime : runtimes_) {
      std::ranges::copy(runtime->operators, std::back_inserter(target_.runtimes));
    }
    // What keeps OpenVINO's last bits exact needs newer operators, and a repair can do without it.
    if (known_.opset < graph::oldest_opset) target_.runtimes = {graph::Runtime::opencv_dnn};
    add_judges(site.samples);
    samples_ = judges_.size();
    if (!has_one_size()) add_judges(sweep_of(known_));
  }

  Replacement run() {
    if (samples_ == 0) fail("there is no reference to follow");
    if (node_.output().empty()) fail("it has no output");
    if (std::ranges::count(site_.path, shapes::Hop::by_reference, &shapes::Hop::attribute) != 0) {
      fail("it lies in a graph that is passed to a function");
    }
    // Other nodes may use the same lengths, and would no longer fit a node that had other ones.
    for (const Resizing& call : site_.samples) {
      if (call.recounted() == call) continue;
      fail("its sizes come from other nodes; an export at a fixed size has PyTorch's");
    }
    const std::vector<NewLengths> choices = lengths_to_try();
    std::vector<Attributes> variants = variants_of(known_);
    if (lengths_of(judges_[0].node()) > most_varied_lengths) variants.resize(1);
    for (const NewLengths& lengths : choices) {
      for (const Attributes& attributes : variants) {
        if (is_right(attributes, lengths)) return rewritten(attributes, lengths);
      }
    }
    if (site_.is_guessed) fail("no attributes are right, and its input's type is unknown");
    const std::vector<NodeProto> nodes =
        has_one_size() ? at_one_size() : nodes_for({node_.output(0), at_any_size()});
    return {{Kind::subgraph, concat("an exact subgraph of ", nodes.size(), " nodes",
                                    has_one_size() ? "" : ", for any size")},
            nodes};
  }

 private:
  [[nodiscard]] bool has_one_size() const { return site_.swept.empty(); }

  void add_judges(const std::vector<Resizing>& calls) {
    for (const Resizing& call : calls) {
      try {
        if (is_within_limits(call)) judges_.emplace_back(call);
      } catch (const Error&) {
        continue;
      }
    }
  }

  /// The reference's factors, for every axis. Empty if it has none, or they vary.
  [[nodiscard]] Numbers factors() const {
    if (!known_.original) return shapes::are_known(known_.scales) ? known_.all_scales() : Numbers{};
    Numbers scales = known_.original->scales;
    if (!scales.empty()) scales.insert(scales.begin(), {1, 1});
    return scales;
  }

  /// The node's own come first.
  [[nodiscard]] std::vector<NewLengths> lengths_to_try() const {
    std::vector<NewLengths> choices(1);
    if (known_.opset < graph::oldest_opset) return choices;
    if (Numbers scales = factors(); !scales.empty()) {
      for (double& scale : scales) scale = static_cast<float>(scale);
      choices.push_back({.scales = scales});
    }
    Numbers sizes = known_.output();
    const Shape& output = judges_[0].reference().recipe().output.shape;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      if (has_one_size() && shapes::is_known(known_.input[axis])) {
        sizes[axis] = static_cast<double>(output[axis]);
      }
      if (!shapes::is_known(sizes[axis]) && known_.is_spatial(axis)) return choices;
    }
    if (!site_.is_guessed) choices.push_back({.sizes = sizes});
    return choices;
  }

  /// At sizes that the model was not seen to have, a refusal will do: it is not silent.
  [[nodiscard]] bool is_right(const Attributes& attributes, const NewLengths& lengths) const {
    for (std::size_t k = 0; k < judges_.size(); ++k) {
      const Resizing own = with_attributes(judges_[k].node(), attributes);
      Resizing variant = lengths.applied_to(own);
      variant.surroundings.states_mode = true;
      if (variant.attributes.axes != own.attributes.axes && !variant.roi.empty()) return false;
      for (const Runtime* runtime : runtimes_) {
        const Outcome outcome = judges_[k].on(*runtime, variant);
        const bool is_refused = outcome.finding.verdict == Audit::Verdict::unsupported;
        if (!needs_no_repair(outcome, site_) && (!is_refused || k < samples_)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] graph::Expr input() const {
    return graph::input(node_.input(0), known_.dtype, shape_from(known_.input));
  }

  [[nodiscard]] std::vector<NodeProto> nodes_for(const graph::Output& output) const {
    std::vector<NodeProto> nodes = graph::nodes_of({&output, 1}, target_, prefix_);
    for (NodeProto& node : nodes) {
      if (known_.opset < graph::oldest_opset && node.op_type() == "Clip") {
        make_bounds_attributes(node, nodes);
        continue;
      }
      const auto is_it = [&](const auto& old) {
        return old.first == node.op_type() && old.second <= known_.opset;
      };
      if (known_.opset < graph::oldest_opset && std::ranges::none_of(old_operators, is_it)) {
        fail("the subgraph needs opset ", graph::oldest_opset, " for its ", node.op_type());
      }
    }
    return nodes;
  }

  [[nodiscard]] Replacement rewritten(const Attributes& attributes,
                                      const NewLengths& lengths) const {
    NodeProto node = node_;
    std::vector<std::string> changes;
    if (!known_.surroundings.states_mode) {
      set_attribute(node, "mode", attributes.mode);
      changes.push_back("mode=" + attributes.mode);
    }
    for (const auto& [name, from, to] : changes_between(known_.attributes, attributes)) {
      AttributeValue value = to;
      if (to == "0" || to == "1") value = parse_integer(to);
      if (name == "cubic_coeff_a") value = attributes.cubic_a;
      set_attribute(node, std::string(name), value);
      changes.push_back(concat(name, "=", to));
    }
    std::vector<NodeProto> nodes;
    if (!lengths.scales.empty() || !lengths.sizes.empty()) {
      nodes = give_lengths(node, lengths, attributes.coordinates == "tf_crop_and_resize");
      changes.push_back(lengths.sizes.empty() ? "scales in place of its own lengths"
                                              : concat("sizes ", shape_from(lengths.sizes)));
    }
    nodes.push_back(std::move(node));
    return {{Kind::attributes, join(changes, ", ")}, std::move(nodes)};
  }

  /// Returns the nodes that the new inputs come from.
  std::vector<NodeProto> give_lengths(NodeProto& node, const NewLengths& lengths,
                                      bool crops) const {
    remove_attribute(node, "axes");
    remove_attribute(node, "keep_aspect_ratio_policy");
    const auto rank = std::ssize(known_.input);
    std::vector<graph::Expr> sizes = input().lengths();
    for (std::size_t axis = 0; axis < lengths.sizes.size(); ++axis) {
      const double length = lengths.sizes[axis];
      if (shapes::is_known(length)) sizes[axis] = graph::scalar(DType::int64, length);
    }
    const bool by_sizes = !lengths.sizes.empty();
    const std::string name = prefix_ + (by_sizes ? "sizes" : "scales");
    std::vector<NodeProto> nodes =
        nodes_for({name, by_sizes ? graph::vector_of(sizes)
                                  : graph::constant(DType::float32, {rank}, lengths.scales)});
    // OpenCV takes a Constant for what it is only if no Identity follows.
    if (nodes.size() == 2 && nodes[1].op_type() == "Identity") {
      nodes[0].set_output(0, name);
      nodes.pop_back();
    }
    // Before opset 13 no input may be left out.
    const std::string none = known_.opset < 13 ? prefix_ + "none" : "";
    if (!none.empty()) {
      NodeProto& empty = nodes.emplace_back();
      empty.set_op_type("Constant");
      empty.set_name(none);
      empty.add_output(none);
      set_attribute(empty, "value", tensor_proto(Tensor(DType::float32, {0}).view()));
    }
    const std::string roi = crops ? node_.input(1) : none;
    node.mutable_input()->DeleteSubrange(1, node.input_size() - 1);
    node.add_input(roi);
    if (by_sizes) node.add_input(none);
    node.add_input(name);
    return nodes;
  }

  [[nodiscard]] std::vector<NodeProto> at_one_size() const {
    Recipe recipe = judges_[0].reference().recipe();
    // OpenVINO has no float64, and without it an integer is at most a level off.
    if (std::ranges::count(target_.runtimes, graph::Runtime::openvino) != 0 &&
        size_of(known_.dtype) <= 2) {
      for (Step& step : recipe.steps) narrow_sums(step);
    }
    return nodes_for({node_.output(0), graph::apply_recipe(recipe, input(), target_)});
  }

  /// PyTorch's rules hold at any size, and most nodes compute one of them.
  [[nodiscard]] Request as_torch_call() const {
    const Numbers scales = factors();
    Original call{.scales = scales.empty() ? scales : Numbers(scales.begin() + 2, scales.end())};
    std::vector<std::string> profiles{"torch:nearest", "torch:nearest-exact"};
    for (const std::string mode : {"torch:bilinear", "torch:bicubic"}) {
      for (const char* keys : {"", ",align_corners=true", ",antialias=true"}) {
        profiles.push_back(mode + keys);
      }
    }
    if (known_.original) profiles = {known_.original->profile};
    for (const std::string& profile : profiles) {
      call.profile = profile;
      const auto agrees = [&](const Judge& judge) {
        return judge.of(request_of(judge.node(), call)).is_right();
      };
      if (std::ranges::all_of(judges_, agrees)) return request_of(judges_[0].node(), call);
    }
    fail("there is no exact subgraph of it for any size");
  }

  [[nodiscard]] graph::Expr at_any_size() const {
    const bool has_sizes = !known_.sizes.empty() && known_.attributes.axes.empty() &&
                           known_.attributes.aspect_policy == "stretch";
    const Numbers scales = factors();
    if (known_.input.size() != 4 || known_.is_spatial(0) || known_.is_spatial(1) ||
        (scales.empty() && !has_sizes)) {
      fail("there is no exact subgraph of it for any size");
    }
    const Resizing& example = judges_[0].node();
    graph::AnySizeResize resize{
        resolve(as_torch_call(), {example.dtype, shape_from(example.input)}), input()};
    for (int k = 0; k < 2; ++k) {
      if (!scales.empty()) {
        resize.scales.at(k) = scales[k + 2];
      } else if (shapes::is_known(known_.sizes[k + 2])) {
        resize.asked.at(k) = known_.sizes[k + 2];
      } else {
        const graph::Expr sizes = graph::input(node_.input(3), DType::int64, {4});
        resize.asked.at(k) =
            graph::Int(graph::gather(sizes, 0, graph::scalar(DType::int64, k + 2)));
      }
    }
    const auto [height, width] = graph::axes_of(resize);
    return graph::resized(resize, {{{0, height.output}, {0, width.output}}}, target_);
  }

  const Site& site_;
  const Resizing& known_;
  const NodeProto& node_;
  Runtimes runtimes_;
  std::string prefix_;
  graph::Target target_;
  /// For the site's samples, and then for further sizes.
  std::deque<Judge> judges_;
  std::size_t samples_ = 0;
};

}  // namespace

Replacement replacement_for(const Site& site, Runtimes runtimes, const std::string& prefix) {
  try {
    return Repairer(site, std::move(runtimes), prefix).run();
  } catch (const Error& error) {
    // Export's advice names a flag that audit does not have.
    const std::string reason = error.what();
    return {{Kind::failed, reason.substr(0, reason.find("; give --from-size"))}};
  }
}

}  // namespace halfpixel::onnx::auditing
