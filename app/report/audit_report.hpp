#pragma once

#include "halfpixel/audit.hpp"
#include "report/document.hpp"

namespace halfpixel::report {

Document audit_document(const Audit& audit);

}  // namespace halfpixel::report
