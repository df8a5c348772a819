#include "csrc/circuit/compiler.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "csrc/circuit/budget.h"
#include "csrc/circuit/hopeless.h"
#include "csrc/circuit/portfolio.h"
#include "csrc/circuit/preprocessor.h"
#include "csrc/circuit/schedule.h"
#include "csrc/circuit/sharing.h"
#include "csrc/circuit/sweep.h"

namespace cmrf {
namespace dnnf {
namespace {

// Allowances do not depend on the caller's limit, so a higher limit never changes the circuit.
constexpr int64_t kSimplifyWorkPerLiteral = 100;
constexpr int64_t kDecomposeWorkPerLiteral = 2000;
constexpr int64_t kQuickSearchWork = 600'000'000;
constexpr int64_t kThoroughStepWork = 500'000'000;

// With this many literals for each flag of its schedule, a formula is too long for the search.
// The search also has to carry hidden variables, which are almost free to the sweep.
constexpr int64_t kLongFormula = 200;
constexpr int64_t kLongMostlyHiddenFormula = 25;
// The search halves a chain this narrow in near-linear time, which gives a far shallower circuit.
constexpr int32_t kChainFlags = Schedule::kNumFixedFlags + 1;
constexpr int64_t kEarlyStatesPerLiteral = 32;
// Greedy elimination overrates the width of a strip, which may thus look hopeless with this few.
constexpr int64_t kNarrowFlags = 26;
constexpr int64_t kLateFlags = 4096;
constexpr int64_t kMaxStates = 16'000'000;

// Comes before all else: on a long formula, even preprocessing takes longer than the sweep.
std::optional<Verdict> sweep_if_long(const Ragged& clauses, const std::vector<bool>& hidden,
                                     int64_t max_bytes, Budget& budget) {
  const int64_t literals = std::ssize(clauses.items);
  const bool mostly_hidden = 2 * std::ranges::count(hidden, true) > std::ssize(hidden);
  const int64_t max_flags = literals / (mostly_hidden ? kLongMostlyHiddenFormula : kLongFormula);
  if (max_flags <= kChainFlags) {
    return std::nullopt;
  }
  const std::optional<Schedule> schedule = find_schedule(clauses, hidden, max_flags, budget);
  if (!schedule || schedule->num_flags <= kChainFlags) {
    return std::nullopt;
  }
  const int64_t max_states = std::min(kEarlyStatesPerLiteral * literals, kMaxStates);
  return sweep(*schedule, hidden, max_states, max_bytes, budget);
}

std::optional<Verdict> sweep_within(int64_t max_flags, const Ragged& clauses,
                                    const std::vector<bool>& hidden, int64_t max_bytes,
                                    Budget& budget) {
  const std::optional<Schedule> schedule = find_schedule(clauses, hidden, max_flags, budget);
  return schedule ? sweep(*schedule, hidden, kMaxStates, max_bytes, budget) : std::nullopt;
}

Verdict with_shared_literals(Verdict verdict, int num_vars, Budget& budget) {
  if (verdict.satisfiable) {
    verdict.circuit = share_literals(verdict.circuit, num_vars, budget);
  }
  return verdict;
}

// Most formulas compile in less time than thorough preprocessing would take, so that comes second.
Verdict compile(const Ragged& clauses, const std::vector<bool>& hidden, int64_t max_bytes,
                Budget& budget) {
  if (std::optional<Verdict> verdict = sweep_if_long(clauses, hidden, max_bytes, budget)) {
    return std::move(*verdict);
  }
  const int num_vars = static_cast<int>(hidden.size());
  Preprocessor formula(clauses, hidden, budget);
  if (looks_hopeless(formula.clauses(), hidden, budget)) {
    if (std::optional<Verdict> verdict =
            sweep_within(kNarrowFlags, formula.clauses(), hidden, max_bytes, budget)) {
      return std::move(*verdict);
    }
    throw OutOfBudget{};
  }
  const int64_t size = std::ssize(hidden) + std::ssize(clauses.items);
  const int64_t decompose_work = kDecomposeWorkPerLiteral * size;
  formula.simplify(kSimplifyWorkPerLiteral * size);
  std::optional<Portfolio> portfolio(std::in_place, formula.problem(), decompose_work, budget);
  if (std::optional<Verdict> verdict = portfolio->run(kQuickSearchWork, max_bytes)) {
    portfolio.reset();
    return with_shared_literals(std::move(*verdict), num_vars, budget);
  }
  if (std::optional<Verdict> verdict =
          sweep_within(kLateFlags, clauses, hidden, max_bytes - portfolio->bytes(), budget)) {
    return std::move(*verdict);
  }
  const size_t literals_before = formula.clauses().items.size();
  formula.simplify_by_solving(kThoroughStepWork);
  // Starting over is worth it once a tenth of the formula is gone.
  if (10 * formula.clauses().items.size() < 9 * literals_before) {
    portfolio.emplace(formula.problem(), std::max(kThoroughStepWork, decompose_work), budget);
  }
  Verdict verdict = portfolio->finish(max_bytes);
  portfolio.reset();
  return with_shared_literals(std::move(verdict), num_vars, budget);
}

}  // namespace
}  // namespace dnnf

CompileLimits default_compile_limits() { return {.work = 25'000'000'000, .bytes = 2'800'000'000}; }

CompileResult compile_circuit(int num_vars, const Ragged& clauses, const std::vector<bool>& hidden,
                              const CompileLimits& limits, const std::function<void()>& poll) {
  dnnf::Budget budget(limits.work, poll);
  try {
    dnnf::Verdict verdict = dnnf::compile(
        clauses, hidden.empty() ? std::vector<bool>(num_vars) : hidden, limits.bytes, budget);
    if (!verdict.satisfiable) {
      return {CompileStatus::kUnsatisfiable, {}, budget.spent()};
    }
    return {CompileStatus::kDone, std::move(verdict.circuit), budget.spent()};
  } catch (const dnnf::OutOfBudget&) {
    return {CompileStatus::kOutOfBudget, {}, budget.spent()};
  }
}

}  // namespace cmrf
