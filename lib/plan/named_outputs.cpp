// The outputs beside the pixels, and the facts that they are made from.
#include <algorithm>

#include "core/limits.hpp"
#include "plan/value.hpp"

namespace halfpixel {
namespace {

using Kind = NamedOutput::Kind;

Constant listed(Shape shape, std::vector<std::int64_t> values) {
  return {{}, {DType::int64, std::move(shape)}, {values.begin(), values.end()}};
}

Constant one(std::int64_t value) { return listed({1}, {value}); }
Constant pair(Size size) { return listed({1, 2}, {size.height, size.width}); }

/// `count` ones, and then zeros.
Constant first_of(std::int64_t count, std::int64_t slots) {
  return {{}, {DType::int64, {1, slots}}, {}, {{{0, 1}, {0, count}}}};
}

Constant mask(const Facts& facts) {
  if (facts.content.empty())
    fail("a mask needs the pads to come after every resize, crop and turn");
  Shape shape{1};
  if (facts.tiles) {
    shape.assign(facts.tiles->batch_axes, 1);
    shape.push_back(facts.tiles->slots);
  }
  shape.insert(shape.end(), {facts.size.height, facts.size.width});
  Constant result{{}, {DType::int64, std::move(shape)}};
  for (const auto& [first, size] : facts.content) {
    result.ones.push_back({{first.y, first.y + size.height}, {first.x, first.x + size.width}});
  }
  return result;
}

/// The column and row of each patch, and -1 for the padding.
Constant positions(const Facts::Patches& patches) {
  const auto& [grid, merge, slots] = patches;
  check_limit("the patches' positions", DType::int64, {slots, 2});
  std::vector<std::int64_t> values(2 * slots, -1);
  for (std::int64_t k = 0; k < grid.width * grid.height; ++k) {
    const std::int64_t block = k / (merge * merge);
    values[2 * k] = (block % (grid.width / merge) * merge) + (k % merge);
    values[(2 * k) + 1] = (block / (grid.width / merge) * merge) + (k / merge % merge);
  }
  return listed({1, slots, 2}, std::move(values));
}

Constant constant_of(const NamedOutput& output, const Facts& facts) {
  const auto patches = [&] {
    if (!facts.patches) fail("it needs --patches, and no --tiles");
    return *facts.patches;
  };
  const auto patch_count = [&] { return patches().grid.width * patches().grid.height; };
  const Facts::Tiles tiles = facts.tiles.value_or(Facts::Tiles{{1, 1}, 0, 1, 1});
  const bool is_split = tiles.crops > 1;
  switch (output.kind) {
    case Kind::input_size: return pair(facts.input);
    case Kind::resized_size: return pair(facts.resized);
    case Kind::resized_height: return one(facts.resized.height);
    case Kind::resized_width: return one(facts.resized.width);
    case Kind::scale:
      return {
          {},
          {DType::float32, {1}},
          {static_cast<double>(facts.resized.height) / static_cast<double>(facts.input.height)}};
    case Kind::mask: return mask(facts);
    case Kind::patch_count: return one(patch_count());
    case Kind::patch_grid: return pair(patches().grid);
    case Kind::patch_grid_thw:
      return listed({1, 3}, {1, patches().grid.height, patches().grid.width});
    case Kind::patch_mask: return first_of(patch_count(), patches().slots);
    case Kind::patch_positions: return positions(patches());
    case Kind::tile_count: return one(tiles.count);
    case Kind::crop_count: return one(tiles.crops);
    case Kind::tile_grid: return pair(tiles.grid);
    case Kind::tile_rows: return one(tiles.grid.height);
    case Kind::tile_columns: return one(tiles.grid.width);
    case Kind::split_rows: return one(is_split ? tiles.grid.height : 0);
    case Kind::split_columns: return one(is_split ? tiles.grid.width : 0);
    case Kind::tile_mask: return first_of(tiles.count, tiles.slots);
    case Kind::grid_id:
      if (!tiles.grid_id) fail("it needs --tiles mllama");
      return one(*tiles.grid_id);
    default: return one(output.number);
  }
}

Shape with_rank(Shape shape, int rank, int least) {
  while (std::ssize(shape) < rank) shape.insert(shape.begin(), 1);
  while (std::ssize(shape) > std::max(rank, least) && shape[0] == 1) shape.erase(shape.begin());
  if (std::ssize(shape) != rank) fail("the shape ", shape, " cannot have ", rank, " axes");
  return shape;
}

void add_output(Value& value, const NamedOutput& output) {
  Recipe& recipe = value.recipe;
  if (output.kind == Kind::result) {
    recipe.output_name = output.name;
    if (output.rank) reshape_leading_axes(value, with_rank(value.shape(), *output.rank, 1));
    return;
  }
  Constant constant = constant_of(output, value.facts.value());
  TensorType& type = constant.type;
  constant.name = output.name;
  if (output.rank) type.shape = with_rank(type.shape, *output.rank, constant.ones.empty() ? 0 : 2);
  type.dtype = output.dtype.value_or(type.dtype);
  if (output.per != 1 && constant.values.empty()) fail("a mask takes no per");
  for (double& each : constant.values) {
    each /= static_cast<double>(output.per);
    if (!is_float(type.dtype)) each = std::floor(each);
  }
  check_fit("its type", constant.values, type.dtype);
  check_limit("the output", type.dtype, type.shape);
  recipe.constants.push_back(std::move(constant));
}

}  // namespace

void start_facts(Value& value) {
  const Size size = picture_size(value, step::Outputs::flag);
  value.facts = {size, size, size, {{{}, size}}};
}

void update_facts(Value& value, const step::Any& any) {
  Facts& facts = *value.facts;
  if (const auto* pad = std::get_if<step::Pad>(&any)) {
    const auto [first, size] = window_of(*pad, facts.size, value.resized_from);
    for (Window& content : facts.content) {
      content.first = {content.first.x - first.x, content.first.y - first.y};
    }
    facts.size = size;
    return;
  }
  const auto* const resize = std::get_if<step::Resize>(&any);
  const bool resizes = resize != nullptr && resize->resamples();
  if (!resizes && !std::holds_alternative<step::Crop>(any) &&
      !std::holds_alternative<step::Mirror>(any) && !std::holds_alternative<step::Turn>(any)) {
    return;
  }
  const bool is_bare = !facts.content.empty() && facts.content[0].size == facts.size;
  facts.size = picture_size(value, step::Outputs::flag);
  if (resizes) facts.resized = facts.size;
  facts.content.assign(is_bare ? 1 : 0, {{}, facts.size});
}

void add_outputs(Value& value, const step::Outputs& outputs) {
  for (const NamedOutput& output : outputs.list) {
    try {
      add_output(value, output);
    } catch (const Error& error) {
      fail("--outputs ", output.name, ": ", error.what());
    }
  }
}

}  // namespace halfpixel
