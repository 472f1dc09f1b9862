// What a scan or a stack says of its grid: the meaning of its axes, its voxels' size and place.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/mapping.hpp"
#include "halfpixel/tensor.hpp"

namespace halfpixel::io {

/// Along X, Y and Z, which are the axes W, H and D.
using Triple = std::array<double, 3>;

/// Takes a voxel's indices to its centre in the world.
struct WorldTransform {
  /// From one voxel to the next, along each axis.
  std::array<Triple, 3> steps{};
  Triple origin{};
  /// NIfTI's number for the space, such as 1 for the scanner's.
  int space = 0;

  [[nodiscard]] Triple lengths() const;
};

/// What only a NIfTI file says.
struct NiftiFacts {
  int version = 1;
  /// A NIfTI-2 header in this machine's byte order, or nothing.
  std::string header;
  struct Extension {
    int code = 0;
    std::string bytes;
  };
  std::vector<Extension> extensions;
  /// Those that repeat the grid in a form of their own, and so go when it changes.
  std::vector<Extension> grid_extensions;
  std::optional<WorldTransform> qform;
  std::optional<WorldTransform> sform;
};

/// What only a TIFF's description says.
struct StackFacts {
  bool is_ome = false;
  /// ImageJ's origin, in voxels from the first one's corner.
  Triple origin{};
  /// ImageJ's further lines: those that always hold, and those that speak of the values.
  std::string lines;
  std::string value_lines;
  /// As XML has them.
  std::vector<std::string> channel_names;
};

struct Scan {
  /// A letter for each axis of the array: T, C, D, H and W. A last C is a voxel's colours.
  std::string axes;
  /// Zero where the file states none.
  Triple spacing{};
  /// "mm" or "um", for instance. May be empty.
  std::string unit;
  /// Zero where the file states none.
  double seconds_per_frame = 0;
  /// The file says that it holds labels.
  bool labels = false;
  std::optional<NiftiFacts> nifti;
  StackFacts stack;

  // What has been done since it was read.

  /// For each of the file's axes, whether its voxels have moved.
  std::array<bool, 3> moved{};
  bool swapped_xy = false;
  bool keeps_values = true;

  /// It is more than one picture.
  [[nodiscard]] bool is_stack() const { return axes != "HW" && axes != "HWC"; }
  /// What `Request::layout` should be.
  [[nodiscard]] std::string layout() const;
  /// What `Request::from_spacing` should be, under a layout.
  [[nodiscard]] std::vector<double> voxel_size(std::string_view layout) const;
  /// The transform that readers prefer. Null where the file states no place in the world.
  [[nodiscard]] const WorldTransform* world() const;

  /// Takes the user's word for the voxels' size. The first voxel stays where it is.
  void restate_spacing(const std::vector<double>& sizes);
  /// Gives a grid that was no NIfTI's a place: along the world's axes, from its origin.
  void place_at_origin();
  /// Describes the grid that results, given the way back from it.
  void follow(Mapping::Axes inverse);
};

/// The length of a unit. Nothing for one that is unknown.
std::optional<double> millimetres_in(std::string_view unit);

/// A number that was stored in float32, with the fewest digits that give it.
double as_typed(double number);

/// An array's axes in the order C, T, D, H, W and colours. Those that it lacks have length 1.
/// Throws if `axes` has no such reading.
View in_scan_order(const View& array, std::string_view axes);

}  // namespace halfpixel::io
