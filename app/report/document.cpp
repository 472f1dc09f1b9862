#include "report/document.hpp"

#include <algorithm>
#include <filesystem>

#include "analysis/measure/wording.hpp"
#include "files/guard.hpp"
#include "io/files.hpp"

namespace halfpixel::report {
namespace {

std::string json_text(const Document& document) { return document.json + "\n"; }

/// By the start of a file. What is not even HTML or JSON under such a name is a damaged report.
bool may_be_report(std::string_view text, std::string (*render)(const Document&)) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
  };
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (render == html_text) return has("<title>halfpixel: ") || !has("<");
  if (render == markdown_text)
    return text.starts_with("## ") && text.substr(0, text.find("\n\n")).ends_with('.');
  if (render == csv_text) {
    return starts_with_any({"a,b,equal,", "file,status,cause,", "mode,group,profile,",
                            "mode,profile,evidence,", "framework,mode,evidence,",
                            "node,profile,reference,"});
  }
  if (text.starts_with("{\n  \"files\": ")) return has("\n  \"finding\": ");
  if (text.starts_with("{\n  \"model\": ")) return has("\n  \"passes\": ");
  if (text.starts_with("{\n  \"cases\": ")) return has("\n  \"passed\": ");
  return starts_with_any({"{\n  \"equal\": ", "{\n  \"input\": {\n    \"file\": "}) ||
         (!has("{") && !has("["));
}

}  // namespace

Cell::Cell(double figure, int digits) : text(brief(figure, digits)), number(figure) {}
Cell::Cell(std::int64_t count) : text(to_text(count)), number(static_cast<double>(count)) {}

ReportFile::ReportFile(std::string path) : path_(std::move(path)) {
  const std::string extension = lower_case(std::filesystem::path(path_).extension().string());
  if (extension == ".html" || extension == ".htm") render_ = html_text;
  if (extension == ".md") render_ = markdown_text;
  if (extension == ".csv") render_ = csv_text;
  if (extension == ".json") render_ = json_text;
  if (render_ == nullptr) fail(path_, ": a report's name ends in .html, .md, .csv or .json");
}

bool ReportFile::may_hold_report() const {
  return may_be_report(files::start_of(path_, 4096), render_);
}

ReportFile ReportFile::checked(const files::Guard& guard) const {
  guard.check(path_, [&] { return may_hold_report() ? "" : "is no report of halfpixel's"; });
  return *this;
}

void ReportFile::write(const Document& document) const { io::write_text(path_, render_(document)); }

}  // namespace halfpixel::report
