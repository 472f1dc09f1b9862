#include "analysis/identify/by_spacing.hpp"

#include <algorithm>

#include "analysis/identify/search.hpp"
#include "profiles/origin.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::int64_t spacing_work = 2'000'000'000;

class SpacingSearch {
 public:
  SpacingSearch(std::span<const ResizePair> pairs, const IdentifyOptions& options)
      : pairs_(pairs), options_(options), verifier_(budget_, options.threads) {
    budget_.allow(spacing_work);
    for (const Framework* framework : chosen_frameworks(options)) {
      for (const Method& method : methods_of(framework)) methods_.push_back(&method);
    }
    // Native settings and the libraries of scans come before those that only tie with them.
    std::ranges::stable_sort(methods_, {}, [](const Method* method) {
      const std::string_view name = method->framework == nullptr ? "" : method->framework->name;
      return std::pair(method->changes, !name.empty() && name != "itk" && name != "scipy");
    });
  }

  void keep_those_that_need_the_grid() {
    std::erase_if(methods_, [](const Method* method) {
      return !method->profile.starts_with("itk") && !method->profile.starts_with("nnunet");
    });
  }

  std::vector<SpacingMatch> at(const Request& geometry) {
    const std::vector<Request> requests = requests_at(geometry);
    std::vector<SpacingMatch> matches;
    int plainest = 0;
    for (const Method* method : methods_) {
      if (matches.empty()) plainest = method->changes;
      if (method->changes > plainest + 1 || !budget_.affords(0)) break;
      for (const Request& plain : requests) {
        const Request request = method->applied_to(plain);
        const std::optional<double> error = error_of(request, !matches.empty());
        if (!error) continue;
        matches.push_back({request, *error});
        break;
      }
    }
    std::ranges::stable_sort(matches, {}, [&](const SpacingMatch& match) {
      return !is_float(pairs_[0].output.dtype) && match.max_abs > 0;
    });
    return matches;
  }

 private:
  [[nodiscard]] Request for_pair(Request request, std::size_t pair) const {
    request.layout = options_.layout;
    request.image = options_.image;
    request.from_spacing = pairs_[pair].from_spacing;
    request.like = at_origin(request.like, pairs_[pair].origin, request.layout);
    return request;
  }

  bool gives_shapes(Request request) {
    request.mode = Mode::nearest;
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      const auto recipe = verifier_.recipe_of(for_pair(request, k), pairs_[k].input);
      if (!recipe || recipe->output.shape != pairs_[k].output.shape) return false;
    }
    return true;
  }

  /// With each way to the outputs' lengths and type. Empty if there is none.
  std::vector<Request> requests_at(const Request& geometry) {
    std::vector<Request> sized{geometry};
    bool fits = gives_shapes(sized[0]);
    for (const auto rounding : {SizeRounding::floor, SizeRounding::ceil, SizeRounding::half_even}) {
      Request request = geometry;
      request.size_rounding = rounding;
      if (fits || !gives_shapes(request)) continue;
      fits = true;
      sized.push_back(request);
    }
    if (!fits) return {};
    const DType from = pairs_[0].input.dtype;
    const DType to = pairs_[0].output.dtype;
    std::vector<Request> requests;
    for (Request request : sized) {
      requests.push_back(request);
      if (from == to) continue;
      requests.push_back(request);
      requests.back().cast = to;
      request.dtype = to;
      requests.push_back(request);
    }
    return requests;
  }

  std::optional<double> error_of(const Request& request, bool is_tie) {
    for (std::size_t k = readings_.size(); k < pairs_.size(); ++k) {
      readings_.emplace_back(
          std::vector{Example(Dense(pairs_[k].input), Dense(pairs_[k].output), pairs_[k].nodata)});
    }
    double largest = 0;
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      const Request own = for_pair(request, k);
      const std::optional<double> error = verifier_.screens(own, readings_[k])
                                              ? verifier_.confirm(own, readings_[k], is_tie)
                                              : std::nullopt;
      if (!error) return std::nullopt;
      largest = std::max(largest, *error);
    }
    return largest;
  }

  std::span<const ResizePair> pairs_;
  const IdentifyOptions& options_;
  Budget budget_;
  Verifier verifier_;
  std::vector<const Method*> methods_;
  /// One for each pair, made once a spacing gives the outputs' shapes.
  std::vector<Reading> readings_;
};

}  // namespace

std::vector<SpacingMatch> match_by_spacing(std::span<const ResizePair> pairs,
                                           const IdentifyOptions& options) {
  if (options.spacings.empty()) return {};
  SpacingSearch search(pairs, options);
  for (const std::vector<double>& spacing : options.spacings) {
    if (std::vector<SpacingMatch> matches = search.at({.spacing = spacing}); !matches.empty())
      return matches;
  }
  return {};
}

std::vector<SpacingMatch> match_by_grid(std::span<const ResizePair> pairs,
                                        const IdentifyOptions& options) {
  if (pairs[0].from_spacing.empty()) return {};
  SpacingSearch search(pairs, options);
  search.keep_those_that_need_the_grid();
  return search.at({.shape = pairs[0].output.shape});
}

}  // namespace halfpixel::diagnosis
