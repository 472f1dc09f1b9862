#include "pairs/identify_files.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>

#include "analysis/measure/wording.hpp"
#include "core/text.hpp"
#include "files/walk.hpp"
#include "halfpixel/models.hpp"
#include "io/grid.hpp"
#include "io/policy.hpp"
#include "io/scan_policy.hpp"
#include "models/presets.hpp"
#include "onnx/export/export.hpp"
#include "plan/reading.hpp"

namespace halfpixel::pairs {
namespace {

namespace fs = std::filesystem;
using PathPair = std::pair<std::string, std::string>;

/// The readable files of a folder, by stem.
std::multimap<fs::path, fs::path> files_in(const fs::path& folder) {
  std::multimap<fs::path, fs::path> files;
  for (const auto& [name, is_folder] : files::entries_of(folder / "")) {
    const fs::path path = folder / name;
    if (!is_folder && !name.starts_with('.') && io::format_by_extension(name)) {
      files.emplace(io::stem_of(name), path);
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

bool can_be_read_again(const LoadedPair& pair) {
  return pair.input.is_image() && fs::is_regular_file(pair.input_path);
}

LoadedPair load(const PathPair& paths, io::ReadOptions options) {
  LoadedPair pair{paths.first, io::read_file(paths.first, options),
                  io::read_file(paths.second, {.max_bytes = options.max_bytes})};
  if (!can_be_read_again(pair)) return pair;
  options.orient = false;
  if (!io::read_header(paths.first, options).orientation.turns()) return pair;
  Tensor stored = io::read_file(paths.first, options).tensor;
  if (!are_equal(stored, pair.input.tensor)) pair.unturned = std::move(stored);
  return pair;
}

/// Whether `resize` would start from the samples that were searched, with these options.
bool reads_alike(const LoadedPair& pair, const io::ReadOptions& options) {
  if (pair.input.samples == io::Samples::array) return true;
  if (!fs::is_regular_file(pair.input_path)) return false;
  const io::Content other = io::read_file(pair.input_path, options);
  const bool is_unturned = options.orient == false && pair.unturned;
  return !other.bilevel &&
         are_equal(other.tensor, is_unturned ? *pair.unturned : pair.input.tensor);
}

/// A match's `--like` or preset brings its own reader, so the one used is named wherever that
/// matters.
void name_reader(Identification& result, const std::vector<LoadedPair>& pairs,
                 const io::ReadOptions& used) {
  std::map<std::pair<std::string_view, bool>, bool> alike;
  for (Match& match : result.matches) {
    const std::string_view reader = match.preset.empty() ? default_reader(lower(match.request))
                                                         : find_preset(match.preset).reader;
    if (reader == used.reader || !match.reader.empty()) continue;
    const auto [known, is_new] = alike.try_emplace({reader, match.unturned});
    if (is_new) {
      io::ReadOptions options = used;
      options.reader = reader;
      options.form = io::Form::unmixed;
      if (match.unturned) options.orient = false;
      known->second = std::ranges::all_of(
          pairs, [&](const LoadedPair& pair) { return reads_alike(pair, options); });
    }
    if (known->second) continue;
    match.reader = used.reader;
    match.args.insert(match.args.end(), {"--reader", used.reader});
    if (&match != result.matches.data()) continue;
    for (Undetermined& question : result.undetermined) {
      for (auto& args : question.alternatives) args.insert(args.end(), {"--reader", used.reader});
    }
  }
}

/// For inputs whose files say what their axes are.
void drop_layouts(Identification& result) {
  const auto drop = [](std::vector<std::string>& args) {
    if (const auto flag = std::ranges::find(args, "--layout"); flag != args.end())
      args.erase(flag, flag + 2);
  };
  for (Match& match : result.matches) drop(match.args);
  for (Undetermined& question : result.undetermined)
    std::ranges::for_each(question.alternatives, drop);
}

/// The voxel size that all outputs state, along all axes or else within slices.
std::vector<double> stated_spacing(const std::vector<LoadedPair>& pairs) {
  std::vector<double> shared;
  for (const LoadedPair& pair : pairs) {
    if (!pair.output.scan) return {};
    const std::vector<double> sizes = io::Grid(*pair.output.scan).spacing;
    if (&pair == pairs.data()) shared = sizes;
    shared.erase(std::ranges::mismatch(shared, sizes).in1, shared.end());
  }
  return shared;
}

/// The input's extent along X, Y or Z, and the output's voxels there. Zeros where they are unknown.
std::pair<double, double> extent_and_count(const LoadedPair& pair, std::size_t k) {
  const std::size_t axis = pair.input.scan->axes.find("WHD"[k]);
  if (axis == std::string::npos || pair.input.shape.size() != pair.output.shape.size()) return {};
  return {pair.input.scan->spacing.at(k) * static_cast<double>(pair.input.shape[axis]),
          static_cast<double>(pair.output.shape[axis])};
}

/// The roundest that gives every output's lengths, for libraries that then stretch the voxels.
std::vector<double> spacing_from_lengths(const std::vector<LoadedPair>& pairs) {
  std::vector<double> spacing;
  for (std::size_t k = 0; k < 3; ++k) {
    double least = 0;
    double most = HUGE_VAL;
    for (const LoadedPair& pair : pairs) {
      const auto [extent, count] = extent_and_count(pair, k);
      least = std::max(least, extent / (count + 0.5));
      most = std::min(most, extent / (count - 0.5));
    }
    if (!(least < most)) break;
    for (int digits = 1; spacing.size() == k; ++digits) {
      const double size = significant((least + most) / 2, digits);
      if (size >= least && size <= most) spacing.push_back(size);
    }
  }
  return spacing;
}

/// With the input's own sizes where it states the same, since 0.8 in a file is not quite 0.8.
std::vector<double> with_kept_sizes(const io::Scan& input, std::vector<double> spacing) {
  for (std::size_t k = 0; k < spacing.size(); ++k) {
    if (spacing[k] == io::as_typed(input.spacing.at(k))) spacing[k] = input.spacing.at(k);
  }
  return spacing;
}

/// Not one that merely results from a pair's lengths.
bool looks_chosen(const LoadedPair& pair, const std::vector<double>& spacing) {
  bool is_round = true;
  for (std::size_t k = 0; k < spacing.size(); ++k) {
    const auto [extent, count] = extent_and_count(pair, k);
    if (std::abs((spacing[k] * count) - extent) > 1e-5 * extent) return true;
    is_round = is_round && (spacing[k] == significant(spacing[k], 3) ||
                            spacing[k] == io::as_typed(pair.input.scan->spacing.at(k)));
  }
  return is_round;
}

std::vector<std::vector<double>> likely_spacings(const std::vector<LoadedPair>& pairs) {
  const auto is_resized = [](const LoadedPair& pair) {
    return pair.input.shape != pair.output.shape;
  };
  const auto lacks_grid = [](const LoadedPair& pair) { return !pair.input.scan; };
  if (std::ranges::any_of(pairs, lacks_grid) || std::ranges::none_of(pairs, is_resized)) return {};
  const bool have_own_shapes = std::ranges::any_of(
      pairs, [&](const LoadedPair& pair) { return pair.output.shape != pairs[0].output.shape; });
  std::vector<std::vector<double>> spacings;
  const std::vector<double> stated = stated_spacing(pairs);
  if (have_own_shapes || looks_chosen(pairs[0], stated)) {
    spacings.push_back(stated);
    if (auto kept = with_kept_sizes(*pairs[0].input.scan, stated); kept != stated)
      spacings.push_back(std::move(kept));
  }
  if (have_own_shapes) spacings.push_back(spacing_from_lengths(pairs));
  std::erase_if(spacings, [](const std::vector<double>& sizes) { return sizes.size() < 2; });
  return spacings;
}

/// Those that differ most often come first, and none that only picks among the others.
std::vector<std::string> other_readers() {
  std::vector<std::string> names(reader_names().begin(), reader_names().end());
  std::erase_if(names, [](const std::string& name) {
    return name == native_reader || name == "opencv-auto";
  });
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    return std::pair(name != "opencv-gray", name != "tf");
  });
  return names;
}

}  // namespace

Answer::Answer(Identification found, const View& input) : Identification(std::move(found)) {
  if (verdict != Verdict::exact) return;
  if (input.dtype != DType::uint8 || input.rank() != 3 || input.shape[2] != 3) return;
  const Match& match = matches.front();
  const auto options = onnx::workable_options(match.request, {input.shape[1], input.shape[0]});
  if (!options) return;
  export_args = match.args;
  if (const auto size = options->from_size)
    export_args.insert(export_args.end(), {"--from-size", concat(size->width, "x", size->height)});
  export_args.insert(export_args.end(), {"-o", "pre.onnx"});
}

Answer identify_files(const std::string& input, const std::string& output,
                      const io::ReadOptions& reading, bool tries_readers, IdentifyOptions options) {
  std::vector<LoadedPair> loaded;
  for (const PathPair& paths : paired_paths(input, output)) loaded.push_back(load(paths, reading));
  std::vector<ResizePair> pairs;
  for (const auto& [path, from, to, unturned] : loaded) {
    pairs.push_back({from.tensor.view(), to.tensor.view()});
    if (unturned) pairs.back().unturned = unturned->view();
    pairs.back().nodata = from.nodata;
    if (from.scan) pairs.back().from_spacing = from.scan->voxel_size(from.scan->axes);
    pairs.back().origin = io::origin_along_axes(from);
    pairs.back().tilt = io::tilt_of(from);
  }
  const bool knows_axes = options.layout.empty() && io::is_scan(loaded.front().input);
  Request known{.layout = options.layout};
  io::describe(loaded.front().input, known);
  options.image = known.image;
  options.bands = known.bands;
  options.layout = known.layout;
  options.spacings = likely_spacings(loaded);
  options.known = known_steps(pairs.front().output.shape);
  if (tries_readers && std::ranges::all_of(loaded, can_be_read_again))
    options.readers = other_readers();
  options.read = [&](std::size_t pair, const std::string& reader) {
    io::ReadOptions other = reading;
    other.reader = reader;
    return io::read_file(loaded[pair].input_path, other).tensor;
  };
  Identification result = identify(pairs, options);
  name_reader(result, loaded, reading);
  if (knows_axes) drop_layouts(result);
  return {std::move(result), pairs.front().input};
}

}  // namespace halfpixel::pairs
