#include "report/figures.hpp"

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

std::vector<Column> with_diff_columns(std::vector<Column> leading) {
  leading.insert(leading.end(), {{"cause", "cause"},
                                 {"explanation"},
                                 {"max_abs", "largest"},
                                 {"mean_abs", "mean"},
                                 {"mismatched", "mismatched"},
                                 {"psnr", "PSNR"},
                                 {"ssim", "SSIM"},
                                 {"shift_x", "shift x"},
                                 {"shift_y", "shift y"}});
  return leading;
}

std::vector<Cell> with_diff_cells(std::vector<Cell> leading, const Diff& diff) {
  leading.insert(leading.end(), {name_of(diff.finding.cause), diff.finding.explanation});
  if (const auto& metrics = diff.metrics) {
    leading.insert(leading.end(), {metrics->max_abs, metrics->mean_abs, metrics->mismatched,
                                   metrics->psnr, metrics->ssim ? Cell(*metrics->ssim, 4) : Cell(),
                                   shift_cell(diff.shift.x), shift_cell(diff.shift.y)});
  }
  return leading;
}

std::string json_text(const nlohmann::ordered_json& json) {
  nlohmann::ordered_json valid = json;
  escape_names(valid);
  return valid.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace halfpixel::report
