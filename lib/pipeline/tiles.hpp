// The ways in which models cut a picture into tiles, or take several views of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pipeline/poses.hpp"
#include "pipeline/rule.hpp"

namespace halfpixel {

/// What a rule makes of one size of picture.
struct Tiling {
  struct Window {
    std::int64_t x = 0;
    std::int64_t y = 0;
    Size size;
    Pose pose;
  };
  enum class Overview : std::uint8_t { none, first, last };

  /// The picture is resized to this, and then padded with zeros to `canvas`.
  Size resized;
  Size canvas;
  /// On the canvas; otherwise it lies at the top left.
  bool centred = false;
  /// Columns and rows.
  Size grid;
  /// The tiles, on the canvas, row by row.
  std::vector<Window> windows;
  /// Where the whole picture comes among the tiles, and its size there.
  Overview overview = Overview::none;
  Size overview_size;
  /// Where the model numbers its grids: this one's place among them, from 1.
  std::optional<std::int64_t> grid_id;
};

/// The value of `--tiles`.
struct TileRule {
  explicit TileRule(std::string_view text);

  [[nodiscard]] Tiling operator()(Size picture) const;
  [[nodiscard]] const std::string& text() const { return rule.text(); }
  /// Tiles of zeros are added up to this many.
  [[nodiscard]] std::int64_t count() const { return rule.integer("count"); }
  /// How many axes of length 1 come before that of the tiles.
  [[nodiscard]] std::int64_t batch_axes() const { return rule.integer("batch"); }

  bool operator==(const TileRule&) const = default;

  Rule rule;
};

}  // namespace halfpixel
