#include "profiles/call.hpp"

#include <algorithm>

namespace halfpixel {

bool Subject::is_spatial(int axis) const {
  return !layout.empty() && std::string_view("DHW").find(layout[axis]) != std::string::npos;
}

std::int64_t Subject::channels() const {
  return axis_of('C') == no_axis ? 1 : input.shape[axis_of('C')];
}

bool Subject::may_have_alpha() const { return !bands && (channels() == 2 || channels() == 4); }

std::vector<double> Subject::fill_of(const std::vector<double>& given) const {
  if (given.empty()) return {missing.value_or(0)};
  if (given.size() != 1 && std::ssize(given) != channels()) {
    fail("--fill has ", given.size(), " values for ", channels(), " channels");
  }
  return given;
}

std::vector<CallAxis> Call::spatial() const {
  if (layout.empty()) {
    refuse("resizes only the spatial axes of a known layout, and ", input.shape,
           " with this geometry fits none");
  }
  std::vector<CallAxis> result;
  for (const CallAxis& axis : axes) {
    if (is_spatial(axis.axis)) {
      result.push_back(axis);
    } else if (axis.changes()) {
      refuse("cannot resize the ", layout[axis.axis], " axis of ", layout);
    }
  }
  return result;
}

Plane Call::plane() const {
  const std::vector<CallAxis> resized = spatial();
  if (resized.size() < 2 || (resized.size() == 3 && resized[0].changes())) {
    refuse("resizes only height and width, and the layout is ", layout);
  }
  return {axes[axis_of('H')], axes[axis_of('W')], axis_of('C'), channels()};
}

void Call::require_dtype(std::initializer_list<DType> taken) const {
  if (std::ranges::find(taken, input.dtype) != taken.end()) return;
  refuse(profile().mode(), profile().mode().empty() ? "" : " ", "takes ", join(taken, ", "),
         ", not ", input.dtype, "; --cast changes the type first");
}

}  // namespace halfpixel
