// identify on what real frameworks returned. To measure it on every golden, or on a recording:
//   [HALFPIXEL_RECORDING=FOLDER] build/tests/golden_tests "[every-golden]"
#include "halfpixel/identify.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "analysis/identify/excerpt.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/methods.hpp"
#include "core/text.hpp"
#include "golden/golden.hpp"
#include "kernels/reference.hpp"
#include "plan/resolve.hpp"
#include "recipe/accuracy.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

using namespace halfpixel;
using namespace halfpixel::diagnosis;

namespace {

TensorType type_of(const golden::Case& one) { return {one.input.dtype(), one.input.shape()}; }

/// Each kind is sampled by itself, so that recording one leaves the others' samples be.
enum class Kind : std::uint8_t { library, spline, importer, scan, warp };

Kind kind_of(const std::filesystem::path& path, std::string_view framework) {
  if (path.stem().string().ends_with("-orders")) return Kind::spline;
  if (framework == "itk" || framework == "nnunet") return Kind::scan;
  if (framework == "opencv-warp") return Kind::warp;
  return framework == "opencv-dnn" || framework == "openvino-onnx" ? Kind::importer : Kind::library;
}

/// Calls `visit` for a seeded one in `stride` of the cases that a real framework answered, less
/// those whose answer is corrupt.
template <class Visit>
void for_each_golden(const std::filesystem::path& folder, Kind kind, int stride, Visit visit) {
  test::Random random(6);
  for (const auto& path : golden::find_recordings(folder)) {
    const golden::Recording recording = golden::read_recording(path);
    if (!recording.is_recorded || kind_of(path, recording.framework) != kind) continue;
    // The other recordings hold whole chains.
    const auto is_its = [&](const Framework* known) { return known->name == recording.framework; };
    if (std::ranges::none_of(frameworks(), is_its)) continue;
    for (const golden::Case& one : recording.cases) {
      if (random.integer(1, stride) != 1 || !one.output) continue;
      if (const auto recipe = try_recipe(one.request, type_of(one))) visit(recording, one, *recipe);
    }
  }
}

/// Keys that a mode ignores are not searched, so a match may differ from the truth in those.
/// It also has --fill in place of the key extrapolation_value.
bool is_true_profile(const Match& match, const golden::Case& one, const Recipe& recipe) {
  const Profile truth(one.request.like);
  if (match.profile == "native" || &Profile(match.profile).mode_entry() != &truth.mode_entry()) {
    return false;
  }
  Request request = one.request;
  request.like = match.profile;
  if (one.request.like.find("extrapolation_value") != std::string::npos) {
    request.fill = truth.numbers("extrapolation_value");
  }
  const auto found = try_recipe(request, type_of(one));
  return found && fingerprint(*found) == fingerprint(recipe);
}

/// A case's --roi for every axis, since it may list only those of --axes.
std::vector<double> whole_roi(const golden::Case& one) {
  if (one.request.roi.empty() || one.request.axes.empty()) return one.request.roi;
  const std::size_t rank = one.input.shape().size();
  std::vector<double> roi(rank, 0);
  roi.resize(2 * rank, 1);
  for (const auto& [axis, start, end] : resolve(one.request, type_of(one)).roi) {
    roi[axis] = start;
    roi[rank + axis] = end;
  }
  return roi;
}

/// The share of cases whose profile is among the exact matches, given their layout and region,
/// and what the headers of scans would say.
double identified_share(const std::filesystem::path& folder, Kind kind, int stride,
                        bool searches_all) {
  double cases = 0;
  double identified = 0;
  for_each_golden(
      folder, kind, stride, [&](const auto& recording, const auto& one, const auto& recipe) {
        IdentifyOptions options{one.request.layout, false, whole_roi(one), one.request.box};
        if (!searches_all) options.frameworks = {recording.framework};
        options.threads = 1;
        ResizePair pair{one.input.view(), one.output->view()};
        if (kind == Kind::scan) {
          pair.from_spacing = one.request.from_spacing;
          if (recording.framework == "itk")
            pair.origin = Profile(one.request.like).numbers("origin");
          if (!one.request.spacing.empty()) options.spacings = {one.request.spacing};
        }
        const Identification result = identify(std::span(&pair, 1), options);
        const auto is_truth = [&](const Match& match) {
          return is_true_profile(match, one, recipe);
        };
        ++cases;
        if (result.verdict == Identification::Verdict::exact &&
            std::ranges::any_of(result.matches, is_truth)) {
          ++identified;
          return;
        }
        std::cerr << concat("missed (", name_of(result.verdict), "): ", one.input.dtype(), " ",
                            one.input.shape(), " ", one.flags, "\n");
      });
  std::cerr << identified << " of " << cases << " identified\n";
  return identified / cases;
}

std::filesystem::path chosen_recording() {
  const char* folder = std::getenv("HALFPIXEL_RECORDING");
  return folder != nullptr ? folder : "golden";
}

}  // namespace

TEST_CASE("an excerpt holds the elements of a whole run") {
  test::Random random(1);
  const Kind kind = GENERATE(Kind::library, Kind::spline, Kind::importer, Kind::scan, Kind::warp);
  for_each_golden(
      "golden", kind, 6, [&](const auto&, const golden::Case& one, const Recipe& recipe) {
        if (!has_excerpts(recipe)) return;
        Picks picks;
        for (std::size_t axis = 0; axis < recipe.output.shape.size(); ++axis) {
          Indices& indices = picks.emplace_back(every_index(recipe.output.shape[axis]));
          if (recipe.layout.empty() || recipe.layout[axis] == 'C') continue;
          const auto last = indices.back();
          std::erase_if(indices,
                        [&](auto index) { return index != last && random.integer(0, 3) > 0; });
        }
        const Tensor part =
            run_excerpt(recipe, one.input.view(), finite_range(one.input.view()), picks);
        const Tensor whole = run_reference(recipe, one.input.view());
        INFO(one.request.like);
        // Only a spline prefilter is cut short.
        CHECK(test::largest_difference(part, picked(whole.view(), picks)) <=
              2e-7 * largest_magnitude(one.input.view()));
      });
}

TEST_CASE("identify finds a golden's profile among those of its framework", "[lengthy]") {
  CHECK(identified_share(chosen_recording(), Kind::library, 10, false) >= 0.99);
}

TEST_CASE("identify finds a golden's profile among all", "[lengthy]") {
  CHECK(identified_share(chosen_recording(), Kind::library, 300, true) >= 0.99);
}

TEST_CASE("identify finds the profile of nearly every golden", "[.][lengthy][every-golden]") {
  CHECK(identified_share(chosen_recording(), Kind::library, 1, false) >= 0.99);
}

TEST_CASE("identify finds most profiles of further splines, importers, scans and warps",
          "[lengthy]") {
  CHECK(identified_share(chosen_recording(), Kind::spline, 10, false) >= 0.99);
  // These two fall short of 99%; docs/identify.md says where.
  CHECK(identified_share(chosen_recording(), Kind::importer, 10, false) >= 0.95);
  CHECK(identified_share(chosen_recording(), Kind::scan, 10, false) >= 0.9);
  CHECK(identified_share(chosen_recording(), Kind::warp, 1, false) >= 0.9);
}
