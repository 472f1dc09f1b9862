// Routes joined, and the points and boxes that take them.
#include "core/text.hpp"
#include "plan/mapping.hpp"
#include "plan/route_state.hpp"

namespace halfpixel {
namespace {

Route::Box clipped(Route::Box box, const Route::Box& bounds) {
  for (const int k : {0, 1, 2, 3})
    box[k] = std::max(bounds[k % 2], std::min(box[k], bounds[(k % 2) + 2]));
  return box;
}

/// A box without width or height remains, unless it lies outside.
std::optional<Route::Box> moved_box(const Route::Box& box, const Route::Box& from,
                                    const Mapping::Axes& axes, const Route::Box& to) {
  const Route::Box inside = clipped(box, from);
  for (const int k : {0, 1}) {
    const bool is_flat_inside = box[k] == box[k + 2] && inside[k] == box[k];
    const bool remains = box[k] <= box[k + 2] && (inside[k] < inside[k + 2] || is_flat_inside);
    if (!remains) return std::nullopt;
  }
  const auto [x0, y0] = axes(inside[0], inside[1]);
  const auto [x1, y1] = axes(inside[2], inside[3]);
  return clipped({std::min(x0, x1), std::min(y0, y1), std::max(x0, x1), std::max(y0, y1)}, to);
}

bool lies_within(Route::Point point, const Route::Box& box) {
  const auto [x, y] = point;
  const auto [left, top, right, bottom] = box;
  return left < right && top < bottom && x >= left && x <= right && y >= top && y <= bottom;
}

Route::Box box_between(Interval x, Interval y) {
  return {x.low, y.low, std::max(x.low, x.high), std::max(y.low, y.high)};
}

}  // namespace

Route::State compose(const Route::State& first, const Route::State& second) {
  Route::State both{first.has_depth, compose(first.mapping, second.mapping), first.input,
                    second.output};
  for (const int axis : {0, 1, 2}) {
    const Interval kept_later = second.input[first.partner(axis)].kept;
    Interval& kept = both.input[axis].kept;
    kept = kept.within(kept_later.through(along(first.mapping.inverse, axis)));

    const auto& earlier = first.output[second.partner(axis)];
    auto& [picks, content] = both.output[axis];
    content = content.within(earlier.content.through(along(second.mapping.forward, axis)));
    for (std::int32_t& pick : picks) pick = pick < 0 ? pick : earlier.picks[pick];
  }
  return both;
}

Route::Route(State state) : state_(std::make_shared<const State>(std::move(state))) {}

Route::Route(const Request& request, const Shape& input_shape, DType input_dtype)
    : Route(route_of(request, {input_dtype, input_shape})) {}

Route Route::then(const Route& next) const {
  for (const int axis : {0, 1, 2}) {
    if (state_->output_length(axis) == next.state_->input[axis].length) continue;
    fail("one route ends with a length of ", state_->output_length(axis), " along ",
         route_letters.substr(axis, 1), ", and the next starts with ",
         next.state_->input[axis].length);
  }
  return Route(compose(*state_, *next.state_));
}

Route Route::from_stored(unsigned orientation) const {
  if (orientation < 2 || orientation > 8) return *this;
  constexpr std::array degrees{0, 180, 180, 270, 90, 90, 270};
  Request turn;
  if (orientation != 2) turn.rotate = degrees[orientation - 2];
  if (orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7)
    turn.flip = Flip::horizontal;
  const auto [width, height] = input_size();
  const Shape stored = orientation < 5 ? Shape{height, width} : Shape{width, height};
  return Route(turn, stored, DType::uint8).then(*this);
}

Size Route::input_size() const { return {state_->input[0].length, state_->input[1].length}; }
Size Route::output_size() const { return {state_->output_length(0), state_->output_length(1)}; }
const Mapping& Route::mapping() const { return state_->mapping; }

Route::Box Route::kept() const {
  const auto& [x, y, z] = state_->input;
  return box_between(x.kept.within(x.length), y.kept.within(y.length));
}

Route::Box Route::content() const {
  const auto [width, height] = output_size();
  return box_between(state_->output[0].content.within(width),
                     state_->output[1].content.within(height));
}

bool Route::keeps(Point in_input) const { return lies_within(in_input, kept()); }
bool Route::shows(Point in_output) const { return lies_within(in_output, content()); }

Route::Point Route::point(Point in_input) const {
  return mapping().forward(in_input[0], in_input[1]);
}

Route::Point Route::point_back(Point in_output) const {
  return mapping().inverse(in_output[0], in_output[1]);
}

std::optional<Route::Box> Route::box(const Box& in_input) const {
  return moved_box(in_input, kept(), mapping().forward, content());
}

std::optional<Route::Box> Route::box_back(const Box& in_output) const {
  return moved_box(in_output, content(), mapping().inverse, kept());
}

}  // namespace halfpixel
