#include "csrc/circuit/compiler.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "csrc/circuit/budget.h"
#include "csrc/circuit/hopeless.h"
#include "csrc/circuit/portfolio.h"
#include "csrc/circuit/preprocessor.h"
#include "csrc/circuit/sharing.h"

namespace cmrf {
namespace dnnf {
namespace {

// Allowances do not depend on the caller's limit, so a higher limit never changes the circuit.
constexpr int64_t kSimplifyWorkPerLiteral = 100;
constexpr int64_t kDecomposeWorkPerLiteral = 2000;
constexpr int64_t kQuickSearchWork = 600'000'000;
constexpr int64_t kThoroughStepWork = 500'000'000;

// Most formulas compile in less time than thorough preprocessing would take, so that comes second.
Verdict compile(const Ragged& clauses, const std::vector<bool>& hidden, int64_t max_bytes,
                Budget& budget) {
  Preprocessor formula(clauses, hidden, budget);
  if (looks_hopeless(formula.clauses(), hidden, budget)) {
    throw OutOfBudget{};
  }
  const int64_t size = std::ssize(hidden) + std::ssize(clauses.items);
  const int64_t decompose_work = kDecomposeWorkPerLiteral * size;
  formula.simplify(kSimplifyWorkPerLiteral * size);
  std::optional<Portfolio> portfolio(std::in_place, formula.problem(), decompose_work, budget);
  if (std::optional<Verdict> verdict = portfolio->run(kQuickSearchWork, max_bytes)) {
    return std::move(*verdict);
  }
  const size_t literals_before = formula.clauses().items.size();
  formula.simplify_by_solving(kThoroughStepWork);
  // Starting over is worth it once a tenth of the formula is gone.
  if (10 * formula.clauses().items.size() < 9 * literals_before) {
    portfolio.emplace(formula.problem(), std::max(kThoroughStepWork, decompose_work), budget);
  }
  return portfolio->run(kUnlimited, max_bytes).value();
}

}  // namespace
}  // namespace dnnf

CompileLimits default_compile_limits() { return {.work = 25'000'000'000, .bytes = 2'800'000'000}; }

CompileResult compile_circuit(int num_vars, const Ragged& clauses, const std::vector<bool>& hidden,
                              const CompileLimits& limits, const std::function<void()>& poll) {
  dnnf::Budget budget(limits.work, poll);
  try {
    const dnnf::Verdict verdict = dnnf::compile(
        clauses, hidden.empty() ? std::vector<bool>(num_vars) : hidden, limits.bytes, budget);
    if (!verdict.satisfiable) {
      return {CompileStatus::kUnsatisfiable, {}, budget.spent()};
    }
    Circuit circuit = dnnf::share_literals(verdict.circuit, num_vars, budget);
    return {CompileStatus::kDone, std::move(circuit), budget.spent()};
  } catch (const dnnf::OutOfBudget&) {
    return {CompileStatus::kOutOfBudget, {}, budget.spent()};
  }
}

}  // namespace cmrf
