// Samples of a data set as they were written, with their masks and annotations drawn on.
#pragma once

#include <span>
#include <string>

#include "dataset/shapes.hpp"
#include "io/content.hpp"
#include "report/document.hpp"

namespace halfpixel::report {

/// The mask and the figures lie as the picture does when it is seen upright.
struct Drawing {
  struct Array {
    /// Null where there is none.
    const Tensor* tensor = nullptr;
    std::string layout;
  };

  Array picture;
  const io::Header* header = nullptr;
  io::Orientation orientation;
  Array mask;
  std::span<const dataset::Figure> figures;
};

/// How many samples a report shows at most.
inline constexpr std::size_t most_thumbnails = 24;

Thumbnail thumbnail_of(std::string name, const Drawing& drawing);

}  // namespace halfpixel::report
