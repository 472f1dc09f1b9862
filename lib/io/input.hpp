#pragma once

#include <memory>
#include <string>
#include <vector>

#include "halfpixel/request.hpp"
#include "io/files.hpp"

namespace halfpixel::io {

/// A file as a reader opens it: first its header, then its rows. Messages lack the path.
class InputFile {
 public:
  /// Decodes nothing.
  InputFile(const std::string& path, const ReadOptions& options);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const Header& header() const;
  /// The type that the file itself has.
  [[nodiscard]] DType stored_dtype() const;
  /// What the native reader would not have done, for people: "keeps 8 of the 16 bits".
  [[nodiscard]] const std::vector<std::string>& losses() const;

  /// A draft is the whole image, shrunk by a whole factor and rounded up.
  struct Draft {
    Size whole;
    int factor = 1;
    /// The incomplete column or row is the first rather than the last, after turning upright.
    bool partial_left = false;
    bool partial_top = false;
  };
  /// Lets the image shrink while it is decoded, to no less than `least`, if its format can. The
  /// header then has the draft's shape, and still the whole image's metadata.
  void shrink(Size least);
  [[nodiscard]] const std::optional<Draft>& draft() const;

  /// The next `count` entries of the first axis. An image that is turned is first decoded whole.
  void read_rows(std::int64_t count, std::byte* to);
  /// All of it, in place of `read_rows`.
  Tensor read();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Replaces indices and inks, as `Form::unmixed` leaves them, by their colours.
Header mixed(const Header& header);
Tensor mixed(const Header& header, const Tensor& samples);

/// Takes what a library resized in a form of its own to that of an ordinary image: inks and indices
/// to colours, and int32 to 16 bits.
Header finished(const Header& header);
Tensor finished(const Header& header, const Tensor& samples);

}  // namespace halfpixel::io
