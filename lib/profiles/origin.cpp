#include "profiles/origin.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

bool leaves_unset(const std::string& like, std::string_view key) {
  if (like.empty()) return false;
  const Profile profile(like);
  return std::ranges::count(profile.framework().keys, key, &Key::name) != 0 &&
         profile.value(key).empty();
}

}  // namespace

bool lacks_origin(const std::string& like) { return leaves_unset(like, "origin"); }

std::string at_tilt(const std::string& like, double tilt) {
  if (tilt == 0 || !leaves_unset(like, "tilt")) return like;
  Profile profile(like);
  profile.set("tilt", to_text(tilt));
  return profile.text();
}

std::string at_origin(const std::string& like, std::span<const double> origin,
                      std::string_view layout) {
  if (origin.empty() || !lacks_origin(like)) return like;
  Profile profile(like);
  const bool has_depth = layout.find('D') != std::string_view::npos;
  profile.set("origin", join(origin.first(std::min(origin.size(), has_depth ? 3UL : 2UL)), ":"));
  return profile.text();
}

}  // namespace halfpixel
