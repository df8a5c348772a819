#include "csrc/methods/plan/plan.h"

#include <algorithm>
#include <numeric>

#include "csrc/base/text.h"
#include "csrc/compile/satisfiability.h"
#include "csrc/model/simplify.h"

namespace cmrf {
namespace {

using kernels::kFree;

// Each part costs some launches in every call, so components past this many share the last part.
constexpr int kMaxParts = 16;

// The first try at circuits gets this share of the full limit, and some more for each literal.
constexpr int64_t kQuickShare = 1000;
constexpr int64_t kLiteralShare = 4'000'000;

// The search for a proof, after a call has failed, gets this share.
constexpr int64_t kProofShare = 30;

CompileLimits quick_limits(const Subformula& piece, const Ragged& all_clauses) {
  CompileLimits limits = default_compile_limits();
  const int64_t literals = std::ssize(piece.clauses.items);
  limits.work = std::min(moderate_work(),
                         limits.work / kQuickShare * literals / std::ssize(all_clauses.items) +
                             limits.work / kLiteralShare * literals);
  return limits;
}

}  // namespace

Plan::Plan(const HardFormula& formula, Circuits circuits, const Poll& poll)
    : first_hidden_(formula.first_hidden), circuits_(circuits) {
  // With hidden variables, no method but the given circuit can run, so the clauses that restate it
  // are not worth preparing.
  const bool has_circuit = formula.circuit != nullptr && circuits == Circuits::kCompile;
  const Ragged none;
  std::optional<Propagated> propagated =
      propagate_units(formula.num_columns,
                      has_circuit && first_hidden_ < formula.num_columns ? none : formula.clauses);
  if (!propagated) {
    throw_unsatisfiable();
  }
  forced_ = std::move(propagated->forced);
  clauses_ = std::move(propagated->clauses);

  if (has_circuit) {
    Subformula whole{std::vector<int32_t>(formula.num_columns), clauses_};
    std::iota(whole.columns.begin(), whole.columns.end(), 0);
    parts_.emplace_back(std::move(whole), first_hidden_, *formula.circuit);
  } else {
    Labels labels = label_components(formula.num_columns, clauses_);
    for (int column = 0; column < first_hidden_; ++column) {
      if (labels.of_variable[column] < 0) {
        loose_columns_.push_back(column);
      }
    }
    plan_parts(std::move(labels), poll);
  }
  loose_ = Part(loose_columns_, {});
}

// Components that compile quickly form one part. Each of the others finds its own method.
void Plan::plan_parts(Labels labels, const Poll& poll) {
  const std::vector<Subformula> components = split(clauses_, labels);
  std::vector<std::optional<Circuit>> compiled(components.size());
  std::vector<int> part_of(components.size());
  std::array<int64_t, kMaxParts> failed_work{};
  int uncompiled = 0;
  for (size_t c = 0; c < components.size(); ++c) {
    if (circuits_ == Circuits::kCompile) {
      const CompileLimits limits = quick_limits(components[c], clauses_);
      compiled[c] = try_compile(components[c], first_hidden_, limits, poll);
      if (!compiled[c]) {
        part_of[c] = std::min(++uncompiled, kMaxParts - 1);
        failed_work[part_of[c]] = limits.work;
      }
    }
  }
  labels.count = std::min(uncompiled + 1, kMaxParts);
  for (int& label : labels.of_variable) {
    label = label < 0 ? label : part_of[label];
  }
  std::vector<Subformula> pieces = split(clauses_, labels);

  Conjunction conjunction;
  for (size_t c = 0; c < components.size(); ++c) {
    if (const std::optional<Circuit>& circuit = compiled[c]) {
      std::vector<int32_t> names = components[c].columns;
      for (int32_t& name : names) {
        name = static_cast<int32_t>(std::ranges::lower_bound(pieces[0].columns, name) -
                                    pieces[0].columns.begin());
      }
      conjunction.add(*circuit, names);
    }
  }
  if (!pieces[0].columns.empty()) {
    parts_.emplace_back(std::move(pieces[0]), first_hidden_,
                        circuits_ == Circuits::kCompile
                            ? std::optional(std::move(conjunction).finish())
                            : std::nullopt);
  }
  for (size_t p = 1; p < pieces.size(); ++p) {
    parts_.emplace_back(std::move(pieces[p]), first_hidden_, std::nullopt, failed_work[p]);
  }
}

Ragged Plan::shown_clauses() const {
  Ragged clauses;
  for (int column = 0; column < first_hidden_; ++column) {
    if (forced_[column] != kFree) {
      clauses.push_back(
          std::array{forced_[column] == 1 ? positive(column) : negated(positive(column))});
    }
  }
  for (const PartPlan& part : parts_) {
    if (!part.has_hidden()) {
      append_in_columns(part.piece(), clauses);
    }
  }
  return clauses;
}

bool Plan::refutes(std::span<const Literal> pinned, const Poll& poll) const {
  return solve(num_columns(), clauses_, pinned, default_compile_limits().work / kProofShare,
               poll) == Satisfiability::kUnsatisfiable;
}

int64_t Plan::num_fixed() const {
  const auto is_forced = [&](int column) { return forced_[column] != kFree; };
  return std::ranges::count_if(loose_columns_, is_forced);
}

std::string Plan::describe(const Poll& poll) const {
  std::string text = concat(num_fixed(), " variables fixed by unit clauses\n", num_unconstrained(),
                            " variables in no clause: drawn independently");
  for (const PartPlan& part : parts_) {
    const Subformula& piece = part.piece();
    // The clauses that restate a given circuit are not planned, and its hidden variables are its
    // nodes.
    const bool is_only_a_circuit = piece.clauses.size() == 0;
    text += is_only_a_circuit ? concat("\n", first_hidden_, " variables in a given ")
                              : concat("\n", piece.columns.size(), " variables in ",
                                       piece.clauses.size(), " clauses: ");
    const Effort effort = part.needs_circuit(poll) ? Effort::kFull : Effort::kPlanned;
    if (const LevelledCircuit* circuit = part.compiled(effort, poll)) {
      text += concat(
          "circuit of ", circuit->num_nodes(), " nodes and ", circuit->num_edges(), " edges",
          part.has_hidden() ? "" : ", or prs or cftp where a call's logits make them cheaper");
    } else if (part.has_hidden()) {
      text += "no exact method: hidden variables need a circuit, and it is too large";
    } else {
      text += "no small circuit; prs, cftp or a relaxation, as each call's logits allow";
    }
  }
  return text;
}

DevicePlan::DevicePlan(const Plan& plan, Uploader upload)
    : plan_(plan), upload_(std::move(upload)) {
  view_.forced = upload_(plan.forced_);
  view_.loose = plan.loose_.view(upload_);
  for (const PartPlan& part : plan.parts_) {
    view_.parts.push_back(
        {part.part().view(upload_), &part, plan.circuits_ == Plan::Circuits::kCompile, upload_});
  }
}

const kernels::CircuitView& DevicePlan::loose_circuit() const {
  return loose_circuit_view_.get([&] {
    return loose_circuit_.get([&] { return LevelledCircuit(plan_.loose_columns_); }).view(upload_);
  });
}

}  // namespace cmrf
