#pragma once

#include "halfpixel/audit.hpp"
#include "onnx/file/destination.hpp"

namespace halfpixel::onnx {

/// Writes the repaired model to `fix`, in place of `AuditOptions::fix`, unless its path is empty.
Audit audit_to(const std::string& path, const AuditOptions& options, const Destination& fix);

/// What `AuditOptions::runtimes` may name.
std::vector<std::string_view> audited_runtimes();

}  // namespace halfpixel::onnx
