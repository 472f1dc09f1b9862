#include "analysis/diff/scored.hpp"

#include "analysis/measure/metrics.hpp"
#include "core/text.hpp"
#include "plan/layout.hpp"

namespace halfpixel {
namespace {

/// BT.601, from 16 to 235 where white is 255, and not rounded.
Tensor studio_luma(const View& view, std::string_view layout, double white) {
  constexpr std::array weights{65.481 / 255, 128.553 / 255, 24.966 / 255};
  Shape shape = view.shape;
  shape[layout.find('C')] = 1;
  Tensor result(DType::float32, shape);
  const Planes colours(view, layout);
  const Planes luma(result.view(), layout);
  std::array<Grid, 3> grids;
  for_each_piece(luma, [&](std::int64_t plane, const Rect& rect) {
    for (int k = 0; k < 3; ++k) colours.read((plane * colours.channels()) + k, rect, grids[k]);
    const std::int64_t stride = luma.plane(plane).strides[1] / size_of(DType::float32);
    for (std::int64_t y = 0; y < rect.height; ++y) {
      auto* to = reinterpret_cast<float*>(
          result.data() + (luma.at(plane, rect.top + y, rect.left) - result.data()));
      for (std::int64_t x = 0; x < rect.width; ++x) {
        to[x * stride] = static_cast<float>((16 * white / 255) + (weights[0] * grids[0].row(y)[x]) +
                                            (weights[1] * grids[1].row(y)[x]) +
                                            (weights[2] * grids[2].row(y)[x]));
      }
    }
  });
  return result;
}

}  // namespace

double white_level_of(const Planes& planes) {
  if (!is_float(planes.dtype())) return planes.dtype() == DType::uint16 ? 65535 : 255;
  // A network's output overshoots 1 a little.
  return finite_range(planes).highest > 2 ? 255 : 1;
}

Scored::Scored(const View& first, const View& second, const DiffOptions& options)
    : a(first), b(second), layout(likely_layout(first.shape, options.layout)) {
  if (options.crop_border < 0) fail("--crop-border cannot be negative");
  if (a.shape != b.shape) arranged = arrange_like(a, b, layout);
  if (arranged) b = arranged->b;
  is_lined_up = a.shape == b.shape;
  if (!is_lined_up) return;
  border = options.crop_border;

  for (std::size_t axis = 0; options.crop_border > 0 && axis < layout.size(); ++axis) {
    if (layout[axis] != 'H' && layout[axis] != 'W') continue;
    if (options.crop_border > (a.shape[axis] - 1) / 2) {
      fail("--crop-border ", options.crop_border, " leaves nothing of ", first.shape);
    }
    const std::int64_t length = a.shape[axis] - (2 * options.crop_border);
    a = sliced(a, axis, options.crop_border, length);
    b = sliced(b, axis, options.crop_border, length);
  }

  const Planes planes(a, layout);
  if (!options.y_channel || planes.channels() == 1) return;
  if (planes.channels() != 3 && planes.channels() != 4) {
    fail("--y-channel needs RGB or grey, but ", layout, " ", first.shape, " has ",
         planes.channels(), " channels; see --layout");
  }
  const double white = white_level_of(planes);
  luma_ = {studio_luma(a, layout, white), studio_luma(b, layout, white)};
}

}  // namespace halfpixel
