#include "onnx/audit/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/translate/agreement.hpp"
#include "core/for_each.hpp"
#include "core/text.hpp"
#include "onnx/audit/cause.hpp"

namespace halfpixel::onnx::auditing {
namespace {

/// In lengths, as `lengths_of` counts them. A call costs as much as `call_lengths` besides.
constexpr double most_lengths = 1 << 24;
constexpr double call_lengths = 1000;

diagnosis::SizeChange change_of(const Resizing& call) {
  const Numbers output = call.output();
  Shape from;
  Shape to;
  for (std::size_t axis = 0; axis < output.size(); ++axis) {
    if (!call.is_spatial(axis) && (!from.empty() || axis + 1 < output.size())) continue;
    from.push_back(static_cast<std::int64_t>(call.input[axis]));
    to.push_back(static_cast<std::int64_t>(output[axis]));
  }
  return {{from.back(), from.front()}, {to.back(), to.front()}};
}

/// One runtime's outcomes over a site's samples.
struct Tally {
  void add(Outcome outcome, const Resizing& call) {
    agrees.emplace_back(change_of(call), outcome.is_right());
    // A length of 1 is often a case of its own, so it serves only where nothing else differs.
    const auto [from, to] = agrees.back().first;
    const bool is_usual = std::min({from.width, from.height, to.width, to.height}) > 1;
    const std::tuple rank(outcome.finding.verdict, is_usual || outcome.is_right(),
                          outcome.finding.max_abs.value_or(-1));
    if (at != nullptr && rank <= worst_rank) return;
    worst = std::move(outcome);
    worst_rank = rank;
    at = &call;
  }

  Audit::Finding finding() && {
    if (!worst.is_right() && worst.recipe) worst.finding.cause = cause_of(Judge(*at), worst);
    if (!worst.is_right()) worst.finding.agrees = diagnosis::agreement(agrees);
    return std::move(worst.finding);
  }

  Outcome worst;
  std::tuple<Audit::Verdict, bool, double> worst_rank;
  const Resizing* at = nullptr;
  std::vector<std::pair<diagnosis::SizeChange, bool>> agrees;
};

/// Fills in what depends only on the samples. Leaves out those that the reference refuses.
Judged judge_samples(const Site& site, const Runtimes& runtimes) {
  Judged judged;
  std::string flaw = site.flaw;
  std::vector<Tally> tallies(runtimes.size());
  for (const Resizing& call : site.samples) {
    try {
      const Judge judge(call);
      if (judged.node.reference.empty()) judged.node.reference = judge.reference().recipe().profile;
      for (std::size_t k = 0; k < runtimes.size(); ++k) {
        Outcome outcome = judge.on(*runtimes[k], call);
        judged.passes = judged.passes && outcome.is_right();
        judged.needs_repair = judged.needs_repair || !needs_no_repair(outcome, site);
        tallies[k].add(std::move(outcome), call);
      }
    } catch (const Error& error) {
      flaw = error.what();
    }
  }
  for (std::size_t k = 0; k < runtimes.size(); ++k) {
    if (tallies[k].at != nullptr) {
      judged.node.on.push_back(std::move(tallies[k]).finding());
      continue;
    }
    judged.node.on.push_back({.runtime = std::string(runtimes[k]->name),
                              .verdict = Audit::Verdict::unsupported,
                              .cause = "there is no reference: " + flaw});
    judged.passes = false;
    judged.needs_repair = true;
  }
  return judged;
}

void describe(const Site& site, Audit::Node& node) {
  node.name = site.name;
  node.op = site.op;
  node.within = site.within;
  node.swept = site.swept;
  node.dtype = site.known.dtype;
  node.from_shape = shape_from(site.known.input);
  node.shape = shape_from(site.known.output());
  try {
    if (site.flaw.empty()) node.profile = profile_of(site.known, "onnxruntime");
  } catch (const Error&) {
    node.profile.clear();
  }
}

}  // namespace

bool needs_no_repair(const Outcome& outcome, const Site& site) {
  const DType dtype = site.known.dtype;
  const bool is_promised = site.swept.empty() && is_float(dtype) && dtype != DType::float16;
  return outcome.is_right() &&
         (!is_promised ||
          std::max(outcome.weights_error, outcome.finding.max_abs.value_or(0)) <= repaired_error);
}

void check_effort(const std::vector<const Site*>& sites, std::string_view task) {
  double lengths = 0;
  for (const Site* site : sites) {
    for (const Resizing& call : site->samples) lengths += lengths_of(call) + call_lengths;
  }
  if (lengths > most_lengths) {
    fail("is too large to ", task, ": it has too many resizes, or too long ones");
  }
}

std::vector<Judged> judge_sites(const std::vector<Site>& sites, const Runtimes& runtimes,
                                int threads) {
  // Models repeat their blocks.
  std::map<std::pair<std::vector<Resizing>, std::string>, std::size_t> positions;
  std::vector<const Site*> distinct;
  std::vector<std::size_t> position_of;
  for (const Site& site : sites) {
    const auto [entry, is_new] =
        positions.try_emplace({site.samples, site.flaw + site.swept}, distinct.size());
    position_of.push_back(entry->second);
    if (is_new) distinct.push_back(&site);
  }
  check_effort(distinct, "audit");
  std::vector<Judged> results(distinct.size());
  for_each_index(distinct.size(), threads,
                 [&](std::size_t k) { results[k] = judge_samples(*distinct[k], runtimes); });
  std::vector<Judged> all;
  for (std::size_t k = 0; k < sites.size(); ++k) {
    describe(sites[k], all.emplace_back(results[position_of[k]]).node);
  }
  return all;
}

}  // namespace halfpixel::onnx::auditing
