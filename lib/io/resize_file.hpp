#pragma once

#include <functional>

#include "halfpixel/route.hpp"
#include "io/policy.hpp"

namespace halfpixel::io {

/// Takes one file through a request. Messages lack the path.
class FileResize {
 public:
  /// Settles the work from the header, and so refuses what it must before decoding.
  FileResize(const File& file, const FileRequest& asked, Format format);

  [[nodiscard]] const FilePlan& plan() const { return plan_; }
  /// What `read` gives, but with the whole image's shape where that is a draft.
  [[nodiscard]] TensorType input() const;
  /// From the picture as the reader turns it, or else from its pixels as they are stored.
  [[nodiscard]] Route route(bool as_stored) const;
  /// The file's, whether or not the reader applies it.
  [[nodiscard]] Orientation orientation() const {
    return file_.turn().turns() ? file_.turn() : file_.header().orientation;
  }

  /// Whether a file is of the format, size, channels and type that this one would write. Its
  /// header is as the native reader gives it, without turning.
  [[nodiscard]] bool could_write(const Header& written) const;

  /// That of the last steps, which has the output's type, name and layout.
  [[nodiscard]] const Plan& last_plan() const { return plan_.rest ? *plan_.rest : plan_.plan; }

  // These decode and resize, and hold no more of the input than they must. If it is a mask, the
  // plan changes to suit.

  [[nodiscard]] Tensor run(int threads);
  /// For a format that holds arrays, where the content cannot change the output's type.
  void run(const MutableView& output, int threads);

  /// In place of those: decodes the input whole, as `plan().request` takes it.
  Tensor read();
  /// Frees the input before it returns.
  [[nodiscard]] Tensor run(Tensor input, int threads) const;
  [[nodiscard]] Encoded encode(const Tensor& result, std::string_view path = {},
                               int threads = 1) const;

 private:
  /// Gives the memory for the result of `plan().plan`, as it then is.
  using Place = std::function<MutableView()>;

  [[nodiscard]] bool is_worth_streaming(int threads) const;
  /// False if nothing came of it, and the file is still to be read.
  bool stream(const Place& place, int threads);
  void run_first_plan(const Place& place, int threads);
  [[nodiscard]] Tensor run_rest(Tensor result, int threads) const;

  const FileRequest& asked_;
  InputFile file_;
  FilePlan plan_;
};

}  // namespace halfpixel::io
