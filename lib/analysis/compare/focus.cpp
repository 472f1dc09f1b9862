#include "analysis/compare/focus.hpp"

#include <algorithm>
#include <ranges>

#include "pipeline/options.hpp"

namespace halfpixel::compare {
namespace {

/// Grey loses its channel axis only at the end of its group.
bool has_open_gray(const std::vector<step::Any>& steps) {
  for (const step::Any& any : std::views::reverse(steps)) {
    if (std::holds_alternative<step::Arrange>(any)) return false;
    if (const auto* recolor = std::get_if<step::Recolor>(&any))
      return recolor->color == Color::gray;
  }
  return false;
}

}  // namespace

Focus focus_of(const Request& request) {
  Pipeline pipeline = lower(request);
  std::vector<step::Any>& steps = pipeline.steps;
  const bool resamples = pipeline.resamples();
  const auto found = std::ranges::find_if(steps, [&](const step::Any& any) {
    const auto* resize = std::get_if<step::Resize>(&any);
    return resize != nullptr && (!resamples || resize->resamples());
  });
  // Without a resize, the contenders keep the size of what the steps that lead up to one give.
  const auto place =
      found != steps.end() ? found : std::ranges::find_if(steps, [](const auto& any) {
        return any.index() > step::Any(step::Resize{}).index();
      });

  Focus focus;
  Pipeline alone{pipeline.input};
  alone.input.wants_indices = false;
  if (found != steps.end()) alone.steps = {*found};
  focus.resize = request_of(alone);
  focus.has_steps_after =
      std::any_of(place + (found != steps.end() ? 1 : 0), steps.end(),
                  [](const auto& any) { return !std::holds_alternative<step::Arrange>(any); });

  steps.erase(place, steps.end());
  if (has_open_gray(steps)) steps.emplace_back(step::Arrange{});
  focus.before = std::move(pipeline);
  return focus;
}

Request shared_geometry(const Request& request) {
  Request geometry = focus_of(request).resize;
  for (const std::string_view name : native_options) find_option(name)->copy({}, geometry);
  geometry.like.clear();
  geometry.fill.clear();
  return geometry;
}

}  // namespace halfpixel::compare
