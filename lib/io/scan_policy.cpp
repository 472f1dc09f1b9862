#include "io/scan_policy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/codec.hpp"
#include "profiles/origin.hpp"

namespace halfpixel::io {
namespace {

bool has_letter(std::string_view letters, char letter) {
  return letters.find(letter) != std::string_view::npos;
}

bool holds_only_scans(Format format) { return format->holds.arrays && format->holds.scans; }

/// Another layout may call the slices channels, so that they are resized one by one.
void check_layout_of_scan(const Scan& scan, std::string_view layout) {
  if (layout.find("HW") != scan.axes.find("HW"))
    fail("--layout ", layout, " contradicts the file, whose axes are ", scan.layout());
}

void check_other_axes(const Header& input, const Plan& plan) {
  const std::string& from = plan.input_layout();
  for (const char letter : std::string_view("NCT")) {
    const std::size_t before = from.find(letter);
    const std::size_t after = plan.output_layout().find(letter);
    if (before == std::string::npos || after == std::string::npos) continue;
    if (input.shape[before] != plan.output_shape()[after])
      fail("a scan's time and channels are not resized, and ", letter, " of ", from, " would be");
  }
}

/// ITK takes the qform where an sform that is not the scanner's contradicts it.
const WorldTransform* world_of_itk(const Scan& scan) {
  const WorldTransform* const world = scan.world();
  if (world == nullptr || world->space == 1 || !scan.nifti->qform) return world;
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 1e-4; };
  const WorldTransform& qform = *scan.nifti->qform;
  return std::ranges::equal(world->origin, qform.origin, is_near) ? world : &qform;
}

/// The way back from what the first steps make.
Mapping::Axes way_back_after(std::size_t steps, const Header& input, Pipeline pipeline) {
  pipeline.steps.erase(pipeline.steps.begin() + static_cast<std::ptrdiff_t>(steps),
                       pipeline.steps.end());
  if (!pipeline.groups.empty()) pipeline.groups.resize(steps);
  return cached_plan(request_of(pipeline), input.shape, input.dtype).mapping().inverse;
}

}  // namespace

std::vector<double> origin_along_axes(const Header& input) {
  const WorldTransform* const world = input.scan ? world_of_itk(*input.scan) : nullptr;
  if (world == nullptr) return {};
  std::vector<double> origin;
  for (const Triple& step : world->steps) {
    double& along = origin.emplace_back();
    if (std::ranges::count(step, 0.0) != 2) continue;
    for (std::size_t row = 0; row < 3; ++row) {
      if (step.at(row) != 0) along += world->origin.at(row) * std::copysign(1.0, step.at(row));
    }
  }
  return origin;
}

double tilt_of(const Header& input) {
  const WorldTransform* const world = input.scan ? world_of_itk(*input.scan) : nullptr;
  if (world == nullptr) return 0;
  double angle = 0;
  for (Triple step : world->steps) {
    std::ranges::sort(step, {}, [](double part) { return std::abs(part); });
    angle = std::max(angle, std::atan2(std::hypot(step[0], step[1]), std::abs(step[2])));
  }
  return angle * 180 / std::numbers::pi;
}

void follow_origin(const Header& input, Request& request) {
  if (!input.scan || input.scan->world() == nullptr) return;
  Pipeline pipeline = lower(request);
  for (std::size_t k = 0; k < pipeline.steps.size(); ++k) {
    auto* const resize = std::get_if<step::Resize>(&pipeline.steps[k]);
    if (resize == nullptr) continue;
    const std::string given = resize->like;
    if (lacks_origin(given)) {
      Header moved = input;
      if (!pipeline.input.spacing.empty()) moved.scan->restate_spacing(pipeline.input.spacing);
      if (k > 0) moved.scan->follow(way_back_after(k, input, pipeline));
      resize->like = at_origin(given, origin_along_axes(moved), pipeline.input.layout);
    }
    if (resize->resamples()) resize->like = at_tilt(resize->like, tilt_of(input));
    if (resize->like != given) request = request_of(pipeline);
  }
}

bool suit_scan(const Header& input, Format format, Pipeline& pipeline) {
  const Pipeline given = pipeline;
  std::string& layout = pipeline.input.layout;
  const std::size_t rank = input.shape.size();
  if (is_scan(input)) {
    if (layout.empty()) layout = input.scan->layout();
  } else if (input.samples == Samples::array && holds_only_scans(format) && rank >= 2 &&
             rank <= 5) {
    if (layout.empty()) layout = std::string_view("NCDHW").substr(5 - rank);
  } else {
    return false;
  }
  std::vector<int> spatial;
  for (int axis = 0; axis < std::ssize(layout); ++axis) {
    if (has_letter("DHW", layout[axis])) spatial.push_back(axis);
  }
  const bool is_one_slice =
      spatial.size() == 3 && layout.size() == rank && input.shape[spatial[0]] == 1;
  const auto name_axes = [&](std::size_t count, std::vector<int>& axes) {
    if (axes.empty() && count == spatial.size() && count < rank) axes = spatial;
  };
  for (step::Any& any : pipeline.steps) {
    if (std::holds_alternative<step::Arrange>(any)) break;
    auto* const resize = std::get_if<step::Resize>(&any);
    if (resize == nullptr) continue;
    if (auto* const listed = std::get_if<ListedLengths>(&resize->geometry))
      name_axes(listed->lengths.size(), listed->axes);
    if (auto* const listed = std::get_if<Factors>(&resize->geometry)) {
      name_axes(listed->factors.size(), listed->axes);
      if (is_one_slice && listed->factors.size() == 1 && listed->axes.empty())
        listed->axes = {spatial[1], spatial[2]};
    }
  }
  return pipeline != given;
}

void set_open_modes(Mode mode, Pipeline& pipeline) {
  for (step::Any& any : pipeline.steps) {
    auto* resize = std::get_if<step::Resize>(&any);
    if (resize != nullptr && !resize->resamples()) continue;
    if (auto* const tile = std::get_if<step::Tile>(&any)) resize = &tile->method;
    if (resize != nullptr && resize->like.empty() && !resize->native.mode &&
        !resize->native.nearest)
      resize->native.mode = mode;
  }
}

std::optional<Scan> scan_for(const Header& input, const Pipeline& pipeline, const Plan& plan,
                             Format format) {
  if (!format->holds.scans) return input.scan;
  std::string axes = plan.output_layout();
  const bool is_cut_up = pipeline.has<step::Tile>() || pipeline.has<step::Patch>();
  if (is_cut_up && holds_only_scans(format))
    fail(name_of(format), " cannot hold tiles or patches; write .npy");
  const bool is_stack = has_letter(axes, 'D') || has_letter(axes, 'T');
  const bool has_grid = input.scan || !pipeline.input.spacing.empty() || holds_only_scans(format);
  if (is_cut_up || !(is_stack || has_grid)) return std::nullopt;

  Scan scan = input.scan.value_or(Scan{});
  if (is_scan(input)) {
    check_layout_of_scan(scan, plan.input_layout());
    if (!pipeline.has<step::Recolor>()) check_other_axes(input, plan);
  }
  const bool keeps_axes = is_scan(input) && axes == plan.input_layout() &&
                          (!has_letter(axes, 'D') || axes.find('D') == scan.axes.find('D'));
  // NIfTI's readers expect a fourth axis, and a fifth only after it.
  if (axes == "CDHW" && holds_only_scans(format)) axes = "TDHW";
  std::ranges::replace(axes, 'N', 'T');
  if (!keeps_axes) scan.axes = axes;
  if (!pipeline.input.spacing.empty()) scan.restate_spacing(pipeline.input.spacing);
  if (holds_only_scans(format) && !scan.nifti) scan.place_at_origin();
  return scan;
}

void move_scan(const Mapping& mapping, Format format, Header& output,
               std::vector<std::string>& notes) {
  Scan& scan = *output.scan;
  scan.follow(mapping.inverse);
  if (!holds_only_scans(format) || (scan.moved == std::array<bool, 3>{} && !scan.swapped_xy))
    return;
  if (scan.world() == nullptr)
    notes.emplace_back("the scan has no qform or sform, so the output states only its voxel size");
  if (!std::exchange(scan.nifti->grid_extensions, {}).empty())
    output.left_behind.emplace_back("an extension that describes the old grid");
}

void move_scan_of_mask(const Mapping& mapping, Header& output) {
  if (holds_only_scans(output.format) && !(output.scan && output.scan->nifti))
    fail("has no place in the world to write to ", name_of(output.format), "; keep its own format");
  std::vector<std::string> as_for_the_picture;
  if (output.scan && output.format->holds.scans)
    move_scan(mapping, output.format, output, as_for_the_picture);
}

bool lies_apart(const Header& mask, const Header& picture) {
  const auto world_of = [](const Header& header) {
    return header.scan && header.format->holds.scans ? header.scan->world() : nullptr;
  };
  const WorldTransform* const own = world_of(mask);
  const WorldTransform* const other = world_of(picture);
  if (own == nullptr || other == nullptr) return false;
  const auto distance = [](const Triple& a, const Triple& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  };
  // Tools round a header's numbers in different ways.
  const Triple voxel = other->lengths();
  return distance(own->origin, other->origin) > std::ranges::min(voxel) / 4 ||
         std::ranges::any_of(std::array{0, 1, 2}, [&](int k) {
           return distance(own->steps[k], other->steps[k]) > voxel[k] / 100;
         });
}

}  // namespace halfpixel::io
