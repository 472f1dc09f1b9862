// The eight ways to flip and turn a picture, as `--tiles views` names them.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "core/text.hpp"
#include "halfpixel/request.hpp"

namespace halfpixel {

/// A flip, and then so many quarter turns clockwise.
struct Pose {
  std::string_view name = "same";
  std::optional<Flip> flip;
  int quarters = 0;
};

inline constexpr auto all_poses = std::to_array<Pose>({{},
                                                       {"horizontal", Flip::horizontal},
                                                       {"vertical", Flip::vertical},
                                                       {"90", {}, 1},
                                                       {"180", {}, 2},
                                                       {"270", {}, 3},
                                                       {"transpose", Flip::vertical, 1},
                                                       {"transverse", Flip::horizontal, 1}});

/// From names that are joined with colons. Throws Error.
inline std::vector<Pose> parse_poses(std::string_view text) {
  std::vector<std::string_view> names;
  names.reserve(all_poses.size());
  for (const Pose& pose : all_poses) names.push_back(pose.name);
  std::vector<Pose> poses;
  for (const std::string_view name : split(text, ':'))
    poses.push_back(all_poses.at(parse_choice("pose", name, names)));
  return poses;
}

}  // namespace halfpixel
