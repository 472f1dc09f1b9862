// The part of the policy for files that concerns scans, as inputs and as outputs.
#pragma once

#include "halfpixel/plan.hpp"
#include "io/content.hpp"
#include "pipeline/pipeline.hpp"

namespace halfpixel::io {

/// It is read as an array with known axes, and not as a picture that has a pixel size.
inline bool is_scan(const Header& header) {
  return header.scan && header.samples == Samples::array;
}

/// Lets lists of lengths and factors leave out the axes that are never resized, and takes an array
/// that goes to NIfTI for a volume. True if the pipeline has changed.
bool suit_scan(const Header& input, Format format, Pipeline& pipeline);

/// Gives the mode to each resize that has neither a mode nor a profile.
void set_open_modes(Mode mode, Pipeline& pipeline);

/// The first voxel's place along X, Y and Z, as ITK reads it. Zero along an oblique axis, and empty
/// where the file states no place.
std::vector<double> origin_along_axes(const Header& input);

/// The largest angle, in degrees, between an axis of the scan and the nearest of the world.
double tilt_of(const Header& input);

/// Gives each resize whose profile takes an origin and a tilt those of the voxels it gets.
void follow_origin(const Header& input, Request& request);

/// The input's grid with the output's axes, if the output has a grid or leaves one out. Throws
/// where a header could not describe the output.
std::optional<Scan> scan_for(const Header& input, const Pipeline& pipeline, const Plan& plan,
                             Format format);

/// Makes the output's scan describe the new grid.
void move_scan(const Mapping& mapping, Format format, Header& output,
               std::vector<std::string>& notes);

/// The same for a mask that follows a picture, and so keeps its axes. Throws if it is to be a scan
/// and is none.
void move_scan_of_mask(const Mapping& mapping, Header& output);

/// Whether both outputs state a place in the world, and not the same one.
bool lies_apart(const Header& mask, const Header& picture);

}  // namespace halfpixel::io
