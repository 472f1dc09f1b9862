// A framework's description, and a profile: one of its modes with a value for each key.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profiles/conventions.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

struct Call;
struct Reader;
class Profile;

/// From strongest to weakest.
enum class Evidence : std::uint8_t { recorded, modelled, documented };

/// What users mean when they compare modes across frameworks.
enum class Family : std::uint8_t { nearest, linear, cubic, area, lanczos, other };

struct FrameworkMode {
  /// Empty for a framework that has only keys.
  std::string_view name;
  Family family = Family::other;
  Evidence evidence = Evidence::recorded;
  /// What selects this family where there are only keys, such as "order=1".
  std::string_view keys;
};

struct Key {
  /// `numbers` are joined with colons, one for each axis.
  enum class Kind : std::uint8_t { choice, toggle, number, numbers };

  std::string_view name;
  Kind kind = Kind::choice;
  /// The framework's default. Empty means not set. A toggle that defaults to 0 is spelled 0 or 1.
  std::string_view fallback;
  /// Every choice (for `version`, oldest first), or the numbers that are worth searching.
  std::vector<std::string_view> values;
};

struct Framework {
  std::string_view name;
  /// The library and its default version, for people: "Pillow 13.0".
  std::string_view title;
  std::string_view default_mode;
  std::vector<FrameworkMode> modes;
  std::vector<Key> keys;
  /// Throws Error for what the framework rejects, and NoRightAnswer for what it corrupts.
  Recipe (*recipe)(const Call&) = nullptr;
  /// The line that a user of the framework would write, turning `x` into `y`.
  std::string (*code)(const Call&) = nullptr;
  /// Null for a library that only resizes.
  Conventions (*conventions)(const Profile&) = nullptr;
  std::span<const Reader> (*readers)() = nullptr;
  bool takes_roi = false;
  bool takes_box = false;
  /// Whatever its mode and keys, it reads `--fill` beyond the picture.
  bool takes_fill = false;
  /// What someone who ports a resize to it should know.
  std::string_view caveat;
};

/// Every framework, the best known first.
std::span<const Framework* const> frameworks();
const Framework& find_framework(std::string_view name);

std::string_view name_of(Evidence evidence);

class Profile {
 public:
  /// Parses FRAMEWORK[:MODE][,key=value...].
  explicit Profile(std::string_view text);

  [[nodiscard]] const Framework& framework() const { return *framework_; }
  [[nodiscard]] std::string_view mode() const { return mode_; }
  /// Its entry among the framework's modes.
  [[nodiscard]] const FrameworkMode& mode_entry() const;

  /// A key's value, spelled as in its Key; empty if it is not set.
  [[nodiscard]] const std::string& value(std::string_view key) const;
  [[nodiscard]] bool toggle(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;

  [[nodiscard]] Conventions conventions() const {
    return framework_->conventions != nullptr ? framework_->conventions(*this) : Conventions{};
  }

  void set(std::string_view key, std::string_view value);

  /// With its version, and the keys that differ from the defaults.
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] std::size_t position_of(std::string_view key) const;

  const Framework* framework_;
  std::string_view mode_;
  std::vector<std::string> values_;
};

}  // namespace halfpixel
