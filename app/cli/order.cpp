#include "cli/order.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "cli/commands.hpp"
#include "cli/parser.hpp"
#include "core/text.hpp"
#include "plan/spelling.hpp"

namespace halfpixel::cli {
namespace {

/// In the order of a group.
enum class Turn : std::uint8_t { none, flip, rotate, resize, crop, extent, pad, border };

bool is_among(std::string_view flag, std::string_view list) {
  return std::ranges::count(split(list, ','), flag) != 0;
}

Turn turn_of(const Phrase& phrase) {
  constexpr std::array flags{
      "flip,hflip,vflip",
      "rotate",
      "resize,thumbnail,size,scale,fit,cover,width,height,long-edge,short-edge",
      "crop",
      "extent",
      "pad",
      "border"};
  for (std::size_t k = 0; k < flags.size(); ++k) {
    if (is_among(phrase.flag, flags[k])) return static_cast<Turn>(k + 1);
  }
  return Turn::none;
}

/// Whether one group gives the picture of `first` and then `second`.
bool runs_in_turn(const Phrase& first, const Phrase& second) {
  const Turn before = turn_of(first);
  const Turn after = turn_of(second);
  if (before == after)
    return after == Turn::resize ? is_among(first.flag, "width,height") : first.flag != second.flag;
  // An extent becomes a crop.
  if (before < after) return before != Turn::crop || after != Turn::extent;
  if (before == Turn::rotate) return first.words.back() == "180";
  if (before != Turn::resize) return false;
  const std::string& size = first.words.back();
  const bool is_one_share = size.ends_with('%') && size.find_first_of("x,") == std::string::npos;
  return after == Turn::flip || second.words.back() == "180" || is_one_share;
}

/// Whether `setting` says how `step` is done.
bool serves(const Phrase& setting, const Phrase& step) {
  const Turn turn = turn_of(step);
  if (setting.flag == "gravity") return turn >= Turn::crop && turn <= Turn::pad;
  if (setting.flag == "crop-at") return turn == Turn::crop;
  if (setting.flag == "pad-at") return turn == Turn::pad;
  if (setting.flag == "background") return turn == Turn::extent;
  if (setting.flag == "fill") return turn >= Turn::extent;
  const Option* const option = find_typed_option(setting.flag);
  return option != nullptr && option->group != Option::Group::preprocessing &&
         turn_of(setting) == Turn::none && setting.flag != "layout" && turn == Turn::resize;
}

/// Adds to each group the settings that its steps were typed after. One that no step follows
/// belongs to the last that it can serve.
std::vector<Phrase> with_settings(const std::vector<Phrase>& phrases) {
  std::multimap<std::size_t, Phrase> before_step;
  std::set<std::size_t> moved;
  for (std::size_t k = 0; k < phrases.size(); ++k) {
    const Phrase& setting = phrases[k];
    bool group_has_it = false;
    for (std::size_t step = k + 1; step < phrases.size() && phrases[step].flag != setting.flag;
         ++step) {
      if (phrases[step].flag == "then") group_has_it = false;
      if (group_has_it || !serves(setting, phrases[step])) continue;
      before_step.emplace(step, setting);
      moved.insert(k);
      group_has_it = true;
    }
    for (std::size_t step = k; step-- > 0 && !moved.contains(k);) {
      if (!serves(setting, phrases[step])) continue;
      before_step.emplace(step, setting);
      moved.insert(k);
    }
  }
  std::vector<Phrase> result;
  for (std::size_t k = 0; k < phrases.size(); ++k) {
    for (auto [entry, end] = before_step.equal_range(k); entry != end; ++entry)
      result.push_back(entry->second);
    if (!moved.contains(k)) result.push_back(phrases[k]);
  }
  return result;
}

}  // namespace

bool keep_typed_order(std::span<const std::string> typed, std::vector<Phrase>& phrases) {
  std::set<std::string> foreign;
  for (const std::string& word : std::span(typed.begin(), std::ranges::find(typed, "--"))) {
    if (word.size() < 3 || word[0] != '-' || word[1] == '-') continue;
    for (const Phrase& phrase : phrases_of(resize_command(), {&word, 1}))
      foreign.insert(phrase.flag);
  }
  if (foreign.empty()) return false;
  std::vector<Phrase> ordered;
  std::vector<Phrase> steps;
  for (const Phrase& phrase : phrases) {
    if (phrase.flag == "then") steps.clear();
    if (turn_of(phrase) != Turn::none) {
      const auto runs_later = [&](const Phrase& step) {
        return (foreign.contains(step.flag) || foreign.contains(phrase.flag)) &&
               !runs_in_turn(step, phrase);
      };
      if (std::ranges::any_of(steps, runs_later)) {
        ordered.push_back({"then", {"--then"}});
        steps.clear();
      }
      steps.push_back(phrase);
    }
    ordered.push_back(phrase);
  }
  if (ordered.size() == phrases.size()) return false;
  phrases = with_settings(ordered);
  return true;
}

}  // namespace halfpixel::cli
