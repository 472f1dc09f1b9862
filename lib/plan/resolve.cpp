#include "plan/resolve.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "pipeline/ruled_box.hpp"
#include "pipeline/spacing.hpp"
#include "plan/layout.hpp"
#include "recipe/nodata.hpp"

namespace halfpixel {
namespace {

bool is_one_factor(const Factors& listed) {
  return listed.factors.size() == 1 && listed.axes.empty();
}

bool needs_layout(const step::Any& any, std::size_t rank) {
  return std::visit(Overloaded{
                        [](const step::Cast&) { return false; },
                        [](const step::Clamp&) { return false; },
                        [](const step::Retype&) { return false; },
                        [](const step::Normalize& normalize) {
                          return normalize.mean.size() > 1 || normalize.std.size() > 1;
                        },
                        [&](const step::Resize& resize) {
                          if (!resize.box.empty() || resize.rules.set_a_size()) return true;
                          if (const auto* listed = std::get_if<Factors>(&resize.geometry))
                            return is_one_factor(*listed) && rank > 1;
                          return !std::holds_alternative<SameSize>(resize.geometry) &&
                                 !std::holds_alternative<ListedLengths>(resize.geometry);
                        },
                        [](const auto&) { return true; },
                    },
                    any);
}

bool has_three_sizes(const Pipeline& pipeline) {
  return pipeline.input.spacing.size() == 3 ||
         std::ranges::any_of(pipeline.all<step::Resize>(), [](const step::Resize* resize) {
           const auto* const spacing = std::get_if<Spacing>(&resize->geometry);
           return spacing != nullptr && spacing->sizes.size() == 3;
         });
}

/// The last three axes are the volume's. Empty for a shape that cannot be one.
std::string_view volume_layout(const Shape& shape) {
  constexpr std::string_view fullest = "NCDHW";
  return shape.size() < 3 || shape.size() > 5 ? "" : fullest.substr(5 - shape.size());
}

class Resolver {
 public:
  Resolver(const step::Resize& resize, Subject subject)
      : call_{std::move(subject), resize, profile_of(resize)}, rules_(resize.rules) {
    for (const std::int64_t length : call_.input.shape) {
      call_.axes.push_back({static_cast<int>(call_.axes.size()), length, length});
      extents_.push_back(static_cast<double>(length));
    }
    std::visit([&](const auto& geometry) { set(geometry); }, resize.geometry);
    if (call_.layout.empty()) guess_layout();
    if (call_.roi.empty()) read_roi();
    if (rules_.set_a_size() || !rules_.enlarges) apply_rules();
  }

  Call call() && { return std::move(call_); }

 private:
  void set(const SameSize& /*same*/) {
    if (!rules_.set_a_size()) return;
    for (const int axis : spatial_axes()) call_.axes[axis].named = true;
    measure_region();
    for (const int axis : spatial_axes()) call_.axes[axis].output = std::llround(extents_[axis]);
  }

  void set(const ListedLengths& listed) {
    const std::vector<int> axes = name_axes(listed.axes);
    check_count("--shape", listed.lengths.size(), axes.size());
    for (std::size_t k = 0; k < axes.size(); ++k) call_.axes[axes[k]].output = listed.lengths[k];
  }

  void set(const Factors& listed) {
    const bool for_space = is_one_factor(listed) && call_.axes.size() > 1;
    const std::vector<int> axes = for_space ? spatial_axes() : name_axes(listed.axes);
    for (const int axis : axes) call_.axes[axis].named = true;
    const std::size_t count = listed.factors.size();
    if (count != 1) check_count("--scale", count, axes.size());
    // ONNX's factors are of the whole input, whatever the region.
    if (!call_.like || call_.resize.roi.empty()) measure_region();
    // With a rule of ours for the lengths, a framework is given those rather than the factor.
    call_.by_scale = rules_ == SizeRules{} && (!call_.like || call_.resize.box.empty());
    for (std::size_t k = 0; k < axes.size(); ++k) {
      CallAxis& axis = call_.axes[axes[k]];
      const double factor = listed.factors[count == 1 ? 0 : k];
      const double extent = extents_[axis.axis];
      if (factor * extent > longest_axis)
        fail("--scale ", factor, " makes an axis longer than ", longest_axis);
      axis.output = scaled_length(extent, factor, rules_.rounding);
      if (call_.by_scale) {
        axis.scale = factor * (extent / static_cast<double>(axis.input));
      } else if (axis.output == 0) {
        fail("--scale ", factor, " leaves nothing of the length ", extent);
      }
    }
  }

  /// A framework that takes factors is given the ratio of the two sizes.
  void set(const Spacing& asked) {
    if (asked.sizes.size() > std::max<std::size_t>(spatial_axes().size(), 1))
      fail("--spacing has ", asked.sizes.size(), " sizes, but the layout is ", call_.layout);
    const std::vector<double> sizes = spacing_by_axis(asked.sizes, call_.layout);
    measure_region();
    call_.by_scale =
        !call_.like || (!rules_.rounding && call_.resize.box.empty() && call_.resize.roi.empty());
    for (CallAxis& axis : call_.axes) {
      const double size = sizes[axis.axis];
      if (size == 0) continue;
      const double from = call_.spacing.empty() ? 0 : call_.spacing[axis.axis];
      if (from == 0) {
        fail("--spacing needs the input's voxel size, which is not known along ",
             call_.layout[axis.axis], "; give it with --from-spacing X,Y,Z");
      }
      // Files hold sizes in float32, so 0.8 there is not quite 0.8.
      const bool is_same = call_.like ? size == from : std::abs((size / from) - 1) < 0x1p-23;
      const double factor = is_same ? 1 : from / size;
      const double extent = extents_[axis.axis];
      if (!(factor * extent <= longest_axis))
        fail("--spacing ", size, " makes an axis longer than ", longest_axis);
      axis.named = true;
      axis.spacing = is_same ? 0 : size;
      axis.output = std::max<std::int64_t>(scaled_length(extent, factor, rules_.rounding), 1);
      if (call_.by_scale) axis.scale = factor * (extent / static_cast<double>(axis.input));
    }
  }

  template <class Rule>
  void set(const Rule& rule) {
    CallAxis& width = call_.axes[call_.axis_of('W')];
    width.named = true;
    if (call_.axis_of('H') == no_axis) {
      const auto* const given = std::get_if<GivenSize>(&call_.resize.geometry);
      if (given == nullptr || given->size.height != 0)
        fail("the layout ", call_.layout, " has no height; give --size Wx, --shape or --scale");
      width.output = given->size.width;
      return;
    }
    CallAxis& height = call_.axes[call_.axis_of('H')];
    height.named = true;
    if (const Geometry& geometry = call_.resize.geometry; picks_box(geometry))
      call_.resize.box = box_picked_by(geometry, {extents_[width.axis], extents_[height.axis]});
    measure_region();
    const Size size = rule.size_for({extents_[width.axis], extents_[height.axis]}, rules_.rounding);
    for (const std::int64_t length : {size.width, size.height}) check_length("the output", length);
    width.output = size.width;
    height.output = size.height;
    if constexpr (std::is_same_v<Rule, Ruled>) {
      const auto factor = rule.rule.factor({width.input, height.input});
      const step::Resize& resize = call_.resize;
      call_.by_scale = factor && rules_ == SizeRules{} && resize.box.empty() && resize.roi.empty();
      if (call_.by_scale) width.scale = height.scale = *factor;
    }
    if constexpr (std::is_same_v<Rule, Bounds>) {
      if (rules_ == SizeRules{}) call_.bounds = rule;
    }
  }

  [[nodiscard]] std::vector<int> spatial_axes() const {
    std::vector<int> axes;
    for (const CallAxis& axis : call_.axes) {
      if (call_.is_spatial(axis.axis)) axes.push_back(axis.axis);
    }
    return axes;
  }

  /// The axes that a list of lengths or factors belongs to.
  std::vector<int> name_axes(const std::vector<int>& given) {
    const Shape& shape = call_.input.shape;
    const int rank = static_cast<int>(shape.size());
    for (const int axis : given) {
      if (axis < -rank || axis >= rank) fail("--axes: the shape ", shape, " has no axis ", axis);
      const int position = axis < 0 ? axis + rank : axis;
      if (std::ranges::count(call_.listed_axes, position) != 0)
        fail("--axes names axis ", position, " twice");
      call_.listed_axes.push_back(position);
    }
    std::vector<int> axes = call_.listed_axes;
    for (int axis = 0; given.empty() && axis < rank; ++axis) axes.push_back(axis);
    for (const int axis : axes) call_.axes[axis].named = true;
    return axes;
  }

  void check_count(std::string_view flag, std::size_t values, std::size_t axes) const {
    if (values == axes) return;
    fail(flag, " has ", values, " values for ", axes,
         call_.listed_axes.empty() ? concat(" axes of ", call_.input.shape, "; --axes picks some")
                                   : " --axes");
  }

  void guess_layout() {
    std::vector<int> changing;
    for (const CallAxis& axis : call_.axes) {
      if (axis.changes()) changing.push_back(axis.axis);
    }
    call_.layout = layout_keeping(call_.input.shape, changing);
    const auto* const listed = std::get_if<Factors>(&call_.resize.geometry);
    call_.guesses_layout = listed != nullptr
                               ? listed->factors.size() > 1
                               : std::holds_alternative<ListedLengths>(call_.resize.geometry);
  }

  /// `--roi` covers the named axes, every axis or the spatial ones.
  bool try_roi() {
    const std::vector<double>& ends = call_.resize.roi;
    std::vector<int> every;
    std::vector<int> named = call_.listed_axes;
    for (const CallAxis& axis : call_.axes) {
      every.push_back(axis.axis);
      if (call_.listed_axes.empty() && axis.named) named.push_back(axis.axis);
    }
    for (const auto& covered : {named, every, spatial_axes()}) {
      if (2 * covered.size() != ends.size()) continue;
      for (std::size_t k = 0; k < covered.size(); ++k)
        call_.roi.push_back({covered[k], ends[k], ends[k + covered.size()]});
      return true;
    }
    return ends.empty();
  }

  void read_roi() {
    if (try_roi()) return;
    fail("--roi has ", call_.resize.roi.size(),
         " values; give a start for each resized axis, then the ends");
  }

  /// Rules that keep the aspect ratio keep that of the region. An empty one is refused later.
  void measure_region() {
    const auto set_extent = [&](int axis, double extent) {
      if (axis != no_axis && std::abs(extent) > 0) extents_[axis] = std::abs(extent);
    };
    if (const std::vector<double>& box = call_.resize.box; !box.empty()) {
      set_extent(call_.axis_of('W'), box[2] - box[0]);
      set_extent(call_.axis_of('H'), box[3] - box[1]);
    }
    try_roi();
    for (const auto& [axis, start, end] : call_.roi) {
      // Shares such as 0.1 to 0.7 of 100 should give 60, and not a little less.
      const double extent = (end - start) * extents_[axis];
      set_extent(axis, std::abs(extent - std::rint(extent)) < 1e-9 ? std::rint(extent) : extent);
    }
  }

  void apply_rules() {
    std::vector<int> axes = spatial_axes();
    for (int axis = 0; call_.layout.empty() && axis < std::ssize(call_.axes); ++axis)
      axes.push_back(axis);
    std::erase_if(axes, [&](int axis) { return !call_.axes[axis].named; });
    Shape lengths;
    std::vector<double> from;
    for (const int axis : axes) {
      lengths.push_back(call_.axes[axis].output);
      from.push_back(extents_[axis]);
    }
    rules_.apply(lengths, from);
    for (std::size_t k = 0; k < axes.size(); ++k) {
      check_length("the output", lengths[k]);
      call_.axes[axes[k]].output = lengths[k];
    }
  }

  Call call_;
  const SizeRules& rules_;
  /// Of the region on each axis, in pixels.
  std::vector<double> extents_;
};

}  // namespace

Subject subject_of(const Pipeline& pipeline, const TensorType& input) {
  const Shape& shape = input.shape;
  if (shape.empty() || shape.size() > max_rank) {
    fail("the input has ", shape.size(), " axes; 1 to ", max_rank, " can be resized");
  }
  if (element_count(shape) == 0) fail("the input is empty: its shape is ", shape);
  for (const std::int64_t length : shape) check_length("the input", length);

  const Pipeline::Input& said = pipeline.input;
  Subject subject{input, {}, said.image, said.bands, said.labels};
  if (said.nodata) subject.missing = marker_in(input.dtype, said.nodata->value);
  const auto needs_it = [&](const step::Any& any) { return needs_layout(any, shape.size()); };
  if (said.layout.empty() && !said.image && said.spacing.empty() &&
      std::ranges::none_of(pipeline.steps, needs_it))
    return subject;
  Conventions conventions;
  for (const step::Resize* resize : pipeline.all<step::Resize>()) {
    if (resize->like.empty() || !said.layout.empty() || said.image) continue;
    conventions = profile_of(*resize)->conventions();
    break;
  }
  const bool is_volume = said.layout.empty() && !said.image && has_three_sizes(pipeline);
  subject.layout = layout_of(shape, is_volume ? volume_layout(shape) : said.layout, said.image,
                             conventions.layouts);
  if (!said.spacing.empty()) subject.spacing = spacing_by_axis(said.spacing, subject.layout);
  return subject;
}

std::optional<Profile> profile_of(const step::Resize& resize) {
  if (resize.like.empty()) return std::nullopt;
  try {
    Profile profile(resize.like);
    const Framework& framework = profile.framework();
    if (!resize.roi.empty() && !framework.takes_roi) fail(framework.name, " has no --roi");
    if (!resize.box.empty() && !framework.takes_box) fail(framework.name, " has no --box");
    if (picks_box(resize.geometry) && !framework.takes_box)
      fail(framework.name, " has no --box, which this --size-rule needs");
    return profile;
  } catch (const Error& error) {
    fail("--like: ", error.what());
  }
}

Call resolve(const step::Resize& resize, Subject subject) {
  return Resolver(resize, std::move(subject)).call();
}

Call resolve(const Request& request, const TensorType& input) {
  const Pipeline pipeline = lower(request);
  const auto resizes = pipeline.all<step::Resize>();
  return resolve(resizes.empty() ? step::Resize{} : *resizes[0], subject_of(pipeline, input));
}

}  // namespace halfpixel
