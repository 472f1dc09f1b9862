// Apart from the rest, since it alone differs from one checkout to another.
#include "golden/location.hpp"

namespace halfpixel::golden {

std::filesystem::path shipped_folder() {
  std::error_code unknown;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  auto installed = program.parent_path().parent_path() / "share/halfpixel/golden";
  if (!unknown && std::filesystem::is_directory(installed)) return installed;
  return HALFPIXEL_SOURCE_GOLDEN;
}

}  // namespace halfpixel::golden
