// Which steps turned this input into that output.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"
#include "halfpixel/tensor.hpp"
#include "halfpixel/translate.hpp"

namespace halfpixel {

/// An input, and what the unknown steps made of it.
struct ResizePair {
  View input;
  View output;
  /// The input as its file stores it, where an EXIF orientation turned it.
  std::optional<View> unturned;
  /// The file's own mark of missing samples, which native settings follow and frameworks do not.
  std::optional<NoData> nodata;
  /// The input's voxel size, for `IdentifyOptions::spacings`.
  std::vector<double> from_spacing;
  /// A scan's origin and tilt, as the profile `itk` takes them.
  std::vector<double> origin;
  double tilt = 0;
};

/// Steps that have a name, such as a model's. `known_steps` in models.hpp lists many.
struct KnownSteps {
  std::string name;
  /// The value of --preset that gives them, if one does.
  std::string preset;
  Request request;
};

struct IdentifyOptions {
  /// The input's. Without it, every reading of the two shapes is tried.
  std::string layout;
  /// The input is a picture; see `Request::image`.
  bool image = false;
  /// A region that the resize itself picked is not searched for, so it has to be given.
  std::vector<double> roi;
  std::vector<double> box;
  /// Searches only these, where "native" is halfpixel's own. Empty searches all.
  std::vector<std::string> frameworks;
  int threads = 0;
  /// See `Request::bands`.
  bool bands = false;
  /// These are tried first.
  std::vector<KnownSteps> known;
  /// Other ways to open the inputs' files, the likeliest first. `read` is asked for them only if
  /// the inputs as given lead to no match, and may throw Error.
  std::vector<std::string> readers;
  std::function<Tensor(std::size_t pair, const std::string& reader)> read;
  /// Values of `Request::spacing` to try before all else. Such a match needs each pair's
  /// `from_spacing` and the layout.
  std::vector<std::vector<double>> spacings;
};

struct Match {
  /// With its version, and "then" between two; or "native".
  std::string profile;
  /// Empty for native settings.
  std::string evidence;
  double max_abs = 0;
  /// The words of `halfpixel resize` that give this result.
  std::vector<std::string> args;
  /// The same, for the library. A native one also needs `ResizePair::nodata`.
  Request request;
  /// It goes with `ResizePair::unturned`.
  bool unturned = false;
  /// The one of `IdentifyOptions::readers` that it goes with, if any.
  std::string reader;
  /// These two are set where it is one of `IdentifyOptions::known`.
  std::string name;
  std::string preset;
  /// What `request` has in place of the preset's own settings.
  Request overrides;
};

/// Something that other steps would do differently, which the pairs do not show.
struct Undetermined {
  /// For people: "how lengths are rounded".
  std::string what;
  /// An input that would show it, as WxH where it is a picture.
  Shape shape;
  std::string size;
  /// The `args` of those other steps.
  std::vector<std::vector<std::string>> alternatives;
};

/// The weights along one axis, solved for from the data alone.
struct AxisMeasurement {
  /// Its letter in the layout, or "axis 2".
  std::string name;
  /// Output i samples the source at start + step * i, with pixel k's centre at k.
  double step = 1;
  double start = 0;
  /// How far the samples lie after the outputs' centres, on average, in source pixels.
  double shift = 0;
  /// In source pixels: the filter's width at half its height, and how far it reaches each way.
  double width = 0;
  double radius = 0;
  /// The filter's shape: the weight of a sample at each distance, in source pixels.
  std::vector<double> distances;
  std::vector<double> weights;
  /// The values of `--edge` that fit. Empty if none does, or if the filter never crosses an edge.
  std::vector<std::string> edges;
};

struct Identification {
  enum class Verdict : std::uint8_t {
    exact,  ///< Each match was run on every pair, and kept the accuracy promise.
    close,  ///< Nothing did. The matches are the nearest, and none of them is the answer.
    none,
  };

  Verdict verdict = Verdict::none;
  /// Best first. Exact ones are ties: named steps, and then what most people write.
  std::vector<Match> matches;
  /// Sizes at which the first exact match parts from others.
  std::optional<Sizes> split;
  /// Unless exact: the nearest result's root mean square error, as a share of the output's
  /// standard deviation. Absent if no resize gives the output's shape.
  std::optional<double> residual;
  /// Unless exact. Empty if the output is not a separable linear resize of the input.
  std::vector<AxisMeasurement> measured;
  /// Of the first exact match.
  std::vector<Undetermined> undetermined;
  /// The search reached the limit of its work, and left rare settings out.
  bool cut_short = false;
};

std::string_view name_of(Identification::Verdict verdict);

/// All pairs went through the same steps. More pairs and more sizes leave fewer ties; see
/// probe.hpp.
Identification identify(std::span<const ResizePair> pairs, const IdentifyOptions& options = {});
Identification identify(const View& input, const View& output, const IdentifyOptions& options = {});

}  // namespace halfpixel
