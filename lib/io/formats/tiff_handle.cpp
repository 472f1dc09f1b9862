#include "io/formats/tiff_handle.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

using Message = std::array<char, 256>;

thread_local Message first_error;

void note_tiff_error(const char* /*module*/, const char* format, va_list values) {
  if (first_error[0] == 0) std::vsnprintf(first_error.data(), first_error.size(), format, values);
}

/// The JPEG and fax decoders only warn when their data is cut short, too small or corrupt.
void note_tiff_warning(const char* /*module*/, const char* format, va_list values) {
  Message message{};
  std::vsnprintf(message.data(), message.size(), format, values);
  const std::string_view text = message.data();
  const bool invents = text.starts_with("Premature") || text.starts_with("Improper JPEG strip") ||
                       text.starts_with("Line length mismatch") ||
                       (text.starts_with("Corrupt") && text.find("extraneous") == text.npos);
  if (invents && first_error[0] == 0) first_error = message;
}

#if TIFFLIB_VERSION >= 20221213
template <auto handler>
int handled_by(TIFF* /*file*/, void* /*data*/, const char* module, const char* format,
               va_list values) {
  handler(module, format, values);
  return 1;
}

/// The process's own handlers are left to its other libraries, such as Pillow and GDAL.
TIFF* open_with_handlers(auto... arguments) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), handled_by<note_tiff_error>, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), handled_by<note_tiff_warning>, nullptr);
  return TIFFClientOpenExt(arguments..., options.get());
}
#else
/// Before libtiff 4.5, handlers belong to the process, where another library may have set them.
TIFF* open_with_handlers(auto... arguments) {
  TIFFSetErrorHandler(note_tiff_error);
  TIFFSetWarningHandler(note_tiff_warning);
  return TIFFClientOpen(arguments...);
}
#endif

}  // namespace

Tiff::Tiff(Source* source, const char* mode)
    : source_(source), source_length_(source == nullptr ? 0 : source->length()) {
  const auto read = [](thandle_t handle, void* to, tmsize_t count) -> tmsize_t {
    Tiff& self = *static_cast<Tiff*>(handle);
    if (self.position_ >= self.length()) return 0;
    try {
      const std::size_t done =
          self.source_ == nullptr
              ? self.written_.copy(static_cast<char*>(to), count, self.position_)
              : self.source_->read_at(static_cast<std::int64_t>(self.position_), to, count);
      self.position_ += done;
      return static_cast<tmsize_t>(done);
    } catch (const std::exception&) {
      return -1;
    }
  };
  const auto write = [](thandle_t handle, void* from, tmsize_t count) -> tmsize_t {
    Tiff& self = *static_cast<Tiff*>(handle);
    try {
      self.written_.resize(std::max<std::size_t>(self.written_.size(), self.position_ + count));
    } catch (const std::exception&) {
      return -1;
    }
    std::memcpy(self.written_.data() + self.position_, from, count);
    self.position_ += count;
    return count;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int origin) -> toff_t {
    Tiff& self = *static_cast<Tiff*>(handle);
    if (origin == SEEK_CUR) offset += self.position_;
    if (origin == SEEK_END) offset += self.length();
    return self.position_ = offset;
  };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<Tiff*>(handle)->length(); };
  const auto close = [](thandle_t) { return 0; };
  forgive();
  handle_ =
      open_with_handlers("TIFF", mode, this, read, write, seek, close, size, nullptr, nullptr);
  if (handle_ == nullptr) check(false);
  forgive();
}

Tiff::~Tiff() { TIFFClose(handle_); }

std::uint64_t Tiff::stored_count(ttag_t tag) const {
  const std::endian order = byte_order();
  const auto number_at = [&](std::int64_t offset, std::int64_t size) {
    std::array<char, 8> bytes{};
    source_->read_at(offset, bytes.data(), size);
    // Of eight bytes, the lower four are enough for a count.
    Cursor at({bytes.data(), bytes.size()}, order);
    return at.seek(size == 8 && order == std::endian::big ? 4 : 0)
        .number(std::min<std::int64_t>(size, 4));
  };
  const bool big = TIFFIsBigTIFF(handle_) != 0;
  auto offset = static_cast<std::int64_t>(TIFFCurrentDirOffset(handle_));
  const unsigned entries = number_at(offset, big ? 8 : 2);
  offset += big ? 8 : 2;
  for (unsigned k = 0; k < entries; ++k, offset += big ? 20 : 12) {
    if (number_at(offset, 2) == tag) return number_at(offset + 4, big ? 8 : 4);
  }
  return 0;
}

void Tiff::check(bool succeeded) const {
  if (succeeded && first_error[0] == 0) return;
  fail(source_ == nullptr ? "cannot encode as TIFF"
                          : "the TIFF is truncated, damaged or of an unknown kind",
       first_error[0] == 0 ? "" : ": ", first_error.data());
}

void Tiff::forgive() { first_error[0] = 0; }

void Tiff::end_page() { check(TIFFWriteDirectory(handle_) != 0); }

}  // namespace halfpixel::io
