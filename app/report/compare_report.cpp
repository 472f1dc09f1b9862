#include "report/compare_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/measure/wording.hpp"
#include "cli/correction.hpp"
#include "json/diff.hpp"
#include "live/opencv.hpp"
#include "report/figures.hpp"

namespace halfpixel::report {
namespace {

using compare::Comparison;
using compare::Contender;
using compare::ModeComparison;
using compare::Result;
using Json = nlohmann::ordered_json;

/// "A, B, C and 4 more", with as many as fit in a width.
std::string some_of(const std::vector<std::string>& names, std::size_t width = 72) {
  std::string text = names.front();
  std::size_t count = 1;
  for (; count < names.size() && text.size() + names[count].size() + 2 <= width; ++count) {
    text += ", " + names[count];
  }
  return count < names.size() ? concat(text, " and ", names.size() - count, " more") : text;
}

std::string spread_sentence(const ModeComparison& mode, DType input) {
  const auto calls = std::ranges::count_if(
      mode.results, [](const Result& result) { return result.contender.is_framework(); });
  const std::size_t groups = framework_groups(mode);
  const std::string_view name = compare::name_of(mode.family);
  if (calls < 2)
    return concat(calls == 0 ? "No" : "Only one", " framework takes this ", name, " resize.");
  if (groups == 1) return concat("All ", calls, " framework calls for ", name, " agree.");
  const double spread = spread_of(mode);
  return concat(calls, " framework calls for ", name, " give ", groups, " different results",
                spread == 0
                    ? ""
                    : concat(", up to ", is_float(input) ? brief(spread) : counted(spread, "level"),
                             " apart"),
                ".");
}

std::string causes_sentence(const ModeComparison& mode) {
  std::map<Cause, std::vector<std::string>> by_cause;
  for (const Result& result : std::span(mode.results).subspan(1)) {
    if (!result.contender.is_framework()) continue;
    by_cause[result.group == 0 ? Cause::identical
                               : std::max(result.diff.finding.cause, Cause::rounding)]
        .push_back(result.contender.label);
  }
  constexpr std::array phrases{"the same",
                               "differing by rounding",
                               "shifted",
                               "differing at the border",
                               "differing by antialiasing",
                               "with swapped channels",
                               "in another range",
                               "in another layout",
                               "differing otherwise",
                               "with another filter"};
  std::vector<std::string> parts;
  parts.reserve(by_cause.size());
  for (const auto& [cause, labels] : by_cause) {
    parts.push_back(concat(labels.size(), " ", phrases.at(static_cast<std::size_t>(cause))));
  }
  return parts.empty()
             ? ""
             : concat("Against ", mode.results[0].contender.label, ": ", join(parts, ", "), ".");
}

/// What a reference agrees with, or else comes closest to, in any mode.
std::string verdict_on(const std::string& reference, const Comparison& comparison) {
  double least = std::numeric_limits<double>::infinity();
  std::vector<std::string> closest;
  for (const ModeComparison& mode : comparison.modes) {
    const auto is_reference = [](const Result& result) {
      return result.contender.source == Contender::Source::reference;
    };
    const auto own = std::ranges::find_if(mode.results, [&](const Result& result) {
      return is_reference(result) && result.contender.name == reference;
    });
    for (const Result& other : mode.results) {
      const double distance = mode.distance(*own, other);
      if (is_reference(other) || !std::isfinite(distance) || distance > least) continue;
      if (distance < least) closest.clear();
      least = distance;
      closest.push_back(other.contender.label);
    }
  }
  if (closest.empty()) return concat("No result has the shape of ", reference, ", or its NaNs.");
  if (least == 0) return concat(reference, " agrees with ", some_of(closest), ".");
  return concat(reference, " agrees with nothing here. Closest is ", some_of(closest), ", up to ",
                brief(least), " away.");
}

std::string title_of(const ModeComparison& mode) {
  return concat(compare::name_of(mode.family),
                mode.results.empty() ? "" : ", against " + mode.results[0].contender.label);
}

Headline headline_of(const ModeComparison& mode, const Comparison& comparison) {
  std::vector<std::string> sentences;
  for (const Result& result : mode.results) {
    if (result.contender.source == Contender::Source::reference) {
      sentences.push_back(verdict_on(result.contender.name, comparison));
    }
  }
  sentences.push_back(spread_sentence(mode, comparison.input_type.dtype));
  if (!mode.results.empty()) sentences.push_back(causes_sentence(mode));
  std::erase(sentences, "");
  return {std::string(compare::name_of(mode.family)),
          sentences.front(),
          {sentences.begin() + 1, sentences.end()}};
}

/// A line for each kind of result: those with the same causes.
Table short_table_of(const ModeComparison& mode) {
  struct Kind {
    std::string causes;
    std::vector<std::string> labels;
    /// Nothing where no values can be compared, or only NaN differs.
    std::optional<double> largest;
  };
  std::vector<const Result*> order;
  order.reserve(mode.results.size());
  for (const Result& result : mode.results) order.push_back(&result);
  std::vector<Kind> kinds;
  // The user's own come first, so that they are among those named.
  const auto rank = [](const Result* result) {
    const Contender& contender = result->contender;
    const bool is_own = contender.is_requested || contender.source == Contender::Source::reference;
    return std::pair(is_own ? 0 : 1, contender.is_framework() ? contender.order : SIZE_MAX);
  };
  const auto kind_of = [&](const Result& result) -> Kind& {
    Diff diff = result.diff;
    std::ranges::sort(diff.causes, {}, &Finding::cause);
    const std::string causes = result.group == 0 ? "the same"
                               : diff.metrics    ? causes_text(diff)
                                                 : "another shape";
    const auto found = std::ranges::find(kinds, causes, &Kind::causes);
    return found != kinds.end() ? *found : kinds.emplace_back(Kind{causes});
  };
  for (const Result* result : order) kind_of(*result);
  std::ranges::stable_sort(order, {}, rank);
  for (const Result* result : order) {
    Kind& kind = kind_of(*result);
    kind.labels.push_back(result->contender.label);
    const auto& metrics = result->diff.metrics;
    if (metrics && (metrics->max_abs > 0 || metrics->not_finite == 0)) {
      kind.largest = std::max(kind.largest.value_or(0), metrics->max_abs);
    }
  }

  constexpr std::size_t width = 48;
  Table table{title_of(mode), {{"", "results"}, {"", "cause"}, {"", "largest"}}};
  for (const auto& [causes, labels, largest] : kinds) {
    table.rows.push_back({some_of(labels, width), causes, largest ? Cell(*largest) : Cell()});
  }
  std::vector<std::string> refused;
  refused.reserve(mode.refusals.size());
  for (const auto& refusal : mode.refusals) refused.push_back(refusal.contender.label);
  if (!refused.empty()) table.rows.push_back({some_of(refused, width), "refused"});
  return table;
}

Table table_of(const ModeComparison& mode, const InputOrigin& origin, const GoldenCounts& goldens) {
  const std::string_view name = compare::name_of(mode.family);
  Table table{title_of(mode), with_diff_columns({{"mode"},
                                                 {"group", "group"},
                                                 {"profile", "profile"},
                                                 {"evidence", "evidence"},
                                                 {"goldens", "goldens"},
                                                 {"dtype", "type"}})};
  table.scene = name;
  for (const Result& result : mode.results) {
    const Contender& contender = result.contender;
    table.reproductions.push_back(reproduction_of(result, origin));
    table.rows.push_back(with_diff_cells(
        {name, static_cast<std::int64_t>(result.group + 1), contender.name, contender.evidence(),
         goldens.text_of(contender), name_of(result.type.dtype)},
        result.diff));
    if (result.rescaled_by != 1) {
      table.notes.push_back(concat(contender.label,
                                   " returns the range 0..1, which is multiplied by ",
                                   brief(result.rescaled_by), " here."));
    }
    if (result.type.shape != mode.results[0].type.shape) {
      table.notes.push_back(concat(contender.label, " has the shape ", result.type.shape, "."));
    }
  }
  for (const auto& [contender, reason] : mode.refusals) {
    table.rows.push_back({name,
                          {},
                          contender.name,
                          contender.evidence(),
                          goldens.text_of(contender),
                          {},
                          "refused",
                          "refused",
                          reason});
    table.notes.push_back(concat(contender.label, " is refused: ", reason));
  }
  return table;
}

Json to_json(const ModeComparison& mode, const InputOrigin& origin, const GoldenCounts& goldens) {
  Json entry;
  entry["mode"] = compare::name_of(mode.family);
  entry["baseline"] = mode.results.empty() ? Json() : Json(mode.results[0].contender.name);
  entry["results"] = entry["refused"] = Json::array();
  for (const Result& result : mode.results) {
    Json one = report::to_json(result.contender, goldens);
    one["group"] = result.group + 1;
    one["dtype"] = name_of(result.type.dtype);
    one["shape"] = result.type.shape;
    one["rescaled_by"] = result.rescaled_by;
    if (!result.file.empty()) one["file"] = result.file;
    const Reproduction how = reproduction_of(result, origin);
    one["command"] = how.command.empty() ? Json() : Json(how.command);
    one["code"] = how.code.empty() ? Json() : Json(how.code);
    one.update(json::to_json(result.diff));
    entry["results"].push_back(one);
  }
  for (const auto& [contender, reason] : mode.refusals) {
    Json one = report::to_json(contender, goldens);
    one["reason"] = reason;
    entry["refused"].push_back(one);
  }
  entry["between_groups"] = mode.distances;
  return entry;
}

}  // namespace

InputOrigin origin_of(const Comparison& comparison, const io::ReadOptions& reading) {
  // A name that starts with a dash would be read as a flag.
  const std::string& name = comparison.input;
  InputOrigin origin{
      {"halfpixel", "resize", name.starts_with('-') && name != "-" ? "./" + name : name},
      comparison.is_image};
  if (!origin.is_image) return origin;
  // --like would bring its own reader, but all the results are made from the same samples.
  origin.flags = {"--reader", std::string(reading.reader)};
  if (reading.orient) origin.flags.emplace_back(*reading.orient ? "--orient" : "--no-orient");
  if (reading.frame) origin.flags.insert(origin.flags.end(), {"--frame", to_text(*reading.frame)});
  return origin;
}

Reproduction reproduction_of(const Result& result, const InputOrigin& origin) {
  if (result.flags.empty()) return {result.contender.label};
  std::vector<std::string> words = origin.start;
  words.insert(words.end(),
               {"-o", "result" + std::string(extension_for(result.type, origin.is_image))});
  words.insert(words.end(), origin.flags.begin(), origin.flags.end());
  words.insert(words.end(), result.flags.begin(), result.flags.end());
  return {result.contender.label, cli::command_line(words), result.code};
}

std::string_view extension_for(const TensorType& type, bool is_image) {
  const bool fits_png = (type.dtype == DType::uint8 || type.dtype == DType::uint16) && is_image &&
                        io::channels_of(type.shape) <= 4;
  return fits_png ? ".png" : ".npy";
}

std::size_t framework_groups(const ModeComparison& mode) {
  std::set<std::size_t> groups;
  for (const Result& result : mode.results) {
    if (result.contender.is_framework()) groups.insert(result.group);
  }
  return groups.size();
}

double spread_of(const ModeComparison& mode) {
  double spread = 0;
  for (const Result& a : mode.results) {
    for (const Result& b : mode.results) {
      if (a.contender.is_framework() && b.contender.is_framework() &&
          std::isfinite(mode.distance(a, b))) {
        spread = std::max(spread, mode.distance(a, b));
      }
    }
  }
  return spread;
}

std::vector<std::string> reading_notes(bool has_other_steps) {
  std::vector<std::string> notes{
      concat(live::has_opencv() ? concat("Only the live rows really ran their framework (OpenCV ",
                                         live::opencv_version(), "). The others")
                                : "This build has no OpenCV to run. The frameworks' rows",
             " are halfpixel's reproductions: recorded ones are checked against the "
             "real framework's outputs (goldens), modelled ones match those within a bound, and "
             "documented ones follow a specification."),
      "A transform row is halfpixel's own filter with that coordinate transform and no "
      "antialiasing."};
  if (has_other_steps)
    notes.emplace_back("Only the first resize is compared, without the steps after it.");
  return notes;
}

Json to_json(const Contender& contender, const GoldenCounts& goldens) {
  Json result;
  result["profile"] = contender.name;
  result["evidence"] = contender.evidence();
  Json& counts = result["goldens"];
  if (const golden::Tally* tally = goldens.of(contender)) {
    counts["passed"] = tally->passed;
    counts["failed"] = tally->failed;
  }
  result["args"] = contender.args;
  result["requested"] = contender.is_requested;
  return result;
}

Document compare_summary(const Comparison& comparison) {
  const ModeComparison& first = comparison.modes.front();
  const auto& [dtype, shape] = comparison.input_type;
  Headline headline = headline_of(first, comparison);
  Document document{.title = concat(comparison.input, ", ", dtype, " ", shape),
                    .finding = std::move(headline.finding),
                    .notes = std::move(headline.notes),
                    .footnotes = {"--all prints every result with its figures, its evidence and "
                                  "the reason for a refusal."},
                    .leads_with_finding = true};
  if (!first.results.empty())
    document.title += concat(", resized to ", first.results[0].type.shape);
  for (const ModeComparison& mode : comparison.modes)
    document.tables.push_back(short_table_of(mode));
  return document;
}

Document compare_document(const Comparison& comparison, const io::ReadOptions& reading,
                          int threads) {
  std::vector<const Contender*> contenders;
  for (const ModeComparison& mode : comparison.modes) {
    for (const Result& result : mode.results) contenders.push_back(&result.contender);
    for (const auto& refusal : mode.refusals) contenders.push_back(&refusal.contender);
  }
  const GoldenCounts goldens(contenders, threads);
  const InputOrigin origin = origin_of(comparison, reading);
  const auto& [dtype, shape] = comparison.input_type;

  Document document = compare_summary(comparison);
  document.tables.clear();
  document.footnotes = reading_notes(comparison.has_other_steps);

  Json result;
  result["input"]["file"] = comparison.input;
  result["input"]["dtype"] = name_of(dtype);
  result["input"]["shape"] = shape;
  result["finding"] = document.finding;
  result["opencv"] = live::opencv_version();
  for (const ModeComparison& mode : comparison.modes) {
    document.tables.push_back(table_of(mode, origin, goldens));
    document.headlines.push_back(headline_of(mode, comparison));
    if (!mode.scene.empty()) document.scenes.push_back(mode.scene);
    result["modes"].push_back(to_json(mode, origin, goldens));
  }
  document.json = json_text(result);
  return document;
}

}  // namespace halfpixel::report
