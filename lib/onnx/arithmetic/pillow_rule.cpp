#include "onnx/arithmetic/rules.hpp"
#include "onnx/graph/lowering.hpp"
#include "profiles/pillow_taps.hpp"

namespace halfpixel::graph {
namespace {

using PillowSpan = pillow::BasicSpan<Int>;

HeightWidth<PillowSpan> pillow_spans(const AnySizeResize& resize) {
  if (!resize.call.profile().value("reducing_gap").empty())
    refuse_any_size("Pillow's reducing_gap");
  return for_both_sides(resize, [&](std::size_t side, int axis, const Int& input) {
    const Int output = resize.call.by_scale ? pillow::scaled_length(input, resize.scales.at(side))
                                            : resize.asked.at(side);
    return PillowSpan{axis, input, output, 0, input};
  });
}

HeightWidth<ResizedAxis> pillow_axes(const AnySizeResize& resize) {
  const auto [y, x] = pillow_spans(resize);
  return {half_pixel(y.output, y.step()), half_pixel(x.output, x.step())};
}

Samples pillow_resize(const AnySizeResize& resize, const Resizing& resizing) {
  const Profile& profile = resize.call.profile();
  const auto [y, x] = pillow_spans(resize);
  const bool has_ties = profile.mode() == "nearest" || profile.mode() == "box";
  if (has_ties && !resizing.setting().target.has_float64())
    refuse_float64_ties(halfpixel::concat("pillow:", profile.mode()));
  if (profile.mode() == "nearest") {
    const auto sources = [](const PillowSpan& span) -> Int {
      return accumulated(span.first_centre(), span.float_step(), span.output);
    };
    return resizing.picked({sources(y), sources(x)});
  }
  const DType dtype = resize.call.input.dtype;
  const auto& kernel = pillow::kernel_of<Int, Table>(profile.mode());
  const auto table_of = [&](const PillowSpan& span) {
    Table table = kernel.taps(span, kernel.support);
    // Pillow skips an axis that keeps its length, where these would sharpen it.
    if (profile.mode().starts_with("mks")) {
      const Double copy = table.indices == Int(range(span.output));
      table.weights = select(span.is_unchanged(), copy, table.weights);
    }
    if (dtype != DType::uint8) return table;
    return quantized(std::move(table), pillow::weight_bits, Rounding::half_away);
  };
  const auto [samples, down, across] = resizing.passes(table_of(y), table_of(x));
  const Arithmetic arithmetic = pillow::arithmetic_for(dtype);
  const Bool is_tall = pillow::takes_height_first(x, y, profile.value("version") == "12");
  const Samples tall = resizing.filtered(samples, down, arithmetic, across, arithmetic);
  const Samples wide = resizing.filtered(samples, across, arithmetic, down, arithmetic);
  // With an If here, OpenCV crashes or gives wrong values once it has run another size.
  if (resizing.setting().target.has(Runtime::opencv_dnn))
    return tall.with(select(is_tall, tall.values, wide.values));
  return choose(is_tall, tall, wide);
}

}  // namespace

const AnySizeRule pillow_rule{pillow_axes, pillow_resize};

}  // namespace halfpixel::graph
