// Proposers offer candidates to one queue, which stops at the first exact one and then lists its
// ties. Each varies one part of the pipeline, from the nearest miss so far.
#pragma once

#include <deque>

#include "analysis/identify/named.hpp"
#include "analysis/identify/queue.hpp"
#include "analysis/identify/sketches_of_two.hpp"

namespace halfpixel::diagnosis {

class Search {
 public:
  /// Both must outlive it.
  Search(std::span<const ResizePair> pairs, const IdentifyOptions& options);
  void run();

  [[nodiscard]] const std::vector<NamedMatch>& named() const { return named_; }
  [[nodiscard]] Trials& trials() { return trials_; }
  [[nodiscard]] Verifier& verifier() { return verifier_; }
  [[nodiscard]] bool is_cut_short() const { return budget_.ran_out(); }

 private:
  using Methods = std::vector<const Method*>;
  using Candidates = std::vector<Candidate>;

  // search.cpp: the order, and the readings.
  [[nodiscard]] bool found() const { return !trials_.exact().empty(); }
  /// A small input that gives little to go by, so that nothing is left out.
  [[nodiscard]] bool is_small() const;
  [[nodiscard]] bool has_orientations() const;
  [[nodiscard]] const Scene* plain_scene() const;
  /// Queues a proposer that only adds others.
  void plan(double rank, std::function<void()> planner);
  [[nodiscard]] std::span<const Scene> scenes_like(const Reading& reading) const;
  void add_reading(Reading reading, double rank, double step);
  void plan_variations(const Reading& reading, double rank, double step);
  /// With those that take its outputs for views, tiles or patches.
  void add_readings(Reading whole, double rank, double step);
  void change_lead(const Reading& reading, double step);
  void turn_first(const Reading& reading, double step);
  void add_reader(const std::string& name, double rank);
  void add_given_readings();
  void plan_turns();
  void grant_work();
  void plan_ties();

  // propose_framings.cpp: where the output lies, and its colours.
  std::optional<Candidate> leader(const Reading* reading = nullptr);
  /// Whether its nearest miss is clearly nearer than that of any other reading.
  bool leads(const Reading& reading);
  [[nodiscard]] Candidates sketches(const std::vector<Scene>& scenes) const;
  Candidates neighbours(const Reading& reading);
  [[nodiscard]] Candidates siblings_of(const Candidates& near_hits) const;
  Candidates other_grays(const Reading& reading);
  Candidates other_readings();
  void plan_boxes(const std::vector<Scene>& scenes);
  void plan_edge_factors(const Reading& reading);

  // propose_two_resizes.cpp
  static constexpr std::int64_t sketching_work = 600'000'000;
  void plan_two_resizes();
  Candidates other_grays_of_two();
  [[nodiscard]] Candidates candidates_for(const Candidate& base,
                                          std::span<const SketchOfTwo> sketches) const;
  Candidates other_methods_of_two(std::size_t count);

  // propose_methods.cpp: the method and its numbers.
  void plan_methods(Candidate base, const Methods& methods);
  void plan_usual_methods(const Reading& reading, std::size_t most_fits);
  [[nodiscard]] Methods kin_of(const Candidate& base) const;
  void plan_kin();
  void plan_kin_again();
  void plan_rare_methods();
  void plan_the_rest();
  void plan_number(int rounds);

  // propose_clamps.cpp: what happens to the values around the resize.
  void plan_settling(const Reading& reading, bool with_kin);
  Candidates other_truncations(const Reading& reading);
  void plan_inversion(const Reading& reading);
  void plan_clamps(int round);

  // propose_factors.cpp: resizes by factors and spacings.
  void plan_resize(const Scene& scene, const step::Resize& resize, const Methods& methods);
  void plan_spacings(int most_changes);
  void plan_round_factors(const Reading& reading);
  void plan_usual_factors();
  void plan_factors(const Scene& scene, bool fits);
  void plan_factors(const Scene& scene, bool fits, const Methods& methods);
  void plan_factors();

  std::span<const ResizePair> pairs_;
  const IdentifyOptions& options_;
  Budget budget_;
  Verifier verifier_;
  std::vector<const Framework*> chosen_;
  Trials trials_;
  Queue queue_;
  /// Those of the chosen frameworks, the likeliest first.
  Methods methods_;
  /// `usual_methods`, whether chosen or not.
  Methods usual_;

  // Candidates point into these.
  std::deque<Reading> readings_;
  std::deque<std::vector<Scene>> scenes_;
  std::deque<Fit> further_fits_;
  std::deque<Method> further_methods_;

  /// The pairs that have taken the lead from the first.
  std::vector<const ResizePair*> later_leads_;
  std::vector<NamedMatch> named_;
};

}  // namespace halfpixel::diagnosis
