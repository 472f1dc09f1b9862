#include "onnx/audit/audit.hpp"

#include "cli/commands.hpp"
#include "cli/report_flag.hpp"
#include "io/about.hpp"
#include "report/audit_report.hpp"

namespace halfpixel::cli {
namespace {

/// [NAME=]N,N...
Audit::Input parse_input_shape(std::string_view text) {
  const std::size_t sign = text.rfind('=');
  const bool is_named = sign != std::string_view::npos;
  const std::string lengths = lower_case(text.substr(is_named ? sign + 1 : 0));
  Audit::Input input{std::string(text.substr(0, is_named ? sign : 0))};
  for (const std::string_view length :
       split(lengths, lengths.find('x') != std::string::npos ? 'x' : ',')) {
    input.shape.push_back(io::about("--from-shape", [&] { return parse_integer(length); }));
  }
  return input;
}

int run_audit(const Arguments& arguments) {
  const std::string model = arguments.value("MODEL").value();
  const std::string fix = arguments.value("fix").value_or("");
  if (arguments.value("fix") && (fix.empty() || fix == "-")) fail("--fix needs a file's name");
  const files::Guard guard = guard_of(arguments, {&model, 1});
  const auto report = report_file(arguments, guard);
  if (report && report->path() == fix) fail("--fix and --report name the same file");

  AuditOptions options{.threads = arguments.threads()};
  for (const std::string& names : arguments.values("on")) {
    for (const std::string_view name : split(names, ',')) options.runtimes.emplace_back(name);
  }
  for (const std::string& text : arguments.values("from-shape")) {
    options.from_shapes.push_back(parse_input_shape(text));
  }
  const Audit audit = onnx::audit_to(model, options, guarded(fix, guard));
  const report::Document document = report::audit_document(audit);
  if (report) report->write(document);
  print_document(arguments, document);
  return audit.passes ? exit_done : exit_differs;
}

}  // namespace

Command audit_command() {
  return {
      "audit",
      "Find and repair the resizes of a model that a runtime gets wrong",
      {"audit model.onnx", "audit model.onnx --on all --from-shape 1,3,512,512 --report audit.html",
       "audit model.onnx --on openvino,opencv-dnn --fix fixed.onnx"},
      {{"MODEL", "", "An ONNX model, or a .tflite file", true},
       {"on", "RUNTIME,...",
        concat(join(onnx::audited_runtimes(), ", "), ", or all (default: the first three)"), false,
        true},
       {"from-shape", "[NAME=]N,N...", "The shape of an input that varies; repeat it for several",
        false, true},
       {"fix", "FILE", "Write a copy whose resizes are right in those runtimes"},
       report_flag(),
       overwrite_flag(),
       threads_flag()},
      run_audit};
}

}  // namespace halfpixel::cli
