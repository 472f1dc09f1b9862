#include "halfpixel/diff.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "analysis/diff/arrangement.hpp"
#include "analysis/measure/planes.hpp"
#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "cli/report_flag.hpp"
#include "core/for_each.hpp"
#include "report/diff_report.hpp"
#include "report/heatmap.hpp"
#include "report/scene.hpp"

namespace halfpixel::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_scenes = 6;

/// Two files, read and compared.
class Pair {
 public:
  Pair(const Arguments& arguments, const std::string& path_a, const std::string& path_b) {
    io::ReadOptions reading = read_options(arguments);
    reading.orient = !arguments.is_on("no-orient");
    io::Content a = io::read_file(path_a, reading);
    io::Content b = io::read_file(path_b, reading);
    const bool is_colour = a.is_image() && a.tensor.shape().size() == 3;
    a_ = std::move(a.tensor);
    b_ = std::move(b.tensor);
    const DiffOptions options{arguments.number("atol").value_or(0),
                              arguments.number("rtol").value_or(0),
                              arguments.value("layout").value_or(is_colour ? "HWC" : "")};
    layout_ = likely_layout(a_.shape(), options.layout);
    result = {path_a,
              path_b,
              {a_.dtype(), a_.shape()},
              {b_.dtype(), b_.shape()},
              diff(a_.view(), b_.view(), options)};
    if (result.diff.metrics && a_.shape() != b_.shape()) {
      b_ = std::move(arrange_like(a_.view(), b_.view(), layout_)->b);
    }
  }

  [[nodiscard]] bool has_heatmap() const { return result.diff.metrics && a_.size() > 0; }

  void write_heatmap(const std::string& path) const {
    io::write_file(path,
                   report::heatmap(a_.view(), b_.view(), layout_, result.diff.metrics->max_abs));
  }

  void add_scene(report::Document& document, const std::string& title, std::int64_t budget) const {
    report::add_diff_scene(document, title, result, a_.view(), b_.view(), layout_, budget);
  }

  report::FileDiff result;

 private:
  Tensor a_;
  Tensor b_;
  std::string layout_;
};

int diff_files(const Arguments& arguments, const std::string& a, const std::string& b) {
  const auto report = report_file(arguments, std::array{a, b});
  const auto heatmap = arguments.value("heatmap");
  if (heatmap && (io::same_file(*heatmap, a) || io::same_file(*heatmap, b))) {
    fail(*heatmap, ": is also an input");
  }
  const Pair pair(arguments, a, b);
  report::Document document = report::diff_document(pair.result);
  if (heatmap && pair.has_heatmap()) {
    pair.write_heatmap(*heatmap);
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
    for (const auto& file : fs::recursive_directory_iterator(
             folders.at(side), fs::directory_options::follow_directory_symlink)) {
      // macOS leaves "._NAME" beside each file that it copies.
      const bool is_sidecar = file.path().filename().string().starts_with("._");
      if (file.is_directory() || is_sidecar || !io::format_by_extension(file.path().string()))
        continue;
      names[file.path().lexically_relative(folders.at(side)).string()].at(side) = true;
    }
  }
  return names;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return *fs::weakly_canonical(fs::absolute(path))
              .lexically_relative(fs::canonical(folder))
              .begin() != "..";
}

int diff_folders(const Arguments& arguments, const fs::path& a, const fs::path& b) {
  const auto report = report_file(arguments, {});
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
      pair->write_heatmap(fs::path(*heatmaps) / (entry.name + ".png"));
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

int run(const Arguments& arguments) {
  const std::string a = *arguments.value("A");
  const std::string b = *arguments.value("B");
  for (const std::string_view flag : {"atol", "rtol"}) {
    if (arguments.number(flag).value_or(0) < 0) fail("--", flag, " cannot be negative");
  }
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
                   "diff expected/ actual/ --atol 1 --report diff.md"},
      .flags = {{.name = "A", .help = "An image, a .npy array or a folder", .required = true},
                {.name = "B", .help = "What to hold against it", .required = true},
                {"atol", "X", "Elements match if |B - A| <= atol + rtol * |A| (default 0)"},
                {"rtol", "X", "See --atol (default 0)"},
                {"layout", "LAYOUT", "The axes of A, such as NCHW (default: guessed)"},
                {"no-orient", "", "Ignore EXIF orientation"},
                {"heatmap", "FILE", "Write an image of where they differ; for folders, a folder"},
                report_flag(),
                max_bytes_flag(),
                threads_flag()},
      .run = run};
}

}  // namespace halfpixel::cli
