#include "halfpixel/probe.hpp"

#include <array>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.hpp"
#include "cli/file_flags.hpp"
#include "cli/guard_flag.hpp"
#include "cli/imagined_input.hpp"
#include "core/text.hpp"
#include "pipeline/options.hpp"

namespace halfpixel::cli {
namespace {

bool fits_png(const Shape& shape, DType dtype) {
  const bool is_picture = shape.size() == 2 || (shape.size() == 3 && shape[2] > 1 && shape[2] <= 4);
  return is_picture && (dtype == DType::uint8 || dtype == DType::uint16);
}

/// Upright, long and small, and with lengths that end in a half where a side is halved.
constexpr auto telling_sizes =
    std::to_array<Size>({{1283, 802}, {871, 1203}, {1999, 701}, {1280, 725}, {131, 97}});

std::vector<Probe> probes_asked_for(const Arguments& arguments, DType dtype) {
  const auto checked = [&](std::string_view flag, Shape shape) {
    if (element_count(shape) > read_options(arguments).max_bytes / size_of(dtype))
      fail(flag, ": ", shape, " of ", dtype, " is larger than --max-bytes allows");
    return shape;
  };
  const auto parsed = [](std::string_view flag, std::string_view like, const std::string& text) {
    Request request;
    io::about(std::string(flag), [&] { find_option(like)->set(request, text); });
    return request;
  };
  std::vector<Shape> further;
  for (const std::string& text : arguments.values("size")) {
    const Size size = parsed("--size", "fit", text).fit.value();
    further.push_back(checked("--size", {size.height, size.width, 3}));
  }
  for (const std::string& text : arguments.values("further"))
    further.push_back(checked("--further", parsed("--further", "shape", text).shape));

  Shape shape = parsed_as(arguments, "shape", "shape").shape;
  if (shape.empty() && further.empty()) {
    shape = {480, 640, 3};
    for (const auto [width, height] : telling_sizes) further.push_back({height, width, 3});
  }
  std::vector<Probe> all =
      shape.empty() ? std::vector<Probe>{} : probes(checked("--shape", shape), dtype);
  for (const Shape& one : std::set(further.begin(), further.end()))
    all.push_back(texture_probe(one, dtype));
  return all;
}

int run_probe(const Arguments& arguments) {
  const DType dtype = dtype_of(arguments, DType::uint8);
  const std::filesystem::path folder = arguments.value("output").value();
  const auto inputs = probes_asked_for(arguments, dtype);
  std::vector<std::string> files;
  std::vector<const Tensor*> contents;
  for (const auto& [name, data] : inputs) {
    for (const std::string extension : {".npy", ".png"}) {
      if (extension == ".png" && !fits_png(data.shape(), dtype)) continue;
      files.push_back(folder / (name + extension));
      contents.push_back(&data);
    }
  }
  // A file of a probe's name is an earlier probe if the first one is there too.
  // A texture's name holds its shape, which no other file's does by chance.
  const bool is_rerun = std::filesystem::exists(files.front());
  const files::Guard guard = guard_of(arguments);
  for (const std::string& file : files) {
    const bool is_texture = std::filesystem::path(file).filename().string().starts_with("texture-");
    guard.check(file,
                [&] { return is_rerun || is_texture ? "" : "is not one of a set of probes"; });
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
  return {"probe",
          "Write inputs that tell resizes apart, to run through a black box",
          {"probe -o probes", "probe --size 1031x769 --size 131x97 -o probes",
           "probe --shape 1,3,65,65 --dtype float32 -o probes"},
          {{"shape", "N,N...",
            "The input's lengths in axis order, such as H,W,3; without any, several sizes"},
           {.name = "size",
            .placeholder = "WxH",
            .help = "One RGB picture of this size, as identify asks for",
            .repeats = true},
           {.name = "further",
            .placeholder = "N,N...",
            .help = "One input of these lengths",
            .repeats = true},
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
