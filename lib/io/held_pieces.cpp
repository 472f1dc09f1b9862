#include "io/held_pieces.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace halfpixel::io {
namespace {

bool agrees_with(const std::string& path, std::span<const std::string_view> pieces,
                 bool may_be_shorter) {
  std::uintmax_t length = 0;
  for (const std::string_view piece : pieces) length += piece.size();
  std::error_code is_no_file;
  std::uintmax_t left = std::filesystem::file_size(path, is_no_file);
  if (path == "-" || is_no_file || left > length || (left < length && !may_be_shorter))
    return false;
  // A piece may be all the weights of a model.
  constexpr std::uintmax_t most_at_once = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string found;
  for (std::string_view piece : pieces) {
    for (; !piece.empty() && left > 0; left -= found.size()) {
      found.resize(std::min<std::uintmax_t>({piece.size(), left, most_at_once}));
      if (!file.read(found.data(), std::ssize(found)) || !piece.starts_with(found)) return false;
      piece.remove_prefix(found.size());
    }
  }
  return true;
}

}  // namespace

bool holds_pieces(const std::string& path, std::span<const std::string_view> pieces) {
  return agrees_with(path, pieces, false);
}

bool holds_start_of_pieces(const std::string& path, std::span<const std::string_view> pieces) {
  return agrees_with(path, pieces, true);
}

}  // namespace halfpixel::io
