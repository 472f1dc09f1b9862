#include "onnx/file/destination.hpp"

#include <filesystem>

#include "core/text.hpp"

namespace halfpixel::onnx {

Destination sparing_originals(std::string path, bool overwrite) {
  if (overwrite) return {std::move(path)};
  return {std::move(path), [](const std::string& file, const Destination::Doubt& doubt) {
            std::error_code absent;
            const auto place = std::filesystem::weakly_canonical(file, absent);
            if (std::filesystem::file_size(place, absent) == 0 || absent) return;
            if (const std::string reason = doubt(); !reason.empty())
              fail(file, ": ", reason, "; --overwrite replaces it");
          }};
}

}  // namespace halfpixel::onnx
