#include "report/diff_report.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/measure/planes.hpp"
#include "analysis/measure/wording.hpp"
#include "json/diff.hpp"
#include "json/scan.hpp"
#include "plan/layout.hpp"
#include "report/figures.hpp"
#include "report/grids.hpp"
#include "report/scene.hpp"

namespace halfpixel::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_channel_rows = 32;

std::string type_text(const TensorType& type) { return concat(type.dtype, " ", type.shape); }

std::string percent(double share) {
  if (share < 0.01) return "under 1%";
  return share > 0.99 ? "over 99%" : concat(std::lround(100 * share), "%");
}

Json to_json(const FileDiff& file) {
  Json result = json::to_json(file.diff);
  const auto describe = [&](const char* side, const std::string& path, const TensorType& type) {
    result[side]["file"] = path;
    result[side]["dtype"] = name_of(type.dtype);
    result[side]["shape"] = type.shape;
  };
  describe("a", file.a, file.type_a);
  describe("b", file.b, file.type_b);
  if (file.grids.empty()) return result;
  result["a"].update(json::to_json(file.grids[0]));
  result["b"].update(json::to_json(file.grids[1]));
  result["grid_differences"] = io::grid_differences(file.grids[0], file.grids[1]);
  return result;
}

Table channel_table(const Metrics& metrics) {
  Table table{.title = "By channel",
              .columns = {{"channel", "channel"},
                          {"max_abs", "largest"},
                          {"mean_abs", "mean"},
                          {"bias", "mean of B - A"},
                          {"mismatched", "mismatched"}},
              .in_csv = false};
  for (const Errors& channel : metrics.channels) {
    if (table.rows.size() == most_channel_rows) {
      table.notes.emplace_back("--json has the other channels.");
      break;
    }
    table.rows.push_back({std::ssize(table.rows), channel.max_abs, channel.mean_abs, channel.bias,
                          channel.mismatched});
  }
  return table;
}

/// Unequal shapes and unmatched NaN come before any finite difference.
double severity_of(const Diff& diff) {
  const bool measured = diff.metrics && diff.metrics->not_finite == 0;
  return measured ? diff.metrics->max_abs / diff.metrics->data_range
                  : std::numeric_limits<double>::infinity();
}

/// The keys of one pair's diff, over all pairs: sums, the worst figures and the commonest cause.
Json totals_of(const std::vector<FolderEntry>& entries, const std::vector<std::size_t>& worst,
               const std::vector<Finding>& causes) {
  Diff all{std::ranges::all_of(entries, &FolderEntry::is_equal)};
  all.finding = causes.front();
  Metrics sum{.psnr = std::numeric_limits<double>::infinity()};
  for (const FolderEntry& entry : entries) {
    if (!entry.compared || !entry.compared->diff.metrics) continue;
    const Metrics& one = *entry.compared->diff.metrics;
    sum.max_abs = std::max(sum.max_abs, one.max_abs);
    sum.mean_abs += one.mean_abs * static_cast<double>(one.elements);
    sum.elements += one.elements;
    sum.mismatched += one.mismatched;
    sum.psnr = std::min(sum.psnr, one.psnr);
    if (one.ssim) sum.ssim = std::min(sum.ssim.value_or(1), *one.ssim);
  }
  sum.mean_abs /= static_cast<double>(std::max<std::int64_t>(sum.elements, 1));
  if (sum.elements > 0) all.metrics = sum;
  if (!worst.empty()) all.shift = entries[worst[0]].compared->diff.shift;
  all.causes = causes;

  const Json every = json::to_json(all);
  Json result;
  for (const char* key :
       {"equal", "cause", "causes", "max_abs", "mean_abs", "mismatched", "psnr", "ssim", "shift"}) {
    result[key] = every[key];
  }
  return result;
}

}  // namespace

void FileDiff::add_grids(const io::Scan& scan_a, const io::Scan& scan_b) {
  grids = {io::Grid(scan_a), io::Grid(scan_b)};
  std::optional<Finding> finding = grid_finding(grids[0], grids[1]);
  if (!finding) return;
  if (std::exchange(diff.equal, false) || !diff.metrics) {
    finding->explanation.insert(0, diff.metrics ? "The voxels match. " : "The shapes differ. ");
    diff.finding = *finding;
    diff.causes.clear();
  } else {
    finding->share = 0;
    diff.finding.explanation += " " + finding->explanation;
  }
  diff.causes.push_back(*finding);
}

Document diff_document(const FileDiff& file) {
  const Diff& diff = file.diff;
  Document document{.title = concat("A is ", file.a, ", ", type_text(file.type_a), "; B is ",
                                    file.b, ", ", type_text(file.type_b)),
                    .finding = diff.finding.explanation,
                    .json = json_text(to_json(file))};
  if (diff.equal && diff.metrics->max_abs > 0) {
    document.finding.insert(0, "They match within the tolerance. ");
  } else if (diff.causes.size() > 1) {
    document.finding = concat("They differ in ", diff.causes.size(), " ways.");
    for (const Finding& one : diff.causes) {
      document.notes.push_back(concat(
          name_of(one.cause), one.cause == Cause::grid ? "" : concat(" (", percent(one.share), ")"),
          ": ", sentences_of(one)));
    }
  } else if (!diff.finding.fix.empty()) {
    document.notes.push_back(diff.finding.fix);
  }

  Table table{concat("Figures", file.scope),
              with_diff_columns({{"a"}, {"b"}, {"equal"}}),
              {with_diff_cells({file.a, file.b, diff.equal ? "true" : "false"}, diff)}};
  if (diff.metrics && (diff.metrics->max_abs > 0 || diff.metrics->not_finite > 0)) {
    const Metrics& metrics = *diff.metrics;
    table.notes.push_back(concat("Of ", metrics.elements, " elements, the worst is at [",
                                 join(metrics.worst, ", "), "]: ", brief(metrics.worst_a, 9),
                                 " in A and ", brief(metrics.worst_b, 9), " in B."));
  }
  document.tables.push_back(table);
  if (!table.notes.empty() && diff.metrics->channels.size() > 1) {
    document.tables.push_back(channel_table(*diff.metrics));
  }
  return document;
}

std::vector<std::size_t> worst_first(const std::vector<FolderEntry>& entries) {
  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    if (entries[k].compared && !entries[k].is_equal()) order.push_back(k);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t k) { return severity_of(entries[k].compared->diff); });
  return order;
}

Document folder_document(const std::string& a, const std::string& b,
                         const std::vector<FolderEntry>& entries) {
  const std::vector<std::size_t> worst = worst_first(entries);
  const auto equal = std::ranges::count_if(entries, &FolderEntry::is_equal);
  const auto failed = std::ssize(entries) - equal - std::ssize(worst);
  Document document{.title = concat("A is the folder ", a, "; B is the folder ", b),
                    .finding = concat(equal, " of ", entries.size(), " files match.")};

  std::map<Cause, std::int64_t> causes;
  for (const FolderEntry& entry : entries) {
    if (entry.compared && (worst.empty() || !entry.is_equal())) {
      ++causes[entry.compared->diff.finding.cause];
    }
  }
  if (worst.empty() && causes.size() > 1) causes.erase(Cause::identical);
  const auto commonest =
      std::ranges::max_element(causes, {}, [](auto pair) { return pair.second; });
  const Cause cause = worst.empty() && failed > 0 ? Cause::other : commonest->first;
  std::vector<Finding> usual_causes{{cause}};
  if (!worst.empty()) {
    const FolderEntry& example = entries[*std::ranges::find(
        worst, cause, [&](std::size_t k) { return entries[k].compared->diff.finding.cause; })];
    usual_causes = example.compared->diff.causes;
    document.finding += concat(" The commonest cause is ", phrase_of(cause), ", in ",
                               commonest->second, " of the ", worst.size(), " that differ.");
    document.notes.push_back(
        concat("In ", example.name, ": ", sentences_of(example.compared->diff.finding)));
  }
  if (failed > 0) document.finding += concat(" ", failed, " could not be compared.");

  Table table{"Files, the worst first",
              with_diff_columns({{"file", "file"}, {"status", "status"}})};
  Json result = totals_of(entries, worst, usual_causes);
  Json& files = result["files"];
  for (const FolderEntry& entry : entries) {
    Json one;
    one["name"] = entry.name;
    one["equal"] = false;
    if (entry.compared) {
      one.update(to_json(*entry.compared));
    } else {
      one["error"] = entry.problem;
      table.rows.push_back({entry.name, entry.problem});
    }
    files.push_back(one);
  }
  for (const std::size_t k : worst) {
    table.rows.push_back(with_diff_cells({entries[k].name, "differs"}, entries[k].compared->diff));
  }
  for (const FolderEntry& entry : entries) {
    if (entry.is_equal()) {
      table.rows.push_back(with_diff_cells({entry.name, "matches"}, entry.compared->diff));
    }
  }
  document.tables.push_back(table);
  document.json = json_text(result);
  return document;
}

void add_diff_scene(Document& document, const std::string& title, const FileDiff& file,
                    const Scored& scored, std::int64_t budget) {
  const View a = scored.figures_a();
  const View b = scored.figures_b();
  const std::string& layout = scored.layout;
  if (element_count(a.shape) == 0 || element_count(b.shape) == 0) return;
  const std::string layout_b = a.shape == b.shape || (!file.grids.empty() && a.rank() == b.rank())
                                   ? layout
                                   : likely_layout(b.shape);
  const std::string& explanation = file.diff.finding.explanation;
  const bool is_headline = document.title.starts_with("A is " + file.a + ",");
  const std::array<Scene::Picture, 2> pictures{{{a, layout}, {b, layout_b}}};
  const Scene scene{
      .title = title,
      .pictures = pictures.size(),
      .picture_of = [&](std::size_t k) { return pictures.at(k); },
      .entries = {{file.a, type_text(file.type_a), 0},
                  {file.b, type_text(file.type_b), 1, is_headline ? "" : explanation}},
      .focus = file.diff.metrics ? file.diff.metrics->worst : Shape{},
      .border = scored.border,
      .extent = file.grids.empty() ? std::vector<double>{}
                                   : extent_of(a.shape, layout, file.grids[0].spacing)};
  document.scenes.push_back(pack_scene(scene, budget, 1));
}

}  // namespace halfpixel::report
