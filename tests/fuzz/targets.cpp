// One libFuzzer program holds every target, and HALFPIXEL_FUZZ names the one to run.
// A target may throw Error. Any other exception is a fault, like a sanitizer's report.
#include "targets.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "batch/job_file.hpp"
#include "core/text.hpp"
#include "dataset/coco_file.hpp"
#include "dataset/yolo.hpp"
#include "golden/golden.hpp"
#include "halfpixel/audit.hpp"
#include "halfpixel/limits.hpp"
#include "halfpixel/models.hpp"
#include "halfpixel/plan.hpp"
#include "io/bytes.hpp"
#include "io/exif.hpp"
#include "io/files.hpp"
#include "io/resize_file.hpp"
#include "onnx/file/model.hpp"
#include "onnx/tflite/operators.hpp"
#include "plan/reading.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::fuzz {
namespace {

using Text = std::string_view;

constexpr std::int64_t max_bytes = 1 << 20;

/// scripts/fuzz gives each target a working folder of its own.
std::string saved(const std::string& name, Text bytes) {
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

void any_file(Text bytes) {
  const Text reader = reader_names()[bytes.size() % reader_names().size()];
  io::read_file(saved("input", bytes), {.reader = std::string(reader), .max_bytes = max_bytes});
}

void npy(Text bytes) {
  if (bytes.starts_with("\x93NUMPY")) any_file(bytes);
}

void netpbm(Text bytes) {
  if (bytes.starts_with('P')) any_file(bytes);
}

/// Writing runs on what the header said.
void scan(Text bytes) {
  const ByteLimit limit(max_bytes);
  const io::FileRequest asked{{}, {.rotate = 90}, {}, max_bytes};
  for (const char* format : {"nii", "tif"}) {
    io::FileResize file(File::in_memory(bytes), asked, io::parse_output_format(format));
    std::ignore = file.encode(file.run(1));
  }
}

void nifti(Text bytes) {
  if (io::name_of(io::format_by_content(bytes.substr(0, 64))).ends_with("NIfTI")) scan(bytes);
}

/// Six pages of 2x2, each with the bytes as its description and the file's start as its pixels.
void stack(Text description) {
  std::string file("II*\0", 4);
  const std::size_t size = description.size() + 5;
  io::append_little_endian(file, 8 + size, 4);
  file.append(description).append(5, '\0');
  const auto tags = std::to_array<std::array<std::size_t, 4>>({{256, 4, 1, 2},
                                                               {257, 4, 1, 2},
                                                               {258, 3, 1, 8},
                                                               {262, 3, 1, 1},
                                                               {270, 2, size, 8},
                                                               {273, 4, 1, 4},
                                                               {279, 4, 1, 4}});
  for (int left = 5; left >= 0; --left) {
    io::append_little_endian(file, tags.size(), 2);
    for (const auto& tag : tags) {
      for (std::size_t k = 0; k < 4; ++k) io::append_little_endian(file, tag.at(k), k < 2 ? 2 : 4);
    }
    io::append_little_endian(file, left == 0 ? 0 : file.size() + 4, 4);
  }
  scan(file);
}

void exif(Text bytes) {
  io::upright(Tensor(DType::uint8, {2, 3, 3}), io::exif_orientation(bytes));
  io::exif_resolution(bytes);
  io::lists_several_views(bytes);
}

void profile(Text bytes) {
  const std::string text = Profile(bytes).text();
  try {
    if (Profile(text).text() == text) return;
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
  throw std::logic_error(text + " does not read back as itself");
}

/// Whether a path in the text could lead out of the working folder.
bool may_leave_folder(Text text) {
  for (std::size_t k = 1; k < text.size(); ++k) {
    const char before = text[k - 1];
    if (text[k] == '/' && before != '*' && (before < 'a' || before > 'z')) return true;
  }
  return text.find('\\') != Text::npos ||
         std::ranges::any_of(std::array{"..", ".{", ".}", ".,"},
                             [&](Text part) { return text.find(part) != Text::npos; });
}

void job(Text bytes) {
  if (!may_leave_folder(bytes)) batch::read_job_file(saved("job.json", bytes));
}

void preprocessor(Text bytes) {
  const ByteLimit limit(1 << 24);
  const Plan plan(preprocessor_request(saved("input.json", bytes)), {9, 13, 3}, DType::uint8);
}

void golden_file(Text bytes) {
  static const std::string outputs = saved("input.bin", std::string(1 << 16, '\1'));
  golden::read_recording(saved("input.json", bytes));
}

Route cutting_route(Size size) {
  const Request request{.scale = {1.5}, .flip = Flip::horizontal, .crop = Area(9, 8)};
  return {request, {size.height, size.width}, DType::uint8};
}

/// Runs `move` on its own result too, which must not fail.
template <class Move>
void move_twice(Text bytes, const Move& move) {
  const Route route = cutting_route({13, 9});
  const std::string moved = move(bytes, route);
  try {
    move(moved, cutting_route(route.output_size()));
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

void coco(Text bytes) {
  move_twice(bytes, [](Text text, const Route& route) {
    const dataset::CocoFile file(saved("input.json", text), {});
    dataset::Findings findings;
    std::vector<dataset::CocoFile::Moved> moved;
    for (const auto& image : file.images()) moved.push_back(file.move(image, route, "a", findings));
    return join(file.pieces(moved), "");
  });
}

void yolo(Text bytes) {
  dataset::YoloSurvey survey;
  survey.add(bytes);
  move_twice(bytes, [&](Text text, const Route& route) {
    dataset::Findings findings;
    return dataset::move_yolo(text, route, {}, [&] { return survey.kind(); }, findings);
  });
}

void onnx_file(Text bytes) {
  const onnx::Model model(saved("input.onnx", bytes));
  for (const auto& tensor : model.proto.graph().initializer())
    std::ignore = model.values_of(tensor);
  model.write({"output.onnx"});
  try {
    const onnx::Model again("output.onnx");
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
  audit("input.onnx", {.runtimes = {"all"}, .fix = "output.onnx", .overwrite = true, .threads = 1});
}

void tflite_file(Text bytes) { onnx::tflite::resizes_in(bytes, 100); }

using Target = void (*)(Text);

Target chosen_target() {
  constexpr auto names =
      std::to_array<Text>({"npy", "netpbm", "nifti", "stack", "exif", "image", "profile", "job",
                           "preprocessor", "golden", "coco", "yolo", "onnx", "tflite", "plan"});
  constexpr std::array<Target, names.size()> targets{
      npy,          netpbm,      nifti, stack, exif,      any_file,    profile,        job,
      preprocessor, golden_file, coco,  yolo,  onnx_file, tflite_file, request_to_plan};
  const char* const name = std::getenv("HALFPIXEL_FUZZ");
  return targets.at(parse_choice("HALFPIXEL_FUZZ", name == nullptr ? "" : name, names));
}

}  // namespace
}  // namespace halfpixel::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halfpixel;
  static const fuzz::Target target = fuzz::chosen_target();
  const ByteLimit limit(fuzz::max_bytes);
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
