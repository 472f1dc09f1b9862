#include "analysis/measure/methods.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/weights.hpp"
#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "plan/make_recipe.hpp"

namespace halfpixel::diagnosis {
namespace {

// clang-format off
constexpr auto usual_profiles = std::to_array<std::string_view>({
    "pillow:bilinear", "opencv:linear", "pillow:bicubic", "opencv:nearest", "opencv:area",
    "tf1:bilinear", "tf1:bilinear,align_corners=true",
    "pillow:lanczos", "pillow:nearest", "pillow:box",
    "pillow:bicubic,reducing_gap=2", "pillow:lanczos,reducing_gap=2",
    "opencv:cubic", "opencv:lanczos4", "opencv-warp",
    "torch:bilinear", "torch:bicubic", "torch:nearest", "torch:nearest-exact", "torch:area",
    "torch:trilinear", "torch:linear",
    "torch:bilinear,antialias=true", "torch:bicubic,antialias=true",
    "torch:bilinear,align_corners=true", "torch:bicubic,align_corners=true",
    "torch:trilinear,align_corners=true",
    "torchvision:bilinear", "torchvision:bicubic", "torchvision:bilinear,antialias=false",
    "torchvision:bilinear,api=v1", "torchvision:bicubic,api=v1",
    "torchvision:bilinear,input=pil", "torchvision:bicubic,input=pil",
    "tf:bilinear", "tf:bicubic", "tf:nearest", "tf:area", "tf:bilinear,antialias=true",
    "tf:lanczos3,antialias=true", "tf1:bicubic", "onnxruntime:linear",
    "skimage", "skimage,order=3", "scipy", "scipy,order=1", "scipy,order=0",
});
// clang-format on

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

Method method_of(const Profile& profile, int changes) {
  return {&profile.framework(),        profile.text(),       {}, changes,
          profile.mode_entry().family, profile.conventions()};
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
    methods.push_back(method_of(profile, changes));
  }
}

/// Each of `methods` as it is, and with each of the values of one more setting.
template <class Value>
void vary(std::vector<Method>& methods, std::optional<Value> step::Native::* setting,
          const std::vector<Value>& values) {
  const std::size_t count = methods.size();
  for (const Value value : values) {
    for (std::size_t k = 0; k < count; ++k) {
      Method method = methods[k];
      method.native.*setting = value;
      ++method.changes;
      methods.push_back(std::move(method));
    }
  }
}

/// The values of a flag from the `first` on. The one before them is its default.
template <class Enum>
std::vector<Enum> values_of(std::string_view flag, std::size_t first) {
  std::vector<Enum> values;
  for (std::size_t k = first; k < find_option(flag)->choices.size(); ++k)
    values.push_back(static_cast<Enum>(k));
  return values;
}

Family family_of(Mode mode) {
  switch (mode) {
    case Mode::nearest: return Family::nearest;
    case Mode::linear: return Family::linear;
    case Mode::cubic: return Family::cubic;
    case Mode::area:
    case Mode::box: return Family::area;
    case Mode::lanczos3:
    case Mode::lanczos5: return Family::lanczos;
    default: return Family::other;
  }
}

std::vector<Method> native_methods() {
  using step::Native;
  std::vector<Method> all;
  for (const Mode mode : values_of<Mode>("mode", 0)) {
    std::vector<Method> methods{{.native = {mode}, .family = family_of(mode)}};
    if (is_pooling(mode)) {
      all.push_back(methods[0]);
      continue;
    }
    vary(methods, &Native::coord, values_of<Coord>("coord", 1));
    if (mode == Mode::nearest) {
      vary(methods, &Native::nearest, values_of<Nearest>("nearest", 1));
    } else {
      vary(methods, &Native::antialias, {false});
    }
    if (mode == Mode::cubic) vary(methods, &Native::cubic_a, {-0.75});
    vary(methods, &Native::edge, values_of<Edge>("edge", 1));
    all.insert(all.end(), methods.begin(), methods.end());
  }
  return all;
}

}  // namespace

Request Method::applied_to(Request request) const {
  request.like = profile;
  std::tie(request.mode, request.coord, request.nearest, request.antialias, request.cubic_a,
           request.edge) = std::tie(native.mode, native.coord, native.nearest, native.antialias,
                                    native.cubic_a, native.edge);
  return request;
}

const std::vector<Method>& usual_methods() {
  static const std::vector<Method> methods = [] {
    std::vector<Method> all;
    for (const std::string_view text : usual_profiles) {
      all.push_back(method_of(Profile(text), static_cast<int>(std::ranges::count(text, ','))));
      all.back().is_usual = true;
    }
    return all;
  }();
  return methods;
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
