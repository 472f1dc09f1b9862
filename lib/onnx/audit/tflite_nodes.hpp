// A .tflite file's resizes. Each is the reference for the ONNX node that a converter writes for it.
#pragma once

#include "halfpixel/audit.hpp"
#include "onnx/audit/findings.hpp"

namespace halfpixel::onnx::auditing {

/// Their shapes are NHWC, as in the file.
std::vector<Judged> judge_tflite(std::string_view file, const Runtimes& runtimes, int threads);

}  // namespace halfpixel::onnx::auditing
