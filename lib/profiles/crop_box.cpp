#include "profiles/crop_box.hpp"

#include <algorithm>
#include <cmath>

namespace halfpixel {

std::vector<RoiAxis> crop_box(const Call& call) {
  const Plane plane = call.plane();
  std::vector<RoiAxis> box{{plane.height.axis}, {plane.width.axis}};
  for (const RoiAxis& roi : call.roi) {
    // Coordinates become indices, which must not overflow.
    if (std::max(std::abs(roi.start), std::abs(roi.end)) > 1e6) {
      fail("--roi lies far outside the image, which spans 0 to 1");
    }
    const auto side = std::ranges::find(box, roi.axis, &RoiAxis::axis);
    if (side != box.end()) {
      *side = roi;
    } else if (roi.start != 0 || roi.end != 1) {
      call.refuse("crops only height and width");
    }
  }
  return box;
}

std::string box_code(const std::vector<RoiAxis>& box) {
  std::vector<std::string> ends;
  for (const double end : {box[0].start, box[1].start, box[0].end, box[1].end}) {
    ends.push_back(to_text(end));
    if (ends.back().find_first_of(".e") == std::string::npos) ends.back() += ".0";
  }
  return concat("[", join(ends, ", "), "]");
}

float crop_fill(const Call& call) {
  if (call.fill().size() != 1) call.refuse("extrapolates with one --fill value for all channels");
  return static_cast<float>(call.fill()[0]);
}

void add_extrapolation(Recipe& recipe, const CallAxis& axis, std::span<const float> coordinates,
                       float fill) {
  Gather gather{axis.axis, {}, {fill}};
  for (std::int32_t i = 0; const float source : coordinates) {
    const bool inside = source >= 0 && source <= static_cast<float>(axis.input - 1);
    gather.indices.push_back(inside ? i : Gather::outside);
    ++i;
  }
  if (std::ranges::count(gather.indices, Gather::outside) != 0) recipe.add(std::move(gather));
}

}  // namespace halfpixel
