#include "onnx/export/export.hpp"

#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "batch/settings.hpp"
#include "cli/commands.hpp"
#include "cli/guard_flag.hpp"
#include "cli/imagined_input.hpp"
#include "files/names.hpp"
#include "json/export.hpp"
#include "plan/reading.hpp"

namespace halfpixel::cli {
namespace {

/// Those of `resize` that name the steps, or the reading that they go with.
constexpr std::array export_file_options{"preset", "preprocessor", "reader",
                                         "orient", "draft",        "max-bytes"};

ExportOptions export_options(const Arguments& arguments) {
  ExportOptions options{.from_size = parsed_as(arguments, "from-size", "fit").fit,
                        .fast = arguments.is_on("fast"),
                        .into = arguments.value("into").value_or(""),
                        .into_input = arguments.value("into-input").value_or("")};
  if (const auto names = arguments.value("on")) {
    options.on.clear();
    for (const auto name : split(*names, ',')) options.on.emplace_back(name);
  }
  if (arguments.value("mapping")) options.mapping = arguments.is_on("mapping");
  return options;
}

void print_values(std::string_view role, const std::vector<Exported::Value>& values) {
  for (const auto& [name, dtype, shape] : values) {
    std::cout << "  " << role << files::printable(name);
    if (dtype) std::cout << ": " << name_of(*dtype);
    if (dtype && shape) std::cout << ' ' << onnx::lengths_text(*shape);
    std::cout << '\n';
  }
}

void print_exported(const Exported& exported, const batch::Settings& settings) {
  std::cout << files::printable(join(exported.files, " and ")) << ": opset " << exported.opset
            << '\n';
  print_values("input   ", exported.inputs);
  print_values("output  ", exported.outputs);
  for (const auto& [is_plain, largest, share] : exported.fast) {
    if (!is_plain) {
      std::cout
          << "--fast: a Resize node would differ by more than rounding, so the exact form stays\n";
    } else if (largest == 0) {
      std::cout << "--fast: a Resize node, which gave the same values on noise\n";
    } else {
      std::cout << "--fast: a Resize node, which on noise differs by up to "
                << significant(largest, 2) << " in " << significant(100 * share, 2)
                << "% of the resized values\n";
    }
  }
  const std::string reader = settings.reader.empty()
                                 ? std::string(default_reader(lower(settings.request)))
                                 : settings.reader;
  if (reader != native_reader)
    std::cout << "For the same result from a file, decode it as --reader " << reader
              << " does, to RGB.\n";
}

int run_export(const Arguments& arguments) {
  RequestText text = arguments.request_text();
  for (const char* name : export_file_options) {
    if (const auto value = arguments.value(name)) text.own[name] = *value;
  }
  const batch::Settings settings = batch::make_settings(std::move(text));
  onnx::check_reader(settings.reader, settings.request);
  const ByteLimit limit(settings.max_bytes);
  const std::string path = arguments.value("output").value();
  const bool is_piped = arguments.value("output") == "-";
  if (is_piped && arguments.json()) fail("--json and -o - cannot both use standard output");
  const ExportOptions options = export_options(arguments);
  const files::Guard guard = guard_of(arguments, std::array{settings.preprocessor, options.into});
  const Exported exported = onnx::export_to(settings.request, guarded(path, guard), options);
  if (arguments.json()) {
    std::cout << json::to_json(exported, settings).dump(2) << '\n';
  } else if (!is_piped) {
    print_exported(exported, settings);
  }
  return exit_done;
}

}  // namespace

Command export_command() {
  std::vector<Flag> flags{
      {.name = "output",
       .placeholder = "FILE.onnx",
       .help = "Where the graph goes, or -",
       .required = true,
       .letter = 'o'},
      {"from-size", "WxH", "Take only pictures of this size, which allows every separable profile"},
      {"on", "RUNTIME",
       "What will run it: onnxruntime (default), openvino or opencv-dnn, or several"},
      {"fast", "", "Use a plain Resize node where that differs only by rounding"},
      {"into", "MODEL.onnx", "Put the graph in front of a copy of this model"},
      {"into-input", "NAME", "Which of the model's inputs takes the picture, if several could"},
      {.name = "mapping",
       .help = "Add the coordinate mapping as an output (default, except with --into)",
       .negatable = true},
      overwrite_flag()};
  for (const char* name : export_file_options) {
    flags.push_back(
        flag_of(*std::ranges::find(batch::file_options(), name, &Option::name), "Files"));
  }
  flags.push_back(then_flag());
  using enum Option::Group;
  return {"export",
          "Write the steps of resize as an ONNX graph, alone or in front of a model",
          {"export --preset imagenet -o pre.onnx",
           "export --preset timm,crop_pct=0.95 --into resnet18.onnx -o whole.onnx",
           "export --like opencv:linear --size 640x384 --from-size 1920x1080 --on openvino -o "
           "pre.onnx"},
          with_request_flags(std::move(flags), {geometry, method, preprocessing}),
          run_export};
}

}  // namespace halfpixel::cli
