#include "engine/window.hpp"

#include <algorithm>
#include <stdexcept>

#include "halfpixel/limits.hpp"

namespace halfpixel {

Window::Window(Sizes sizes, Make make, bool runs_ahead)
    : sizes_(sizes),
      make_(std::move(make)),
      strip_bytes_(sizes.strip_rows * sizes.row_bytes),
      strips_((sizes.rows + sizes.strip_rows - 1) / sizes.strip_rows),
      behind_((sizes.history_bytes + strip_bytes_ - 1) / strip_bytes_),
      ahead_(runs_ahead ? 4 : 0),
      slots_(DType::uint8, {std::min(behind_ + 1 + ahead_, strips_), strip_bytes_}) {
  if (!runs_ahead) return;
  // Not one of OpenMP's threads, which might not run at the same time as the reader.
  maker_ = std::jthread([this, max_bytes = ByteLimit::current()] {
    const ByteLimit limit(max_bytes);
    run_ahead();
  });
}

Window::~Window() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  changed_.notify_one();
}

void Window::make_strip(std::int64_t strip) {
  const std::int64_t first = strip * sizes_.strip_rows;
  make_({first, std::min(first + sizes_.strip_rows, sizes_.rows)},
        slots_.data() + (strip % slots_.shape()[0] * strip_bytes_));
}

void Window::run_ahead() {
  std::unique_lock lock(mutex_);
  while (made_ < strips_ && !error_) {
    changed_.wait(lock, [&] { return is_abandoned_ || made_ <= furthest_ + ahead_; });
    if (is_abandoned_) return;
    lock.unlock();
    std::exception_ptr error;
    try {
      make_strip(made_);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    error_ = error;
    if (!error) ++made_;
    changed_.notify_one();
  }
}

void Window::reach(std::int64_t strip) {
  if (strip < furthest_ - behind_) throw std::logic_error("a stage read rows that have passed");
  if (strip <= furthest_) return;
  if (ahead_ == 0) {
    while (furthest_ < strip) make_strip(++furthest_);
    return;
  }
  std::unique_lock lock(mutex_);
  furthest_ = strip;
  changed_.notify_one();
  changed_.wait(lock, [&] { return made_ > strip || error_; });
  if (error_) std::rethrow_exception(error_);
}

void Window::read(std::int64_t offset, std::int64_t bytes, std::byte* to) {
  while (bytes > 0) {
    const std::int64_t strip = offset / strip_bytes_;
    reach(strip);
    const std::int64_t count = std::min(bytes, ((strip + 1) * strip_bytes_) - offset);
    to = std::copy_n(slots_.data() + (offset % slots_.size()), count, to);
    offset += count;
    bytes -= count;
  }
}

void Window::finish() { reach(strips_ - 1); }

}  // namespace halfpixel
