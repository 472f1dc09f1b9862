#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "io/about.hpp"
#include "io/descriptor.hpp"
#include "io/files.hpp"
#include "io/write_pieces.hpp"

namespace halfpixel::io {
namespace {

namespace fs = std::filesystem;

bool same_inode(const struct stat& first, const struct stat& second) {
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void write_all(const Descriptor& file, std::span<const std::string_view> pieces) {
  if (!file.is_open()) fail_with_errno("cannot write");
  constexpr std::size_t worth_a_call = 1 << 18;
  std::string gathered;
  for (const std::string_view& piece : pieces) {
    if (gathered.size() + piece.size() > worth_a_call || &piece == &pieces.back()) {
      file.write(gathered);
      file.write(piece);
      gathered.clear();
    } else {
      gathered += piece;
    }
  }
}

/// An output's temporary file always has the same name, so that the next run takes over one that
/// a kill left behind. The lock keeps two runs from writing it at once.
Descriptor open_temporary(const std::string& path) {
  constexpr int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
  for (;;) {
    int number = ::open(path.c_str(), flags, 0666);
    if (number < 0 && errno == ENOENT) {
      make_folder_of(path);
      number = ::open(path.c_str(), flags, 0666);
    }
    Descriptor file(number);
    struct stat opened{};
    struct stat named{};
    if (!file.is_open()) fail_with_errno("cannot write");
    ::flock(number, LOCK_EX);
    if (::fstat(number, &opened) != 0) fail_with_errno("cannot write");
    // The run that held the lock has renamed it.
    if (::lstat(path.c_str(), &named) != 0 || !same_inode(opened, named)) continue;
    if (opened.st_size == 0) return file;
    if (::unlink(path.c_str()) != 0) fail_with_errno("cannot write");
  }
}

void replace(const std::string& path, std::span<const std::string_view> bytes,
             const std::function<void()>& meanwhile) {
  struct stat old{};
  const bool is_link = ::lstat(path.c_str(), &old) == 0 && S_ISLNK(old.st_mode);
  if (is_link && ::stat(path.c_str(), &old) != 0) old = {};
  const bool exists = old.st_mode != 0;
  if (exists && !S_ISREG(old.st_mode)) {
    write_all(Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC)), bytes);
    meanwhile();
    return;
  }

  const std::string target = is_link && exists ? fs::canonical(path).string() : path;
  const std::size_t name = target.rfind('/') + 1;
  const std::string temporary = concat(target.substr(0, name), ".halfpixel-",
                                       std::hash<std::string>{}(target.substr(name)), ".tmp");
  const Descriptor file = open_temporary(temporary);
  try {
    if (exists) ::fchmod(file.number(), old.st_mode & 0777U);
    write_all(file, bytes);
    // A network file system reports a full disk on closing. Closing a copy keeps the lock.
    if (::close(::dup(file.number())) != 0) fail_with_errno("cannot write");
    meanwhile();
    if (std::rename(temporary.c_str(), target.c_str()) != 0) fail_with_errno("cannot write");
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

void make_folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail("cannot make its folder: ", error.message());
}

void write_pieces(const std::string& path, std::span<const std::string_view> bytes,
                  const std::function<void()>& meanwhile) {
  about(output_name(path), [&] {
    if (path != "-") {
      replace(path, bytes, meanwhile);
      return;
    }
    std::fflush(stdout);
    write_all(Descriptor(::dup(STDOUT_FILENO)), bytes);
    meanwhile();
  });
}

void write_bytes(const std::string& path, const Encoded& bytes) {
  write_pieces(path, std::array{std::string_view(bytes.head), bytes.tail});
}

void write_text(const std::string& path, std::string_view text) {
  write_bytes(path, {.tail = text});
}

}  // namespace halfpixel::io
