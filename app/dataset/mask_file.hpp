// A mask's file along its picture's route. Messages lack the path.
#pragma once

#include <string>

#include "dataset/placement.hpp"
#include "io/input.hpp"

namespace halfpixel::dataset {

/// Throws unless the path names a format that keeps labels.
io::Format mask_format_of(const std::string& output);

class MaskFile {
 public:
  /// Decodes nothing.
  MaskFile(const std::string& path, std::int64_t max_bytes);

  /// Empty where the mask has an orientation of its own, and so shows nothing of how it was drawn.
  [[nodiscard]] std::optional<Frame> frame_beside(Size stored, io::Orientation picture) const;

  /// Settles the work from the header. `usual` is as for `Placement::frame_of`, and
  /// `from_spacing` is the user's word for the size of the picture's voxels, or empty.
  void plan(const Placement& picture, const Options& options, const std::function<Frame()>& usual,
            io::Format format, const std::vector<double>& from_spacing);
  [[nodiscard]] const io::Header& output() const { return output_; }
  [[nodiscard]] const std::string& layout() const { return plan_->output_layout(); }

  [[nodiscard]] Tensor run(int threads);
  [[nodiscard]] io::Encoded encode(const Tensor& result, std::string_view path, int threads) const;

 private:
  /// Empty where the last axes are those of the picture.
  [[nodiscard]] std::string layout_beside(Size picture) const;
  [[nodiscard]] Size size_beside(Size picture) const;
  [[nodiscard]] Route route_beside(const Placement& picture, std::optional<Frame> asked,
                                   const std::function<Frame()>& usual);
  void keep_labels(const std::vector<double>& fill);

  io::InputFile file_;
  std::optional<Plan> plan_;
  io::Header output_;
};

}  // namespace halfpixel::dataset
