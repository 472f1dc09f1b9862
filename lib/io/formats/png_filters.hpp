// PNG's filters, which store each byte as its difference from what its neighbours predict.
#pragma once

#include <cstdint>
#include <span>

namespace halfpixel::io {

enum class PngFilter : std::uint8_t { none, sub, up, average, paeth };

/// The row above the first is zeros. `pixel_bytes` is 1, 2, 3, 4, 6 or 8.
struct PngRow {
  std::span<const std::uint8_t> bytes;
  const std::uint8_t* above;
  int pixel_bytes;
};

void apply_filter(PngFilter filter, const PngRow& row, std::uint8_t* to);
/// `to` may be the row's own bytes.
void undo_filter(PngFilter filter, const PngRow& row, std::uint8_t* to);

/// The one that leaves the smallest differences. `scratch` has room for a row.
PngFilter best_filter(const PngRow& row, std::uint8_t* scratch);

}  // namespace halfpixel::io
