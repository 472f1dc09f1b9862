// Resizing image files, as the program reads them. Link halfpixel::files for these.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/plan.hpp"
#include "halfpixel/route.hpp"

namespace halfpixel {

/// A path, or the bytes of a file that is in memory. The path "-" is standard input.
struct File {
  template <std::convertible_to<std::string> Path>
  File(const Path& path) : name(path) {}

  /// The bytes are not copied. `name` stands for them in messages.
  static File in_memory(std::string_view bytes, const std::string& name = "the file's bytes") {
    File file(name);
    file.bytes = bytes;
    return file;
  }

  std::string name;
  std::optional<std::string_view> bytes;
};

/// How a file is opened. Each member is the flag of the same name; see docs/files.md.
struct FileOptions {
  /// Empty for that of the first library that the request follows.
  std::string reader;
  std::optional<bool> orient;
  bool draft = false;
  std::optional<std::int64_t> frame;
};

namespace io {
struct FileRequest;
}

/// Gives the array that `halfpixel resize FILE -o out.npy` writes. Immutable, so threads may share
/// it. It keeps the `ByteLimit` under which it was made. An Error starts with the file's name.
class FileResizer {
 public:
  explicit FileResizer(Request request, FileOptions options = {});
  /// From the program's flags, such as {{"preset", "imagenet"}}. A preset or a preprocessor brings
  /// its own reader.
  static FileResizer from_flags(const std::map<std::string, std::string>& flags);

  /// With zero `threads`, uses every core.
  [[nodiscard]] Tensor operator()(const File& file, int threads = 0) const;
  void operator()(const File& file, const MutableView& output, int threads = 0) const;

  /// What the header alone settles.
  struct Outline {
    TensorType output;
    Mapping mapping;
    std::vector<NamedTensor> further_outputs;
  };
  [[nodiscard]] Outline outline(const File& file) const;
  /// From the picture as the reader turns it, or else from its pixels as they are stored.
  [[nodiscard]] Route route(const File& file, bool as_stored = false) const;

  /// Several files side by side, each into a tensor of its own.
  [[nodiscard]] std::vector<Tensor> each(const std::vector<File>& files, int threads = 0) const;
  /// The same into one tensor, along the layout's N or else along a new first axis. The results
  /// must agree in shape and type.
  [[nodiscard]] Tensor batch(const std::vector<File>& files, int threads = 0) const;
  void batch(const std::vector<File>& files, const MutableView& output, int threads = 0) const;

 private:
  explicit FileResizer(std::shared_ptr<const io::FileRequest> asked) : asked_(std::move(asked)) {}

  std::shared_ptr<const io::FileRequest> asked_;
};

}  // namespace halfpixel
