#include "onnx/arithmetic/rules.hpp"
#include "profiles/torch_interpolate.hpp"

namespace halfpixel::graph {
namespace {

struct TorchResize {
  TorchInterpolate job;
  /// The height, and the width.
  std::vector<BasicTorchAxis<Int>> axes;
};

TorchResize torch_resize_of(const AnySizeResize& resize) {
  const Call& call = resize.call;
  const bool is_vision = call.profile().framework().name == "torchvision";
  const TorchInterpolate job =
      is_vision ? torchvision_interpolate_of(call) : torch_interpolate_of(call);
  if (job.mode.ends_with("area")) refuse_any_size(halfpixel::concat("torch:", job.mode));
  if (job.on_cuda) refuse_any_size("device=cuda");
  if (is_vision && !call.profile().value("blur").empty()) refuse_any_size("torchvision's blur");
  const auto axes = for_both_sides(resize, [&](std::size_t side, int position, const Int& input) {
    const Int& asked = resize.asked.at(side);
    if (is_vision) return BasicTorchAxis<Int>{position, input, asked};
    auto axis = torch_axis_of(call, position, input, asked, resize.scales.at(side));
    // At a factor of 1, the taps copy the axis.
    if (axis.factor && !job.mode.starts_with("nearest"))
      axis.factor = select(job.copies(axis), 1, *axis.factor);
    return axis;
  });
  return {job, {axes.begin(), axes.end()}};
}

HeightWidth<ResizedAxis> torch_axes(const AnySizeResize& resize) {
  const TorchResize torch = torch_resize_of(resize);
  const auto map_of = [&](const BasicTorchAxis<Int>& axis) {
    const Double step = axis.step<double>();
    return torch.job.starts_at_zero(axis.align_corners) ? ResizedAxis{axis.output, step, 0}
                                                        : half_pixel(axis.output, step);
  };
  return {map_of(torch.axes[0]), map_of(torch.axes[1])};
}

/// As `torch_byte_taps`. The weights are then given the most bits, so that the shift is fixed.
Table torch_byte_table(Table table, const Int& input) {
  Expr partial_sums = table.weights;
  if (const auto taps = table.taps().known()) {
    const Int indices = clamped(table.indices, 0, input - 1);
    std::vector<Expr> sums{entry(table.weights, 0)};
    std::vector<Expr> weights;
    for (int k = 1; k < *taps; ++k) {
      const Expr repeats = entry(indices, k) == entry(indices, k - 1);
      weights.push_back(select(repeats, 0, sums.back()));
      sums.push_back(entry(table.weights, k) + select(repeats, sums.back(), 0));
    }
    weights.push_back(sums.back());
    table.weights = stack(weights);
    partial_sums = stack(sums);
  }
  std::vector<Expr> powers;
  for (int bits = 0; bits <= torch_most_weight_bits; ++bits) powers.push_back(Double(1 << bits));
  const Double ones(vector_of(powers));
  const Expr one = largest(select(torch_weight_fits(Double(largest(partial_sums)), ones), ones, 1));
  table.weights = round(table.weights * one) / one;
  return rescaled(std::move(table), 1 << torch_most_weight_bits);
}

Samples by_torch_kernel(const TorchResize& torch, const Resizing& resizing, bool channels_last) {
  const TorchInterpolate& job = torch.job;
  const BasicTorchAxis<Int>& y = torch.axes[0];
  const BasicTorchAxis<Int>& x = torch.axes[1];
  if (job.mode.starts_with("nearest")) {
    const auto sources = [&](const BasicTorchAxis<Int>& axis) -> Int {
      return TorchTaps<float, Int>::nearest(axis, Int(range(axis.output)),
                                            job.mode == "nearest-exact", channels_last);
    };
    return resizing.picked({sources(y), sources(x)});
  }
  if (job.dtype == DType::uint8) {
    const auto [samples, down, across] =
        resizing.passes(torch_byte_table(job.taps<double>(y, channels_last), y.input),
                        torch_byte_table(job.taps<double>(x, channels_last), x.input));
    const Arithmetic arithmetic = fixed_point(torch_most_weight_bits, DType::uint8);
    return resizing.filtered(samples, across, arithmetic, down, arithmetic);
  }
  const auto [samples, down, across] =
      resizing.passes(job.taps<float>(y, channels_last), job.taps<float>(x, channels_last));
  if (channels_last && job.sums_corners() && order_shows(job.arithmetic(true), resizing.setting()))
    return joined(samples, {down, across}, {.arithmetic = job.arithmetic(true)},
                  resizing.setting());
  return resizing.filtered(samples, across, job.arithmetic(false), down, job.arithmetic(true));
}

Samples torch_resize(const AnySizeResize& resize, const Resizing& resizing) {
  const TorchResize torch = torch_resize_of(resize);
  return choose(torch.job.uses_channels_last_kernel(torch.axes),
                by_torch_kernel(torch, resizing, true), by_torch_kernel(torch, resizing, false));
}

}  // namespace

const AnySizeRule torch_rule{torch_axes, torch_resize};

}  // namespace halfpixel::graph
