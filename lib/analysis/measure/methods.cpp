#include "analysis/measure/methods.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/weights.hpp"
#include "core/text.hpp"
#include "halfpixel/options.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel::diagnosis {
namespace {

/// A mode with more combinations than this is first rid of the values that it ignores.
constexpr std::size_t most_unpruned = 100;

/// For each key, its default and then its other values.
using Choices = std::vector<std::vector<std::string>>;

Choices choices_of(const Profile& defaults) {
  Choices choices;
  for (const Key& key : defaults.framework().keys) {
    auto& values = choices.emplace_back(1, defaults.value(key.name));
    const std::vector<std::string_view> both{"false", "true"};
    for (const auto value : key.kind == Key::Kind::toggle ? both : key.values) {
      Profile changed = defaults;
      changed.set(key.name, value);
      if (changed.value(key.name) != values[0]) values.push_back(changed.value(key.name));
    }
    // Of two versions that tie, the newer is the likelier.
    if (key.name == "version") std::reverse(values.begin() + 1, values.end());
  }
  return choices;
}

/// Tells which values of a mode's keys make a difference, from the recipes of a few small calls.
class KeyPruner {
 public:
  KeyPruner(const Profile& defaults, const Choices& choices) : defaults_(defaults), all_(choices) {}

  Choices pruned() {
    Choices kept(all_.size());
    for (std::size_t key = 0; key < all_.size(); ++key) {
      for (const std::string& value : all_[key]) {
        // Versions part only at rare sizes.
        if (kept[key].empty() || name(key) == "version" || matters(key, value)) {
          kept[key].push_back(value);
        }
      }
    }
    return kept;
  }

 private:
  [[nodiscard]] std::string_view name(std::size_t key) const {
    return defaults_.framework().keys[key].name;
  }

  /// On its own, or together with any one other key.
  bool matters(std::size_t key, const std::string& value) {
    if (changes(defaults_, key, value)) return true;
    for (std::size_t other = 0; other < all_.size(); ++other) {
      for (std::size_t k = 1; other != key && k < all_[other].size(); ++k) {
        Profile base = defaults_;
        base.set(name(other), all_[other][k]);
        if (changes(base, key, value)) return true;
      }
    }
    return false;
  }

  bool changes(Profile profile, std::size_t key, const std::string& value) {
    const auto& before = fingerprints(profile);
    profile.set(name(key), value);
    const auto& after = fingerprints(profile);
    return !std::ranges::equal(before, after,
                               [](auto old, auto now) { return !now || now == old; });
  }

  const std::vector<std::optional<std::uint64_t>>& fingerprints(const Profile& profile) {
    const auto [entry, is_new] = seen_.try_emplace(profile.text());
    if (!is_new) return entry->second;
    // Ties and a single output; enlarging by a factor; reading past the ends.
    std::vector<Request> calls{{.shape = {1, 1, 3, 1}}, {.scale = {1, 1, 1.7, 2.3}}};
    if (profile.framework().takes_roi) calls.push_back({.size = Size{2, 3}, .roi = {-1, 0, 1, 2}});
    for (Request& request : calls) {
      request.like = entry->first;
      request.layout = "NCHW";
      const auto recipe = try_recipe(request, {DType::float32, {1, 1, 6, 3}});
      entry->second.push_back(recipe ? std::optional(fingerprint(*recipe)) : std::nullopt);
    }
    return entry->second;
  }

  const Profile& defaults_;
  const Choices& all_;
  std::map<std::string, std::vector<std::optional<std::uint64_t>>> seen_;
};

std::size_t combinations(const Choices& choices) {
  std::size_t count = 1;
  for (const auto& values : choices) count *= values.size();
  return count;
}

void add_mode(const Framework& framework, const FrameworkMode& mode, std::vector<Method>& methods) {
  const Profile defaults(mode.name.empty() ? concat(framework.name, ",", mode.keys)
                                           : concat(framework.name, ":", mode.name));
  Choices choices = choices_of(defaults);
  for (std::size_t key = 0; key < choices.size(); ++key) {
    if (mode.keys.starts_with(concat(framework.keys[key].name, "="))) choices[key].resize(1);
  }
  if (combinations(choices) > most_unpruned) choices = KeyPruner(defaults, choices).pruned();

  for (std::size_t combination = 0; combination < combinations(choices); ++combination) {
    Profile profile = defaults;
    int changes = 0;
    std::size_t rest = combination;
    for (std::size_t key = 0; key < choices.size(); rest /= choices[key++].size()) {
      const std::size_t position = rest % choices[key].size();
      if (position == 0) continue;
      profile.set(framework.keys[key].name, choices[key][position]);
      ++changes;
    }
    methods.push_back({&framework, profile.text(), {}, changes});
  }
}

/// Each of `settings` as it is, and with each of the values of one more flag.
std::vector<Flags> varied(std::vector<Flags> settings, const std::string& flag,
                          std::span<const std::string_view> values) {
  const std::size_t count = settings.size();
  for (const std::string_view value : values) {
    for (std::size_t k = 0; k < count; ++k) {
      settings.push_back(settings[k] + Flags{{flag, std::string(value)}});
    }
  }
  return settings;
}

std::vector<Method> native_methods() {
  const auto choices = [](std::string_view flag) {
    return std::ranges::find(request_options(), flag, &Option::name)->choices;
  };
  using Values = std::vector<std::string_view>;
  std::vector<Method> methods;
  for (const std::string_view mode : choices("mode")) {
    // The first choice of a flag is its default.
    auto settings = varied({{{"mode", std::string(mode)}}}, "coord", choices("coord").subspan(1));
    if (mode == "nearest") {
      settings = varied(settings, "nearest", choices("nearest").subspan(1));
    } else {
      settings = varied(settings, "antialias", Values{"false"});
    }
    if (mode == "cubic") settings = varied(settings, "cubic-a", Values{"-0.75"});
    for (Flags& flags : varied(settings, "edge", choices("edge").subspan(1))) {
      const int changes = static_cast<int>(flags.size()) - 1;
      methods.push_back({nullptr, {}, std::move(flags), changes});
    }
  }
  return methods;
}

}  // namespace

Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Request with_flags(Request request, const Flags& flags) {
  for (const auto& [name, value] : flags) set_option(request, name, value);
  return request;
}

Flags Method::flags() const { return framework == nullptr ? native : Flags{{"like", profile}}; }

Request Method::applied_to(Request request) const {
  request.like = profile;
  return with_flags(std::move(request), native);
}

const std::vector<Method>& methods_of(const Framework* framework) {
  struct Entry {
    std::once_flag listed;
    std::vector<Method> methods;
  };
  static std::vector<Entry> entries(frameworks().size() + 1);
  Entry& entry = entries[std::ranges::find(frameworks(), framework) - frameworks().begin()];
  std::call_once(entry.listed, [&] {
    if (framework == nullptr) {
      entry.methods = native_methods();
    } else {
      for (const FrameworkMode& mode : framework->modes) add_mode(*framework, mode, entry.methods);
    }
    std::ranges::stable_sort(entry.methods, {}, &Method::changes);
  });
  return entry.methods;
}

std::optional<Recipe> try_recipe(const Request& request, const TensorType& input) {
  try {
    return without_views(make_recipe(request, input));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace halfpixel::diagnosis
