// The texts by which ImageJ, OME and tifffile say how a TIFF's pages make a stack.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/formats/tiff_handle.hpp"

namespace halfpixel::io {

struct StackDescription {
  /// Its axes are those before H and W: some of T, C and D, in that order.
  Scan scan;
  Shape lengths;
  /// The page of each plane, in the order of those axes.
  std::vector<std::int64_t> pages;
  /// The planes may all follow the first, which alone has a directory.
  bool may_share_a_directory = false;
  /// Why it is no single stack, for people: "an OME-TIFF of several images". Mostly empty.
  std::string obstacle;
};

/// Of the current page, in a file of so many. Nothing for any other text.
std::optional<StackDescription> read_description(const Tiff& tiff, std::int64_t pages);

/// For pages in the order T, D, C. `stack` is as from `in_scan_order`.
void write_description(Tiff& tiff, const Scan& scan, const View& stack, bool as_ome);

}  // namespace halfpixel::io
