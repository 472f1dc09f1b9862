#include "analysis/measure/imagined_input.hpp"

#include <algorithm>

#include "analysis/measure/methods.hpp"
#include "analysis/measure/sweep.hpp"

namespace halfpixel::diagnosis {

Shape imagined_shape(Size size, DType dtype, const std::string& layout,
                     std::span<const Request> requests) {
  const Shape color = Form{layout.empty() ? "HWC" : layout}.shape_of(size);
  const auto takes_it = [&](const Request& request) {
    return try_recipe(request, {dtype, color}).has_value();
  };
  return std::ranges::all_of(requests, takes_it)
             ? color
             : Form{layout.empty() ? "HW" : layout, false, 1}.shape_of(size);
}

}  // namespace halfpixel::diagnosis
