#include "engine/bands.hpp"

#include <algorithm>

#include "engine/reach.hpp"
#include "engine/views.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

/// The most bytes that a plane takes between two steps, or spread out for a joint sum.
std::int64_t largest_plane(std::span<const Step> steps, TensorType type, int axis) {
  const auto samples = [&] { return Rows{type, axis + 1}.samples(); };
  std::int64_t largest = samples() * size_of(type.dtype);
  for (const Step& step : steps) {
    type = type_after(step, type);
    std::int64_t size = size_of(type.dtype);
    if (const auto* joint = std::get_if<Joint>(&step); joint != nullptr && joint->axes.size() > 2) {
      size = joint->axes.back().taps.most_taps() *
             (joint->arithmetic.precision == Precision::float64 ? 8 : 4);
    }
    largest = std::max(largest, samples() * size);
  }
  return largest;
}

class BandedStage final : public Stage {
 public:
  BandedStage(std::vector<Band> bands, int line_axis)
      : bands_(std::move(bands)), line_axis_(line_axis) {}

  void run(const Sweep& sweep) const override {
    for (const auto& [stage, input, output] : bands_) {
      stage->run({sliced(sweep.input, line_axis_, input.begin, input.size()), nullptr,
                  sliced(sweep.output, line_axis_, output.begin, output.size()), sweep.output_skip,
                  sweep.rows});
    }
  }

  [[nodiscard]] std::int64_t rows() const override { return bands_[0].stage->rows(); }
  [[nodiscard]] bool takes_feed() const override { return false; }
  void add_names(std::vector<std::string>& names) const override {
    bands_[0].stage->add_names(names);
  }

 private:
  std::vector<Band> bands_;
  int line_axis_;
};

}  // namespace

std::vector<Band> bands_of(std::span<const Step> steps, const TensorType& input, int axis) {
  constexpr std::int64_t band_bytes = 192 * 1024;
  // Neighbouring bands read some of the same lines. Each has tables of its own.
  constexpr std::int64_t fewest_lines = 8;
  constexpr std::int64_t most_bands = 64;
  const int line_axis = axis + 1;
  if (line_axis + 1 >= std::ssize(input.shape)) return {};
  const Shape output = type_after(steps, input).shape;
  const std::int64_t lines = output[line_axis];
  const std::int64_t count = std::max<std::int64_t>(
      std::min({largest_plane(steps, input, axis) / band_bytes, lines / fewest_lines, most_bands}),
      1);
  std::vector<Band> bands;
  for (int k = 0; k < count; ++k) {
    const Span made = Share{k, static_cast<int>(count)}.of(lines);
    std::vector<Step> part(steps.begin(), steps.end());
    const std::optional<Span> read = narrow(part, line_axis, made);
    if (!read) return {};
    TensorType type = input;
    type.shape[line_axis] = read->size();
    StagePtr stage = fuse_whole_rows(part, type);
    if (!stage || stage->rows() != element_count(std::span(output).first(line_axis))) return {};
    bands.push_back({std::move(stage), *read, made});
  }
  return bands;
}

StagePtr make_banded_stage(std::span<const Step> steps, const TensorType& input, int axis) {
  // A picture's rows stay whole, so that they can come from a stream.
  if (axis + 2 >= std::ssize(input.shape) ||
      Rows{input, axis + 2}.samples() < least_vertical_samples ||
      std::ranges::all_of(steps, [&](const Step& step) { return leaves_alone(step, axis + 1); }) ||
      largest_plane(steps, input, axis) <= largest_fused_row) {
    return nullptr;
  }
  std::vector<Band> bands = bands_of(steps, input, axis);
  return bands.size() < 2 ? nullptr : std::make_unique<BandedStage>(std::move(bands), axis + 1);
}

}  // namespace halfpixel
