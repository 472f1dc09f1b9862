#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/share.hpp"
#include "halfpixel/files.hpp"
#include "io/files.hpp"

namespace halfpixel::io {

/// A file as a reader opens it: first its header, then its rows. Messages lack the path.
class InputFile {
 public:
  /// Decodes nothing.
  InputFile(const File& file, const ReadOptions& options);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const Header& header() const;
  /// The type that the file itself has, and its kind of samples.
  [[nodiscard]] DType stored_dtype() const;
  [[nodiscard]] Samples stored_samples() const;
  /// Those of an archive.
  [[nodiscard]] const std::vector<std::string>& array_names() const;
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

  /// What takes the rows as they are stored to the image that the header describes.
  [[nodiscard]] Orientation turn() const;
  /// Whether its format gives no row before it has decoded them all.
  [[nodiscard]] bool decodes_whole() const;
  /// Allows the samples outside these stored rows and columns to be left undefined.
  void narrow_to(Span rows, Span columns);
  /// Allows what follows those rows to be left unread, and so unchecked.
  void stop_early();

  /// The next `count` entries of the first axis, as they are stored.
  void read_rows(std::int64_t count, std::byte* to);
  /// All of it and upright, in place of `read_rows`.
  Tensor read();
  /// Starts an image that is no draft over.
  void rewind();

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
