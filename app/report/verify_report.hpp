#pragma once

#include "analysis/verify/tally.hpp"
#include "report/document.hpp"

namespace halfpixel::report {

/// `json` is what `verify --json` prints.
Document verify_document(const golden::Verification& verification, std::string json);

}  // namespace halfpixel::report
