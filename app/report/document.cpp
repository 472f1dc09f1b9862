#include "report/document.hpp"

#include <algorithm>
#include <filesystem>

#include "analysis/measure/wording.hpp"
#include "io/files.hpp"

namespace halfpixel::report {
namespace {

std::string json_text(const Document& document) { return document.json + "\n"; }

}  // namespace

Cell::Cell(double figure, int digits) : text(brief(figure, digits)), number(figure) {}
Cell::Cell(std::int64_t count) : text(to_text(count)), number(static_cast<double>(count)) {}

ReportFile::ReportFile(std::string path, std::span<const std::string> inputs)
    : path_(std::move(path)) {
  const std::string extension = lower_case(std::filesystem::path(path_).extension().string());
  if (extension == ".html" || extension == ".htm") render_ = html_text;
  if (extension == ".md") render_ = markdown_text;
  if (extension == ".csv") render_ = csv_text;
  if (extension == ".json") render_ = json_text;
  if (render_ == nullptr) fail(path_, ": a report's name ends in .html, .md, .csv or .json");
  const auto is_this = [&](const std::string& input) { return io::same_file(input, path_); };
  if (std::ranges::any_of(inputs, is_this)) fail(path_, ": is also an input");
}

void ReportFile::write(const Document& document) const { io::write_text(path_, render_(document)); }

}  // namespace halfpixel::report
