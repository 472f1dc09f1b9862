#include "io/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "io/limits.hpp"

namespace halfpixel::io {

Source::Source(const std::string& path, std::int64_t max_bytes)
    : file_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      max_bytes_(max_bytes) {
  struct stat status{};
  if (!file_.is_open() || ::fstat(file_.number(), &status) != 0) fail_with_errno("cannot read");
  if (S_ISDIR(status.st_mode)) fail("is a folder; name its files, as in 'FOLDER/*.jpg'");
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
  seeks_ = size_ && path != "-";
}

std::int64_t Source::read(std::byte* to, std::int64_t count) {
  std::int64_t done = 0;
  while (done < count && !ended_) {
    const ssize_t got = ::read(file_.number(), to + done, count - done);
    if (got < 0 && errno != EINTR) fail_with_errno("cannot read");
    done += std::max<ssize_t>(got, 0);
    ended_ = got == 0;
  }
  return done;
}

std::string_view Source::head(std::int64_t count) {
  if (count > filled_ && !ended_) {
    Tensor larger(DType::uint8, {count});
    std::copy_n(buffer_.data(), filled_, larger.data());
    buffer_ = std::move(larger);
    filled_ += read(buffer_.data() + filled_, count - filled_);
  }
  return {buffer_.data<char>(), static_cast<std::size_t>(std::min(count, filled_))};
}

std::string_view Source::whole() {
  constexpr std::int64_t first_guess = 1 << 16;
  std::int64_t expected = size_.value_or(first_guess);
  check_limit("the file", static_cast<double>(size_.value_or(0)), max_bytes_);
  // Asking for one byte more finds the end.
  for (; !ended_; expected = 2 * filled_) {
    head(std::min(expected, max_bytes_) + 1);
    check_limit("the file", static_cast<double>(filled_), max_bytes_);
  }
  return head(filled_);
}

bool Source::read_on(std::int64_t offset, std::byte* to, std::int64_t count) {
  const std::int64_t buffered = std::clamp<std::int64_t>(filled_ - offset, 0, count);
  std::copy_n(buffer_.data() + std::min(offset, filled_), buffered, to);
  return buffered + read(to + buffered, count - buffered) == count;
}

std::int64_t Source::read_at(std::int64_t offset, void* to, std::int64_t count) {
  if (offset < 0 || offset >= length()) return 0;
  auto* const bytes = static_cast<char*>(to);
  if (!seeks_) return static_cast<std::int64_t>(whole().copy(bytes, count, offset));
  std::int64_t done = 0;
  for (ssize_t got = -1; done < count && got != 0; done += std::max<ssize_t>(got, 0)) {
    got = ::pread(file_.number(), bytes + done, count - done, offset + done);
    if (got < 0 && errno != EINTR) fail_with_errno("cannot read");
  }
  return done;
}

std::int64_t Source::length() {
  if (!seeks_) return static_cast<std::int64_t>(whole().size());
  check_limit("the file", static_cast<double>(*size_), max_bytes_);
  return *size_;
}

}  // namespace halfpixel::io
