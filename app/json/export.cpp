#include "json/export.hpp"

#include <nlohmann/json.hpp>

#include "files/names.hpp"
#include "json/diagnosis.hpp"
#include "pipeline/text.hpp"
#include "plan/reading.hpp"

namespace halfpixel::json {
namespace {

using Json = nlohmann::ordered_json;

Json graph_values(const std::vector<Exported::Value>& values) {
  Json list = Json::array();
  for (const auto& [name, dtype, lengths] : values) {
    Json shape = lengths ? Json::array() : Json();
    for (const std::int64_t length : lengths.value_or(Shape{}))
      shape.push_back(length < 0 ? Json() : Json(length));
    list.push_back({{"name", files::as_utf8(name)},
                    {"dtype", dtype ? Json(name_of(*dtype)) : Json()},
                    {"shape", shape}});
  }
  return list;
}

}  // namespace

nlohmann::ordered_json to_json(const Exported& exported, const io::FileRequest& asked) {
  const Pipeline pipeline = lower(asked.request);
  nlohmann::ordered_json result;
  for (const std::string& file : exported.files) result["files"].push_back(files::as_utf8(file));
  result["args"] = arguments_of(pipeline);
  result["reader"] = asked.reader.empty() ? std::string(default_reader(pipeline)) : asked.reader;
  result["opset"] = exported.opset;
  result["inputs"] = graph_values(exported.inputs);
  result["outputs"] = graph_values(exported.outputs);
  result["fast"] = nlohmann::ordered_json::array();
  for (const auto& [is_plain, largest, share] : exported.fast)
    result["fast"].push_back(
        {{"plain", is_plain}, {"max_abs", largest}, {"differing_share", share}});
  return result;
}

nlohmann::ordered_json to_json(const pairs::Answer& answer) {
  nlohmann::ordered_json result = to_json(static_cast<const Identification&>(answer));
  result["export_args"] = nullptr;
  if (!answer.export_args.empty()) result["export_args"] = answer.export_args;
  return result;
}

}  // namespace halfpixel::json
