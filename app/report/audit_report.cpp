#include "report/audit_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "json/audit.hpp"

namespace halfpixel::report {
namespace {

bool is_wrong(const Audit::Finding& finding) { return finding.verdict > Audit::Verdict::rounding; }

std::string lengths_text(const Shape& shape) {
  std::vector<std::string> lengths;
  for (const std::int64_t length : shape) lengths.push_back(length < 0 ? "?" : to_text(length));
  return lengths.empty() ? "?" : join(lengths, "x");
}

std::string change_text(const Shape& from, const Shape& to) {
  return concat(lengths_text(from), " to ", lengths_text(to));
}

std::string full_name(const Audit::Node& node) {
  std::vector<std::string> parts = node.within;
  if (parts.size() > 3) parts = {parts.front(), "...", parts.back()};
  parts.push_back(node.name);
  return join(parts, " > ");
}

std::string cause_text(const Audit::Node& node, const Audit::Finding& finding) {
  if (node.swept.empty() || !is_wrong(finding) || finding.from_shape.empty()) return finding.cause;
  return concat("at ", change_text(finding.from_shape, finding.shape), ": ", finding.cause,
                finding.agrees.empty() ? "" : concat(" (right ", join(finding.agrees, "; "), ")"));
}

Table node_table(const Audit::Node& node) {
  Table table{.title = concat(full_name(node), ": ", node.op, " of ", node.dtype, " ",
                              change_text(node.from_shape, node.shape)),
              .columns = {{"node"},
                          {"profile"},
                          {"reference"},
                          {"runtime", "runtime"},
                          {"verdict", "verdict"},
                          {"max_abs", "error"},
                          {"cause", "cause"}}};
  for (const Audit::Finding& finding : node.on) {
    table.rows.push_back(
        {full_name(node), node.profile, node.reference, finding.runtime, name_of(finding.verdict),
         finding.max_abs ? Cell(*finding.max_abs, 2) : Cell(), cause_text(node, finding)});
  }
  if (!node.profile.empty()) table.notes.push_back("Profile: " + node.profile);
  if (!node.reference.empty() && node.reference != node.profile) {
    table.notes.push_back("Reference: " + node.reference);
  }
  if (!node.swept.empty())
    table.notes.push_back(concat("Judged over a sweep of ", node.swept, "."));
  if (node.fix) {
    const bool failed = node.fix->kind == Audit::Repair::Kind::failed;
    table.notes.push_back((failed ? "Not repaired: " : "Repaired with ") + node.fix->explanation);
  }
  return table;
}

std::string resizes_text(std::int64_t count) {
  return counted(static_cast<double>(count), "resize");
}

std::string verdicts_text(const Audit& audit) {
  if (audit.nodes.empty()) return "The model has no Resize or Upsample node.";
  std::vector<std::string> wrong;
  std::vector<std::string> right;
  for (std::size_t k = 0; k < audit.runtimes.size(); ++k) {
    const auto count = std::ranges::count_if(
        audit.nodes, [&](const Audit::Node& node) { return is_wrong(node.on[k]); });
    if (count == 0) right.push_back(audit.runtimes[k]);
    if (count > 0) wrong.push_back(concat(count, " in ", audit.runtimes[k]));
  }
  const std::string all = resizes_text(std::ssize(audit.nodes));
  if (wrong.empty()) return concat("Right in ", join(right, ", "), ": ", all, ".");
  return concat("Wrong or refused, of ", all, ": ", join(wrong, ", "),
                right.empty() ? "" : "; none in " + join(right, ", "), ".");
}

std::string repairs_text(const Audit& audit) {
  const auto repaired = std::ranges::count_if(audit.nodes, [](const Audit::Node& node) {
    return node.fix && node.fix->kind != Audit::Repair::Kind::failed;
  });
  return concat("Wrote ", join(audit.written, " and "), " with ", resizes_text(repaired),
                " repaired; ", audit.passes ? "none remains" : "some remain", " wrong.");
}

}  // namespace

Document audit_document(const Audit& audit) {
  Document document{.title = "The resizes of " + audit.model,
                    .finding = verdicts_text(audit),
                    .notes = audit.notes,
                    .json = json::to_json(audit).dump(2)};
  for (const Audit::Node& node : audit.nodes) document.tables.push_back(node_table(node));
  if (!audit.nodes.empty()) {
    document.footnotes = {
        "The error is the largest on noise: from 0 to 1 for floats, and over the range of an "
        "integer type."};
  }
  if (!audit.written.empty()) document.finding += " " + repairs_text(audit);
  for (const auto& [name, shape] : audit.pinned) {
    document.notes.push_back(concat("The repaired model's input '", name, "' is pinned to ",
                                    lengths_text(shape), ": it would be wrong at other sizes."));
  }
  if (audit.written.empty() && std::ranges::any_of(audit.nodes, [](const Audit::Node& node) {
        return !node.swept.empty();
      })) {
    document.notes.emplace_back("--from-shape judges a model whose input varies at one size.");
  }
  return document;
}

}  // namespace halfpixel::report
