#pragma once

#include <string>
#include <vector>

#include "batch/pattern.hpp"

namespace halfpixel::cli {

/// The files that names, folders and quoted patterns stand for. A plain name that leads nowhere is
/// left to fail as a bad file, so that the others go on.
std::vector<batch::Match> inputs_of(const std::vector<std::string>& names,
                                    std::vector<std::string>& notes);

}  // namespace halfpixel::cli
