#include "analysis/translate/agreement.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Something that holds for one axis of `from` samples resized to `to`.
struct Condition {
  std::string_view words;
  bool (*holds)(std::int64_t from, std::int64_t to);
};

/// The wider ones first.
constexpr auto conditions = std::to_array<Condition>({
    {"unless an output length is 1", [](auto, auto to) { return to > 1; }},
    {"unless a length is 1", [](auto from, auto to) { return from > 1 && to > 1; }},
    {"when both lengths change", [](auto from, auto to) { return from != to; }},
    {"when enlarging", [](auto from, auto to) { return to > from; }},
    {"when shrinking", [](auto from, auto to) { return to < from; }},
    {"when shrinking to more than 1", [](auto from, auto to) { return to < from && to > 1; }},
    {"when enlarging by a whole factor",
     [](auto from, auto to) { return to > from && to % from == 0; }},
    {"when shrinking by a whole factor",
     [](auto from, auto to) { return to < from && from % to == 0; }},
    {"when doubling", [](auto from, auto to) { return to == 2 * from; }},
    {"when halving", [](auto from, auto to) { return from == 2 * to; }},
});

bool meets(const Condition& condition, const SizeChange& change) {
  return condition.holds(change.from.width, change.to.width) &&
         condition.holds(change.from.height, change.to.height);
}

}  // namespace

std::vector<std::string> agreement(const std::vector<std::pair<SizeChange, bool>>& agrees) {
  std::vector<std::string> words;
  std::vector<bool> covered(agrees.size());
  for (const Condition& condition : conditions) {
    std::vector<std::size_t> newly;
    bool always = true;
    for (std::size_t k = 0; k < agrees.size(); ++k) {
      if (!meets(condition, agrees[k].first)) continue;
      always = always && agrees[k].second;
      if (!covered[k]) newly.push_back(k);
    }
    if (!always || newly.size() < 3) continue;
    words.emplace_back(condition.words);
    if (condition.words.starts_with("unless")) return words;
    for (const std::size_t k : newly) covered[k] = true;
  }
  const auto count = std::ranges::count_if(agrees, [](const auto& entry) { return entry.second; });
  if (count > 0.7 * static_cast<double>(agrees.size())) {
    words.push_back(concat("at ", count, " of the ", agrees.size(), " sizes"));
  }
  return words;
}

}  // namespace halfpixel::diagnosis
