#include "io/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "io/bytes.hpp"
#include "io/limits.hpp"

namespace halfpixel::io {
namespace {

Descriptor open_to_read(const File& file) {
  if (file.bytes) return Descriptor(-1);
  if (file.name.find('\0') != std::string::npos) fail("a path cannot hold a null character");
  return Descriptor(file.name == "-" ? ::dup(STDIN_FILENO)
                                     : ::open(file.name.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

Source::Source(const File& file, std::int64_t max_bytes)
    : file_(open_to_read(file)), max_bytes_(max_bytes) {
  if (file.bytes) {
    head_ = *file.bytes;
    size_ = head_.size();
    ended_ = true;
    return;
  }
  struct stat status{};
  if (!file_.is_open() || ::fstat(file_.number(), &status) != 0) fail_with_errno("cannot read");
  if (S_ISDIR(status.st_mode)) fail("is a folder; name its files, as in 'FOLDER/*.jpg'");
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
  seeks_ = size_ && file.name != "-";
  pull_ = [number = file_.number()](std::byte* to, std::int64_t count) {
    for (;;) {
      if (const ssize_t got = ::read(number, to, count); got >= 0) return got;
      if (errno != EINTR) fail_with_errno("cannot read");
    }
  };
}

Source::Source(Pull pull, std::int64_t size, std::int64_t max_bytes)
    : file_(-1), pull_(std::move(pull)), max_bytes_(max_bytes), size_(size) {}

std::int64_t Source::read(std::byte* to, std::int64_t count) {
  std::int64_t done = 0;
  while (done < count && !ended_) {
    const std::int64_t got = pull_(to + done, count - done);
    done += got;
    ended_ = got == 0;
  }
  return done;
}

std::string_view Source::head(std::int64_t count) {
  if (const std::int64_t filled = std::ssize(head_); count > filled && !ended_) {
    Tensor larger(DType::uint8, {count});
    head_.copy(larger.data<char>(), filled);
    const auto size =
        static_cast<std::size_t>(filled + read(larger.data() + filled, count - filled));
    buffer_ = std::move(larger);
    head_ = {buffer_.data<char>(), size};
  }
  return head_.substr(0, count);
}

std::string_view Source::whole() {
  constexpr std::int64_t first_guess = 1 << 16;
  std::int64_t expected = size_.value_or(first_guess);
  check_limit("the file", static_cast<double>(size_.value_or(0)), max_bytes_);
  // Asking for one byte more finds the end.
  for (; !ended_; expected = 2 * std::ssize(head_)) {
    head(std::min(expected, max_bytes_) + 1);
    check_limit("the file", static_cast<double>(head_.size()), max_bytes_);
  }
  return head_;
}

bool Source::read_on(std::int64_t offset, std::byte* to, std::int64_t count) {
  const auto buffered = static_cast<std::int64_t>(
      head_.copy(reinterpret_cast<char*>(to), count, std::min(offset, std::ssize(head_))));
  return buffered + read(to + buffered, count - buffered) == count;
}

std::string_view Source::from(std::int64_t offset, std::int64_t least) {
  constexpr std::int64_t piece_bytes = 1 << 18;
  const std::int64_t left = length() - offset;
  if (offset < 0 || left <= 0) return {};
  if (!seeks_) return whole().substr(offset);
  if (offset < in_piece_.begin || offset + std::min(least, left) > in_piece_.end) {
    const std::int64_t count = std::min(std::max(least, piece_bytes), left);
    in_piece_ = {};
    if (piece_.size() < count) piece_ = Tensor(DType::uint8, {count});
    in_piece_ = {offset, offset + read_at(offset, piece_.data(), count)};
  }
  return bytes_of(piece_).substr(offset - in_piece_.begin, in_piece_.end - offset);
}

std::string_view Source::exactly(std::int64_t offset, std::int64_t count) {
  if (count > length() - offset) fail_truncated();
  return Cursor(from(offset, count), std::endian::native).take(count);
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
