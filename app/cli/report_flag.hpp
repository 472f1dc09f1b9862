// What the commands that write reports share.
#pragma once

#include <iostream>

#include "cli/guard_flag.hpp"
#include "report/document.hpp"

namespace halfpixel::cli {

inline Flag report_flag() {
  return {"report", "FILE", "Also write a report: .html, .md, .csv or .json"};
}

inline std::optional<report::ReportFile> report_file(const Arguments& arguments,
                                                     const files::Guard& guard) {
  const auto path = arguments.value("report");
  return path ? std::optional(report::ReportFile(*path).checked(guard)) : std::nullopt;
}

inline void print_document(const Arguments& arguments, const report::Document& document) {
  std::cout << (arguments.json() ? document.json + "\n" : report::terminal_text(document));
}

}  // namespace halfpixel::cli
