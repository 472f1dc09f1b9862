#include "report/compare_settings.hpp"

#include <algorithm>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/text.hpp"
#include "live/opencv.hpp"
#include "report/scene.hpp"

namespace halfpixel::report {
namespace {

using compare::Contender;
using compare::ModeComparison;
using compare::ModeValues;
using compare::Result;

/// The result to show first beside the baseline: the user's own, else the farthest framework.
std::size_t rival_in(const std::vector<Result>& results) {
  const auto interest = [](const Result& result) {
    const Contender& contender = result.contender;
    const bool own = contender.is_requested || contender.source == Contender::Source::reference;
    const Cause cause = result.diff.finding.cause;
    return std::tuple(own, result.group != 0, contender.is_framework(),
                      cause != Cause::other && cause > Cause::rounding,
                      result.diff.metrics ? result.diff.metrics->mean_abs : 0);
  };
  if (results.size() == 1) return 0;
  return std::ranges::max_element(results.begin() + 1, results.end(), {}, interest) -
         results.begin();
}

Scene scene_of(const ModeComparison& mode, const ModeValues& values) {
  Scene scene{.title = std::string(compare::name_of(mode.family)),
              .subject = values.input,
              .pictures = values.gaps.size(),
              .picture_of = values.picture_of,
              .rival = rival_in(mode.results),
              .gaps = values.gaps,
              .kinds = values.kinds,
              .source_width = values.input_width};
  // The remedy for an unknown cause is to find the resize, which is known here.
  const auto sentences = [](const Finding& finding) {
    return finding.cause == Cause::other ? finding.explanation : sentences_of(finding);
  };
  for (const auto& [pair, finding] : values.between_kinds) {
    scene.between_kinds[pair] = sentences(finding);
  }
  for (const Result& result : mode.results) {
    const Contender& contender = result.contender;
    const Finding& finding = result.diff.finding;
    scene.entries.push_back(
        {contender.label,
         concat(contender.evidence(), ", ", result.type.dtype, " ", result.type.shape),
         result.group, sentences(finding), result.map, contender.transform});
  }
  if (const auto& metrics = mode.results[scene.rival].diff.metrics) scene.focus = metrics->worst;
  return scene;
}

}  // namespace

compare::Settings compare_settings(compare::Choices choices, bool shows_pictures, int threads,
                                   std::int64_t max_bytes, const std::vector<double>& extent) {
#ifdef __GLIBC__
  // Results of many sizes come and go. In the heap, their holes would add half to the peak.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
  compare::Settings settings{
      std::move(choices),
      {live::opencv_profile, live::has_opencv() ? live::opencv_resize : nullptr},
      threads,
      max_bytes};
  if (shows_pictures) {
    settings.pack_scene = [threads, extent](const ModeComparison& mode, const ModeValues& values) {
      const auto budget = static_cast<std::int64_t>(page_budget * values.share);
      Scene scene = scene_of(mode, values);
      scene.extent = extent;
      return pack_scene(scene, budget, threads);
    };
  }
  return settings;
}

}  // namespace halfpixel::report
