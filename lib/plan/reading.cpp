#include "plan/reading.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "profiles/profile.hpp"
#include "profiles/reader.hpp"

namespace halfpixel {
namespace {

const std::vector<const Reader*>& readers() {
  static const Reader native{native_reader};
  static const std::vector<const Reader*> all = [] {
    std::vector<const Reader*> found{&native};
    for (const Framework* framework : frameworks()) {
      if (framework->readers == nullptr) continue;
      for (const Reader& reader : framework->readers()) found.push_back(&reader);
    }
    return found;
  }();
  return all;
}

std::string_view reader_of(std::string_view profile) {
  return profile.empty() ? native_reader : Profile(profile).conventions().reader;
}

}  // namespace

std::span<const std::string_view> reader_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    for (const Reader* reader : readers()) all.push_back(reader->name);
    return all;
  }();
  return names;
}

const Reader& find_reader(std::string_view name) {
  return *readers()[parse_choice("reader", name, reader_names())];
}

std::string_view parse_reader(std::string_view word) { return find_reader(word).name; }

std::string_view default_reader(const Pipeline& pipeline) {
  for (const step::Resize* resize : pipeline.all<step::Resize>()) {
    if (const std::string_view reader = reader_of(resize->like); reader != native_reader)
      return reader;
  }
  return native_reader;
}

std::optional<Color> first_conversion(const Pipeline& pipeline) {
  for (const step::Any& any : pipeline.steps) {
    if (const auto* recolor = std::get_if<step::Recolor>(&any)) return recolor->color;
    if (const auto* resize = std::get_if<step::Resize>(&any);
        resize != nullptr && resize->resamples())
      break;
  }
  return std::nullopt;
}

bool only_moves_pixels(const Pipeline& pipeline) {
  return !pipeline.has<step::Recolor>() && !pipeline.has<step::Cast>() &&
         !pipeline.has<step::Normalize>() && !pipeline.has<step::Clamp>() &&
         !pipeline.has<step::Retype>();
}

bool resizes_as_stored(std::string_view profile) {
  return find_reader(reader_of(profile)).rules.resizes_as_stored;
}

bool force_nearest(Request& request) {
  bool changed = false;
  for (Request& group : request.steps) changed |= force_nearest(group);
  if (!resizes_as_stored(request.like)) return changed;
  const Profile profile(request.like);
  if (profile.mode_entry().family == Family::nearest) return changed;
  const std::size_t keys = std::min(request.like.find(','), request.like.size());
  request.like = concat(profile.framework().name, ":nearest", request.like.substr(keys));
  return true;
}

}  // namespace halfpixel
