#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "io/resize_file.hpp"
#include "python/buffer.hpp"

namespace halfpixel::python {

/// An array or a file, with its request, as `_resize.py` hands them over. It is made and destroyed
/// under the GIL, which its members do not need.
class Input {
 public:
  /// `source` is (Request, array), or (FileRequest, name, contents or None).
  explicit Input(const nanobind::tuple& source);

  /// An input that is planned, and can be run once.
  class Opened {
   public:
    explicit Opened(const Input& input);

    /// That of the last steps.
    [[nodiscard]] const Plan& plan() const { return file_ ? file_->last_plan() : *plan_; }
    [[nodiscard]] Mapping mapping() const {
      return file_ ? file_->plan().mapping : plan_->mapping();
    }
    [[nodiscard]] Route route(bool as_stored) const;
    void run(const MutableView& output, int threads);

   private:
    const Input& input_;
    std::optional<Plan> plan_;
    std::optional<io::FileResize> file_;
  };

  /// Makes the messages about an array start with this, as those about a file do with its name.
  void call(std::string name) { name_ = std::move(name); }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void named(const auto& work) const;

  std::string name_;
  const Request* request_ = nullptr;
  std::optional<Buffer> array_;
  const io::FileRequest* asked_ = nullptr;
  std::optional<File> file_;
};

}  // namespace halfpixel::python
