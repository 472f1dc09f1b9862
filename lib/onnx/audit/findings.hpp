// Each runtime's verdict on each site.
#pragma once

#include "halfpixel/audit.hpp"
#include "onnx/audit/judge.hpp"
#include "onnx/audit/survey.hpp"

namespace halfpixel::onnx::auditing {

struct Judged {
  /// Without a repair.
  Audit::Node node;
  bool passes = true;
  /// Also where it passes, but its rounding is more than a repair promises.
  bool needs_repair = false;
};

/// Whether an outcome keeps the promise of a repair. Over a sweep, the verdict alone counts.
bool needs_no_repair(const Outcome& outcome, const Site& site);

/// Throws Error if judging or repairing all these would take too long.
void check_effort(const std::vector<const Site*>& sites, std::string_view task);

std::vector<Judged> judge_sites(const std::vector<Site>& sites, const Runtimes& runtimes,
                                int threads);

}  // namespace halfpixel::onnx::auditing
