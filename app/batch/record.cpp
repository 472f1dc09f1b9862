#include "batch/record.hpp"

#include <sha2.h>

#include <nlohmann/json.hpp>

#include "files/identity.hpp"
#include "files/names.hpp"

namespace halfpixel::batch {
namespace {

using Json = nlohmann::ordered_json;

/// JSON cannot hold a path that is not UTF-8, so its bytes go under a second key.
void set_path(Json& record, const std::string& key, const std::string& path) {
  const std::string text = files::as_utf8(path);
  record[key] = text;
  record.erase(key + "_hex");
  if (text != path) record[key + "_hex"] = files::to_hex(path);
}

std::string text_at(const Json& record, const std::string& key) {
  const auto found = record.find(key);
  return found != record.end() && found->is_string() ? found->get<std::string>() : "";
}

std::string path_at(const Json& record, const std::string& key) {
  const std::string digits = text_at(record, key + "_hex");
  return digits.empty() ? text_at(record, key) : files::from_hex(digits);
}

constexpr std::array receipt_keys{
    std::pair("sha256", &Receipt::sha256), std::pair("mask_sha256", &Receipt::mask_sha256),
    std::pair("settings", &Receipt::settings), std::pair("input_stamp", &Receipt::input_stamp),
    std::pair("output_stamp", &Receipt::output_stamp)};

Json json_of(const Mapping::Axes& axes, bool has_depth) {
  const auto affine = [](const Affine& map) {
    return Json{{"scale", map.scale}, {"offset", map.offset}};
  };
  Json result{{"x", affine(axes.x)}, {"y", affine(axes.y)}};
  if (axes.swaps_xy) {
    result["x"]["from"] = "y";
    result["y"]["from"] = "x";
  }
  if (has_depth) result["z"] = affine(axes.z);
  return result;
}

void add_details(Json& record, const Outcome::Details& details) {
  const auto& [input, output, plan, mapping] = details;
  const std::string& layout = plan.input_layout();
  const bool has_depth =
      layout.empty() ? input.shape.size() > 2 : layout.find('D') != std::string::npos;
  record["input_shape"] = input.shape;
  record["input_dtype"] = name_of(input.dtype);
  record["output_shape"] = output.shape;
  record["output_dtype"] = name_of(output.dtype);
  record["profile"] = plan.profile().empty() ? Json() : Json(plan.profile());
  record["mapping"] = {{"forward", json_of(mapping.forward, has_depth)},
                       {"inverse", json_of(mapping.inverse, has_depth)}};
  record["kernels"] = plan.kernels();
}

void set_paths(Json& record, const Task& task) {
  constexpr std::array<std::array<const char*, 2>, part_count> keys{
      {{"input", "output"}, {"mask", "mask_output"}, {"annotations", "annotations_output"}}};
  for (const TaskFile& file : files_of(task)) {
    set_path(record, keys.at(file.part)[0], file.input);
    set_path(record, keys.at(file.part)[1], file.output);
  }
}

std::string joint_stamp(const Task& task, bool of_outputs) {
  std::string stamp;
  for (const TaskFile& file : files_of(task)) {
    const std::string own = files::stamp_of(of_outputs ? file.output : file.input);
    if (file.part == picture_part && own.empty()) break;
    stamp = stamp.empty() ? own : to_text(files::stable_hash(concat(stamp, " ", own)));
  }
  return stamp;
}

}  // namespace

std::string input_stamp_of(const Task& task) { return joint_stamp(task, false); }
std::string output_stamp_of(const Task& task) { return joint_stamp(task, true); }

std::string record_of(const Task& task, const Outcome& outcome, const Receipt& receipt) {
  Json record;
  set_paths(record, task);
  record["status"] = status_names.at(static_cast<std::size_t>(outcome.status));
  if (outcome.details) add_details(record, *outcome.details);
  if (outcome.annotated) {
    const auto [kept, clipped, dropped] = outcome.annotated->findings.tally;
    record.update({{"kept", kept}, {"clipped", clipped}, {"dropped", dropped}});
  }
  for (const auto& [key, member] : receipt_keys) {
    if (!(receipt.*member).empty()) record[key] = receipt.*member;
  }
  if (!receipt.folder.empty()) set_path(record, "folder", receipt.folder);
  if (!outcome.error.empty()) record["error"] = files::as_utf8(outcome.error);
  return record.dump();
}

std::string record_of(const DataSet::Summary& summary) {
  Json record;
  set_path(record, "input", summary.paths.input);
  set_path(record, "output", summary.paths.output);
  record["written"] = summary.hindrance.empty();
  if (!summary.hindrance.empty()) return record.dump();
  record.update({{"images", summary.images},
                 {"kept", summary.tally.kept},
                 {"clipped", summary.tally.clipped},
                 {"dropped", summary.tally.dropped},
                 {"images_left_out", summary.images_left_out},
                 {"annotations_left_out", summary.annotations_left_out}});
  return record.dump();
}

std::optional<Record> parse_record(std::string_view line) {
  // Only the top level is kept, which is quicker and takes no stack however deep a line goes.
  const auto is_wanted = [](int depth, Json::parse_event_t event, const Json&) {
    return depth == 0 || (event != Json::parse_event_t::object_start &&
                          event != Json::parse_event_t::array_start);
  };
  const Json json = Json::parse(line, is_wanted, false);
  Record record{path_at(json, "input"), path_at(json, "output"), {path_at(json, "folder")}};
  if (record.input.empty() || record.output.empty() ||
      std::ranges::count(status_names, text_at(json, "status")) == 0) {
    return std::nullopt;
  }
  for (const auto& [key, member] : receipt_keys) record.receipt.*member = text_at(json, key);
  return record;
}

std::string with_paths_of(const Task& task, const std::string& folder, std::string_view line) {
  Json record = Json::parse(line);
  set_paths(record, task);
  set_path(record, "folder", folder);
  return record.dump();
}

std::string sha256_of(const io::Encoded& bytes) {
  SHA2_CTX state;
  SHA256Init(&state);
  for (const std::string_view part : {std::string_view(bytes.head), bytes.tail}) {
    SHA256Update(&state, reinterpret_cast<const std::uint8_t*>(part.data()), part.size());
  }
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256End(&state, digest.data());
}

}  // namespace halfpixel::batch
