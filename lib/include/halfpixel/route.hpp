// Takes masks, boxes and points along with a picture, and a model's results back to it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "halfpixel/plan.hpp"

namespace halfpixel {

/// The geometry of a request for one input: its resizes, crops, pads, flips and turns, up to any
/// patches. Immutable, so threads may share it. Coordinates are those of `Mapping`.
class Route {
 public:
  /// x and y.
  using Point = std::array<double, 2>;
  /// Left, top, right and bottom.
  using Box = std::array<double, 4>;

  /// Takes what a Plan takes, and throws where that does. Refuses tiles.
  Route(const Request& request, const Shape& input_shape, DType input_dtype);

  /// This route, and then one that starts from its output.
  [[nodiscard]] Route then(const Route& next) const;
  /// The same route, from the pixels as they are stored under this EXIF orientation.
  [[nodiscard]] Route from_stored(unsigned orientation) const;

  [[nodiscard]] Size input_size() const;
  [[nodiscard]] Size output_size() const;
  [[nodiscard]] const Mapping& mapping() const;
  /// The part of the input that no crop removes. It may be empty.
  [[nodiscard]] Box kept() const;
  /// Where that lies in the output, within any padding.
  [[nodiscard]] Box content() const;

  /// Whether a point of the input lies within `kept`, or on its edge.
  [[nodiscard]] bool keeps(Point in_input) const;
  /// The same for a point of the output, and `content`.
  [[nodiscard]] bool shows(Point in_output) const;
  /// Points are not clipped.
  [[nodiscard]] Point point(Point in_input) const;
  [[nodiscard]] Point point_back(Point in_output) const;
  /// Clipped to what remains of the picture. Nothing, if none of the box does.
  [[nodiscard]] std::optional<Box> box(const Box& in_input) const;
  [[nodiscard]] std::optional<Box> box_back(const Box& in_output) const;

  struct MaskOptions {
    /// For padding, and on the way back for what a crop removed. One value, or one for each of C.
    std::vector<double> fill{0};
    /// By default H and W, or D, H and W for a volume, are the last axes. The result keeps it.
    std::string_view layout;
    /// On the way back: the centres of the array's corners are those of the output's corners, as
    /// where a model makes 65x65 of 513x513. Otherwise their outer edges agree.
    bool align_corners = false;
  };

  /// Takes labels of the input's size along, by a nearest that is centred as the picture's filter
  /// is. Where that is a nearest itself, it picks the very same pixels.
  [[nodiscard]] Plan mask_plan(const TensorType& mask, const MaskOptions& options) const;
  /// These take an array that covers the output, at any resolution, to the input's size: labels by
  /// nearest, and scores by linear interpolation. Neither reads what lies wholly in the padding.
  [[nodiscard]] Plan mask_back_plan(const TensorType& mask, const MaskOptions& options) const;
  [[nodiscard]] Plan scores_back_plan(const TensorType& scores, const MaskOptions& options) const;

  /// Each plans and runs in one call.
  [[nodiscard]] Tensor mask(const View& mask, double fill = 0) const;
  [[nodiscard]] Tensor mask_back(const View& mask, double fill = 0) const;
  [[nodiscard]] Tensor scores_back(const View& scores, double fill = 0) const;

  struct State;

 private:
  explicit Route(State state);

  std::shared_ptr<const State> state_;
};

}  // namespace halfpixel
