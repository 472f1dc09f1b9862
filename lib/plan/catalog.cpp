#include "plan/catalog.hpp"

#include <algorithm>
#include <array>

#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

FrameworkInfo::Mode info_of(const FrameworkMode& mode) {
  return {mode.name, mode.name.empty() ? mode.keys : mode.name, name_of(mode.evidence)};
}

FrameworkInfo::Key info_of(const Key& key) {
  constexpr std::array kinds{"choice", "toggle", "number", "numbers"};
  FrameworkInfo::Key info{key.name, kinds.at(static_cast<std::size_t>(key.kind)), key.fallback};
  if (key.kind == Key::Kind::choice) info.choices = key.values;
  return info;
}

FrameworkInfo info_of(const Framework& framework) {
  FrameworkInfo info{
      .name = framework.name,
      .title = framework.title,
      .evidence = name_of(std::ranges::min(framework.modes, {}, &FrameworkMode::evidence).evidence),
      .default_profile = Profile(framework.name).text(),
      .takes_roi = framework.takes_roi,
      .takes_box = framework.takes_box,
      .caveat = framework.caveat};
  for (const FrameworkMode& mode : framework.modes) info.modes.push_back(info_of(mode));
  for (const Key& key : framework.keys) info.keys.push_back(info_of(key));
  return info;
}

}  // namespace

std::vector<std::string_view> FrameworkInfo::mode_labels() const {
  std::vector<std::string_view> labels(modes.size());
  std::ranges::transform(modes, labels.begin(), &Mode::label);
  return labels;
}

std::vector<FrameworkInfo> catalog() {
  std::vector<FrameworkInfo> all;
  for (const Framework* framework : frameworks()) all.push_back(info_of(*framework));
  return all;
}

FrameworkInfo framework_info(std::string_view name) { return info_of(find_framework(name)); }

ProfileInfo profile_info(std::string_view text) {
  const Profile profile(text);
  return {profile.text(), profile.framework().name, info_of(profile.mode_entry())};
}

}  // namespace halfpixel
