#include "analysis/identify/named.hpp"

#include <algorithm>

#include "core/for_each.hpp"
#include "pipeline/pipeline.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::diagnosis {
namespace {

/// By lengths alone, which is far cheaper than planning.
bool could_give(const Pipeline& pipeline, const Example& lead, const Scene* picture) {
  const Shape& output = lead.output.shape;
  if (pipeline.has<step::Tile>()) return output.size() > 3 && picture == nullptr;
  if (const auto patches = pipeline.all<step::Patch>(); !patches.empty()) {
    const PatchRule& rule = patches[0]->rule;
    const std::int64_t flat = 3 * rule.frames * rule.size.width * rule.size.height;
    return output.back() == flat || output.back() == rule.size.width;
  }
  if (picture != nullptr) {
    const Sighting& sighting = picture->sightings.front();
    const auto end = placed(sighting.start, pipeline.steps);
    // A thin input would be blown up for a sliver of it to be kept, or padded far beyond itself.
    const auto keeps_enough = [](const AxisPlacement& from, const AxisPlacement& to) {
      const double share = to.length * to.map.step / from.length;
      return share >= 1.0 / 16 && share <= 16;
    };
    return sighting.suits(end) && keeps_enough(sighting.start.x, end->x) &&
           keeps_enough(sighting.start.y, end->y);
  }
  const Shape& input = lead.input.shape;
  const auto end =
      placed({{static_cast<double>(input[1])}, {static_cast<double>(input[0])}}, pipeline.steps);
  return end && end->size().width == output.back();
}

bool uses_one_of(const Pipeline& pipeline, const std::vector<std::string>& names) {
  return names.empty() ||
         std::ranges::any_of(pipeline.all<step::Resize>(), [&](const step::Resize* resize) {
           const std::string_view name =
               resize->like.empty() ? "native" : Profile(resize->like).framework().name;
           return resize->resamples() && std::ranges::count(names, name, lower_case) != 0;
         });
}

/// With or without a batch axis, and with the channels at either end, the steps are the same.
NamedMatch in_layouts_of(const KnownSteps& known, const Pipeline& pipeline, const Scene* picture,
                         const IdentifyOptions& options) {
  NamedMatch match{&known, nullptr, known.request};
  Request& request = match.request;
  request.image = options.image;
  if (!options.image) request.layout = match.overrides.layout = "HWC";
  const auto arranged = pipeline.all<step::Arrange>();
  if (picture != nullptr && !pipeline.has<step::Patch>() &&
      picture->out_layout != (arranged.empty() ? "HWC" : arranged.back()->layout)) {
    Request& last =
        request.steps.empty() || !request.out_layout.empty() ? request : request.steps.back();
    last.out_layout = match.overrides.out_layout = picture->out_layout;
  }
  return match;
}

}  // namespace

std::vector<NamedMatch> match_known(const Reading& reading, std::span<const Scene> scenes,
                                    const IdentifyOptions& options, Verifier& verifier) {
  const Shape& input = reading.lead().input.shape;
  const bool is_picture = options.image || (input.size() == 3 && input[2] <= 4);
  const bool is_whole = reading.patches.empty() && reading.tile_axis == no_axis && !reading.views;
  if (!is_picture || !is_whole || !options.roi.empty() || !options.box.empty()) return {};
  const Scene* picture = !scenes.empty() && scenes[0].is_picture() ? scenes.data() : nullptr;

  std::vector<std::optional<NamedMatch>> screened(options.known.size());
  for_each_index(screened.size(), options.threads, [&](std::size_t k) {
    const Pipeline pipeline = lower(options.known[k].request);
    if (!could_give(pipeline, reading.lead(), picture) ||
        !uses_one_of(pipeline, options.frameworks))
      return;
    NamedMatch match = in_layouts_of(options.known[k], pipeline, picture, options);
    if (verifier.screens(match.request, reading)) screened[k] = std::move(match);
  });
  std::vector<NamedMatch> matches;
  for (std::optional<NamedMatch>& match : screened) {
    const auto error =
        match ? verifier.confirm(match->request, reading, !matches.empty()) : std::nullopt;
    if (!error) continue;
    match->reading = &reading;
    match->max_abs = *error;
    matches.push_back(std::move(*match));
  }
  return matches;
}

}  // namespace halfpixel::diagnosis
