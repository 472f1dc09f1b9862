// What the steps so far have done to the sizes, from which `--outputs` are made.
#pragma once

#include <optional>
#include <vector>

#include "pipeline/windows.hpp"

namespace halfpixel {

struct Facts {
  struct Patches {
    /// Columns and rows.
    Size grid;
    std::int64_t merge = 1;
    /// With the padding.
    std::int64_t slots = 0;
  };
  struct Tiles {
    Size grid;
    /// Those that are cut from the canvas; with the overview; and with the padding.
    std::int64_t crops = 0;
    std::int64_t count = 0;
    std::int64_t slots = 0;
    std::int64_t batch_axes = 0;
    /// The place of the grid among all that the rule could pick, from 1.
    std::optional<std::int64_t> grid_id;
  };

  /// The picture at the start, after the last resize, and now.
  Size input;
  Size resized;
  Size size;
  /// Where it lies within its padding; one for each tile. Empty once a step has moved the padding.
  std::vector<Window> content;
  std::optional<Patches> patches;
  std::optional<Tiles> tiles;
};

}  // namespace halfpixel
