// The steps that cut a picture up: into tiles, each of which goes through the later steps, and into
// patches.
#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "plan/value.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

void check_picture(const Value& value, std::string_view flag) {
  const std::string& layout = value.recipe.output_layout;
  if (layout != "HWC" && layout != "CHW" && layout != "HW") {
    fail("--", flag, " cuts one picture in HWC, CHW or HW, and the layout is ", layout);
  }
}

/// A value with no steps yet, for a part of `whole`'s picture.
Value part_of(const Value& whole, Size size) {
  Subject subject = whole.subject();
  subject.input.shape[subject.axis_of('W')] = size.width;
  subject.input.shape[subject.axis_of('H')] = size.height;
  Value part(std::move(subject));
  part.recipe.white = whole.recipe.white;
  part.range = whole.range;
  part.black_share = whole.black_share;
  part.is_bgr = whole.is_bgr;
  part.is_rounded_later = whole.is_rounded_later;
  start_facts(part);
  return part;
}

/// The picture at another size, or as it is.
Value resized(const Value& value, const step::Tile& tile, Size size) {
  const Size from = picture_size(value, step::Tile::flag);
  Value result = part_of(value, from);
  if (size == from) return result;
  step::Resize resize = tile.method;
  resize.geometry = GivenSize{size};
  add_step(result, resize);
  update_facts(result, resize);
  return result;
}

Value posed(Value value, const Pose& pose) {
  if (pose.flip) add_step(value, step::Mirror{*pose.flip});
  if (pose.quarters != 0) {
    const step::Turn turn{pose.quarters};
    add_step(value, turn);
    update_facts(value, turn);
  }
  return value;
}

/// Gathers the pieces of a Stack. Tiles of one size and pose share a recipe.
class Stacker {
 public:
  Stacker(const Value& canvas, const std::function<void(Value&)>& add_rest)
      : canvas_(canvas), add_rest_(add_rest) {}

  void add_overview(Value overview) { add(finished(std::move(overview)), {}); }

  void add_tile(const Tiling::Window& window) {
    const Kind key(window.size.width, window.size.height, window.pose.flip, window.pose.quarters);
    if (!by_kind_.contains(key))
      by_kind_.emplace(key, finished(posed(part_of(canvas_, window.size), window.pose)));
    Shape start(canvas_.shape().size());
    start[canvas_.axis_of('W')] = window.x;
    start[canvas_.axis_of('H')] = window.y;
    add(by_kind_.at(key), std::move(start));
  }

  Stack stack;
  /// The first piece, which stands for all in everything but size.
  std::shared_ptr<const Value> first;
  /// The largest piece's size, and where each piece's picture lies.
  Size size;
  std::vector<Window> content;

 private:
  using Finished = std::shared_ptr<const Value>;
  using Kind = std::tuple<std::int64_t, std::int64_t, std::optional<Flip>, int>;

  [[nodiscard]] Finished finished(Value piece) const {
    add_rest_(piece);
    return std::make_shared<const Value>(std::move(piece));
  }

  void add(const Finished& piece, Shape start) {
    if (!first) {
      first = piece;
      stack.output = piece->recipe.output;
    }
    if (piece->dtype() != stack.output.dtype) fail("the tiles would differ in type");
    std::ranges::transform(stack.output.shape, piece->shape(), stack.output.shape.begin(),
                           [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
    const Facts& facts = *piece->facts;
    size = {std::max(size.width, facts.size.width), std::max(size.height, facts.size.height)};
    content.insert(content.end(), facts.content.begin(), facts.content.end());
    stack.pieces.push_back({{piece, &piece->recipe}, std::move(start)});
  }

  const Value& canvas_;
  const std::function<void(Value&)>& add_rest_;
  std::map<Kind, Finished> by_kind_;
};

/// Takes the steps at the end that change each value on its own off a recipe.
std::vector<Step> take_pointwise_steps(Recipe& recipe) {
  const auto is_pointwise = [](const Step& step) {
    return std::holds_alternative<Normalize>(step) || std::holds_alternative<Convert>(step);
  };
  const std::int64_t kept = recipe.profile_steps.empty() ? 0 : recipe.profile_steps.back().end;
  auto first = recipe.steps.end();
  while (first - recipe.steps.begin() > kept && is_pointwise(first[-1])) --first;
  std::vector<Step> taken(std::make_move_iterator(first),
                          std::make_move_iterator(recipe.steps.end()));
  recipe.steps.erase(first, recipe.steps.end());
  recipe.output = type_after(recipe.steps, recipe.input);
  return taken;
}

/// Sorts each row of HWC by channel on the vector kernels, so that a patch's rows can then be
/// copied whole. Returns the layout.
std::string part_channels(Value& value) {
  if (value.recipe.output_layout != "HWC") return value.recipe.output_layout;
  const Shape shape = value.shape();
  const std::int64_t width = shape[1];
  const std::int64_t channels = shape[2];
  check_tap_count(static_cast<double>(width * channels));
  value.recipe.add(Reshape{{shape[0], width * channels}});
  add_nearest(value.recipe, 1, width * channels,
              [&](std::int64_t k) { return (k % width * channels) + (k / width); });
  value.recipe.add(Reshape{{shape[0], channels, width}});
  return "HCW";
}

}  // namespace

Size picture_size(const Value& value, std::string_view flag) {
  if (value.axis_of('H') == no_axis) {
    fail("--", flag, " needs a height, and the layout is ", value.recipe.output_layout);
  }
  return {value.shape()[value.axis_of('W')], value.shape()[value.axis_of('H')]};
}

void reshape_leading_axes(Value& value, Shape shape) {
  if (shape.size() > max_rank) fail("the output would have more than ", max_rank, " axes");
  if (shape == value.shape()) return;
  std::string& layout = value.recipe.output_layout;
  layout.insert(0, max_rank, 'N').erase(0, layout.size() - shape.size());
  value.recipe.add(Reshape{std::move(shape)});
}

void add_tiles(Value& value, const step::Tile& tile, const std::function<void(Value&)>& add_rest) {
  check_picture(value, step::Tile::flag);
  const Tiling tiling = tile.rule(picture_size(value, step::Tile::flag));
  Value canvas = resized(value, tile, tiling.resized);
  add_step(canvas, step::Pad{.area = tiling.canvas,
                             .anchor = tiling.centred ? Anchor::center : Anchor::top_left,
                             .fill = tile.method.fill});
  check_limit("the tiles' canvas", canvas.dtype(), canvas.shape());

  Stacker stacker(canvas, add_rest);
  const auto add_overview_if = [&](Tiling::Overview place) {
    if (tiling.overview == place) stacker.add_overview(resized(value, tile, tiling.overview_size));
  };
  add_overview_if(Tiling::Overview::first);
  for (const Tiling::Window& window : tiling.windows) stacker.add_tile(window);
  add_overview_if(Tiling::Overview::last);

  Stack& stack = stacker.stack;
  const std::int64_t count = std::ssize(stack.pieces);
  const std::int64_t slots = std::max(count, tile.rule.count());
  stack.output.shape.insert(stack.output.shape.begin(), slots);
  stack.canvas = std::make_shared<const Recipe>(canvas.recipe);

  // Coordinates go to the canvas.
  Recipe& recipe = value.recipe;
  for (int axis = 0; axis < std::ssize(canvas.recipe.maps); ++axis) {
    recipe.move_axis(axis, canvas.recipe.maps[axis]);
  }
  const Recipe& piece = stacker.first->recipe;
  const std::vector<int> origins = recipe.origins;
  recipe.add(std::move(stack));
  for (std::size_t axis = 0; axis < piece.origins.size(); ++axis) {
    if (piece.origins[axis] != no_axis) recipe.origins[axis + 1] = origins[piece.origins[axis]];
  }
  recipe.output_layout = "N" + piece.output_layout;
  recipe.white = piece.white;
  recipe.missing = piece.missing;
  if (recipe.profile.empty()) recipe.profile = canvas.recipe.profile;
  Shape shape = value.shape();
  shape.insert(shape.begin(), tile.rule.batch_axes(), 1);
  reshape_leading_axes(value, std::move(shape));

  if (!value.facts) return;
  value.facts->resized = tiling.resized;
  value.facts->size = stacker.size;
  value.facts->content = std::move(stacker.content);
  if (std::ssize(value.facts->content) != count) value.facts->content.clear();
  value.facts->tiles = {tiling.grid, std::ssize(tiling.windows), count,
                        slots,       tile.rule.batch_axes(),     tiling.grid_id};
}

void add_step(Value& value, const step::Patch& patch) {
  check_picture(value, step::Patch::flag);
  const PatchRule& rule = patch.rule;
  const Size picture = picture_size(value, step::Patch::flag);
  const Size block{rule.size.width * rule.merge, rule.size.height * rule.merge};
  if (picture.width % block.width != 0 || picture.height % block.height != 0) {
    fail("--patches needs multiples of ", block.width, "x", block.height, ", and the picture is ",
         picture.width, "x", picture.height, "; --multiple-of or --pad-multiple makes them");
  }
  const Size grid{picture.width / rule.size.width, picture.height / rule.size.height};
  const std::int64_t count = grid.width * grid.height;
  if (rule.count != 0 && count > rule.count) {
    fail("--patches has room for ", rule.count, ", and a picture of ", picture.width, "x",
         picture.height, " makes ", count);
  }
  const std::int64_t slots = std::max(count, rule.count);
  const std::map<char, std::int64_t> lengths{{'C', value.subject().channels()},
                                             {'T', rule.frames},
                                             {'H', rule.size.height},
                                             {'W', rule.size.width}};
  Shape shape(rule.batch_axes, 1);
  shape.push_back(slots);
  for (const std::string_view letters : split(rule.order, '.')) {
    Shape factors;
    for (const char letter : letters) factors.push_back(lengths.at(letter));
    shape.push_back(element_count(factors));
  }
  check_limit("the patches", value.dtype(), shape);
  check_tap_count(static_cast<double>(std::max(rule.count, rule.frames)));

  // The samples move while they are still bytes, and are normalised in their new order.
  Recipe& recipe = value.recipe;
  const double white = recipe.white;
  std::vector<Step> pointwise = take_pointwise_steps(recipe);

  const std::string layout =
      rule.order.ends_with('C') ? recipe.output_layout : part_channels(value);

  // The height and the width each become blocks, patches within a block, and pixels within that.
  Shape split_shape;
  std::map<char, int> place{{'C', no_axis}, {'T', no_axis}};
  for (const char letter : layout) {
    const std::int64_t length = value.shape()[axis_in(layout, letter)];
    const std::int64_t inner = lengths.at(letter);
    if (letter != 'C')
      split_shape.insert(split_shape.end(), {length / inner / rule.merge, rule.merge});
    place[letter] = static_cast<int>(split_shape.size());
    split_shape.push_back(inner);
  }
  Rearrange view{{place['H'] - 2, place['W'] - 2, place['H'] - 1, place['W'] - 1}};
  Shape patches{count};
  int channel_axis = no_axis;
  int frame_axis = no_axis;
  for (const char letter : rule.order) {
    if (letter == '.') continue;
    if (letter == 'C') channel_axis = static_cast<int>(patches.size());
    if (letter == 'T') frame_axis = static_cast<int>(patches.size());
    view.order.push_back(place[letter]);
    patches.push_back(letter == 'T' ? 1 : lengths.at(letter));
  }
  const std::vector<int> new_axes(value.shape().size(), channel_axis);
  recipe.add(Reshape{std::move(split_shape)});
  recipe.add(std::move(view));
  recipe.add(Reshape{std::move(patches)});
  if (rule.frames > 1) recipe.add(Gather{frame_axis, std::vector<std::int32_t>(rule.frames, 0)});
  for (Step& step : pointwise) {
    renumber_axes(step, new_axes);
    recipe.add(std::move(step));
  }
  if (slots > count) recipe.add(Gather{0, window(0, slots, count)});
  recipe.white = white;
  recipe.output_layout =
      std::string(rule.batch_axes + 1, 'N').append(shape.size() - rule.batch_axes - 1, 'C');
  recipe.add(Reshape{std::move(shape)});
  if (value.facts) value.facts->patches = {grid, rule.merge, slots};
}

}  // namespace halfpixel
