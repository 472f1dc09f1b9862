// The image processor classes of transformers 5.27 that halfpixel reproduces.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/transformers/stages.hpp"

namespace halfpixel::transformers {

struct ProcessorClass {
  enum class Backends : std::uint8_t { both, torchvision, pillow };

  /// Without "ImageProcessor".
  Text name;
  /// The `model_type`s that use it, for files that name no class.
  Text models;
  /// Its settings where they are not `common_defaults`.
  std::vector<Text> defaults;
  std::vector<Stage> stages;
  Backends backends = Backends::both;
};

extern const Text common_defaults;

std::span<const ProcessorClass> processor_classes();

}  // namespace halfpixel::transformers
