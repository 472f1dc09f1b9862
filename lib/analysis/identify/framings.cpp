#include "analysis/identify/framings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/identify/size_guesses.hpp"
#include "analysis/identify/slice_guesses.hpp"
#include "analysis/identify/tile_guesses.hpp"
#include "analysis/identify/window_guesses.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "core/text.hpp"
#include "pipeline/ruled_box.hpp"

namespace halfpixel::diagnosis {
namespace {

/// No method moves its samples further from the centres, in pixels of the coarser side.
constexpr double farthest = 1.1;
constexpr std::size_t most_fits = 160;
constexpr std::size_t most_rivals = 40;

/// People crop what covers the output, and pad what fits within it.
bool go_together(const step::Resize& resize, const step::Any& window) {
  const auto* bounds = std::get_if<Bounds>(&resize.geometry);
  const auto* given = std::get_if<GivenSize>(&resize.geometry);
  const auto* ruled = std::get_if<Ruled>(&resize.geometry);
  const bool covers = std::holds_alternative<ShortEdge>(resize.geometry) ||
                      (bounds != nullptr && bounds->covers) ||
                      (ruled != nullptr && ruled->rule.rule.text().starts_with("scaled,by=short"));
  if (const auto* crop = std::get_if<step::Crop>(&window))
    return crop->rule || covers ||
           (given != nullptr && given->size.width != 0 && given->size.height != 0);
  return !covers || !std::get<step::Pad>(window).area;
}

bool is_oblong(const step::Resize& resize) {
  const auto* given = std::get_if<GivenSize>(&resize.geometry);
  return given != nullptr && given->size.width != given->size.height &&
         std::min(given->size.width, given->size.height) > 0;
}

/// Those who fit a picture onto a canvas mostly truncate its lengths.
bool rounds_within(const step::Resize& resize) {
  return std::holds_alternative<Bounds>(resize.geometry) &&
         resize.rules.rounding != SizeRounding::floor;
}

Framing joined(Framing first, const Framing& second) {
  const step::Resize* resize = first.last_resize();
  if (resize != nullptr && !second.steps.empty()) {
    if (!go_together(*resize, second.steps.front())) first.oddness += 2.5;
    if (std::holds_alternative<step::Pad>(second.steps.front()) && rounds_within(*resize))
      first.oddness += 0.5;
    // A crop or a pad mostly follows a rule that keeps the aspect ratio.
    if (is_oblong(*resize)) first.oddness += 1;
  }
  first.steps.insert(first.steps.end(), second.steps.begin(), second.steps.end());
  first.oddness += second.oddness;
  return first;
}

/// At the worse end of the interior, on the worse axis.
double distance_between(const Placement& placement, const Location& location) {
  const auto along = [](const AxisMap& ours, const AxisMap& measured, std::int64_t first,
                        std::int64_t length) {
    const auto at = [&](std::int64_t output) {
      return std::abs(ours.start - measured.start +
                      ((ours.step - measured.step) * static_cast<double>(output)));
    };
    return std::max(at(first), at(first + length - 1)) / std::max(measured.step, 1.0);
  };
  const auto& [first, size] = location.interior;
  return std::max(along(placement.x.map, location.x, first.x, size.width),
                  along(placement.y.map, location.y, first.y, size.height));
}

Depth depth_after(const Framing& head) {
  if (head.steps.empty()) return Depth::full;
  return head.last_resize() != nullptr ? Depth::finishing : Depth::plain;
}

/// Puts a resize after a head, and a crop or a pad after that.
class Framer {
 public:
  explicit Framer(std::span<const Sighting> sightings) : sightings_(sightings) {}

  /// The resize gives the output's size.
  void add_plain(const Framing& head) {
    std::vector<SizeEstimate> estimates;
    for (const Sighting& sighting : sightings_) {
      const auto middle = placed(sighting.start, head.steps);
      if (!middle || (!head.steps.empty() && !shows_output(*middle, sighting))) return;
      const auto [width, height] = sighting.output;
      estimates.push_back(
          {middle->extent(), {static_cast<double>(width), static_cast<double>(height)}});
    }
    for (const auto& [sizes, rivals] : resizes_after(head, estimates, {})) add(rivals, {});
  }

  /// A crop or a pad does.
  void add_framed(const Framing& head) {
    std::vector<SizeEstimate> estimates;
    for (const Sighting& sighting : sightings_) {
      const auto middle = placed(sighting.start, head.steps);
      if (!middle) return;
      if (!sighting.location) continue;
      const Location& location = *sighting.location;
      const auto along = [](const AxisPlacement& axis, const AxisMap& map, std::int64_t seen) {
        const double factor = axis.map.step / map.step;
        const double length = axis.length * factor;
        return std::pair(length,
                         0.6 + (length / static_cast<double>(seen)) + std::max(factor - 1, 0.0));
      };
      const auto [width, across] = along(middle->x, location.x, location.interior.size.width);
      const auto [height, down] = along(middle->y, location.y, location.interior.size.height);
      estimates.push_back({middle->extent(), {width, height}, {across, down}});
    }
    if (estimates.empty()) return;
    const Size output = sightings_.front().output;
    const bool is_fixed =
        std::ranges::count(sightings_, output, &Sighting::output) == std::ssize(sightings_);
    for (const auto& [sizes, rivals] : resizes_after(head, estimates, is_fixed ? output : Size{})) {
      const Placement resized = placed(sightings_.front().start, rivals.front().steps).value();
      for (const Framing& tail : guess_tails(sightings_, resized, head.steps.empty())) {
        if (sightings_.front().suits(placed(resized, tail.steps))) add(rivals, tail);
      }
    }
  }

  void add_as_it_is(const Framing& framing) { add({Framing{}}, framing); }

  std::vector<Fit> fits() && {
    std::vector<Fit> all;
    all.reserve(fits_.size());
    for (auto& [signature, fit] : fits_) {
      std::ranges::stable_sort(fit.framings, {}, &Framing::oddness);
      fit.framings.resize(std::min(fit.framings.size(), most_rivals));
      all.push_back(std::move(fit));
    }
    std::ranges::stable_sort(all, {}, &Fit::cost);
    if (all.size() > most_fits) {
      const auto rest =
          std::ranges::stable_partition(all.begin() + most_fits, all.end(), &Fit::is_whole);
      all.erase(rest.begin(), rest.end());
    }
    return all;
  }

 private:
  /// Whether what a head leaves is what the output was measured to show.
  static bool shows_output(const Placement& middle, const Sighting& sighting) {
    const step::Any resize = step::Resize{GivenSize{sighting.output}};
    return sighting.suits(placed(middle, std::span(&resize, 1)));
  }

  /// The head with each resize that fits, in groups that give every pair the same size.
  [[nodiscard]] std::map<std::uint64_t, std::vector<Framing>> resizes_after(
      const Framing& head, std::span<const SizeEstimate> estimates, Size canvas) const {
    std::map<std::uint64_t, std::vector<Framing>> groups;
    std::vector<SizeGuess> guesses = guess_sizes(estimates, canvas, depth_after(head));
    std::ranges::stable_sort(guesses, {}, &SizeGuess::oddness);
    for (auto& [resize, oddness] : guesses) {
      if (!resize.resamples() && !head.steps.empty()) continue;
      Framing framing = head;
      framing.oddness += oddness;
      if (resize.resamples()) framing.steps.emplace_back(std::move(resize));
      if (const auto signature = signature_of(framing, false)) {
        auto& group = groups[*signature];
        if (group.size() < most_rivals) group.push_back(std::move(framing));
      }
    }
    return groups;
  }

  /// Over all pairs. Nothing if one is refused, or with `is_complete` gets another size.
  [[nodiscard]] std::optional<std::uint64_t> signature_of(const Framing& framing,
                                                          bool is_complete) const {
    std::uint64_t hash = 0;
    for (const Sighting& sighting : sightings_) {
      const auto end = placed(sighting.start, framing.steps);
      if (!end || (is_complete && end->size() != sighting.output)) return std::nullopt;
      hash = mixed(hash, static_cast<double>(end->signature() >> 11));
    }
    return hash;
  }

  /// The mean over the pairs, by the sampling that suits them best.
  [[nodiscard]] double distance_of(const Framing& framing) const {
    double least = HUGE_VAL;
    for (const Sampling sampling : {Sampling::centres, Sampling::first_pixels, Sampling::corners}) {
      double total = 0;
      double count = 0;
      for (const Sighting& sighting : sightings_) {
        if (!sighting.location) continue;
        total += distance_between(placed(sighting.start, framing.steps, sampling).value(),
                                  *sighting.location);
        ++count;
      }
      least = std::min(least,
                       (total / std::max(count, 1.0)) + (sampling == Sampling::centres ? 0 : 0.1));
    }
    return least;
  }

  void add(const std::vector<Framing>& rivals, const Framing& tail) {
    const Framing first = joined(rivals.front(), tail);
    const auto signature = signature_of(first, true);
    if (!signature) return;
    const step::Resize* resize = first.last_resize();
    const bool is_whole = tail.steps.empty() && first.steps.size() <= 1 &&
                          (resize == nullptr || !picks_box(resize->geometry));
    auto found = fits_.find(*signature);
    if (found == fits_.end()) {
      const double distance = distance_of(first);
      if (distance > farthest && !is_whole) return;
      const Placement lead = placed(sightings_.front().start, first.steps).value();
      found =
          fits_.emplace(*signature, Fit{{}, distance, lead.signature(), false, *signature}).first;
    }
    Fit& fit = found->second;
    fit.is_whole = fit.is_whole || is_whole;
    for (const Framing& rival : rivals) {
      // The oddest would never be named.
      if (rival.oddness > rivals.front().oddness + 4 && &rival - rivals.data() > 1) break;
      fit.framings.push_back(joined(rival, tail));
    }
  }

  std::span<const Sighting> sightings_;
  std::map<std::uint64_t, Fit> fits_;
};

/// The ways in which an application makes a large upload smaller, and leaves a small one.
void add_upload_limits(std::vector<Framing>& heads, std::int64_t edge, double oddness) {
  const step::Resize truncating{Bounds{{edge, edge}}, {SizeRounding::floor, false}};
  heads.push_back({{truncating}, oddness + 1.5});
  heads.push_back(
      {{step::Resize{Ruled{SizeRule(concat("thumbnail,size=", edge))}}}, oddness + 1.5});
}

/// Resizes to the lengths that pictures are stored or loaded at, the usual ones first.
std::vector<Framing> first_resizes(const Sighting& lead, bool is_whole) {
  const auto [shorter, longer] = std::minmax(lead.start.x.length, lead.start.y.length);
  const auto least = static_cast<double>(std::min(lead.output.width, lead.output.height)) / 2;
  const double most = std::min(std::max(longer, 4 * least), 2048.0);
  std::vector<Framing> heads;
  for (const SizeRounding rounding : {SizeRounding::floor, SizeRounding::half_even})
    heads.push_back({{step::Resize{Factors{{0.5}}, {rounding}}}, 1});
  for (const double factor : {0.25, 2.0, 4.0}) {
    if (factor * shorter >= least && factor * longer <= 8 * least)
      heads.push_back({{step::Resize{Factors{{factor}}, {SizeRounding::floor}}}, 2});
  }
  for (const std::int64_t multiple : {32, 8, 64, 16}) {
    const SizeRules rules{.rounding = SizeRounding::floor, .multiple = multiple};
    heads.push_back({{step::Resize{SameSize{}, rules}}, oddness_of_multiple(multiple)});
  }
  // Screens, and the frames of video data sets.
  const Size twice{2 * lead.output.width, 2 * lead.output.height};
  for (const Size size : {Size{320, 240},
                          {340, 256},
                          {640, 360},
                          {640, 480},
                          {800, 600},
                          {1024, 512},
                          {1024, 768},
                          {1280, 720},
                          {1920, 1080},
                          twice}) {
    if (size.width != size.height && static_cast<double>(size.height) >= least)
      heads.push_back({{step::Resize{GivenSize{size}}}, 2.5});
  }
  // A budget, which a second resize then makes into multiples.
  for (const std::int64_t side :
       lengths_near(std::sqrt(lead.output.width * lead.output.height) + 16, 32)) {
    if (!is_whole || oddness_of_length(side) > 2 || side > 4096) continue;
    heads.push_back({{step::Resize{Ruled{SizeRule(concat("scaled,by=area,to=", side * side))}}},
                     2 + oddness_of_length(side)});
  }
  // A second resize that only rounds the sides leaves them near those of the first.
  const auto is_near = [&](std::int64_t edge) {
    return std::min(std::abs(edge - lead.output.width), std::abs(edge - lead.output.height)) <= 64;
  };
  for (auto edge = std::llround(std::ceil(least)); static_cast<double>(edge) <= most; ++edge) {
    // A length of the output's may well have served before.
    const bool recurs = !is_whole && (edge == lead.output.width || edge == lead.output.height);
    const double oddness = recurs ? 0 : oddness_of_length(edge);
    const Size square{edge, edge};
    const bool is_usual = oddness <= (most <= 256 ? 4 : (is_near(edge) ? 3 : 2));
    if (is_usual || (oddness <= 3 && edge <= 400))
      heads.push_back({{step::Resize{GivenSize{square}}}, oddness});
    if (!is_usual) continue;
    heads.push_back({{step::Resize{Bounds{square}}}, oddness + 1});
    heads.push_back({{step::Resize{Bounds{square}, {SizeRounding::floor}}}, oddness + 1.3});
    heads.push_back({{step::Resize{ShortEdge{edge}}}, oddness + 0.5});
    heads.push_back({{step::Resize{ShortEdge{edge}, {SizeRounding::half_up}}}, oddness + 0.7});
    if (oddness <= 2 && (edge % 100 == 0 || edge % 160 == 0))
      heads.push_back({{step::Resize{GivenSize{{edge, 0}}, {SizeRounding::floor}}}, oddness + 1.5});
    if (oddness <= 2 && edge >= 512) add_upload_limits(heads, edge, oddness);
    if (is_whole || !lead.location) continue;
    heads.push_back({{step::Crop{Area::square()}, step::Resize{GivenSize{square}}}, oddness + 1});
    heads.push_back({{step::Pad{Area::square()}, step::Resize{GivenSize{square}}}, oddness + 1});
    for (const SizeRounding rounding : {SizeRounding::floor, SizeRounding::half_up}) {
      heads.push_back(
          {{step::Resize{Bounds{square}, {rounding}}, step::Pad{Area(square)}}, oddness + 1.5});
    }
    // A model's own crop, and then another model's size.
    const double seen = lead.location->x.step * static_cast<double>(lead.output.width);
    for (const std::int64_t side : lengths_near(static_cast<double>(edge) * seen / shorter, 1.5)) {
      if (side > edge || oddness_of_length(side) > 3) continue;
      for (const CropRounding rounding : {CropRounding::half_even, CropRounding::floor}) {
        heads.push_back(
            {{step::Resize{ShortEdge{edge}}, step::Crop{Area(side, side), {}, rounding}},
             oddness + oddness_of_length(side) - 1});
      }
    }
  }
  return heads;
}

/// Those that place every pair alike become one, so that they are named as rivals.
std::vector<Fit> merged(std::vector<Fit> fits) {
  std::ranges::stable_sort(fits, {}, &Fit::cost);
  std::vector<Fit> distinct;
  for (Fit& fit : fits) {
    const auto twin = std::ranges::find(distinct, fit.signature, &Fit::signature);
    if (twin == distinct.end()) {
      distinct.push_back(std::move(fit));
      continue;
    }
    std::ranges::move(fit.framings, std::back_inserter(twin->framings));
    std::ranges::stable_sort(twin->framings, {}, &Framing::oddness);
  }
  return distinct;
}

}  // namespace

bool Sighting::suits(const std::optional<Placement>& end) const {
  return end && end->size() == output &&
         (!location || distance_between(*end, *location) <= farthest);
}

const step::Resize* Framing::last_resize() const {
  const step::Resize* last = nullptr;
  for (const step::Any& any : steps) {
    if (const auto* resize = std::get_if<step::Resize>(&any)) last = resize;
    if (const auto* tile = std::get_if<step::Tile>(&any)) last = &tile->method;
  }
  return last;
}

Framing Framing::resized_by(const step::Resize& other) const {
  Framing result = *this;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (std::holds_alternative<step::Resize>(steps[k]) &&
        &std::get<step::Resize>(steps[k]) == last_resize())
      result.steps[k] = other;
  }
  return result;
}

std::vector<Fit> fit_framings(std::span<const Sighting> sightings, bool has_region) {
  Framer framer(sightings);
  framer.add_plain({});
  framer.add_framed({});
  for (const Framing& head : has_region ? std::vector<Framing>{} : guess_heads(sightings)) {
    framer.add_plain(head);
    if (head.oddness < 1.5) framer.add_framed(head);
  }
  for (const Framing& slice : has_region ? std::vector<Framing>{} : guess_slices(sightings)) {
    framer.add_plain(slice);
    framer.add_as_it_is(slice);
  }
  return std::move(framer).fits();
}

std::vector<Fit> fit_tiles(std::span<const Sighting> sightings, int batch_axes) {
  Framer framer(sightings);
  for (const Framing& tiles : guess_tiles(sightings, batch_axes)) framer.add_as_it_is(tiles);
  return std::move(framer).fits();
}

std::vector<Fit> fit_two_resizes(std::span<const Sighting> sightings, const Framing& before,
                                 bool is_whole) {
  Sighting lead = sightings.front();
  lead.start = placed(lead.start, before.steps).value();
  std::vector<Fit> all;
  for (const Framing& first : first_resizes(lead, is_whole)) {
    const Framing head = joined(before, first);
    Framer framer(sightings);
    framer.add_plain(head);
    if (!is_whole && head.steps.size() == 1) framer.add_framed(head);
    std::vector<Fit> fits = std::move(framer).fits();
    // A factor or an odd size can be fitted to anything.
    std::erase_if(fits, [&](const Fit& fit) { return fit.cost() > head.oddness + 14; });
    for (std::size_t k = 0; k < std::min<std::size_t>(fits.size(), 2); ++k) {
      if (fits[k].cost() < fits[0].cost() + 1) all.push_back(fits[k]);
    }
  }
  return merged(std::move(all));
}

}  // namespace halfpixel::diagnosis
