#pragma once

#include <string>

#include "io/policy.hpp"

namespace halfpixel::io {

/// Takes one file through a request. Messages lack the path.
class FileResize {
 public:
  /// Settles the work from the header, and so refuses what it must before decoding.
  FileResize(const std::string& path, const FileRequest& asked, Format format);

  [[nodiscard]] const FilePlan& plan() const { return plan_; }
  /// What `read` gives, but with the whole image's shape where that is a draft.
  [[nodiscard]] TensorType input() const;

  /// Whether a file is of the format, size, channels and type that this one would write. Its
  /// header is as the native reader gives it, without turning.
  [[nodiscard]] bool could_write(const Header& written) const;

  /// Decodes the input, as `plan().request` takes it. If it is a mask, the plan changes to suit.
  Tensor read();
  /// Frees the input before it returns.
  [[nodiscard]] Tensor run(Tensor input, int threads) const;
  [[nodiscard]] Encoded encode(const Tensor& result) const;

 private:
  const FileRequest& asked_;
  InputFile file_;
  FilePlan plan_;
};

}  // namespace halfpixel::io
