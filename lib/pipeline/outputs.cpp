#include "pipeline/outputs.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "core/text.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;
using Kind = NamedOutput::Kind;

constexpr std::size_t most_outputs = 32;
constexpr std::size_t longest_name = 100;

constexpr auto kind_names =
    std::to_array<Text>({"result",        "input_size",     "resized_size",  "resized_height",
                         "resized_width", "scale",          "mask",          "patch_count",
                         "patch_grid",    "patch_grid_thw", "patch_mask",    "patch_positions",
                         "tile_count",    "crop_count",     "tile_grid",     "tile_rows",
                         "tile_columns",  "split_rows",     "split_columns", "tile_mask",
                         "grid_id"});

void set_detail(NamedOutput& output, Text detail) {
  if (detail.starts_with("rank=")) {
    const std::int64_t rank = parse_integer(detail.substr(5));
    if (rank < 0 || rank > max_rank) fail("a rank is from 0 to ", max_rank, ", not ", rank);
    output.rank = static_cast<int>(rank);
    return;
  }
  if (output.kind == Kind::result) fail("the result takes only a rank; --dtype sets its type");
  if (detail.starts_with("per=")) {
    output.per = parse_integer(detail.substr(4));
    if (output.per < 1) fail("per must be at least 1, not ", output.per);
  } else {
    output.dtype = parse_dtype(detail);
  }
}

NamedOutput parse_output(Text text) {
  const std::size_t equals = text.find('=');
  if (equals == Text::npos) fail("expected NAME=KIND, such as pixel_mask=mask, not '", text, "'");
  NamedOutput output{std::string(text.substr(0, equals))};
  // A name becomes that of a file within an archive.
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (equals == 0 || equals > longest_name || !std::ranges::all_of(output.name, is_plain)) {
    fail("a name has up to ", longest_name, " letters, digits and _, unlike '", output.name, "'");
  }
  const std::vector<Text> parts = split(text.substr(equals + 1), ':');
  if (!parts[0].empty() && std::isdigit(static_cast<unsigned char>(parts[0][0])) != 0) {
    output.kind = Kind::number;
    output.number = parse_integer(parts[0]);
  } else {
    output.kind = static_cast<Kind>(parse_choice("kind", parts[0], kind_names));
  }
  for (const Text detail : std::span(parts).subspan(1)) set_detail(output, detail);
  return output;
}

}  // namespace

std::vector<NamedOutput> parse_outputs(Text text) {
  std::vector<NamedOutput> outputs;
  for (const Text entry : split(text, ',')) outputs.push_back(parse_output(entry));
  if (outputs.size() > most_outputs) fail("there may be at most ", most_outputs, " outputs");
  const auto results = std::ranges::count(outputs, Kind::result, &NamedOutput::kind);
  if (results > 1) fail("the result has one name");
  std::set<Text> names;
  if (results == 0) names.insert(default_output_name);
  for (const NamedOutput& output : outputs) {
    if (!names.insert(output.name).second) fail("two outputs are named ", output.name);
  }
  return outputs;
}

std::string text_of(const std::vector<NamedOutput>& outputs) {
  std::vector<std::string> entries;
  entries.reserve(outputs.size());
  for (const auto& [name, kind, number, dtype, rank, per] : outputs) {
    entries.push_back(concat(
        name, "=", kind == Kind::number ? to_text(number) : to_text(kind_names.at(int(kind))),
        dtype ? concat(":", *dtype) : "", rank ? concat(":rank=", *rank) : "",
        per != 1 ? concat(":per=", per) : ""));
  }
  return join(entries, ",");
}

}  // namespace halfpixel
