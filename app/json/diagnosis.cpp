#include "json/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "halfpixel/options.hpp"
#include "pipeline/pipeline.hpp"

namespace halfpixel::json {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json to_json(const Sizes& sizes) {
  Json result;
  result["from_size"] = sizes.from_size;
  result["size"] = sizes.size;
  result["from_shape"] = sizes.from_shape;
  result["shape"] = sizes.shape;
  return result;
}

/// With the type that a job gives it.
Json value_of(const Option& option, const std::string& text) {
  if (option.kind == Option::Kind::text) return text;
  const bool is_list = text.find(',') != std::string::npos || option.kind == Option::Kind::integers;
  const Json value = Json::parse(is_list ? concat("[", text, "]") : text, nullptr, false);
  return value.is_discarded() ? Json(text) : value;
}

Json keys_of(const Request& request) {
  Json keys = Json::object();
  for (const Option& option : request_options()) {
    std::string name(option.name);
    std::ranges::replace(name, '-', '_');
    if (const std::string text = option.get(request); !text.empty())
      keys[name] = value_of(option, text);
  }
  for (const Request& group : request.steps) keys["steps"].push_back(keys_of(group));
  return keys;
}

Json options_of(const Match& match) {
  Json options = match.preset.empty() ? keys_of(request_of(lower(match.request)))
                                      : Json{{"preset", match.preset}};
  options.update(keys_of(match.overrides));
  if (!match.reader.empty()) options["reader"] = match.reader;
  if (match.unturned) options["orient"] = false;
  return options;
}

Json to_json(const Undetermined& question) {
  Json result;
  result["what"] = question.what;
  result["size"] = question.size;
  result["shape"] = question.shape;
  result["alternatives"] = question.alternatives;
  return result;
}

Json to_json(const Match& match) {
  Json result;
  result["profile"] = match.profile;
  result["evidence"] = text_or_null(match.evidence);
  result["max_abs"] = match.max_abs;
  result["name"] = text_or_null(match.name);
  result["args"] = match.args;
  result["options"] = options_of(match);
  return result;
}

Json to_json(const AxisMeasurement& axis) {
  Json result;
  result["name"] = axis.name;
  result["step"] = axis.step;
  result["start"] = axis.start;
  result["shift"] = axis.shift;
  result["width"] = axis.width;
  result["radius"] = axis.radius;
  result["distances"] = axis.distances;
  result["weights"] = axis.weights;
  result["edges"] = axis.edges;
  return result;
}

Json to_json(const OutputWeights& output) {
  Json result;
  result["output"] = output.output;
  result["indices"] = output.indices;
  result["weights"] = output.weights;
  result["fill"] = output.fill;
  return result;
}

Json to_json(const AxisExplanation& axis) {
  Json result;
  result["axis"] = axis.axis;
  result["name"] = axis.name;
  result["input"] = axis.input;
  result["output"] = axis.output;
  result["formula"] = axis.formula;
  result["step"] = axis.step;
  result["start"] = axis.start;
  result["mean_shift"] = axis.mean_shift;
  result["most_taps"] = axis.most_taps;
  result["outputs"] = Json::array();
  for (const OutputWeights& output : axis.outputs) result["outputs"].push_back(to_json(output));
  return result;
}

}  // namespace

Json to_json(const Identification& identification) {
  const auto& [verdict, matches, split, residual, measured, undetermined, cut_short] =
      identification;
  Json result;
  result["verdict"] = name_of(verdict);
  result["matches"] = Json::array();
  for (const Match& match : matches) result["matches"].push_back(to_json(match));
  result["split"] = split ? to_json(*split) : Json();
  result["residual"] = residual && std::isfinite(*residual) ? Json(*residual) : Json();
  result["measured"] = Json::array();
  for (const AxisMeasurement& axis : measured) result["measured"].push_back(to_json(axis));
  result["undetermined"] = Json::array();
  for (const Undetermined& question : undetermined)
    result["undetermined"].push_back(to_json(question));
  result["cut_short"] = cut_short;
  return result;
}

Json to_json(const Translation& translation) {
  Json result;
  result["source"] = translation.source;
  result["framework"] = translation.framework;
  result["verdict"] = name_of(translation.verdict);
  result["profile"] = text_or_null(translation.profile);
  result["evidence"] = text_or_null(translation.evidence);
  result["code"] = text_or_null(translation.code);
  result["code_sizes"] = translation.code.empty() ? Json() : to_json(translation.code_sizes);
  result["dtype"] = name_of(translation.dtype);
  result["layout"] = text_or_null(translation.layout);
  result["max_abs"] = translation.max_abs;
  if (const auto& counterexample = translation.counterexample) {
    Json& entry = result["counterexample"] = to_json(counterexample->sizes);
    entry["max_abs"] = counterexample->max_abs;
    entry["max_shift"] = counterexample->max_shift;
    entry["code"] = counterexample->code;
    result["max_abs"] = counterexample->max_abs;
  }
  result["agrees"] = translation.agrees;
  result["swept"] = translation.swept;
  result["notes"] = translation.notes;
  return result;
}

Json to_json(const std::vector<Translation>& translations) {
  Json result;
  for (const Translation& one : translations) result["frameworks"].push_back(to_json(one));
  return result;
}

Json to_json(const Explanation& explanation) {
  Json result;
  result["profile"] = explanation.profile;
  result["shape"] = explanation.shape;
  result["dtype"] = name_of(explanation.dtype);
  result["axes"] = Json::array();
  for (const AxisExplanation& axis : explanation.axes) result["axes"].push_back(to_json(axis));
  result["arithmetic"] = explanation.arithmetic;
  return result;
}

Json to_json(const Parting& parting) {
  Json result;
  result["axis"] = parting.axis;
  result["name"] = parting.name;
  result["output"] = (parting.first ? parting.first : parting.second)->output;
  result["first"] = parting.first ? to_json(*parting.first) : Json();
  result["second"] = parting.second ? to_json(*parting.second) : Json();
  return result;
}

}  // namespace halfpixel::json
