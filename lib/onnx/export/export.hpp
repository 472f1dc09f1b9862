#pragma once

#include "halfpixel/export.hpp"
#include "onnx/file/destination.hpp"

namespace halfpixel::onnx {

/// `export_onnx`, with the destination's check in place of `options.overwrite`.
Exported export_to(const Request& request, const Destination& destination,
                   const ExportOptions& options);

/// The options that export a request which was found on a picture of `size`: for any size if it can
/// be, and else for that one. Nothing if it is refused either way.
std::optional<ExportOptions> workable_options(const Request& request, Size size);

/// "(1, 3, ?, ?)"
std::string lengths_text(const Shape& shape);

/// Refuses a reader, if one is named, whose pictures the steps would not get in RGB.
void check_reader(std::string_view reader, const Request& request);

}  // namespace halfpixel::onnx
