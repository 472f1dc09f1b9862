// The steps of vision-language models, as they are read from a group and written back.
#include "pipeline/steps.hpp"

namespace halfpixel::step {

std::optional<Tile> Tile::from(const Request& group) {
  if (group.tiles.empty()) return std::nullopt;
  const Resize resize = Resize::from(group).value_or(Resize{});
  return Tile{TileRule(group.tiles),
              {.like = resize.like, .native = resize.native, .fill = group.fill}};
}

void Tile::to(Request& group) const {
  group.tiles = rule.text();
  // A method in the group makes a Resize, which has written it.
  group.fill = method.fill;
}

std::optional<Patch> Patch::from(const Request& group) {
  if (group.patches.empty()) return std::nullopt;
  if (!group.out_layout.empty()) fail("--out-layout cannot go with --patches, which has an order");
  return Patch{PatchRule(group.patches)};
}

void Patch::to(Request& group) const { group.patches = rule.text(); }

std::optional<Outputs> Outputs::from(const Request& group) {
  if (group.outputs.empty()) return std::nullopt;
  return Outputs{parse_outputs(group.outputs)};
}

void Outputs::to(Request& group) const { group.outputs = text_of(list); }

}  // namespace halfpixel::step
