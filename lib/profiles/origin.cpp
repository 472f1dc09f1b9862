#include "profiles/origin.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {

bool lacks_origin(const std::string& like) {
  if (like.empty()) return false;
  const Profile profile(like);
  return std::ranges::count(profile.framework().keys, "origin", &Key::name) != 0 &&
         profile.value("origin").empty();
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
