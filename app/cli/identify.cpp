#include <algorithm>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "cli/commands.hpp"
#include "cli/correction.hpp"
#include "cli/file_flags.hpp"
#include "core/text.hpp"
#include "json/diagnosis.hpp"
#include "json/export.hpp"
#include "pairs/identify_files.hpp"

namespace halfpixel::cli {
namespace {

using Verdict = Identification::Verdict;

void print_match(const Match& match, std::vector<std::string> remarks) {
  std::cout << "  " << command_line(match.args) << (match.args.empty() ? "(a copy)\n" : "\n");
  if (match.evidence != "recorded" && !match.evidence.empty())
    remarks.insert(remarks.begin(), match.evidence);
  if (match.max_abs > 0)
    remarks.insert(remarks.begin(), concat("within ", significant(match.max_abs, 2)));
  if (!remarks.empty()) std::cout << "      " << join(remarks, "; ") << '\n';
}

void print_named(std::span<const Match> matches) {
  std::vector<std::string> others;
  for (const Match& match : matches.subspan(1))
    others.push_back(match.preset.empty() ? match.name : match.preset);
  if (others.size() > 4)
    others = {others[0], others[1], others[2], concat(others.size() - 3, " more")};
  std::vector<std::string> remarks;
  if (matches[0].preset.empty()) remarks.push_back("transformers' " + matches[0].name);
  if (!others.empty()) remarks.push_back("the same as " + join(others, "; "));
  print_match(matches[0], remarks);
}

/// A line for each of the first few frameworks; --json has every setting.
void print_ties(std::span<const Match> matches) {
  constexpr std::size_t most_lines = 4;
  const auto framework_of = [](const Match& match) {
    return match.profile.substr(0, match.profile.find_first_of(":,"));
  };
  std::vector<std::string> names;
  for (const Match& match : matches) {
    const std::string name = framework_of(match);
    if (std::ranges::count(names, name) != 0) continue;
    names.push_back(name);
    if (names.size() > most_lines) continue;
    const auto others = std::ranges::count(matches, name, framework_of) - 1;
    print_match(match, others > 0 ? std::vector{concat(others, " more of ", name)}
                                  : std::vector<std::string>{});
  }
  if (names.size() > most_lines)
    std::cout << "  and with " << join(std::span(names).subspan(most_lines), ", ")
              << "; --json lists all\n";
}

void print_undetermined(const std::vector<Undetermined>& questions) {
  std::cout << "\nThese pairs do not settle:\n";
  Words command{"halfpixel", "probe"};
  for (auto question = questions.begin(); question != questions.end(); ++question) {
    const auto is_alike = [&](const Undetermined& other) { return other.what == question->what; };
    if (std::none_of(questions.begin(), question, is_alike)) {
      std::cout << "  " << question->what;
      if (!question->alternatives.empty())
        std::cout << "; it could also be\n      " << command_line(question->alternatives.front());
      std::cout << '\n';
    }
    const Shape& shape = question->shape;
    const bool is_rgb =
        shape.size() == 3 && shape[2] == 3 && question->size == concat(shape[1], "x", shape[0]);
    const std::string value = is_rgb ? question->size : join(shape, ",");
    if (std::ranges::count(command, value) == 0)
      command.insert(command.end(), {is_rgb ? "--size" : "--further", value});
  }
  command.insert(command.end(), {"-o", "probes"});
  std::cout << "Pairs of further sizes would, and this writes their inputs:\n  "
            << command_line(command) << '\n';
}

void print_exact(const pairs::Answer& result) {
  const std::span matches = result.matches;
  if (matches.size() == 1) {
    std::cout << "exact: one setting gives this output\n\n";
  } else {
    std::cout << "exact: " << matches.size() << " settings give this output, so it cannot tell "
              << "them apart\n\n";
  }
  const auto named =
      std::ranges::count_if(matches, [](const Match& match) { return !match.name.empty(); });
  if (named > 0) print_named(matches.first(named));
  print_ties(matches.subspan(named));
  if (!result.undetermined.empty()) {
    print_undetermined(result.undetermined);
  } else if (result.split) {
    std::cout
        << "\nTake the first. Its method parts from some of the others at other sizes, as from "
        << result.split->from_size << " to " << result.split->size << ".\n";
  }
  if (!result.export_args.empty()) {
    std::cout << "\nAs an ONNX graph:\n  halfpixel export " << command_line(result.export_args)
              << '\n';
  }
}

void print_measured(const AxisMeasurement& axis) {
  const auto rounded = [](double number, double unit) {
    return (std::round(number * unit) / unit) + 0.0;
  };
  std::cout << concat(
      "\nMeasured along ", axis.name, ", in source pixels:\n", "  output i samples at  i * ",
      significant(axis.step, 5), axis.start < 0 ? " - " : " + ", rounded(std::abs(axis.start), 100),
      "\n", "  shift from centres   ", rounded(axis.shift, 100), "\n", "  filter               ",
      significant(axis.width, 3), " wide at half height, reaching ", significant(axis.radius, 2),
      " each way\n", "  weights              ");
  std::vector<std::string> points;
  for (std::size_t k = axis.distances.size() / 2; k < axis.distances.size(); k += 2) {
    points.push_back(
        concat(rounded(axis.weights[k], 1000), " at ", significant(axis.distances[k], 3)));
  }
  std::cout << join(points, ", ") << "\n  edge rule            "
            << (axis.edges.empty() ? "not told" : join(axis.edges, " or ")) << '\n';
}

void print_inexact(const Identification& result) {
  std::cout << name_of(result.verdict) << ": no known steps give this output";
  if (!result.residual) {
    std::cout << "'s shape";
  } else if (std::isfinite(*result.residual)) {
    std::cout << "; the nearest is off by " << significant(100 * *result.residual, 2)
              << "% of its standard deviation";
  }
  std::cout << (result.matches.empty() ? "\n" : "\n\n");
  for (const Match& match : result.matches) {
    std::cout << "  " << command_line(match.args) << "\n      off by up to "
              << significant(match.max_abs, 3) << '\n';
  }
  for (const AxisMeasurement& axis : result.measured) print_measured(axis);
  if (result.cut_short)
    std::cout << "\nRare settings were left out; with --frameworks, the search goes further.\n";
}

int run_identify(const Arguments& arguments) {
  const Request known = arguments.request();
  IdentifyOptions options{.layout = known.layout, .roi = known.roi, .box = known.box};
  if (const auto names = arguments.value("frameworks")) {
    for (const auto name : split(*names, ',')) options.frameworks.emplace_back(name);
  }
  options.threads = arguments.threads();
  const pairs::Answer result = pairs::identify_files(
      arguments.value("INPUT").value(), arguments.value("OUTPUT").value(), read_options(arguments),
      !arguments.value("reader"), std::move(options));
  if (arguments.json()) {
    std::cout << json::to_json(result).dump(2) << '\n';
  } else if (result.verdict == Verdict::exact) {
    print_exact(result);
  } else {
    print_inexact(result);
  }
  return result.verdict == Verdict::exact ? exit_done : exit_differs;
}

}  // namespace

Command identify_command() {
  std::vector<Flag> flags{
      {"INPUT", "", "What went in: a file, or a folder of them", true},
      {"OUTPUT", "", "What came out: a file, or a folder with the same stems", true},
      {"frameworks", "A,B...", "Search only these; native is halfpixel's own"},
      reader_flag(),
      frame_flag(),
      threads_flag(),
      max_bytes_flag()};
  for (const Flag& flag : with_request_flags({}, {Option::Group::geometry})) {
    if (flag.name == "layout" || flag.name == "roi" || flag.name == "box") flags.push_back(flag);
  }
  return {"identify",
          "Find which steps turned an input into an output",
          {"identify cat.jpg pixel_values.npy", "identify logits.npy full.npy --layout NCHW",
           "identify photos tensors"},
          flags,
          run_identify};
}

}  // namespace halfpixel::cli
