#include "csrc/compile/hopeless.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "csrc/compile/elimination.h"
#include "csrc/compile/propagator.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// Feature models are wide through a few variables, so this many are decided before measuring.
constexpr int kNumHubs = 24;
// A longer clause makes a wide bag, but passes only one bit between its variables.
constexpr size_t kMaxClauseSize = 12;
// Elimination stops at this degree, and leaves the wide core.
constexpr int kMaxDegree = 24;
// This many free choices in one piece of the core are too many to enumerate.
constexpr int kMaxChoices = 40;
// Gates and feature trees imply far more values than this with each choice.
constexpr int64_t kMaxImpliedPerChoice = 2;
// A conflict within this many choices shows a tight formula, which learning may tame.
constexpr int kEarlyConflict = 128;
constexpr int64_t kWorkPerLiteral = 500;

bool has_true_literal(const Propagator& state, std::span<const int32_t> clause) {
  return std::ranges::any_of(clause, [&](int32_t literal) { return state.is_true(literal); });
}

// Gives random values to `variables` in turn, until a conflict or `max_choices`. Skips those that
// are assigned or in no open clause, and returns the number of the others: 0 after an early
// conflict.
int descend(Propagator& state, const Ragged& clauses, const Ragged& occurrences,
            const std::vector<int32_t>& variables, int max_choices, Budget& budget) {
  int choices = 0;
  for (const int32_t variable : variables) {
    const int32_t literal = positive(variable) + static_cast<int32_t>(scramble(variable) & 1);
    const auto is_satisfied = [&](int32_t c) {
      budget.spend(std::ssize(clauses[c]));
      return has_true_literal(state, clauses[c]);
    };
    if (!state.is_open(literal) || std::ranges::all_of(occurrences[variable], is_satisfied)) {
      continue;
    }
    if (!state.assume(literal)) {
      state.backtrack(state.level() - 1);
      return choices < kEarlyConflict ? 0 : choices;
    }
    if (++choices == max_choices) {
      break;
    }
  }
  return choices;
}

Ragged short_clauses(const Ragged& clauses) {
  Ragged result;
  for (int c = 0; c < clauses.size(); ++c) {
    if (clauses[c].size() <= kMaxClauseSize) {
      result.push_back(clauses[c]);
    }
  }
  return result;
}

}  // namespace

bool looks_hopeless(const Ragged& all_clauses, const std::vector<bool>& hidden, Budget& budget) {
  const int num_vars = static_cast<int>(hidden.size());
  if (num_vars < kNumHubs + kMaxChoices) {
    return false;
  }
  Propagator state(num_vars, all_clauses, budget);
  if (state.refuted()) {
    return false;
  }
  const Ragged clauses = short_clauses(all_clauses);
  const Ragged occurrences = clauses_by_variable(num_vars, clauses);
  std::vector<int32_t> variables = indices(num_vars);
  budget.spend(32 * int64_t{num_vars} + 4 * std::ssize(clauses.items));
  std::ranges::stable_sort(variables, std::greater{},
                           [&](int32_t variable) { return occurrences[variable].size(); });

  const auto shown_among = [&](std::vector<int32_t> candidates) {
    std::erase_if(candidates, [&](int32_t variable) { return hidden[variable]; });
    return candidates;
  };
  // Whether the candidates take many choices, which imply few other values.
  const auto is_loose = [&](const std::vector<int32_t>& candidates) {
    const int level = state.level();
    const auto assigned_before = std::ssize(state.trail());
    const int choices = descend(state, clauses, occurrences, candidates, num_vars, budget);
    const auto implied = std::ssize(state.trail()) - assigned_before - choices;
    state.backtrack(level);
    return choices >= kMaxChoices && implied <= kMaxImpliedPerChoice * choices;
  };
  variables = shown_among(std::move(variables));
  if (!is_loose(variables)) {
    return false;
  }
  descend(state, clauses, occurrences, variables, kNumHubs, budget);
  const int64_t work = kWorkPerLiteral * (num_vars + std::ssize(clauses.items));
  Graph graph = primal_graph(state.residual(clauses), std::vector<bool>(num_vars), budget);
  return is_loose(shown_among(core_beyond_degree(std::move(graph), kMaxDegree, work, budget)));
}

}  // namespace cmrf::dnnf
