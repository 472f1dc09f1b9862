#include "json/audit.hpp"

#include <nlohmann/json.hpp>

#include "files/names.hpp"

namespace halfpixel::json {
namespace {

using Json = nlohmann::ordered_json;

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Names from a model, and those of files, may hold any bytes.
Json names_of(const std::vector<std::string>& names) {
  Json list = Json::array();
  for (const std::string& name : names) list.push_back(files::as_utf8(name));
  return list;
}

/// A length that varies is null.
Json lengths_of(const Shape& shape) {
  Json lengths = Json::array();
  for (const std::int64_t length : shape) lengths.push_back(length < 0 ? Json() : Json(length));
  return lengths;
}

Json to_json(const Audit::Finding& finding) {
  Json result;
  result["verdict"] = name_of(finding.verdict);
  result["profile"] = unless_empty(finding.profile);
  result["max_abs"] = finding.max_abs ? Json(*finding.max_abs) : Json();
  result["max_shift"] = finding.max_shift;
  result["cause"] = unless_empty(finding.cause);
  result["from_shape"] = lengths_of(finding.from_shape);
  result["shape"] = lengths_of(finding.shape);
  result["agrees"] = finding.agrees;
  return result;
}

Json to_json(const Audit::Node& node) {
  Json result;
  result["name"] = files::as_utf8(node.name);
  result["op"] = node.op;
  result["within"] = names_of(node.within);
  result["dtype"] = name_of(node.dtype);
  result["from_shape"] = lengths_of(node.from_shape);
  result["shape"] = lengths_of(node.shape);
  result["profile"] = unless_empty(node.profile);
  result["reference"] = unless_empty(node.reference);
  result["swept"] = unless_empty(node.swept);
  for (const Audit::Finding& finding : node.on) result["on"][finding.runtime] = to_json(finding);
  result["fix"] = nullptr;
  if (node.fix) {
    result["fix"]["kind"] = name_of(node.fix->kind);
    result["fix"]["explanation"] = node.fix->explanation;
  }
  return result;
}

}  // namespace

Json to_json(const Audit& audit) {
  Json result;
  result["model"] = files::as_utf8(audit.model);
  result["runtimes"] = audit.runtimes;
  result["passes"] = audit.passes;
  result["nodes"] = Json::array();
  for (const Audit::Node& node : audit.nodes) result["nodes"].push_back(to_json(node));
  result["written"] = names_of(audit.written);
  result["pinned"] = Json::object();
  for (const auto& [name, shape] : audit.pinned) {
    result["pinned"][files::as_utf8(name)] = lengths_of(shape);
  }
  result["notes"] = names_of(audit.notes);
  return result;
}

}  // namespace halfpixel::json
