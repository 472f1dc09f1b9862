#include "analysis/compare/contenders.hpp"

#include <algorithm>
#include <array>

#include "analysis/compare/focus.hpp"
#include "core/synonyms.hpp"
#include "core/text.hpp"
#include "halfpixel/options.hpp"
#include "profiles/native.hpp"
#include "profiles/origin.hpp"

namespace halfpixel::compare {
namespace {

using Source = Contender::Source;

// Each of these is in the order of Family.
constexpr std::array<std::string_view, 6> family_names{"nearest", "linear",  "cubic",
                                                       "area",    "lanczos", "other"};
/// The other filters have no counterpart in OpenCV, so they are held against its default.
constexpr std::array<std::string_view, 6> opencv_modes{"nearest", "linear",   "cubic",
                                                       "area",    "lanczos4", "linear"};
constexpr std::array native_modes{Mode::nearest, Mode::linear, Mode::cubic, Mode::area,
                                  Mode::lanczos3};

/// The resize of a request, with the mode that a native one comes to.
Request method_of(const Request& request, DType input) {
  Request method = focus_of(request).resize;
  if (method.like.empty() && !method.mode) {
    method.mode = method.labels ? Mode::nearest : default_mode(input);
  }
  return method;
}

Family family_of(const Request& request) {
  if (!request.like.empty()) return Profile(request.like).mode_entry().family;
  const Mode mode = request.mode.value();
  if (mode == Mode::box) return Family::area;
  if (mode == Mode::lanczos5) return Family::lanczos;
  return static_cast<Family>(std::ranges::find(native_modes, mode) - native_modes.begin());
}

Contender profile_contender(Request request, const std::string& text) {
  request.like = Profile(text).text();
  std::string label = text;
  if (const auto version = label.find(",version="); version != std::string::npos) {
    label.erase(version, label.find(',', version + 1) - version);
  }
  return {Source::profile, request.like, label, {"--like", request.like}, request};
}

Contender native_contender(Request request, const Request& method) {
  request.mode = method.mode;
  request.coord = method.coord;
  request.offsets = method.offsets;
  request.nearest = method.nearest;
  request.cubic_a = method.cubic_a;
  request.edge = method.edge;
  Contender contender{Source::native, concat("native:", name_of(method.mode.value()))};
  contender.args = {"--mode", std::string(name_of(method.mode.value()))};
  const auto add = [&](std::string_view flag, std::string_view value) {
    contender.name += concat(",", flag, "=", value);
    contender.args.insert(contender.args.end(), {concat("--", flag), std::string(value)});
  };
  if (method.coord) add("coord", name_of(*method.coord));
  if (method.offsets) {
    add("offsets", concat(method.offsets->input, ",", method.offsets->output));
  }
  if (method.nearest) add("nearest", name_of(*method.nearest));
  if (method.cubic_a) add("cubic-a", to_text(*method.cubic_a));
  if (method.edge) add("edge", name_of(*method.edge));
  if (method.antialias == false) {
    request.antialias = false;
    contender.name += ",antialias=false";
    contender.args.emplace_back("--no-antialias");
  }
  contender.label = contender.name;
  contender.request = std::move(request);
  return contender;
}

/// The native default, then each transform. Those are not antialiased, like OpenCV, so that they
/// show the effect of the transform alone.
void add_native(std::vector<Contender>& all, Mode mode, const Request& geometry) {
  all.push_back(native_contender(geometry, {.mode = mode}));
  const auto coords = std::ranges::find(request_options(), "coord", &Option::name)->choices;
  for (const std::string_view coord : coords) {
    Request method{.mode = mode};
    set_option(method, "coord", coord);
    if (mode != Mode::nearest && mode != Mode::area) method.antialias = false;
    Contender& contender = all.emplace_back(native_contender(geometry, method));
    contender.name = concat("transform:", coord);
    contender.label = contender.name;
    contender.transform = coord;
  }
}

/// The contender with this one's name, which is added if it is new.
Contender& entered(std::vector<Contender>& all, Contender contender) {
  const auto found = std::ranges::find(all, contender.name, &Contender::name);
  return found != all.end() ? *found : all.emplace_back(std::move(contender));
}

/// The profile that `--baseline` spells out, if it is more than a framework's name.
std::optional<Profile> baseline_profile(const Choices& choices) {
  const std::string& name = choices.baseline;
  if (name.empty() || name == "native" ||
      std::ranges::count(choices.references, name, &Reference::name) != 0) {
    return std::nullopt;
  }
  try {
    const Profile profile(name);
    return name.find_first_of(":,.") == std::string::npos ? std::nullopt : std::optional(profile);
  } catch (const Error& error) {
    fail("--baseline: ", error.what());
  }
}

}  // namespace

std::string_view name_of(Family family) {
  return family_names.at(static_cast<std::size_t>(family));
}

Family parse_family(std::string_view word) {
  for (const Framework* framework : frameworks()) {
    const auto mode = std::ranges::find(framework->modes, lower_case(word), &FrameworkMode::name);
    if (!word.empty() && mode != framework->modes.end()) return mode->family;
  }
  return static_cast<Family>(parse_choice("mode", word, family_names));
}

std::string_view Contender::evidence() const {
  switch (source) {
    case Source::live: return "live";
    case Source::native: return "native";
    case Source::reference: return "supplied";
    default: return name_of(Profile(request.like).mode_entry().evidence);
  }
}

std::vector<Family> modes_of(const Choices& choices, DType input) {
  using enum Family;
  std::vector<Family> wanted;
  wanted.reserve(choices.requested.size());
  for (const Request& request : choices.requested)
    wanted.push_back(family_of(method_of(request, input)));
  const auto baseline = baseline_profile(choices);
  if (!choices.modes.empty()) {
    wanted.insert(wanted.begin(), choices.modes.begin(), choices.modes.end());
  } else if (baseline) {
    wanted.insert(wanted.begin(), baseline->mode_entry().family);
  } else {
    if (default_mode(input) == Mode::nearest) wanted.push_back(nearest);
    wanted.insert(wanted.end(), {linear, cubic, nearest, area, lanczos});
  }
  std::vector<Family> modes;
  for (const Family family : wanted) {
    if (std::ranges::count(modes, family) == 0) modes.push_back(family);
  }
  return modes;
}

std::vector<Contender> contenders(Family family, const Request& geometry, const Choices& choices,
                                  DType input, const LiveOpenCv& opencv) {
  const auto position = static_cast<std::size_t>(family);
  std::vector<Contender> all{
      profile_contender(geometry, opencv.profile(opencv_modes.at(position)))};
  if (opencv.resize != nullptr) {
    all[0].source = Source::live;
    all[0].label = concat("opencv:", opencv_modes.at(position), " (live)");
  }

  const bool is_reference =
      std::ranges::count(choices.references, choices.baseline, &Reference::name) != 0;
  for (const Framework* framework : frameworks()) {
    const bool is_baseline =
        !is_reference && find_meaning(choices.baseline, {&framework->name, 1}).has_value();
    const bool chosen =
        choices.frameworks.empty() || std::ranges::count(choices.frameworks, framework->name) != 0;
    for (const FrameworkMode& mode : framework->modes) {
      if (mode.family != family || !(chosen || is_baseline)) continue;
      const std::string text = mode.name.empty() ? concat(framework->name, ",", mode.keys)
                                                 : concat(framework->name, ":", mode.name);
      entered(all, profile_contender(geometry, text)).is_baseline = is_baseline;
    }
  }
  if (const auto baseline = baseline_profile(choices)) {
    entered(all, profile_contender(geometry, baseline->text())).is_baseline = true;
  }
  if (family != Family::other) {
    const std::size_t first = all.size();
    Request native = geometry;
    if (!native.nodata) native.nodata = choices.native_nodata;
    add_native(all, native_modes.at(position), native);
    all[first].is_baseline = choices.baseline == "native";
  }
  for (const Request& given : choices.requested) {
    const Request request = method_of(given, input);
    if (family_of(request) != family) continue;
    Request shared = geometry;
    shared.fill = request.fill;
    entered(all, request.like.empty() ? native_contender(shared, request)
                                      : profile_contender(shared, request.like))
        .is_requested = true;
  }
  for (const auto& [name, values] : choices.references) {
    all.push_back({.source = Source::reference,
                   .name = name,
                   .label = name,
                   .reference = values,
                   .is_baseline = name == choices.baseline});
  }
  for (std::size_t k = 0; k < all.size(); ++k) {
    all[k].order = k;
    std::string& like = all[k].request.like;
    like = at_tilt(at_origin(like, choices.origin, geometry.layout), choices.tilt);
  }
  return all;
}

}  // namespace halfpixel::compare
