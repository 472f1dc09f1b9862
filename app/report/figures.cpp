#include "report/figures.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "files/names.hpp"

namespace halfpixel::report {
namespace {

void escape_names(nlohmann::ordered_json& json) {
  if (json.is_string()) json = files::as_utf8(json.get<std::string>());
  if (!json.is_structured()) return;
  for (auto& item : json) escape_names(item);
}

Cell shift_cell(double pixels) {
  Cell cell(pixels);
  cell.text = brief(std::round(pixels * 100) / 100);
  return cell;
}

}  // namespace

std::string_view phrase_of(Cause cause) {
  return cause == Cause::identical ? "identical but for the last digits" : name_of(cause);
}

std::string causes_text(const Diff& diff) {
  if (diff.finding.cause == Cause::identical && diff.metrics->max_abs == 0) return "identical";
  std::vector<std::string_view> names;
  for (const Finding& finding : diff.causes) {
    const std::string_view name = phrase_of(finding.cause);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return join(names, " + ");
}

std::vector<Column> with_diff_columns(std::vector<Column> leading) {
  leading.insert(leading.end(), {{"", "cause"},
                                 {"cause"},
                                 {"explanation"},
                                 {"max_abs", "largest"},
                                 {"mean_abs", "mean"},
                                 {"mismatched", "mismatched"},
                                 {"psnr", "PSNR"},
                                 {"ssim", "SSIM"},
                                 {"shift_x", "shift x"},
                                 {"shift_y", "shift y"},
                                 {"shift_z"},
                                 {"causes"}});
  return leading;
}

std::vector<Cell> with_diff_cells(std::vector<Cell> leading, const Diff& diff) {
  leading.insert(leading.end(),
                 {causes_text(diff), name_of(diff.finding.cause), diff.finding.explanation});
  if (const auto& metrics = diff.metrics) {
    std::vector<std::string_view> causes;
    causes.reserve(diff.causes.size());
    for (const Finding& finding : diff.causes) causes.push_back(name_of(finding.cause));
    leading.insert(leading.end(),
                   {metrics->max_abs, metrics->mean_abs, metrics->mismatched, metrics->psnr,
                    metrics->ssim ? Cell(*metrics->ssim, 4) : Cell(), shift_cell(diff.shift.x),
                    shift_cell(diff.shift.y), shift_cell(diff.shift.z), join(causes, " ")});
  }
  return leading;
}

std::string json_text(const nlohmann::ordered_json& json) {
  nlohmann::ordered_json valid = json;
  escape_names(valid);
  return valid.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace halfpixel::report
