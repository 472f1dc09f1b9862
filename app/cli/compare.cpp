#include <algorithm>
#include <filesystem>

#include "analysis/compare/focus.hpp"
#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "cli/report_flag.hpp"
#include "io/scan_policy.hpp"
#include "pipeline/pipeline.hpp"
#include "plan/catalog.hpp"
#include "report/compare_report.hpp"
#include "report/compare_settings.hpp"
#include "report/scene.hpp"

namespace halfpixel::cli {
namespace {

namespace fs = std::filesystem;

/// Without its extension.
std::string result_path(const fs::path& folder, Family family,
                        const compare::Contender& contender) {
  std::string stem = contender.label;
  std::erase_if(stem, [](char c) { return c == '(' || c == ')'; });
  std::ranges::replace_if(stem, [](char c) { return c == ':' || c == ' '; }, '-');
  return folder / compare::name_of(family) / stem;
}

void check_results(const files::Guard& guard, const fs::path& folder, const Request& request,
                   DType dtype, const compare::Settings& settings) {
  for (const Family family : compare::modes_of(settings.choices, dtype)) {
    for (const compare::Contender& contender : compare::contenders(
             family, compare::shared_geometry(request), settings.choices, dtype, settings.opencv)) {
      if (contender.source == compare::Contender::Source::reference) continue;
      for (const char* extension : {".png", ".npy"})
        guard.check_not_input(result_path(folder, family, contender) + extension);
    }
  }
}

/// Writes each result as FOLDER/MODE/NAME.png, or as .npy where a PNG cannot hold it.
class ResultWriter {
 public:
  ResultWriter(fs::path folder, const io::Content& input, const files::Guard& guard,
               bool keeps_colours)
      : folder_(std::move(folder)), is_image_(input.is_image()), guard_(guard) {
    if (keeps_colours) options_.color_space = input.color_space;
  }

  void operator()(Family family, const std::vector<compare::Result*>& results,
                  const Tensor& values) const {
    const std::string extension(report::extension_for(results.front()->type, is_image_));
    const io::Encoded encoded =
        io::encode(values, extension == ".png" ? io::Format::png : io::Format::npy, options_);
    for (compare::Result* result : results) {
      result->file = result_path(folder_, family, result->contender) + extension;
      guard_.check_not_input(result->file);
      io::write_bytes(result->file, encoded);
    }
  }

 private:
  fs::path folder_;
  bool is_image_;
  const files::Guard& guard_;
  io::WriteOptions options_;
};

/// NAME=FILE, or a file alone, which is its own name.
std::pair<std::string, std::string> parse_reference(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || fs::exists(text)) return {text, text};
  // A name may hold "=" too, as a profile does, so the first split that names a file is taken.
  std::size_t at = equals;
  while (at != std::string::npos && !fs::exists(text.substr(at + 1))) at = text.find('=', at + 1);
  if (at == std::string::npos) at = equals;
  if (at == 0 || at + 1 == text.size()) fail("--reference: expected NAME=FILE, not '", text, "'");
  return {text.substr(0, at), text.substr(at + 1)};
}

compare::Choices choices_of(const Arguments& arguments) {
  compare::Choices choices{.baseline = arguments.value("baseline").value_or("")};
  if (const auto modes = arguments.value("modes")) {
    for (const auto word : split(*modes, ',')) {
      choices.modes.push_back(io::about("--modes", [&] { return compare::parse_family(word); }));
    }
  }
  if (const auto names = arguments.value("frameworks")) {
    for (const auto word : split(*names, ',')) {
      choices.frameworks.push_back(
          io::about("--frameworks", [&] { return framework_info(word).name; }));
    }
  }
  for (const std::string& profile : arguments.values("like")) {
    set_option(choices.requested.emplace_back(), "like", profile);
  }
  return choices;
}

int run_compare(const Arguments& arguments) {
  Request request = arguments.request();
  if (!lower(request).resamples()) {
    fail("compare needs a geometry, such as --size 224x224");
  }
  compare::Choices choices = choices_of(arguments);
  io::ReadOptions reading = read_options(arguments);
  if (request.color == Color::index) reading.form = io::Form::labels;

  std::vector<std::string> inputs{*arguments.value("INPUT")};
  const io::Content input = io::read_file(inputs[0], reading);
  io::describe(input, request);
  choices.native_nodata = input.nodata;
  choices.origin = io::origin_along_axes(input);
  choices.tilt = io::tilt_of(input);
  std::vector<Tensor> supplied;
  for (const std::string& text : arguments.values("reference")) {
    const auto [name, path] = parse_reference(text);
    auto& references = choices.references;
    if (std::ranges::count(references, name, &compare::Reference::name) != 0) {
      fail("--reference: the name '", name, "' is given twice");
    }
    const Tensor& values = supplied.emplace_back(io::read_file(path, reading).tensor);
    if (values.size() == 0) fail(path, ": is empty");
    references.push_back({name, values.view()});
    inputs.push_back(path);
  }

  const files::Guard guard = guard_of(arguments, inputs);
  auto report = report_file(arguments, guard);
  const auto folder = arguments.value("output");
  if (folder && !report)
    report = report::ReportFile(fs::path(*folder) / "report.html").checked(guard);
  compare::Settings settings = report::compare_settings(
      std::move(choices), report && report->shows_pictures(), arguments.threads(),
      reading.max_bytes, report::extent_of(input.shape, request.layout, request.from_spacing));
  if (folder) {
    check_results(guard, *folder, request, request.cast.value_or(input.tensor.dtype()), settings);
    settings.on_results = ResultWriter(*folder, input, guard, request.color == Color::keep);
  }

  const compare::Comparison comparison =
      compare::run_comparison(inputs[0], input.tensor.view(), request, settings);
  // The full report runs each framework's goldens, which the summary can do without.
  const bool prints_all = arguments.json() || arguments.is_on("all");
  if (report || prints_all) {
    const report::Document document =
        report::compare_document(comparison, reading, settings.threads);
    if (report) report->write(document);
    if (prints_all) print_document(arguments, document);
  }
  if (!prints_all) print_document(arguments, report::compare_summary(comparison));
  return exit_done;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Show how modes, transforms and frameworks differ on your input",
      .examples =
          {"compare cat.jpg --size 224x224 --report cat.html",
           "compare cat.jpg --size 224x224 --modes linear --reference app=from-phone.png",
           "compare logits.npy --layout NCHW --scale 8 --like torch:bilinear,align_corners=true",
           "compare cat.jpg --short-edge 256 --baseline pillow --frameworks torch,tf -o results/"},
      .flags = with_request_flags(
          {{.name = "INPUT", .help = "An image, a scan or a .npy array", .required = true},
           {"all", "", "Print every result with its figures, not a line for each kind"},
           {.name = "output",
            .placeholder = "FOLDER",
            .help = "Write every result there, and report.html unless --report is given",
            .letter = 'o'},
           report_flag(),
           overwrite_flag(),
           {.name = "reference",
            .placeholder = "NAME=FILE",
            .help = "Add a result of your own; may be repeated",
            .repeats = true},
           {.name = "like",
            .placeholder = "PROFILE",
            .help = "Add a profile with keys of your choice; may be repeated",
            .repeats = true},
           {"baseline", "NAME",
            "Measure against this framework, profile or reference, or native (default: the linked "
            "OpenCV)"},
           {"modes", "A,B...",
            "Of linear, cubic, nearest, area, lanczos and other (default: all but other)"},
           {"frameworks", "A,B...", "Only these frameworks"},
           {"color", "COLOR", "Convert first, as resize does: rgb, bgr, gray or index"},
           {"cast", "TYPE", "Change the element type first, such as to float32"},
           reader_flag(),
           orient_flag(),
           frame_flag(),
           max_bytes_flag(),
           threads_flag()},
          {Option::Group::geometry}),
      .run = run_compare};
}

}  // namespace halfpixel::cli
