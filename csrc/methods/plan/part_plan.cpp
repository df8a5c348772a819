#include "csrc/methods/plan/part_plan.h"

#include <cmrf/errors.h>

#include <algorithm>

#include "csrc/methods/sampler.h"
#include "kernels/cpu/cpu_backend.h"

namespace cmrf {
namespace {

constexpr int kTrialBudget = 256;
constexpr int64_t kModerateShare = 30;  // of the compiler's limit

}  // namespace

void throw_unsatisfiable() { throw UnsatisfiableError("cmrf: the constraints are unsatisfiable"); }

int64_t moderate_work() { return default_compile_limits().work / kModerateShare; }

std::optional<Circuit> try_compile(const Subformula& piece, int first_hidden,
                                   const CompileLimits& limits, const Poll& poll) {
  std::vector<bool> hidden;
  if (piece.columns.back() >= first_hidden) {
    for (const int column : piece.columns) {
      hidden.push_back(column >= first_hidden);
    }
  }
  CompileResult result =
      compile_circuit(static_cast<int>(piece.columns.size()), piece.clauses, hidden, limits, poll);
  if (result.status == CompileStatus::kUnsatisfiable) {
    throw_unsatisfiable();
  }
  return result.status == CompileStatus::kDone ? std::optional(std::move(result.circuit))
                                               : std::nullopt;
}

PartPlan::PartPlan(Subformula piece, int first_hidden, const std::optional<Circuit>& circuit,
                   int64_t failed_work)
    : piece_(std::move(piece)),
      first_hidden_(first_hidden),
      is_past_moderate_(failed_work >= moderate_work()),
      part_(piece_.columns, piece_.clauses),
      ready_(levelled(circuit)) {}

bool PartPlan::needs_circuit(const Poll& poll) const {
  return ready_ || has_hidden() ||
         needs_circuit_.get([&] { return !samples_without_circuit(poll); });
}

const LevelledCircuit* PartPlan::compiled(Effort effort, const Poll& poll) const {
  if (ready_ || effort == Effort::kPlanned) {
    return ready_.get();
  }
  const CompileLimits full = default_compile_limits();
  const auto within = [&](int64_t work) {
    return levelled(try_compile(piece_, first_hidden_, {work, full.bytes}, poll));
  };
  const auto& moderate =
      moderate_.get([&] { return is_past_moderate_ ? nullptr : within(moderate_work()); });
  return (moderate || effort == Effort::kModerate ? moderate
                                                  : full_.get([&] { return within(full.work); }))
      .get();
}

const LevelledCircuit* PartPlan::circuit(Effort effort, const Poll& poll) const {
  if (effort == Effort::kPlanned && is_past_moderate_) {  // The trial could change nothing.
    return nullptr;
  }
  const Effort more = effort == Effort::kPlanned ? Effort::kModerate : Effort::kFull;
  return compiled(effort != Effort::kFull && needs_circuit(poll) ? more : effort, poll);
}

std::unique_ptr<LevelledCircuit> PartPlan::levelled(const std::optional<Circuit>& circuit) const {
  const std::span shown(piece_.columns.begin(),
                        std::ranges::lower_bound(piece_.columns, first_hidden_));
  return circuit ? std::make_unique<LevelledCircuit>(shown, *circuit) : nullptr;
}

// A trial at zero logits with a fixed key, so the outcome is a property of the formula.
bool PartPlan::samples_without_circuit(const Poll& poll) const {
  const auto num_vars = static_cast<int>(piece_.columns.size());
  methods::FormulaView formula;
  kernels::PartView view = part_.view(Uploader());
  std::vector<int32_t> columns(num_vars);
  for (int index = 0; index < num_vars; ++index) {
    columns[view.in_column_order(index)] = index;
  }
  view.column = columns.data();
  formula.parts.push_back({view});
  const std::vector<float> logits(num_vars);

  kernels::CpuBackend backend;
  backend.poll = poll;
  try {
    methods::sample(backend, {formula, {{logits.data()}, num_vars}, {.samples = 1}},
                    {&methods::kAuto, kTrialBudget}, [](const kernels::Bits&) {});
    return true;
  } catch (const methods::RowFailure&) {
    return false;
  }
}

}  // namespace cmrf
