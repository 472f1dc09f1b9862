#include "onnx/audit/audit.hpp"

#include <algorithm>
#include <array>

#include "core/for_each.hpp"
#include "io/about.hpp"
#include "onnx/audit/findings.hpp"
#include "onnx/audit/inlining.hpp"
#include "onnx/audit/inputs.hpp"
#include "onnx/audit/repair.hpp"
#include "onnx/audit/rewrite.hpp"
#include "onnx/audit/tflite_nodes.hpp"
#include "onnx/tflite/operators.hpp"

namespace halfpixel {
namespace onnx::auditing {
namespace {

class Auditor {
 public:
  Auditor(const std::string& path, const AuditOptions& options)
      : runtimes_(io::about("--on", [&] { return runtimes_named(options.runtimes); })),
        options_(options),
        result_{.model = path} {
    for (const Runtime* runtime : runtimes_) result_.runtimes.emplace_back(runtime->name);
  }

  Audit run(const Destination& fix) && {
    const MappedFile file = map_model(result_.model);
    if (tflite::is_tflite(file.bytes()) || result_.model.ends_with(".tflite")) {
      about_model([&] { audit_tflite(file, fix); });
      return std::move(result_);
    }
    model_ = Model(result_.model, file);
    about_model([&] {
      given_ = match_inputs(model_, options_.from_shapes);
      Survey survey = survey_of(model_, given_);
      result_.notes = std::move(survey.notes);
      add_nodes(judge(survey.sites));
      note_old_export(survey.sites);
      const bool passes_inlined = result_.passes;
      const std::vector<std::string_view> refusers = refuse_functions();
      if (fix.path.empty()) return;
      if (!refusers.empty()) {
        inline_functions(model_.proto, unused_prefix(model_.proto));
        result_.notes.push_back(concat("The repaired model has its functions inlined, for ",
                                       join(refusers, " and "), "."));
        result_.passes = passes_inlined;
        survey = survey_of(model_, given_);
        if (survey.sites.size() != result_.nodes.size()) fail("its functions cannot be inlined");
      }
      repair(survey.sites);
    });
    if (!fix.path.empty()) {
      add_mark(model_.proto, "audit --fix");
      result_.written = model_.write(fix);
    }
    return std::move(result_);
  }

 private:
  void add_nodes(std::vector<Judged> all) {
    for (Judged& judged : all) {
      result_.nodes.push_back(std::move(judged.node));
      result_.passes = result_.passes && judged.passes;
      needs_repair_.push_back(judged.needs_repair);
    }
  }

  /// No node runs in a runtime that cannot load the model. Returns those runtimes.
  std::vector<std::string_view> refuse_functions() {
    std::vector<std::string_view> refusers;
    if (!calls_functions(model_.proto)) return refusers;
    for (std::size_t k = 0; k < runtimes_.size(); ++k) {
      if (!runtimes_[k]->lacks_functions) continue;
      refusers.push_back(runtimes_[k]->name);
      const std::string cause =
          concat(refusers.back(), " loads no model that calls functions of its own");
      if (result_.nodes.empty()) result_.notes.push_back(cause + ".");
      for (Audit::Node& node : result_.nodes) {
        Audit::Finding& finding = node.on[k];
        const std::string besides = finding.cause.empty() ? "" : "; inlined: " + finding.cause;
        finding = {.runtime = finding.runtime,
                   .verdict = Audit::Verdict::unsupported,
                   .profile = finding.profile,
                   .cause = cause + besides};
        result_.passes = false;
      }
    }
    return refusers;
  }

  void note_old_export(const std::vector<Site>& sites) {
    if (std::ranges::none_of(sites, [](const Site& site) {
          const Resizing& node = site.known;
          return node.surroundings.is_from_pytorch && node.opset < 11 &&
                 node.attributes.mode == "linear";
        })) {
      return;
    }
    result_.notes.emplace_back(
        "Before opset 11, a linear node is not what PyTorch computes. The verdicts and repairs "
        "follow the node; to keep PyTorch's result, export with opset 11 or later.");
  }

  void audit_tflite(const MappedFile& file, const Destination& fix) {
    if (!fix.path.empty()) fail("--fix repairs only ONNX models; convert this one first");
    if (!options_.from_shapes.empty()) {
      fail("--from-shape is only for ONNX models; here shapes that vary are judged over a sweep");
    }
    add_nodes(judge_tflite(file.bytes(), runtimes_, options_.threads));
    if (result_.nodes.empty()) return;
    result_.notes.emplace_back(
        "Each verdict is for the ONNX node, in NCHW, that stands for the TFLite operator.");
  }

  /// The model's own messages start with its path already.
  void about_model(const auto& work) const {
    const std::string start = concat(io::input_name(result_.model), ": ");
    try {
      work();
    } catch (const Error& error) {
      fail(std::string_view(error.what()).starts_with(start) ? "" : start, error.what());
    }
  }

  [[nodiscard]] std::vector<Judged> judge(const std::vector<Site>& sites) const {
    return judge_sites(sites, runtimes_, options_.threads);
  }

  [[nodiscard]] std::vector<Replacement> replacements(const std::vector<Site>& sites) const {
    std::vector<const Site*> wrong;
    for (std::size_t k = 0; k < sites.size(); ++k) {
      if (needs_repair_[k]) wrong.push_back(&sites[k]);
    }
    check_effort(wrong, "repair");
    std::vector<Replacement> all(sites.size());
    for_each_index(sites.size(), options_.threads, [&](std::size_t k) {
      if (needs_repair_[k]) all[k] = replacement_for(sites[k], runtimes_, concat(prefix_, k, "_"));
    });
    return all;
  }

  /// Whether some node would be wrong at another size than the given one.
  [[nodiscard]] bool is_wrong_elsewhere(const std::vector<Site>& sites,
                                        const std::vector<Replacement>& planned) const {
    const std::vector<Judged> judged = judge(sites);
    for (std::size_t k = 0; k < sites.size(); ++k) {
      const bool stays_wrong = planned[k].nodes.empty() && (!judged[k].passes || needs_repair_[k]);
      if (stays_wrong && sites[k].swept != result_.nodes[k].swept) return true;
    }
    return false;
  }

  void repair(std::vector<Site> sites) {
    prefix_ = unused_prefix(model_.proto);
    if (!given_.empty()) sites = survey_of(model_, {}).sites;
    std::vector<Replacement> planned = replacements(sites);
    if (!given_.empty() && is_wrong_elsewhere(sites, planned)) {
      result_.pinned = pin_inputs(model_, given_);
      sites = survey_of(model_, {}).sites;
      planned = replacements(sites);
    }

    std::vector<Edit> edits;
    for (std::size_t k = 0; k < sites.size(); ++k) {
      if (!needs_repair_[k]) continue;
      Audit::Repair& repair = result_.nodes[k].fix.emplace(planned[k].repair);
      if (!planned[k].nodes.empty()) {
        edits.push_back({sites[k].path, std::move(planned[k].nodes)});
      } else if (!sites[k].swept.empty() && given_.empty()) {
        repair.explanation += "; with --from-shape it is repaired for one size";
      }
    }
    if (edits.empty()) return;
    apply_edits(model_.proto, std::move(edits), prefix_);
    // A repair changes the surroundings of the nodes after it, so only the whole can pass.
    result_.passes = std::ranges::all_of(judge(survey_of(model_, given_).sites), &Judged::passes);
  }

  Runtimes runtimes_;
  const AuditOptions& options_;
  Model model_;
  shapes::InputShapes given_;
  std::vector<bool> needs_repair_;
  std::string prefix_;
  Audit result_;
};

}  // namespace
}  // namespace onnx::auditing

Audit onnx::audit_to(const std::string& path, const AuditOptions& options, const Destination& fix) {
  return auditing::Auditor(path, options).run(fix);
}

std::vector<std::string_view> onnx::audited_runtimes() {
  std::vector<std::string_view> names;
  for (const auditing::Runtime& runtime : auditing::all_runtimes()) names.push_back(runtime.name);
  return names;
}

Audit audit(const std::string& model, const AuditOptions& options) {
  return onnx::audit_to(model, options, onnx::sparing_originals(options.fix, options.overwrite));
}

std::string_view name_of(Audit::Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"identical", "rounding", "unsupported",
                                                  "different"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Audit::Repair::Kind kind) {
  constexpr std::array<std::string_view, 3> names{"attributes", "subgraph", "failed"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace halfpixel
