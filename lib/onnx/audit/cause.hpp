#pragma once

#include "onnx/audit/judge.hpp"

namespace halfpixel::onnx::auditing {

/// Why a runtime's result, which has the right shape, is `different`.
std::string cause_of(const Judge& judge, const Outcome& outcome);

}  // namespace halfpixel::onnx::auditing
