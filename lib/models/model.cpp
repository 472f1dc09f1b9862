#include "models/model.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "pipeline/options.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

/// The steps of a group, in their order. `anywhere` is for flags that belong to no one step.
enum Place : std::uint8_t {
  anywhere,
  color,
  cast,
  turn,
  resize,
  crop,
  pad,
  tiles,
  scale,
  clamp,
  type,
  end
};

constexpr auto flags_of_place = std::to_array<Text>({
    "",
    "color,background,luma",
    "cast",
    "flip,rotate",
    "size,shape,scale,axes,short-edge,max-edge,max-edge-rule,fit,cover,size-rule,multiple-of,"
    "min-pixels,max-pixels,size-rounding,enlarge,roi,box",
    "crop,crop-rule,crop-at,crop-rounding",
    "pad,pad-rule,pad-multiple,border,pad-at,pad-rounding,pad-mode",
    "tiles",
    "divide,mean,std",
    "clamp",
    "dtype,depth,truncate",
    "out-layout,patches,outputs",
});

/// A given flag of the first list takes those of the second out of its group.
constexpr auto rivals = std::to_array<std::pair<Text, Text>>({
    {"color", "background,luma"},
    {"size,shape,scale,short-edge,fit,cover,size-rule", "multiple-of,min-pixels,max-pixels"},
    {"pad,pad-rule,pad-multiple", "pad,pad-rule,pad-multiple"},
    {"dtype,depth", "dtype,depth"},
    {"out-layout,patches", "out-layout,patches"},
});

bool lists(Text list, Text name) { return std::ranges::count(split(list, ','), name) != 0; }

Place place_of(Text flag) {
  const auto found =
      std::ranges::find_if(flags_of_place, [&](Text list) { return lists(list, flag); });
  return found == flags_of_place.end() ? anywhere : Place(found - flags_of_place.begin());
}

bool has(const OptionValues& group, Place place) {
  return std::ranges::any_of(group,
                             [&](const auto& flag) { return place_of(flag.first) == place; });
}

Place last_place(const OptionValues& group) {
  Place last = anywhere;
  for (const auto& [name, value] : group) last = std::max(last, place_of(name));
  return last;
}

bool resamples(const OptionValues& group) { return has(group, resize) || has(group, tiles); }

std::size_t group_for(const ModelSteps& steps, Place place) {
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (place != anywhere && has(steps[k], place)) return k;
  }
  if (place <= resize) return 0;
  std::size_t k = steps.size() - 1;
  while (k > 0 && !has(steps[k], resize)) --k;
  while (k + 1 < steps.size() && last_place(steps[k]) < place) ++k;
  return k;
}

std::vector<std::size_t> groups_for(const ModelSteps& steps, Text flag) {
  const bool is_native = std::ranges::count(native_options, flag) != 0;
  std::vector<std::size_t> groups;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const OptionValues& group = steps[k];
    const bool has_method = resamples(group) || group.contains("like");
    if (((flag == "like" || is_native) && has_method) ||
        (flag == "fill" && (has(group, crop) || has(group, pad)))) {
      groups.push_back(k);
    }
  }
  if (groups.empty()) groups.push_back(group_for(steps, place_of(flag)));
  return groups;
}

/// Sets the key of a size rule that has the flag's name, as max_pixels has that of --max-pixels.
bool set_in_rule(ModelSteps& steps, std::string key, const std::string& value) {
  std::ranges::replace(key, '-', '_');
  for (OptionValues& group : steps) {
    const auto rule = group.find("size-rule");
    if (rule == group.end() || rule->second.find(concat(",", key, "=")) == std::string::npos)
      continue;
    rule->second += concat(",", key, "=", value);
    return true;
  }
  return false;
}

}  // namespace

OptionValues& append_flags(ModelSteps& steps, OptionValues flags) {
  const auto comes_later = [&](const auto& flag) {
    const Place place = place_of(flag.first);
    return place == anywhere || place == end || place > last_place(steps.back());
  };
  if (steps.empty() || !std::ranges::all_of(flags, comes_later)) steps.emplace_back();
  steps.back().merge(flags);
  return steps.back();
}

bool has_geometry(const OptionValues& flags) {
  return std::ranges::any_of(geometry_options,
                             [&](Text name) { return flags.contains(std::string(name)); });
}

RequestText with_overrides(ModelSteps steps, const RequestText& given) {
  if (!given.steps.empty()) {
    fail("a model's steps cannot go with --then or steps; explain prints them as flags to edit");
  }
  ModelSteps replacements(steps.size());
  for (const auto& flag : given.own) {
    if (!has_geometry(given.own) && flag.first.ends_with("-pixels") &&
        set_in_rule(steps, flag.first, flag.second))
      continue;
    for (const std::size_t k : groups_for(steps, flag.first)) replacements[k].insert(flag);
  }
  for (std::size_t k = 0; k < steps.size(); ++k) {
    OptionValues& group = steps[k];
    const bool had_multiple = group.contains("multiple-of");
    drop_overruled(group, {replacements[k]});
    for (const auto& [name, value] : replacements[k]) {
      for (const auto& [choosers, dropped] : rivals) {
        if (!lists(choosers, name)) continue;
        for (const Text rival : split(dropped, ',')) group.erase(std::string(rival));
      }
    }
    if (had_multiple && !group.contains("multiple-of") && !given.own.contains("multiple-of")) {
      group.erase("size-rounding");
    }
    group.merge(replacements[k]);
  }
  if (steps.size() == 1) return {std::move(steps[0])};
  return {{}, std::move(steps)};
}

}  // namespace halfpixel
