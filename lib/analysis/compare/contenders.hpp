// The ways of resizing that `compare` holds against each other. They come from `frameworks()`, so a
// new profile joins by naming its family.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/compare/live.hpp"
#include "halfpixel/request.hpp"

namespace halfpixel {
/// A mode that frameworks share, such as linear. Its values are in profiles/profile.hpp.
enum class Family : std::uint8_t;
}  // namespace halfpixel

namespace halfpixel::compare {

std::string_view name_of(Family family);
/// Also takes the frameworks' own words, such as "bilinear".
Family parse_family(std::string_view word);

/// A result that the user brings.
struct Reference {
  std::string name;
  View values;
};

struct Choices {
  /// Empty for the usual ones.
  std::vector<Family> modes;
  /// Their own names. Empty for all of them.
  std::vector<std::string_view> frameworks;
  /// A reference's name, a framework, a profile or "native". Empty for the linked OpenCV.
  std::string baseline;
  /// Requests whose methods join the comparison.
  std::vector<Request> requested;
  std::vector<Reference> references;
  /// A file's own mark of missing samples, which the native rows follow and frameworks do not.
  std::optional<NoData> native_nodata;
  /// A scan's origin and tilt, for the profiles that take them.
  std::vector<double> origin;
  double tilt = 0;
};

struct Contender {
  enum class Source : std::uint8_t { live, profile, native, reference };

  Source source = Source::profile;
  /// In full, with a profile's version.
  std::string name;
  /// For where there is little room.
  std::string label;
  /// The flags of `resize` that give its result.
  std::vector<std::string> args;
  Request request;
  View reference;
  /// The coordinate transform that it stands for, if any.
  std::string transform;
  bool is_requested = false;
  bool is_baseline = false;
  /// Its place among its mode's contenders, where the best known come first.
  std::size_t order = 0;

  /// "live", "native", "supplied", or a profile's evidence.
  [[nodiscard]] std::string_view evidence() const;
  [[nodiscard]] bool is_framework() const { return source <= Source::profile; }
};

/// The modes to compare, the most telling first. Throws if the baseline names nothing.
std::vector<Family> modes_of(const Choices& choices, DType input);

/// The linked OpenCV comes first.
std::vector<Contender> contenders(Family family, const Request& geometry, const Choices& choices,
                                  DType input, const LiveOpenCv& opencv);

}  // namespace halfpixel::compare
