#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "core/text.hpp"
#include "files/walk.hpp"
#include "json/diagnosis.hpp"

namespace halfpixel::cli {
namespace {

namespace fs = std::filesystem;
using Verdict = Identification::Verdict;
using PathPair = std::pair<std::string, std::string>;

/// The readable files of a folder, by stem.
std::multimap<fs::path, fs::path> files_in(const fs::path& folder) {
  std::multimap<fs::path, fs::path> files;
  for (const auto& [name, is_folder] : files::entries_of(folder / "")) {
    const fs::path path = folder / name;
    if (!is_folder && !name.starts_with('.') && io::format_by_extension(name)) {
      files.emplace(path.stem(), path);
    }
  }
  return files;
}

/// Each output with the input of its name, of the same format if there is a choice.
std::vector<PathPair> paired_paths(const std::string& input, const std::string& output) {
  if (fs::is_directory(input) != fs::is_directory(output)) {
    fail(fs::is_directory(input) ? input : output, " is a folder; give two files or two folders");
  }
  if (!fs::is_directory(input)) return {{input, output}};
  const auto inputs = files_in(input);
  std::vector<PathPair> pairs;
  for (const auto& file : files_in(output)) {
    const auto [first, last] = inputs.equal_range(file.first);
    if (first == last) fail(file.second.string(), " has no input of its name in ", input);
    const auto best = std::min_element(first, last, [&](const auto& a, const auto& b) {
      const auto rank = [&](const fs::path& path) {
        return std::pair(path.extension() != file.second.extension(), path);
      };
      return rank(a.second) < rank(b.second);
    });
    pairs.emplace_back(best->second, file.second);
  }
  if (pairs.empty()) fail(output, " holds no image or .npy file");
  std::ranges::sort(pairs);
  return pairs;
}

struct LoadedPair {
  std::string input_path;
  io::Content input;
  io::Content output;
  std::optional<Tensor> unturned;
};

bool are_equal(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && a.dtype() == b.dtype() &&
         std::memcmp(a.data(), b.data(), a.byte_size()) == 0;
}

LoadedPair load(const PathPair& paths, io::ReadOptions options) {
  LoadedPair pair{paths.first, io::read_file(paths.first, options),
                  io::read_file(paths.second, {.max_bytes = options.max_bytes})};
  if (!pair.input.is_image() || !fs::is_regular_file(paths.first)) return pair;
  options.orient = false;
  Tensor stored = io::read_file(paths.first, options).tensor;
  if (!are_equal(stored, pair.input.tensor)) pair.unturned = std::move(stored);
  return pair;
}

/// Whether `resize` would start from the samples that were searched, with these options.
bool reads_alike(const LoadedPair& pair, const io::ReadOptions& options) {
  if (pair.input.format == io::Format::npy) return true;
  if (!fs::is_regular_file(pair.input_path)) return false;
  const io::Content other = io::read_file(pair.input_path, options);
  const bool is_unturned = options.orient == false && pair.unturned;
  return !other.bilevel &&
         are_equal(other.tensor, is_unturned ? *pair.unturned : pair.input.tensor);
}

/// A match's `--like` brings its own reader, so the one used is named wherever that matters.
void name_reader(std::vector<Match>& matches, const std::vector<LoadedPair>& pairs,
                 const io::ReadOptions& used) {
  std::map<std::pair<std::string_view, bool>, bool> alike;
  for (Match& match : matches) {
    const std::string_view reader = default_reader(lower(match.request));
    if (reader == used.reader) continue;
    const bool is_unturned = std::ranges::count(match.args, "--no-orient") != 0;
    const auto [known, is_new] = alike.try_emplace({reader, is_unturned});
    if (is_new) {
      const io::ReadOptions options{std::string(reader),
                                    is_unturned ? std::optional(false) : std::nullopt,
                                    io::Form::unmixed, used.max_bytes};
      known->second = std::ranges::all_of(
          pairs, [&](const LoadedPair& pair) { return reads_alike(pair, options); });
    }
    if (!known->second) match.args.insert(match.args.end(), {"--reader", used.reader});
  }
}

void print_exact(const Identification& result) {
  const auto& matches = result.matches;
  if (matches.size() == 1) {
    std::cout << "exact: one resize gives this output\n\n";
  } else {
    std::cout << "exact: " << matches.size() << " settings give this output, so it cannot tell "
              << "them apart\n\n";
  }
  const auto framework_of = [](const Match& match) {
    return match.profile.substr(0, match.profile.find_first_of(":,"));
  };
  // A line for each framework; --json has every setting.
  std::vector<std::string> shown;
  for (const Match& match : matches) {
    const std::string name = framework_of(match);
    if (std::ranges::count(shown, name) != 0) continue;
    shown.push_back(name);
    const auto others = std::ranges::count(matches, name, framework_of) - 1;
    std::cout << "  " << join(match.args, " ") << '\n';
    std::vector<std::string> remarks;
    if (match.max_abs > 0) remarks.push_back(concat("within ", significant(match.max_abs, 2)));
    if (match.evidence != "recorded" && !match.evidence.empty()) remarks.push_back(match.evidence);
    if (others > 0) remarks.push_back(concat(others, " more of ", name));
    if (!remarks.empty()) std::cout << "      " << join(remarks, "; ") << '\n';
  }
  if (result.split) {
    std::cout << "\nResizing noise from " << result.split->from_size << " to " << result.split->size
              << " would split the tie; 'halfpixel probe --shape "
              << join(result.split->from_shape, ",") << "' writes such inputs.\n";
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
  std::cout << name_of(result.verdict) << ": no known resize gives this output";
  if (!result.residual) {
    std::cout << "'s shape";
  } else if (std::isfinite(*result.residual)) {
    std::cout << "; the nearest is off by " << significant(100 * *result.residual, 2)
              << "% of its standard deviation";
  }
  std::cout << (result.matches.empty() ? "\n" : "\n\n");
  for (const Match& match : result.matches) {
    std::cout << "  " << join(match.args, " ") << "\n      off by up to "
              << significant(match.max_abs, 3) << '\n';
  }
  for (const AxisMeasurement& axis : result.measured) print_measured(axis);
}

int run_identify(const Arguments& arguments) {
  const Request known = arguments.request();
  std::vector<LoadedPair> loaded;
  for (const PathPair& paths :
       paired_paths(arguments.value("INPUT").value(), arguments.value("OUTPUT").value())) {
    loaded.push_back(load(paths, read_options(arguments)));
  }
  std::vector<ResizePair> pairs;
  for (const auto& [path, input, output, unturned] : loaded) {
    pairs.push_back({input.tensor.view(), output.tensor.view()});
    if (unturned) pairs.back().unturned = unturned->view();
    pairs.back().nodata = input.nodata;
  }
  IdentifyOptions options{known.layout, loaded.front().input.is_image(), known.roi, known.box};
  if (const auto names = arguments.value("frameworks")) {
    for (const auto name : split(*names, ',')) options.frameworks.emplace_back(name);
  }
  options.threads = arguments.threads();
  options.bands = loaded.front().input.samples == io::Samples::bands;
  if (options.bands && options.layout.empty()) options.layout = "HWC";

  Identification result = identify(pairs, options);
  name_reader(result.matches, loaded, read_options(arguments));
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
      {"OUTPUT", "", "What came out: a file, or a folder with the same names", true},
      {"frameworks", "A,B...", "Search only these; native is halfpixel's own"},
      reader_flag(),
      frame_flag(),
      threads_flag(),
      max_bytes_flag()};
  for (const Flag& flag : with_request_flags({}, {Option::Group::geometry})) {
    if (flag.name == "layout" || flag.name == "roi" || flag.name == "box") flags.push_back(flag);
  }
  return {"identify",
          "Find which resize turned an input into an output",
          {"identify cat.jpg pixel_values.npy", "identify logits.npy full.npy --layout NCHW",
           "identify probes results"},
          flags,
          run_identify};
}

}  // namespace halfpixel::cli
