#include "halfpixel/probe.hpp"

#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "cli/guard_flag.hpp"
#include "cli/imagined_input.hpp"
#include "core/text.hpp"

namespace halfpixel::cli {
namespace {

bool fits_png(const Shape& shape, DType dtype) {
  const bool is_picture = shape.size() == 2 || (shape.size() == 3 && shape[2] > 1 && shape[2] <= 4);
  return is_picture && (dtype == DType::uint8 || dtype == DType::uint16);
}

int run_probe(const Arguments& arguments) {
  const Shape shape = parsed_as(arguments, "shape", "shape").shape;
  const DType dtype = dtype_of(arguments, DType::uint8);
  if (element_count(shape) > read_options(arguments).max_bytes / size_of(dtype)) {
    fail("--shape: ", shape, " of ", dtype, " is larger than --max-bytes allows");
  }
  const std::filesystem::path folder = arguments.value("output").value();
  const auto inputs = probes(shape, dtype);
  std::vector<std::string> files;
  std::vector<const Tensor*> contents;
  for (const auto& [name, data] : inputs) {
    for (const std::string extension : {".npy", ".png"}) {
      if (extension == ".png" && !fits_png(shape, dtype)) continue;
      files.push_back(folder / (name + extension));
      contents.push_back(&data);
    }
  }
  // A file of a probe's name is an earlier probe if the first one is there too.
  const bool is_rerun = std::filesystem::exists(files.front());
  const files::Guard guard = guard_of(arguments);
  for (const std::string& file : files) {
    guard.check(file, [&] { return is_rerun ? "" : "is not one of a set of probes"; });
  }
  for (std::size_t k = 0; k < files.size(); ++k) io::write_file(files[k], *contents[k]);
  if (arguments.json()) {
    const nlohmann::json result{{"files", files}};
    std::cout << result.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  } else {
    std::cout << join(files, "\n") << '\n';
    print_message(concat("resize each, save the results under the same names in another folder, ",
                         "and give both folders to 'halfpixel identify'"));
  }
  return exit_done;
}

}  // namespace

Command probe_command() {
  return {
      "probe",
      "Write inputs that tell resizes apart, to run through a black box",
      {"probe --shape 480,640,3 -o probes", "probe --shape 1,3,65,65 --dtype float32 -o probes"},
      {{"shape", "N,N...", "The input's lengths in axis order, such as H,W,3", true},
       {.name = "output",
        .placeholder = "FOLDER",
        .help = "Where to write them",
        .required = true,
        .letter = 'o'},
       dtype_flag("uint8"),
       overwrite_flag(),
       max_bytes_flag()},
      run_probe};
}

}  // namespace halfpixel::cli
