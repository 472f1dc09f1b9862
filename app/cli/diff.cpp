#include "halfpixel/diff.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "analysis/diff/scored.hpp"
#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "cli/report_flag.hpp"
#include "core/for_each.hpp"
#include "files/names.hpp"
#include "files/walk.hpp"
#include "io/scan_policy.hpp"
#include "report/diff_report.hpp"
#include "report/heatmap.hpp"
#include "report/scene.hpp"

namespace halfpixel::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_scenes = 6;

DiffOptions diff_options(const Arguments& arguments) {
  for (const std::string_view flag : {"atol", "rtol", "crop-border"}) {
    if (arguments.number(flag).value_or(0) < 0) fail("--", flag, " cannot be negative");
  }
  const std::string border = arguments.value("crop-border").value_or("0");
  return {arguments.number("atol").value_or(0), arguments.number("rtol").value_or(0),
          arguments.value("layout").value_or(""),
          io::about("--crop-border", [&] { return parse_integer(border); }),
          arguments.is_on("y-channel")};
}

/// Two files, read and compared.
class Pair {
 public:
  Pair(const Arguments& arguments, const std::string& path_a, const std::string& path_b) {
    auto [a, b] = io::read_pair(path_a, path_b, read_options(arguments));
    const bool is_colour = a.is_image() && a.tensor.shape().size() == 3;
    a_ = std::move(a.tensor);
    b_ = std::move(b.tensor);
    DiffOptions options = diff_options(arguments);
    if (options.layout.empty() && is_colour) options.layout = "HWC";
    for (const io::Header* side : {&a, &b}) {
      if (options.layout.empty() && io::is_scan(*side) && side->shape.size() == a.shape.size())
        options.layout = side->scan->layout();
    }
    const Scored& scored = scored_.emplace(a_.view(), b_.view(), options);
    result = {path_a,
              path_b,
              {a_.dtype(), a_.shape()},
              {b_.dtype(), b_.shape()},
              diff(scored, options),
              concat(options.y_channel ? " of Y" : "",
                     scored.border > 0 ? concat(", without a border of ", scored.border) : "")};
    if (a.scan && b.scan) result.add_grids(*a.scan, *b.scan);
  }

  [[nodiscard]] bool has_heatmap() const { return result.diff.metrics && a_.size() > 0; }

  [[nodiscard]] Tensor heatmap() const {
    return report::heatmap(scored_->figures_a(), scored_->figures_b(), scored_->layout,
                           result.diff.metrics->max_abs);
  }

  /// `doubt`, unless the file is this very heat map.
  [[nodiscard]] files::Doubt unless_heatmap(const std::string& path, files::Doubt doubt) const {
    if (doubt.empty()) return doubt;
    const Tensor picture = heatmap();
    return files::holds_start_of(path, io::encode(picture, io::output_format_of(path))) ? ""
                                                                                        : doubt;
  }

  void add_scene(report::Document& document, const std::string& title, std::int64_t budget) const {
    report::add_diff_scene(document, title, result, *scored_, budget);
  }

  report::FileDiff result;

 private:
  Tensor a_;
  Tensor b_;
  std::optional<Scored> scored_;
};

int diff_files(const Arguments& arguments, const std::string& a, const std::string& b) {
  const files::Guard guard = guard_of(arguments, std::array{a, b});
  const auto report = report_file(arguments, guard);
  const auto heatmap = arguments.value("heatmap");
  if (heatmap) guard.check_not_input(*heatmap);
  const Pair pair(arguments, a, b);
  report::Document document = report::diff_document(pair.result);
  if (heatmap && pair.has_heatmap()) {
    guard.check(*heatmap, [&] {
      const io::Format format = io::about(*heatmap, [&] { return io::output_format_of(*heatmap); });
      const files::Doubt doubt = files::doubt_of_format(*heatmap, format);
      return doubt.empty() ? pair.unless_heatmap(*heatmap, guard.doubt_of_value(*heatmap)) : doubt;
    });
    io::write_file(*heatmap, pair.heatmap());
  } else if (heatmap) {
    print_message("no heat map is written, since no elements correspond");
  }
  if (report) {
    if (report->shows_pictures()) pair.add_scene(document, "A and B", report::page_budget);
    report->write(document);
  }
  print_document(arguments, document);
  return pair.result.diff.equal ? exit_done : exit_differs;
}

/// For each path below the two folders, whether A and B have it. Only images and arrays count.
std::map<std::string, std::array<bool, 2>> names_in(const std::array<fs::path, 2>& folders) {
  std::map<std::string, std::array<bool, 2>> names;
  for (std::size_t side = 0; side < folders.size(); ++side) {
    for (const std::string& name : files::files_below(folders.at(side))) {
      // macOS leaves "._NAME" beside each file that it copies.
      const bool is_sidecar = fs::path(name).filename().string().starts_with("._");
      if (!is_sidecar && io::format_by_extension(name)) names[name].at(side) = true;
    }
  }
  return names;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return *fs::weakly_canonical(fs::absolute(path))
              .lexically_relative(fs::canonical(folder))
              .begin() != "..";
}

std::string heatmap_path(const fs::path& folder, const std::string& name) {
  return files::with_added_extension(folder / name, ".png");
}

void check_heatmaps(const Arguments& arguments, const files::Guard& guard, const fs::path& a,
                    const fs::path& b, const std::vector<report::FolderEntry>& entries) {
  const std::string folder = *arguments.value("heatmap");
  const files::Doubt doubt = guard.doubt_of_value(folder);
  for (const report::FolderEntry& entry : entries) {
    const std::string path = heatmap_path(folder, entry.name);
    guard.check(path, [&]() -> files::Doubt {
      if (doubt.empty() || !entry.problem.empty()) return {};
      const Pair pair(arguments, a / entry.name, b / entry.name);
      return pair.has_heatmap() && !pair.result.diff.equal ? pair.unless_heatmap(path, doubt) : "";
    });
  }
}

int diff_folders(const Arguments& arguments, const fs::path& a, const fs::path& b) {
  const auto heatmaps = arguments.value("heatmap");
  if (heatmaps &&
      (io::format_by_extension(*heatmaps) || lies_in(*heatmaps, a) || lies_in(*heatmaps, b) ||
       (fs::exists(*heatmaps) && (lies_in(a, *heatmaps) || lies_in(b, *heatmaps))))) {
    fail("--heatmap: for two folders, name a third folder, apart from both");
  }

  std::vector<report::FolderEntry> entries;
  for (const auto& [name, sides] : names_in({a, b})) {
    entries.push_back({name, {}, sides[0] == sides[1] ? "" : sides[0] ? "only in A" : "only in B"});
  }
  if (entries.empty()) fail(a.string(), " and ", b.string(), " hold no images or arrays");
  files::Guard guard = guard_of(arguments);
  for (const report::FolderEntry& entry : entries) {
    for (const fs::path& folder : {a, b}) guard.add_input(folder / entry.name);
  }
  const auto report = report_file(arguments, guard);
  if (heatmaps) check_heatmaps(arguments, guard, a, b, entries);

  for_each_index(entries.size(), arguments.threads(), [&](std::size_t k) {
    report::FolderEntry& entry = entries[k];
    if (!entry.problem.empty()) return;
    std::optional<Pair> pair;
    try {
      entry.compared = pair.emplace(arguments, a / entry.name, b / entry.name).result;
    } catch (const Error& error) {
      entry.problem = error.what();
    }
    if (heatmaps && pair && !entry.is_equal() && pair->has_heatmap()) {
      io::write_file(heatmap_path(*heatmaps, entry.name), pair->heatmap());
    }
  });

  report::Document document = report::folder_document(a, b, entries);
  if (report) {
    std::vector<std::size_t> shown = report::worst_first(entries);
    shown.resize(report->shows_pictures() ? std::min(shown.size(), most_scenes) : 0);
    for (const std::size_t k : shown) {
      const std::string& name = entries[k].name;
      Pair(arguments, a / name, b / name)
          .add_scene(document, name, report::page_budget / std::ssize(shown));
    }
    report->write(document);
  }
  print_document(arguments, document);
  return std::ranges::all_of(entries, &report::FolderEntry::is_equal) ? exit_done : exit_differs;
}

int run_diff(const Arguments& arguments) {
  const std::string a = *arguments.value("A");
  const std::string b = *arguments.value("B");
  // Checked here, so that a bad flag is no error of each file in a folder.
  diff_options(arguments);
  if (fs::is_directory(a) && fs::is_directory(b)) return diff_folders(arguments, a, b);
  for (const auto& [folder, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (fs::is_directory(folder)) {
      fail(folder, " is a folder and ", other, fs::exists(other) ? " is not" : " does not exist");
    }
  }
  return diff_files(arguments, a, b);
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "Say whether two files or folders differ, and why",
      .examples = {"diff training.png serving.png", "diff expected.npy actual.npy --atol 1e-5",
                   "diff a.png b.png --heatmap heat.png --report diff.html",
                   "diff truth.png enlarged.png --y-channel --crop-border 4",
                   "diff expected/ actual/ --atol 1 --report diff.md"},
      .flags = {{.name = "A",
                 .help = "An image, a scan, a .npy array or a folder",
                 .required = true},
                {.name = "B", .help = "What to hold against it", .required = true},
                {"atol", "X", "Elements match if |B - A| <= atol + rtol * |A| (default 0)"},
                {"rtol", "X", "See --atol (default 0)"},
                {"layout", "LAYOUT", "The axes of A, such as NCHW (default: guessed)"},
                {"y-channel", "", "Take the figures on the studio-range Y of RGB, as papers do"},
                {"crop-border", "N", "Leave out N pixels along each edge"},
                reader_flag(),
                orient_flag(),
                frame_flag(),
                {"heatmap", "FILE", "Write an image of where they differ; for folders, a folder"},
                report_flag(),
                overwrite_flag(),
                max_bytes_flag(),
                threads_flag()},
      .run = run_diff};
}

}  // namespace halfpixel::cli
