// What a model wants beside its pixels: masks, sizes and grids, which follow from the sizes alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// One entry of `--outputs`: NAME=KIND[:TYPE][:rank=N][:per=N].
struct NamedOutput {
  enum class Kind : std::uint8_t {
    result,
    input_size,
    resized_size,
    resized_height,
    resized_width,
    scale,
    mask,
    patch_count,
    patch_grid,
    patch_grid_thw,
    patch_mask,
    patch_positions,
    tile_count,
    crop_count,
    tile_grid,
    tile_rows,
    tile_columns,
    split_rows,
    split_columns,
    tile_mask,
    grid_id,
    number,
  };

  std::string name;
  Kind kind = Kind::result;
  std::int64_t number = 0;
  std::optional<DType> dtype;
  /// Leading axes of length 1 are added or dropped to give this many.
  std::optional<int> rank;
  /// The values are divided by this.
  std::int64_t per = 1;

  bool operator==(const NamedOutput&) const = default;
};

/// The name of the result where `--outputs` gives it none.
inline constexpr std::string_view default_output_name = "pixel_values";

std::vector<NamedOutput> parse_outputs(std::string_view text);
std::string text_of(const std::vector<NamedOutput>& outputs);

}  // namespace halfpixel
