#include "json/diff.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace halfpixel::json {
namespace {

using Json = nlohmann::ordered_json;

Json finite_or_null(double number) { return std::isfinite(number) ? Json(number) : Json(); }

/// JSON has no NaN or infinity, so they become words.
Json value_of(double element) {
  return std::isfinite(element) ? Json(element) : Json(to_text(element));
}

Json to_json(const Errors& errors) {
  Json result;
  result["max_abs"] = errors.max_abs;
  result["mean_abs"] = errors.mean_abs;
  result["bias"] = errors.bias;
  result["mismatched"] = errors.mismatched;
  return result;
}

Json to_json(const Metrics& metrics) {
  Json result = to_json(static_cast<const Errors&>(metrics));
  result["not_finite"] = metrics.not_finite;
  result["elements"] = metrics.elements;
  result["psnr"] = finite_or_null(metrics.psnr);
  result["ssim"] = metrics.ssim ? finite_or_null(*metrics.ssim) : Json();
  result["data_range"] = metrics.data_range;
  Json& worst = result["worst"];
  if (metrics.max_abs > 0 || metrics.not_finite > 0) {
    worst["index"] = metrics.worst;
    worst["a"] = value_of(metrics.worst_a);
    worst["b"] = value_of(metrics.worst_b);
  }
  Json& channels = result["channels"] = Json::array();
  for (const Errors& channel : metrics.channels) channels.push_back(to_json(channel));
  return result;
}

}  // namespace

Json to_json(const Diff& diff) {
  Json result;
  result["equal"] = diff.equal;
  result["cause"] = name_of(diff.finding.cause);
  result["explanation"] = diff.finding.explanation;
  result["fix"] = diff.finding.fix;
  for (const Finding& finding : diff.causes) {
    Json& one = result["causes"].emplace_back();
    one["cause"] = name_of(finding.cause);
    one["explanation"] = finding.explanation;
    one["fix"] = finding.fix;
    one["share"] = finding.share;
  }

  Json figures = to_json(diff.metrics.value_or(Metrics{}));
  Json& shift = figures["shift"];
  shift["x"] = diff.shift.x;
  shift["y"] = diff.shift.y;
  shift["z"] = diff.shift.z;
  shift["x_growth"] = diff.shift.x_growth;
  shift["y_growth"] = diff.shift.y_growth;
  shift["z_growth"] = diff.shift.z_growth;
  for (const auto& [key, figure] : figures.items()) result[key] = diff.metrics ? figure : Json();
  return result;
}

}  // namespace halfpixel::json
