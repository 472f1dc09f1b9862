#include "analysis/identify/search.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "analysis/identify/number_fit.hpp"
#include "analysis/identify/tile_guesses.hpp"
#include "analysis/identify/unflatten.hpp"
#include "analysis/identify/unpatch.hpp"
#include "analysis/identify/view_guesses.hpp"
#include "core/for_each.hpp"
#include "core/text.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel::diagnosis {
namespace {

/// In the units of `Budget`. So that no one proposer starves the later ones, where each candidate
/// is dear.
constexpr std::int64_t turn_work = 350'000'000;

/// The ranks of proposers. Each reading has its own up to `settling`.
enum class Turn : std::uint8_t {
  spacings,
  names,
  sketches,
  usual_methods,
  boxes,
  inversion,
  first_turns,
  first_reader,
  first_grays,
  neighbours,
  second_reader,
  another_lead,
  usual_methods_again,
  neighbours_again,
  grays,
  edge_factors,
  round_factors,
  settling,
  usual_factors,
  clamps,
  rare_spacings,
  readers,
  two_resizes,
  kin,
  zero_edges,
  factors,
  kin_again,
  clamps_again,
  settling_of_kin,
  fills,
  numbers,
  the_rest,
  spikes,
  rare_methods,
  last_numbers,
  last_readers,
  ties,
};

constexpr double rank_of(Turn turn) { return static_cast<double>(turn); }

bool are_equal(const Dense& a, const Dense& b) {
  return a.shape == b.shape && a.dtype == b.dtype &&
         std::memcmp(a.data, b.data, a.size() * size_of(a.dtype)) == 0;
}

/// Null stands for native settings.
std::vector<const Framework*> chosen_frameworks(const IdentifyOptions& options) {
  std::vector<const Framework*> named;
  named.reserve(options.frameworks.size());
  for (const std::string& name : options.frameworks)
    named.push_back(lower_case(name) == "native" ? nullptr : &find_framework(name));
  std::vector<const Framework*> chosen(frameworks().begin(), frameworks().end());
  chosen.push_back(nullptr);
  std::erase_if(chosen, [&](const Framework* one) {
    return !named.empty() && std::ranges::count(named, one) == 0;
  });
  return chosen;
}

}  // namespace

Search::Search(std::span<const ResizePair> pairs, const IdentifyOptions& options)
    : pairs_(pairs),
      options_(options),
      verifier_(budget_, options.threads),
      chosen_(chosen_frameworks(options)),
      trials_(verifier_, chosen_, options.threads),
      queue_(trials_, budget_) {
  for (const Method& method : usual_methods()) usual_.push_back(&method);
  std::ranges::copy_if(usual_, std::back_inserter(methods_),
                       [&](const Method* one) { return trials_.is_chosen(one); });
  const auto usual_count = std::ssize(methods_);
  for_each_index(chosen_.size(), options.threads, [&](std::size_t k) { methods_of(chosen_[k]); });
  for (const Framework* framework : chosen_) {
    for (const Method& method : methods_of(framework)) {
      if (std::ranges::count(usual_, method.profile, &Method::profile) == 0)
        methods_.push_back(&method);
    }
  }
  std::ranges::stable_sort(methods_.begin() + usual_count, methods_.end(), {}, &Method::changes);
}

bool Search::is_small() const {
  const Scene* plain = plain_scene();
  const bool is_located =
      plain != nullptr && plain->is_picture() && plain->sightings.front().location;
  return readings_.front().is_small() && (!is_located || plain->lead().output.size() < 1500);
}

bool Search::has_orientations() const {
  return std::ranges::any_of(pairs_,
                             [](const ResizePair& pair) { return pair.unturned.has_value(); });
}

const Scene* Search::plain_scene() const {
  return scenes_.front().empty() ? nullptr : scenes_.front().data();
}

void Search::plan(double rank, std::function<void()> planner) {
  queue_.add(rank, [planner = std::move(planner)] {
    planner();
    return Candidates{};
  });
}

/// Readers that turn no picture leave the outputs where they were found.
std::span<const Scene> Search::scenes_like(const Reading& reading) const {
  if (reading.reader.empty() || !reading.first_turns.empty() || has_orientations()) return {};
  for (const std::vector<Scene>& scenes : scenes_) {
    if (scenes.empty()) continue;
    const Reading& other = *scenes.front().reading;
    if (other.lead().pair == reading.lead().pair && other.first_turns.empty() &&
        other.lead().output.shape == reading.lead().output.shape &&
        other.tile_axis == reading.tile_axis)
      return scenes;
  }
  return {};
}

void Search::add_reading(Reading given, double rank, double step) {
  const Reading& reading = readings_.emplace_back(std::move(given));
  const std::vector<Scene>& scenes =
      scenes_.emplace_back(scenes_of(reading, options_, scenes_like(reading)));
  // An orientation that was not applied is likelier than a turn.
  if (has_orientations() && !scenes.empty() && !scenes.front().turns.empty())
    rank += step * rank_of(Turn::boxes);
  const auto at = [&](Turn turn) { return rank + (step * rank_of(turn)); };
  plan(at(Turn::names), [this, &reading, &scenes, after = at(Turn::grays)] {
    if (named_.empty()) named_ = match_known(reading, scenes, options_, verifier_);
    // The same steps as flags come quickly or not at all.
    if (!named_.empty()) queue_.drop_from(after);
  });
  queue_.add(at(Turn::sketches), [this, &scenes] { return sketches(scenes); });
  plan(at(Turn::usual_methods), [this, &reading] { plan_usual_methods(reading, 1); });
  plan(at(Turn::boxes), [this, &scenes] { plan_boxes(scenes); });
  queue_.add(at(Turn::neighbours), [this, &reading] { return neighbours(reading); });
  // Turns before the resize only make a near miss exact, so the rest would be searched twice.
  if (!reading.first_turns.empty()) return;
  plan(at(Turn::inversion), [=, this, &reading] {
    const bool can_wait = !reading.reader.empty() && !leads(reading);
    plan_variations(reading, can_wait ? std::max(rank, rank_of(Turn::readers)) : rank, step);
  });
}

void Search::plan_variations(const Reading& reading, double rank, double step) {
  const auto at = [&](Turn turn) { return rank + (step * rank_of(turn)); };
  plan(at(Turn::inversion), [this, &reading] { plan_inversion(reading); });
  plan(at(Turn::first_turns), [this, &reading, step] { turn_first(reading, step); });
  for (const Turn turn : {Turn::first_grays, Turn::grays})
    queue_.add(at(turn), [this, &reading] { return other_grays(reading); });
  plan(at(Turn::another_lead), [this, &reading, step] { change_lead(reading, step); });
  plan(at(Turn::usual_methods_again), [this, &reading] { plan_usual_methods(reading, 3); });
  queue_.add(at(Turn::neighbours_again), [this, &reading] { return neighbours(reading); });
  plan(at(Turn::edge_factors), [this, &reading] { plan_edge_factors(reading); });
  plan(at(Turn::round_factors), [this, &reading] { plan_round_factors(reading); });
  plan(at(Turn::settling), [this, &reading] { plan_settling(reading, false); });
}

/// A grey photo, or one that needed no resize, agrees with many steps that the others refute.
void Search::change_lead(const Reading& reading, double step) {
  constexpr std::size_t most_changes = 2;
  const Example* dissenter = trials_.dissenter_in(reading);
  if (dissenter == nullptr || later_leads_.size() == most_changes ||
      std::ranges::count(later_leads_, dissenter->pair) != 0)
    return;
  later_leads_.push_back(dissenter->pair);
  trials_.forget_misses(reading);
  Reading other = reading;
  other.lead_with(dissenter->pair);
  add_reading(std::move(other), queue_.rank(), step / 100);
}

/// A turn before the resize swaps the order of its passes, and a flip moves its ties.
void Search::turn_first(const Reading& reading, double step) {
  const std::optional<Candidate> base = leader(&reading);
  const bool has_region = !options_.roi.empty() || !options_.box.empty();
  if (!base || base->scene->turns.empty() || has_region) return;
  Reading turned = reading;
  turned.first_turns = base->scene->turns;
  Request request = base->scene->given;
  request.layout = base->scene->layout.substr(0, reading.lead().input.rank());
  for (const step::Any& any : turned.first_turns)
    std::visit([&](const auto& kind) { kind.to(request); }, any);
  for (Example& example : turned.examples) {
    budget_.spend(3 * example.input.size());
    example.input =
        Dense(Plan(request, example.input.shape, example.input.dtype).run(example.input, 1));
  }
  add_reading(std::move(turned), queue_.rank(), step / 100);
}

void Search::add_readings(Reading whole, double rank, double step) {
  std::array parts{first_views(whole, true), first_views(whole, false), first_tiles(whole),
                   unflattened(whole, 3),    unflattened(whole, 1),     unpatched(whole)};
  add_reading(std::move(whole), rank, step);
  for (std::optional<Reading>& part : parts) {
    if (part) add_reading(std::move(*part), rank, step);
  }
}

void Search::add_reader(const std::string& name, double rank) {
  std::vector<Example> examples;
  try {
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      Dense input(options_.read(k, name));
      budget_.spend(3 * input.size());
      examples.emplace_back(std::move(input), pairs_[k]);
    }
  } catch (const Error&) {
    // What a reader refuses cannot have gone through it.
    return;
  }
  Reading reading(std::move(examples));
  reading.reader = name;
  if (!later_leads_.empty()) reading.lead_with(later_leads_.back());
  const auto is_same = [&](const Reading& other) {
    return std::ranges::all_of(reading.examples, [&](const Example& example) {
      const auto twin = std::ranges::find(other.examples, example.pair, &Example::pair);
      return are_equal(example.given_input, twin->given_input);
    });
  };
  if (std::ranges::any_of(readings_, is_same)) return;
  // An output that follows the input's colours came from no grey reading.
  if (reading.lead().input.rank() < readings_.front().lead().input.rank()) {
    const std::vector<Attempt> best = trials_.leaders([](const Candidate&) { return true; });
    if (!best.empty() && best.front().candidate.scene->color != Color::gray &&
        handicapped(best.front()) < 0.5)
      return;
  }
  add_readings(std::move(reading), rank, 1e-4);
}

void Search::plan_ties() {
  const Candidate first = trials_.exact().front().candidate;
  // A small input leaves many factors open, and each suits other methods.
  const bool is_among_factors = queue_.rank() == rank_of(Turn::factors) && is_small();
  queue_.drop_from(is_among_factors ? rank_of(Turn::settling_of_kin) : 0);
  constexpr std::int64_t tie_work = 700'000'000;
  queue_.grant(0, tie_work, tie_work);
  const Scene* plain = plain_scene();
  // A few pixels can match by chance with their axes mixed up.
  if (is_small() && plain != nullptr && first.scene != plain &&
      first.scene->reading == plain->reading)
    plan(rank_of(Turn::ties) - 0.5,
         [this, plain] { plan_methods({plain, plain->whole_fit()}, methods_); });
  plan(rank_of(Turn::ties), [this, first] {
    if (first.method == nullptr && !first.fit->is_whole) return;
    plan_methods(first, usual_);
    plan(rank_of(Turn::ties) + 1, [this, first] { plan_methods(first, kin_of(first)); });
  });
  if (!is_small() || is_among_factors || first.scene != plain || first.first_method != nullptr ||
      queue_.rank() == rank_of(Turn::spacings) || queue_.rank() == rank_of(Turn::rare_spacings))
    return;
  // So few pixels can be matched by chance, and nearest at 1.01 looks like a crop.
  std::int64_t pixels = 1;
  for (const int axis : plain->resized_axes) pixels *= plain->output_of(plain->lead()).shape[axis];
  const bool fits = pixels <= 150 || first.fit != plain->whole_fit();
  if (first.fit->is_whole || trials_.exact().front().residual.largest == 0)
    plan(rank_of(Turn::ties) + 2, [this, plain, fits] { plan_factors(*plain, fits); });
}

void Search::grant_work() {
  queue_.grant(0, 2'000'000'000);
  queue_.grant(rank_of(Turn::two_resizes), sketching_work + turn_work);
  // Hardly anything is found this late.
  queue_.grant(rank_of(Turn::the_rest), 0, 300'000'000);
  queue_.grant(rank_of(Turn::rare_methods), 1'600'000'000, 1'600'000'000);
  for (const Turn turn : {Turn::last_numbers, Turn::last_readers})
    queue_.grant(rank_of(turn), turn_work, turn_work);
  if (!is_small()) queue_.limit_each(turn_work);
}

void Search::add_given_readings() {
  const auto reading_of = [&](bool unturned) {
    std::vector<Example> examples;
    examples.reserve(pairs_.size());
    for (const ResizePair& pair : pairs_)
      examples.emplace_back(Dense(unturned ? pair.unturned.value_or(pair.input) : pair.input),
                            pair);
    Reading reading(std::move(examples));
    reading.unturned = unturned;
    return reading;
  };
  for (const bool unturned : {false, true}) {
    if (unturned && !has_orientations()) break;
    Reading reading = reading_of(unturned);
    if (auto calm = without_spikes(reading)) {
      // A spline carries a spike further than the NaN that stands for it.
      reading.has_spikes = true;
      plan(rank_of(Turn::spikes), [this, reading] {
        for (const Scene& scene :
             scenes_.emplace_back(scenes_of(readings_.emplace_back(reading), options_)))
          plan_methods({&scene, scene.whole_fit()}, methods_);
      });
      reading = std::move(*calm);
    }
    add_readings(std::move(reading), 0, 1);
  }
}

void Search::plan_turns() {
  plan(rank_of(Turn::spacings), [this] { plan_spacings(0); });
  plan(rank_of(Turn::rare_spacings), [this] { plan_spacings(std::numeric_limits<int>::max()); });
  for (std::size_t k = 0; k < options_.readers.size(); ++k) {
    constexpr std::array turns{Turn::first_reader, Turn::second_reader, Turn::readers};
    const double rank =
        rank_of(turns.at(std::min(k, turns.size() - 1))) + (0.01 * static_cast<double>(k));
    plan(rank, [this, k, rank] { add_reader(options_.readers[k], rank); });
  }
  // On a few pixels, two common resizes may pass for a rare one.
  plan(is_small() ? rank_of(Turn::the_rest) - 0.1 : rank_of(Turn::two_resizes),
       [this] { plan_two_resizes(); });
  // A few pixels leave a clamp's ends free to make up for the method.
  if (readings_.front().lead().output.size() >= 1500) {
    for (const Turn turn : {Turn::clamps, Turn::clamps_again})
      plan(rank_of(turn), [this] { plan_clamps(0); });
  }
  for (int round = 0; round < 6; ++round)
    queue_.add(rank_of(Turn::zero_edges), [this] { return with_zero_edges(trials_); });
  plan(rank_of(Turn::kin), [this] { plan_kin(); });
  // On a large input this would leave the factors no work.
  plan(is_small() ? rank_of(Turn::kin) + 0.1 : rank_of(Turn::kin_again),
       [this] { plan_kin_again(); });
  plan(rank_of(Turn::settling_of_kin), [this] {
    if (const auto base = leader()) plan_settling(*base->scene->reading, true);
  });
  plan(rank_of(Turn::usual_factors), [this] { plan_usual_factors(); });
  plan(rank_of(Turn::factors), [this] { plan_factors(); });
  plan(rank_of(Turn::fills), [this] {
    if (const auto base = with_fitted_fill(trials_, budget_)) plan_methods(*base, kin_of(*base));
  });
  plan(rank_of(Turn::numbers), [this] { plan_number(is_small() ? 2 : 1); });
  plan(rank_of(Turn::the_rest), [this] { plan_the_rest(); });
  // These make up for what the work did not reach.
  plan(rank_of(Turn::rare_methods), [this] {
    if (is_cut_short()) plan_rare_methods();
  });
  plan(rank_of(Turn::last_numbers), [this] {
    if (is_cut_short()) plan_number(1);
  });
  queue_.add(rank_of(Turn::last_readers), [this] { return other_readings(); });
  plan(rank_of(Turn::last_readers), [this] {
    const std::optional<Candidate> base = leader();
    if (base && !base->scene->reading->reader.empty()) plan_methods(*base, kin_of(*base));
  });
}

void Search::run() {
  add_given_readings();
  plan_turns();
  grant_work();
  const auto add_siblings = [this] {
    const Candidates siblings = siblings_of(trials_.take_near_hits());
    if (!siblings.empty()) queue_.add([siblings] { return Candidates(siblings); });
  };
  queue_.run([this] { return found(); }, add_siblings);
  if (!found()) return;
  plan_ties();
  queue_.run([] { return false; }, [] {});
}

}  // namespace halfpixel::diagnosis
