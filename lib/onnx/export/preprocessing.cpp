#include "onnx/export/preprocessing.hpp"

#include <array>

#include "onnx/arithmetic/steps.hpp"
#include "onnx/export/picture.hpp"
#include "plan/make_recipe.hpp"
#include "plan/mapping.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::graph {
namespace {

TensorType rgb_picture(Size size) { return {DType::uint8, {size.height, size.width, 3}}; }

/// A size that the pipeline takes. Pads want a small one, crops at an offset a large one, and
/// patches a multiple.
Size imagined_size(const Pipeline& pipeline) {
  constexpr auto sizes = std::to_array<Size>(
      {{503, 377}, {7, 5}, {5, 7}, {1344, 1344}, {112, 112}, {64, 64}, {8191, 8191}});
  for (const Size size : sizes) {
    try {
      make_recipe(pipeline, rgb_picture(size));
      return size;
    } catch (const Error&) {
      continue;
    }
  }
  return sizes[0];
}

const step::Resize* resampling(const step::Any& any) {
  const auto* const resize = std::get_if<step::Resize>(&any);
  return resize != nullptr && resize->resamples() ? resize : nullptr;
}

Picture input_picture(const Pipeline& pipeline, const std::string& name, std::optional<Size> size) {
  const TensorType imagined = rgb_picture(size ? *size : imagined_size(pipeline));
  // It refuses what `resize` would, in the same words.
  make_recipe(pipeline, imagined);
  const Expr pixels =
      input(name, DType::uint8, size ? imagined.shape : Shape{unknown_length, unknown_length, 3});
  Picture picture{
      Value(subject_of(pipeline, imagined)), pixels, {length_of(pixels, 1), length_of(pixels, 0)}};
  if (pipeline.has<step::Outputs>()) start_facts(picture.imagined);
  return picture;
}

/// Takes the picture through the steps. Those that need no formula for every size, because the size
/// is fixed by then or does not matter, become nodes from their recipes.
class StepWalk {
 public:
  StepWalk(const Pipeline& pipeline, const std::string& input, const ExportOptions& options,
           const Target& target)
      : pipeline_(pipeline),
        options_(options),
        target_(target),
        picture_(input_picture(pipeline, input, options.from_size)) {
    while (next_ < pipeline.steps.size()) {
      const step::Any& any = pipeline.steps[next_];
      const Lengths before = picture_.size;
      if (options.fast && resampling(any) != nullptr && add_plain(*resampling(any))) {
        imagine(next_ + 1);
      } else if (options.from_size) {
        add_recipe(end_of_run());
      } else {
        std::visit([&](const auto& kind) { add(kind); }, any);
      }
      note_facts(any, before);
    }
  }

  Preprocessing finish() && {
    Preprocessing result{{{std::string(default_output_name), picture_.pixels}},
                         picture_.coordinates.matrices(picture_.size),
                         std::move(fast_)};
    const auto named = pipeline_.all<step::Outputs>();
    if (named.empty()) return result;
    add_outputs(picture_.imagined, *named[0]);
    const Recipe& recipe = picture_.imagined.recipe;
    if (!recipe.output_name.empty()) result.outputs[0].name = recipe.output_name;
    result.outputs[0].value =
        with_leading_axes(picture_.pixels, static_cast<int>(recipe.output.shape.size()));
    for (const Constant& constant : recipe.constants) {
      const auto output = std::ranges::find(named[0]->list, constant.name, &NamedOutput::name);
      result.outputs.push_back(
          {constant.name, options_.from_size
                              ? constant_output(constant)
                              : further_output(picture_, pipeline_, *output, constant)});
    }
    return result;
  }

 private:
  /// Takes the imagined picture through the steps before `end`, and returns their recipe alone.
  const Recipe& imagine(std::size_t end) {
    Recipe& recipe = picture_.imagined.recipe;
    picture_.imagined.input_spacing = picture_.imagined.subject().spacing;
    Recipe rest(recipe.output);
    rest.white = recipe.white;
    rest.missing = recipe.missing;
    rest.layout = rest.output_layout = recipe.output_layout;
    recipe = std::move(rest);
    add_steps(picture_.imagined, pipeline_, std::exchange(next_, end), end);
    return recipe;
  }

  void add_recipe(std::size_t end) {
    const bool has_known_size = picture_.has_known_size();
    const Recipe& recipe = imagine(end);
    picture_.pixels = apply_recipe(recipe, picture_.pixels, target_);
    picture_.coordinates.move(mapping_of(recipe));
    if (has_known_size && picture_.imagined.axis_of('H') != no_axis)
      picture_.size = Lengths::of(picture_size(picture_.imagined, {}));
  }

  /// At one size, all the steps are one recipe, unless --fast may replace a resize among them.
  [[nodiscard]] std::size_t end_of_run() const {
    const std::vector<step::Any>& steps = pipeline_.steps;
    for (std::size_t k = next_; options_.fast && k < steps.size(); ++k) {
      if (std::holds_alternative<step::Tile>(steps[k])) break;
      if (k > next_ && resampling(steps[k]) != nullptr) return k;
    }
    return steps.size();
  }

  bool add_plain(const step::Resize& step) {
    Exported::FastResize& made = fast_.emplace_back();
    if (!flag_for_one_size(picture_, step).empty()) return false;
    const AnySizeResize resize = resize_of(picture_, step);
    const std::optional<PlainResize> plain = plainly_resized(resize, target_);
    if (!plain) return false;
    made = {true, plain->largest_difference, plain->differing_share};
    add_resize(picture_, resize, plain->result);
    return true;
  }

  void add(const step::Resize& step) {
    if (picture_.has_known_size() || (!step.resamples() && only_converts(step)))
      return add_recipe(next_ + 1);
    exact_resize_ = resize_of(picture_, step);
    exact_resize_->is_rounded_later = is_rounded_after(pipeline_, next_);
    add_resize(picture_, *exact_resize_, whole_result(*exact_resize_, target_));
    imagine(next_ + 1);
  }

  /// A method without a geometry may still filter.
  [[nodiscard]] bool only_converts(const step::Resize& step) const {
    Value alone(picture_.imagined.subject());
    halfpixel::add_step(alone, step);
    return std::ranges::all_of(
        alone.recipe.steps, [](const Step& each) { return std::holds_alternative<Convert>(each); });
  }

  void add(const step::Crop& crop) {
    add_step(picture_, crop, target_);
    imagine(next_ + 1);
  }

  void add(const step::Tile& /*tile*/) {
    if (!picture_.has_known_size())
      fail("--tiles is exported only for one size, which decides the grid; give --from-size");
    add_recipe(pipeline_.steps.size());
    if (const auto& facts = picture_.imagined.facts) picture_.resized = Lengths::of(facts->resized);
  }

  template <class Kind>
  void add(const Kind& kind) {
    if constexpr (requires { graph::add_step(picture_, kind); }) {
      graph::add_step(picture_, kind);
      imagine(next_ + 1);
    } else {
      add_recipe(next_ + 1);
    }
  }

  /// As `update_facts`.
  void note_facts(const step::Any& any, const Lengths& before) {
    picture_.fresh_resize = std::exchange(exact_resize_, std::nullopt);
    if (resampling(any) != nullptr) {
      picture_.resized_from = before;
      picture_.resized = picture_.size;
    } else if (!std::holds_alternative<step::Crop>(any) &&
               !std::holds_alternative<step::Mirror>(any) &&
               !std::holds_alternative<step::Turn>(any)) {
      return;
    }
    picture_.content.reset();
    if (!picture_.is_padded) picture_.content = {{0, 0}, picture_.size};
  }

  const Pipeline& pipeline_;
  const ExportOptions& options_;
  const Target& target_;
  Picture picture_;
  std::size_t next_ = 0;
  std::optional<AnySizeResize> exact_resize_;
  std::vector<Exported::FastResize> fast_;
};

}  // namespace

Preprocessing preprocessing_of(Pipeline pipeline, const std::string& input,
                               const ExportOptions& options, const Target& target) {
  if (const std::string& layout = pipeline.input.layout; !layout.empty() && layout != "HWC")
    fail("--layout ", layout, ": the graph's input is a picture in HWC");
  pipeline.input.image = true;
  return StepWalk(pipeline, input, options, target).finish();
}

}  // namespace halfpixel::graph
