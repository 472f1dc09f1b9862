// Which resize turned this input into that output.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"
#include "halfpixel/tensor.hpp"
#include "halfpixel/translate.hpp"

namespace halfpixel {

/// An input, and what the unknown resize made of it.
struct ResizePair {
  View input;
  View output;
  /// The input as its file stores it, where an EXIF orientation turned it.
  std::optional<View> unturned;
  /// The file's own mark of missing samples, which native settings follow and frameworks do not.
  std::optional<NoData> nodata;
};

struct IdentifyOptions {
  /// The input's. Without it, every reading of the two shapes is tried.
  std::string layout;
  /// The input is a picture; see `Request::image`.
  bool image = false;
  /// A source region is not searched for, so one that was used has to be given.
  std::vector<double> roi;
  std::vector<double> box;
  /// Searches only these, where "native" is halfpixel's own. Empty searches all.
  std::vector<std::string> frameworks;
  int threads = 0;
  /// See `Request::bands`.
  bool bands = false;
};

struct Match {
  /// With its version, or "native".
  std::string profile;
  /// Empty for native settings.
  std::string evidence;
  double max_abs = 0;
  /// The words of `halfpixel resize` that give this result.
  std::vector<std::string> args;
  /// The same, for the library. It goes with `ResizePair::unturned` if `args` has --no-orient.
  /// A native one also needs `ResizePair::nodata`.
  Request request;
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
  /// Best first. Exact ones are ties, with the best known frameworks first.
  std::vector<Match> matches;
  /// Sizes at which the first exact match parts from others.
  std::optional<Sizes> split;
  /// Unless exact: the nearest result's root mean square error, as a share of the output's
  /// standard deviation. Absent if no resize gives the output's shape.
  std::optional<double> residual;
  /// Unless exact. Empty if the output is not a separable linear resize of the input.
  std::vector<AxisMeasurement> measured;
};

std::string_view name_of(Identification::Verdict verdict);

/// All pairs went through the same resize. More pairs leave fewer ties; see probe.hpp.
Identification identify(std::span<const ResizePair> pairs, const IdentifyOptions& options = {});
Identification identify(const View& input, const View& output, const IdentifyOptions& options = {});

}  // namespace halfpixel
