#include "analysis/compare/live.hpp"

#include "plan/resolve.hpp"

namespace halfpixel::compare {

PictureCall picture_call(const Request& request, const View& input) {
  const Call call = resolve(request, {input.dtype, input.shape});
  if (call.missing) fail("the linked OpenCV cannot leave out --nodata");
  const auto [height, width, channel_axis, channels] = call.plane();
  PictureCall result{.height_axis = height.axis,
                     .width_axis = width.axis,
                     .width_scale = width.scale,
                     .height_scale = height.scale,
                     .mode = call.profile().mode()};
  if (channel_axis != no_axis) result.channel_axis = channel_axis;
  if (!call.by_scale) result.size = {width.output, height.output};
  return result;
}

}  // namespace halfpixel::compare
