#include "files/guard.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "core/text.hpp"
#include "files/shell_pattern.hpp"
#include "io/held_pieces.hpp"

namespace halfpixel::files {
namespace {

/// "missing/../file" is "file" once writing has made the folder.
std::string when_written(const std::string& path) {
  return path.find("/..") == std::string::npos ? path : Places().of(path);
}

/// A .ppm file is written as PGM when it is grey.
io::Format family_of(io::Format format) {
  return format == io::parse_output_format("pgm") ? io::parse_output_format("ppm") : format;
}

}  // namespace

void Guard::add_input(const std::string& path) {
  if (const auto status = status_of(path == "-" ? "/dev/stdin" : path))
    inputs_.insert(status->inode);
}

void Guard::check_not_input(const std::string& path) const {
  const auto status = status_of(when_written(path));
  if (status && inputs_.contains(status->inode)) {
    fail(path, ": is also an input, which not even --overwrite replaces; write somewhere else");
  }
}

bool Guard::protects(const std::string& path) const {
  return !overwrite_ && status_of(when_written(path)).value_or(Status{}).bytes > 0;
}

void Guard::check(const std::string& path, const std::function<Doubt()>& doubt) const {
  check_not_input(path);
  if (!protects(path)) return;
  if (const Doubt reason = doubt(); !reason.empty())
    fail(path, ": ", reason, "; --overwrite replaces it");
}

Doubt Guard::doubt_of_value(const std::string& value) const {
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  for (auto word = words_.begin(); word != words_.end(); ++word) {
    if (word == words_.begin() || *word != value || !is_flag(word[-1])) continue;
    if (may_come_from_one_pattern({word, std::find_if(word, words_.end(), is_flag)})) {
      return concat("may be an original, as a shell pattern after ", word[-1], " would give '",
                    value, " ", word[1], "'");
    }
  }
  return {};
}

Doubt doubt_of_format(const std::string& path, io::Format format) {
  try {
    const io::Format found = io::format_by_content(start_of(path, 64));
    if (family_of(found) == family_of(format)) return {};
    return concat("is ", io::name_of(found), " and would become ", io::name_of(format));
  } catch (const Error&) {
    return io::format_by_extension(path) ? "" : concat("is not ", io::name_of(format));
  }
}

std::string start_of(const std::string& path, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream file(when_written(path), std::ios::binary);
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

bool ends_with(const std::string& path, std::string_view bytes) {
  std::string end(bytes.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  return file.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end)) &&
         end == bytes;
}

bool holds_start_of(const std::string& path, const io::Encoded& bytes) {
  return io::holds_start_of_pieces(path, std::array{std::string_view(bytes.head), bytes.tail});
}

bool holds(const std::string& path, const io::Encoded& bytes) {
  return io::holds_pieces(path, std::array{std::string_view(bytes.head), bytes.tail});
}

}  // namespace halfpixel::files
