#include "csrc/compile/compiler.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "csrc/compile/budget.h"
#include "csrc/compile/hopeless.h"
#include "csrc/compile/portfolio.h"
#include "csrc/compile/preprocessor.h"
#include "csrc/compile/scan.h"
#include "csrc/compile/schedule.h"
#include "csrc/compile/sharing.h"

namespace cmrf {
namespace dnnf {
namespace {

// Allowances do not depend on the caller's limit, so a higher limit never changes the circuit.
constexpr int64_t kSimplifyWorkPerLiteral = 100;
constexpr int64_t kDecomposeWorkPerLiteral = 2000;
constexpr int64_t kBriefSearchWorkPerLiteral = 1500;
constexpr int64_t kQuickSearchWork = 600'000'000;
constexpr int64_t kLongSearchWork = 5'000'000'000;
constexpr int64_t kThoroughStepWork = 500'000'000;

// With this many literals for each flag of its schedule, a formula is long. The search also has to
// carry hidden variables, which are almost free to the scan.
constexpr int64_t kLong = 200;
constexpr int64_t kLongWithManyHidden = 25;
// The search halves a chain this narrow in near-linear time, which gives a far shallower circuit.
constexpr int32_t kChainFlags = Schedule::kNumFixedFlags + 1;
// Greedy elimination overrates the width of a strip, which may thus look hopeless with this few.
constexpr int64_t kStripFlags = 26;
constexpr int64_t kMaxFlags = 4096;

// The search tends to give smaller and shallower circuits, so the scan may grow only as the search
// keeps failing.
constexpr int64_t kFirstStatesPerLiteral = 32;
constexpr int64_t kQuickStates = 1'000'000;
constexpr int64_t kMaxStates = 16'000'000;

// The stages of a compilation, from the cheapest on.
class Compiler {
 public:
  Compiler(const Ragged& clauses, const std::vector<bool>& hidden, int64_t max_bytes,
           Budget& budget)
      : clauses_(clauses), hidden_(hidden), max_bytes_(max_bytes), budget_(budget) {}

  Verdict run() {
    // On a long counter, even preprocessing takes longer than the scan.
    if (4 * std::ranges::count(hidden_, true) > std::ssize(hidden_)) {
      if (std::optional<Verdict> verdict = scan_if_long(kLongWithManyHidden)) {
        return std::move(*verdict);
      }
    }
    Preprocessor formula(clauses_, hidden_, budget_);
    std::optional<Verdict> verdict = looks_hopeless(formula.clauses(), hidden_, budget_)
                                         ? scan_within(kStripFlags, kMaxStates)
                                         : simplify_and_compile(formula);
    if (!verdict) {
      throw OutOfBudget{};
    }
    return std::move(*verdict);
  }

 private:
  // Most formulas compile in less time than thorough preprocessing would take, so that comes
  // second.
  std::optional<Verdict> simplify_and_compile(Preprocessor& formula) {
    const int64_t size = std::ssize(hidden_) + std::ssize(clauses_.items);
    const int64_t decompose_work = kDecomposeWorkPerLiteral * size;
    formula.simplify(kSimplifyWorkPerLiteral * size);
    portfolio_ = std::make_unique<Portfolio>(formula.problem(), decompose_work, budget_);
    std::optional<Verdict> verdict =
        search(std::min(kBriefSearchWorkPerLiteral * size, kQuickSearchWork));
    verdict = verdict ? std::move(verdict) : scan_if_long(kLong);
    verdict = verdict ? std::move(verdict) : search_then_scan(kQuickSearchWork, kQuickStates);
    if (verdict) {
      return verdict;
    }
    const size_t literals_before = formula.clauses().items.size();
    formula.simplify_by_solving(kThoroughStepWork);
    // Starting over is worth it once a tenth of the formula is gone.
    if (10 * formula.clauses().items.size() < 9 * literals_before) {
      portfolio_ = std::make_unique<Portfolio>(
          formula.problem(), std::max(kThoroughStepWork, decompose_work), budget_);
    }
    verdict = search_then_scan(kLongSearchWork, kMaxStates);
    return verdict ? std::move(verdict) : search(kUnlimited);
  }

  std::optional<Verdict> search_then_scan(int64_t work, int64_t max_states) {
    std::optional<Verdict> verdict = search(work);
    return verdict ? std::move(verdict) : scan_within(kMaxFlags, max_states);
  }

  std::optional<Verdict> search(int64_t work) {
    std::optional<Verdict> verdict = portfolio_->run(work, max_bytes_);
    if (verdict && verdict->satisfiable) {
      portfolio_.reset();  // Makes room for the copy.
      verdict->circuit =
          share_literals(verdict->circuit, static_cast<int>(hidden_.size()), budget_);
    }
    return verdict;
  }

  std::optional<Verdict> scan_within(int64_t max_flags, int64_t max_states) {
    const std::optional<Schedule> schedule = find_schedule(clauses_, hidden_, max_flags, budget_);
    const int64_t bytes = max_bytes_ - (portfolio_ ? portfolio_->bytes() : 0);
    return schedule ? scan(*schedule, hidden_, max_states, bytes, budget_) : std::nullopt;
  }

  std::optional<Verdict> scan_if_long(int64_t literals_per_flag) {
    const int64_t literals = std::ssize(clauses_.items);
    const int64_t max_flags = literals / literals_per_flag;
    if (max_flags <= kChainFlags) {
      return std::nullopt;
    }
    const std::optional<Schedule> schedule = find_schedule(clauses_, hidden_, max_flags, budget_);
    if (!schedule || schedule->num_flags <= kChainFlags) {
      return std::nullopt;
    }
    const int64_t max_states = std::min(kFirstStatesPerLiteral * literals, kMaxStates);
    return scan(*schedule, hidden_, max_states, max_bytes_, budget_);
  }

  const Ragged& clauses_;
  const std::vector<bool>& hidden_;
  int64_t max_bytes_;
  Budget& budget_;
  std::unique_ptr<Portfolio> portfolio_;
};

}  // namespace
}  // namespace dnnf

CompileLimits default_compile_limits() { return {.work = 25'000'000'000, .bytes = 2'800'000'000}; }

CompileResult compile_circuit(int num_vars, const Ragged& clauses, const std::vector<bool>& hidden,
                              const CompileLimits& limits, const std::function<void()>& poll) {
  dnnf::Budget budget(limits.work, poll);
  try {
    const std::vector<bool> flags = hidden.empty() ? std::vector<bool>(num_vars) : hidden;
    dnnf::Verdict verdict = dnnf::Compiler(clauses, flags, limits.bytes, budget).run();
    if (!verdict.satisfiable) {
      return {CompileStatus::kUnsatisfiable, {}, budget.spent()};
    }
    return {CompileStatus::kDone, std::move(verdict.circuit), budget.spent()};
  } catch (const dnnf::OutOfBudget&) {
    return {CompileStatus::kOutOfBudget, {}, budget.spent()};
  }
}

}  // namespace cmrf
