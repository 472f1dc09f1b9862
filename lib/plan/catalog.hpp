// The frameworks and their profiles as plain text, for code that describes them and plans nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halfpixel {

struct FrameworkInfo {
  struct Mode {
    /// Empty for a framework that has only keys.
    std::string_view name;
    /// The name, or else what stands for one, such as "order=1".
    std::string_view label;
    std::string_view evidence;
  };
  struct Key {
    std::string_view name;
    /// "choice", "toggle", "number" or "numbers".
    std::string_view kind;
    /// Empty means not set.
    std::string_view fallback;
    /// Empty unless it is a choice.
    std::vector<std::string_view> choices;
  };

  std::string_view name;
  std::string_view title;
  /// The strongest among its modes.
  std::string_view evidence;
  std::string default_profile;
  std::vector<Mode> modes;
  std::vector<Key> keys;
  bool takes_roi = false;
  bool takes_box = false;
  /// What someone who ports a resize to it should know. Mostly empty.
  std::string_view caveat;

  [[nodiscard]] std::vector<std::string_view> mode_labels() const;
};

/// Every framework, the best known first.
std::vector<FrameworkInfo> catalog();
/// Throws Error for an unknown name.
FrameworkInfo framework_info(std::string_view name);

struct ProfileInfo {
  /// With its version, and the keys that differ from the defaults.
  std::string text;
  std::string_view framework;
  FrameworkInfo::Mode mode;
};

/// Throws Error unless `text` is FRAMEWORK[:MODE][,key=value...].
ProfileInfo profile_info(std::string_view text);

}  // namespace halfpixel
