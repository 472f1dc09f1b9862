#pragma once

#include "pipeline/pipeline.hpp"
#include "profiles/call.hpp"

namespace halfpixel {

/// The input as the first step gets it. It has a layout if that is stated or some step needs it.
Subject subject_of(const Pipeline& pipeline, const TensorType& input);

/// The profile of a resize, if it has one. Throws if that has no such region as is asked for.
std::optional<Profile> profile_of(const step::Resize& resize);

/// Works out the profile of a resize, and the length that it asks for on each axis.
Call resolve(const step::Resize& resize, Subject subject);

/// The same for the first resize of a request, as though no step came before it.
Call resolve(const Request& request, const TensorType& input);

}  // namespace halfpixel
