#include "report/resize_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "report/compare_report.hpp"
#include "report/compare_settings.hpp"
#include "report/figures.hpp"
#include "report/scene.hpp"

namespace halfpixel::report {
namespace {

using Json = nlohmann::ordered_json;
using ModeSummary = ResizeReport::ModeSummary;
using Row = ResizeReport::Row;

constexpr std::size_t most_worst_files = 5;

void add_file(ModeSummary& summary, const std::string& name, const InputOrigin& origin,
              const compare::ModeComparison& mode) {
  const auto row_of = [&](const compare::Contender& contender) -> Row& {
    return summary.rows.try_emplace(contender.name, Row{contender}).first->second;
  };
  for (const auto& refusal : mode.refusals) ++row_of(refusal.contender).refused;
  if (mode.results.empty()) return;
  for (const compare::Result& result : mode.results) {
    Row& row = row_of(result.contender);
    const Metrics metrics = result.diff.metrics.value_or(Metrics{});
    ++row.files;
    summary.requested += result.contender.is_requested ? 1 : 0;
    ++(result.group == 0 ? row.agreeing : row.causes[result.diff.finding.cause]);
    row.sum_of_means += metrics.mean_abs;
    // Names settle ties, so that the order in which threads finish does not.
    if (row.files == 1 || metrics.max_abs > row.max_abs ||
        (metrics.max_abs == row.max_abs && name < row.worst_file)) {
      row.max_abs = metrics.max_abs;
      row.worst_file = name;
      row.reproduction = reproduction_of(result, origin);
    }
  }
  summary.baselines.insert(mode.results[0].contender.label);
  summary.disputed += framework_groups(mode) > 1 ? 1 : 0;
  auto& worst = summary.worst_files;
  const auto place = worst.emplace(-spread_of(mode), name).first;
  if (place == worst.begin()) summary.scene = mode.scene;
  if (worst.size() > most_worst_files) worst.erase(std::prev(worst.end()));
}

std::string_view usual_cause(const Row& row) {
  if (row.files == 0) return "refused";
  const auto most = std::ranges::max_element(row.causes, {}, [](auto pair) { return pair.second; });
  return name_of(most == row.causes.end() ? Cause::identical : most->first);
}

/// The frameworks come before halfpixel's own rows, and what is always refused comes last.
std::vector<const Row*> worst_rows_first(const ModeSummary& summary) {
  std::vector<const Row*> rows;
  rows.reserve(summary.rows.size());
  for (const auto& [profile, row] : summary.rows) rows.push_back(&row);
  std::ranges::stable_sort(rows, {}, [](const Row* row) {
    return std::tuple(row->files == 0, !row->contender.is_framework(), -row->max_abs,
                      row->contender.order);
  });
  return rows;
}

Headline headline_of(const ModeSummary& summary) {
  const std::string name(compare::name_of(summary.family));
  if (summary.worst_files.empty())
    return {name, concat("Every framework refuses this ", name, " resize.")};
  const auto& [negated, file] = *summary.worst_files.begin();
  Headline headline{name};
  if (summary.disputed == 0) {
    headline.finding = concat("The frameworks' values for ", name, " agree on every file.");
  } else if (negated == 0) {
    headline.finding = concat("For ", name, ", the frameworks differ in shape or in NaN on ",
                              counted(static_cast<double>(summary.disputed), "file"), ".");
  } else {
    const Row& worst = *worst_rows_first(summary).front();
    headline.finding = concat("For ", name, ", ", worst.contender.label, " is farthest from ",
                              join(summary.baselines, " or "), ": up to ", brief(worst.max_abs),
                              " on ", worst.worst_file, ".");
    headline.notes = {concat("The frameworks differ from each other by up to ", brief(-negated),
                             ", most of all on ", file, ".")};
  }
  if (!summary.scene.empty()) headline.notes.push_back(concat("The pictures show ", file, "."));
  return headline;
}

void add_mode(Document& document, Json& modes, const ModeSummary& summary,
              const GoldenCounts& goldens) {
  const std::string_view name = compare::name_of(summary.family);
  Table table{
      concat(name, summary.baselines.empty() ? "" : ", against ", join(summary.baselines, " or ")),
      {{"mode"},
       {"profile", "profile"},
       {"evidence", "evidence"},
       {"goldens", "goldens"},
       {"files", "files"},
       {"agreeing", "agreeing"},
       {"refused", "refused"},
       {"cause"},
       {"", "usual cause"},
       {"max_abs", "largest"},
       {"mean_abs", "mean"},
       {"worst_file", "worst file"}}};
  table.scene = name;

  Json entry;
  entry["mode"] = name;
  for (const Row* row : worst_rows_first(summary)) {
    const compare::Contender& contender = row->contender;
    std::vector<Cell> cells{
        name,       contender.name, contender.evidence(), goldens.text_of(contender),
        row->files, row->agreeing,  row->refused,         usual_cause(*row)};
    const bool has_last_digits = usual_cause(*row) == "identical" && row->max_abs > 0;
    cells.emplace_back(has_last_digits ? phrase_of(Cause::identical) : usual_cause(*row));
    Json one = to_json(contender, goldens);
    one["files"] = row->files;
    one["agreeing"] = row->agreeing;
    one["refused"] = row->refused;
    if (row->files > 0) {
      const double mean_abs = row->sum_of_means / static_cast<double>(row->files);
      cells.insert(cells.end(), {row->max_abs, mean_abs, row->max_abs > 0 ? row->worst_file : ""});
      table.reproductions.push_back(row->reproduction);
      one["cause"] = usual_cause(*row);
      one["max_abs"] = row->max_abs;
      one["mean_abs"] = mean_abs;
      one["worst_file"] = row->max_abs > 0 ? row->worst_file : "";
    }
    entry["results"].push_back(one);
    table.rows.push_back(std::move(cells));
  }

  Table files{.title = concat(name, ": the files on which frameworks differ most"),
              .columns = {{"file", "file"}, {"spread", "largest difference between frameworks"}},
              .in_csv = false,
              .scene = std::string(name)};
  entry["worst_files"] = Json::array();
  for (const auto& [negated, file] : summary.worst_files) {
    files.rows.push_back({file, -negated});
    entry["worst_files"].push_back({{"file", file}, {"spread", -negated}});
  }
  modes.push_back(entry);
  document.headlines.push_back(headline_of(summary));
  document.tables.insert(document.tables.end(), {table, files});
  if (!summary.scene.empty()) document.scenes.push_back(summary.scene);
}

}  // namespace

void ResizeReport::add(const std::string& name, const View& input, const Request& request,
                       const io::ReadOptions& reading, int threads) {
  compare::Comparison comparison = compare::run_comparison(
      name, input, request,
      compare_settings({.requested = {request}}, file_.shows_pictures(), threads, reading.max_bytes,
                       extent_of(input.shape, request.layout, request.from_spacing)));
  const std::scoped_lock lock(mutex_);
  for (const compare::ModeComparison& mode : comparison.modes) {
    const auto found = std::ranges::find(modes_, mode.family, &ModeSummary::family);
    add_file(found == modes_.end() ? modes_.emplace_back(ModeSummary{mode.family}) : *found, name,
             origin_of(comparison, reading), mode);
  }
  std::ranges::sort(
      modes_, {}, [](const ModeSummary& mode) { return std::pair(-mode.requested, mode.family); });
  if (++files_ > 1) return;
  first_ = std::move(comparison);
  first_reading_ = reading;
}

void ResizeReport::write(int threads) const {
  if (!first_) return;
  Document document =
      files_ == 1 ? compare_document(*first_, first_reading_, threads) : summary(threads);
  document.thumbnails = thumbnails_;
  file_.write(document);
}

Document ResizeReport::summary(int threads) const {
  std::vector<const compare::Contender*> contenders;
  for (const ModeSummary& mode : modes_) {
    for (const auto& [name, row] : mode.rows) contenders.push_back(&row.contender);
  }
  const GoldenCounts goldens(contenders, threads);

  Headline first = headline_of(modes_.front());
  Document document{.title = concat(files_, " files, resized by every framework"),
                    .finding = std::move(first.finding),
                    .notes = std::move(first.notes)};
  document.footnotes = reading_notes(first_->has_other_steps);

  Json result;
  result["files"] = files_;
  result["finding"] = document.finding;
  for (const ModeSummary& mode : modes_) add_mode(document, result["modes"], mode, goldens);
  document.json = json_text(result);
  return document;
}

}  // namespace halfpixel::report
