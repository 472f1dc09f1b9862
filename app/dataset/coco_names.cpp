#include "dataset/coco_names.hpp"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "core/text.hpp"

namespace halfpixel::dataset {
namespace {

std::string tidy_path(const std::string& path) {
  return path.find('/') == std::string::npos
             ? path
             : std::filesystem::path(path).lexically_normal().string();
}

std::string whole_path(const std::string& path) {
  static const std::string working_folder = std::filesystem::current_path() / "";
  return tidy_path(path.starts_with('/') ? path : working_folder + path);
}

/// "a/b/c", "b/c" and "c".
std::vector<std::string_view> ends_of(std::string_view path) {
  std::vector<std::string_view> ends{path};
  for (std::size_t slash = 0; (slash = ends.back().find('/')) != std::string_view::npos;)
    ends.push_back(ends.back().substr(slash + 1));
  return ends;
}

/// The images whose names end alike.
struct Namesakes {
  std::vector<std::size_t> all;
  /// Those whose names are no more than that end.
  std::vector<std::size_t> whole;
};

struct Claim {
  std::size_t input = 0;
  /// More for a longer end in common, and then for a path that is less deep.
  std::pair<std::size_t, std::ptrdiff_t> strength;
  std::optional<std::size_t> rival;
};

}  // namespace

std::vector<Listing> listings_of(std::span<const std::string> inputs,
                                 std::span<const CocoFile::Image> images) {
  std::vector<std::string> names;
  names.reserve(images.size());
  std::unordered_map<std::string_view, Namesakes> by_end;
  for (std::size_t k = 0; k < images.size(); ++k) {
    const std::string& name = names.emplace_back(tidy_path(images[k].name));
    for (const std::string_view end : ends_of(name)) by_end[end].all.push_back(k);
    by_end[name].whole.push_back(k);
  }

  std::vector<Listing> listings(inputs.size());
  std::vector<std::optional<Claim>> claims(images.size());
  std::vector<std::pair<std::size_t, std::vector<std::size_t>*>> undecided;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::string path = whole_path(inputs[k]);
    const std::vector<std::string_view> ends = ends_of(path);
    const auto end = std::ranges::find_if(ends, [&](auto each) { return by_end.contains(each); });
    if (end == ends.end()) continue;
    auto& [all, whole] = by_end[*end];
    std::vector<std::size_t>& found = whole.empty() ? all : whole;
    if (found.size() > 1) {
      undecided.emplace_back(k, &found);
      continue;
    }
    const Claim claim{k, {end->size(), -std::ssize(ends)}};
    std::optional<Claim>& best = claims[found[0]];
    if (!best || claim.strength > best->strength) {
      best = claim;
    } else if (claim.strength == best->strength) {
      best->rival = k;
    }
  }

  for (std::size_t k = 0; k < images.size(); ++k) {
    const std::optional<Claim>& claim = claims[k];
    if (!claim) continue;
    listings[claim->input].image = k;
    if (!claim->rival) continue;
    listings[claim->input] = listings[*claim->rival] = {
        .doubt = concat("the file_name '", images[k].name, "' fits both ", inputs[claim->input],
                        " and ", inputs[*claim->rival])};
  }
  for (const auto& [input, found] : undecided) {
    std::erase_if(*found, [&](std::size_t image) { return claims[image].has_value(); });
    if (found->empty()) continue;
    listings[input].doubt = concat("the file_name of several images fits, such as images[",
                                   found->front(), "], '", images[found->front()].name, "'");
  }
  return listings;
}

std::string name_for_output(const std::string& old_name, const std::string& output,
                            const std::string& folder) {
  const std::string name =
      old_name.substr(0, old_name.rfind('/') + 1) + output.substr(output.rfind('/') + 1);
  return whole_path(output).ends_with('/' + tidy_path(name)) ? name : output.substr(folder.size());
}

}  // namespace halfpixel::dataset
