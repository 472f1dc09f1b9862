#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

struct inflate_state;

namespace halfpixel::io {

/// The checksum of PNG and zip, continued from `crc`.
std::uint32_t crc_of(std::string_view bytes, std::uint32_t crc = 0);

/// Unpacks a Deflate stream as it is read. ISA-L does that at twice the speed of zlib.
class Inflater {
 public:
  enum class Wrapper : std::uint8_t { none, zlib, gzip };
  /// Gives the next piece of the stream, of under 4 GiB, and nothing at its end.
  using More = std::function<std::string_view()>;

  /// `prefix` starts the message for a damaged stream.
  Inflater(Wrapper wrapper, More more, const char* prefix);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  /// Returns how many bytes there were. They are fewer only where the stream has ended properly.
  std::int64_t read(std::byte* to, std::int64_t count);
  /// The bytes of the last piece that lie after the end of a stream in gzip.
  [[nodiscard]] std::int64_t unread() const;

 private:
  std::unique_ptr<inflate_state> state_;
  More more_;
  const char* prefix_;
};

}  // namespace halfpixel::io
