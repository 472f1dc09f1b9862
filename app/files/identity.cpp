#include "files/identity.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "core/text.hpp"
#include "files/names.hpp"

namespace halfpixel::files {

namespace fs = std::filesystem;

std::optional<Status> status_of(const std::string& path) {
  struct stat status{};
  if (path == "-" || ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  // Unsigned, since a file may claim any year.
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U +
                                     static_cast<std::uint64_t>(time.tv_nsec));
  };
  return Status{{status.st_dev, status.st_ino},
                status.st_size,
                nanoseconds(status.st_mtim),
                nanoseconds(status.st_ctim)};
}

bool is_absent(const std::string& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
}

std::string stamp_of(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return {};
  // Without the device, whose number differs between the machines that share a file system.
  return to_text(stable_hash(concat(status->inode.second, " ", status->bytes, " ", status->modified,
                                    " ", status->changed)));
}

std::string Places::of(const std::string& path) {
  std::error_code error;
  if (fs::is_symlink(path, error) && fs::exists(path, error)) return fs::canonical(path, error);
  return folder_of(path) + path.substr(path.rfind('/') + 1);
}

const std::string& Places::folder_of(const std::string& path) {
  const auto [folder, is_new] = folders_.try_emplace(path.substr(0, path.rfind('/') + 1));
  if (is_new) {
    // The first pass may take "missing/.." away from before a link, which the second follows.
    std::error_code error;
    const fs::path real =
        fs::weakly_canonical(fs::weakly_canonical(fs::absolute(folder->first + '.'), error), error);
    folder->second = error ? folder->first : (real / "").string();
  }
  return folder->second;
}

}  // namespace halfpixel::files
