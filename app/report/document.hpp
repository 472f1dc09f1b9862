// A report as plain data, and the formats that it can be written in.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace halfpixel::files {
class Guard;
}  // namespace halfpixel::files

namespace halfpixel::report {

struct Cell {
  std::string text;
  /// What CSV holds in place of the rounded text.
  std::optional<double> number;

  Cell() = default;
  Cell(std::string words) : text(std::move(words)) {}
  Cell(std::string_view words) : text(words) {}
  Cell(const char* words) : text(words) {}
  Cell(double figure, int digits = 3);
  Cell(std::int64_t count);
};

struct Column {
  /// Its name in CSV. Without one, only people see the column.
  std::string key;
  /// Its name for people. Without one, only CSV has the column.
  std::string heading;
};

/// How to get a row's result.
struct Reproduction {
  /// The row's name in its scene.
  std::string label;
  /// For the shell. Empty where there is no way.
  std::string command;
  /// The framework's own, if there is one.
  std::string code;
};

struct Table {
  std::string title;
  std::vector<Column> columns;
  /// A row may end early.
  std::vector<std::vector<Cell>> rows;
  /// Sentences below it.
  std::vector<std::string> notes;
  /// Its rows are the CSV file's. All such tables of a document have the same columns.
  bool in_csv = true;
  /// The page shows it only with the scene of this title, if there is one.
  std::string scene;
  /// For the first rows.
  std::vector<Reproduction> reproductions;
};

/// What the page says at its top while it shows the scene of that title.
struct Headline {
  std::string scene;
  std::string finding;
  std::vector<std::string> notes;
};

/// One sample on a contact sheet.
struct Thumbnail {
  /// One annotation, in the sample's own pixels.
  struct Mark {
    std::string label;
    /// As CSS has it.
    std::string color;
    /// SVG paths: the box with the outlines, and the keypoints.
    std::string lines;
    std::string dots;
    /// Where the label goes.
    std::array<double, 2> corner{};
  };

  std::string name;
  std::int64_t width = 0;
  std::int64_t height = 0;
  /// A JPEG file, and a PNG file that lies over it.
  std::string picture;
  std::string overlay;
  std::vector<Mark> marks;
};

/// Every string is plain text, which each format escapes.
struct Document {
  /// What was compared.
  std::string title;
  /// The answer, in a sentence or two.
  std::string finding;
  std::vector<std::string> notes;
  std::vector<Table> tables;
  /// How to read the tables.
  std::vector<std::string> footnotes;
  /// What `--json` prints.
  std::string json;
  /// The page's pictures, from `pack_scene`.
  std::vector<std::string> scenes;
  std::vector<Headline> headlines;
  /// The terminal shows the finding before the tables. Otherwise it comes last, as that is what
  /// stays on the screen after a long list.
  bool leads_with_finding = false;
  /// Only the page shows them.
  std::vector<Thumbnail> thumbnails;
};

std::string terminal_text(const Document& document);
std::string csv_text(const Document& document);
std::string markdown_text(const Document& document);
std::string html_text(const Document& document);

/// Where a report goes. Made before the work, so that a bad path wastes none.
class ReportFile {
 public:
  /// Throws unless the extension names a format.
  explicit ReportFile(std::string path);

  [[nodiscard]] bool may_hold_report() const;
  /// Throws if the path holds an input, or something that is no report.
  [[nodiscard]] ReportFile checked(const files::Guard& guard) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Whether the document needs its scenes.
  [[nodiscard]] bool shows_pictures() const { return render_ == html_text; }
  void write(const Document& document) const;

 private:
  std::string path_;
  std::string (*render_)(const Document&) = nullptr;
};

}  // namespace halfpixel::report
