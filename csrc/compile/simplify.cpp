#include "csrc/compile/simplify.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "csrc/compile/propagator.h"
#include "csrc/compile/solver.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

std::vector<int32_t> count_literals(int num_vars, const Ragged& clauses) {
  std::vector<int32_t> counts(2 * num_vars);
  for (const int32_t literal : clauses.items) {
    ++counts[literal];
  }
  return counts;
}

// The clauses of at most two literals, and the indices of the others by rising size.
std::pair<Ragged, std::vector<int32_t>> separate_long_clauses(const Ragged& clauses) {
  Ragged short_clauses;
  std::vector<int32_t> long_clauses;
  for (int c = 0; c < clauses.size(); ++c) {
    if (clauses[c].size() <= 2) {
      short_clauses.push_back(clauses[c]);
    } else {
      long_clauses.push_back(c);
    }
  }
  std::ranges::stable_sort(long_clauses, {}, [&](int32_t c) { return clauses[c].size(); });
  return {std::move(short_clauses), std::move(long_clauses)};
}

void probe(Propagator& state, int64_t deadline, const Budget& budget) {
  // What a successful probe implies cannot fail either.
  std::vector<bool> cleared(2 * state.num_vars());
  for (int32_t literal = 0; literal < 2 * state.num_vars(); ++literal) {
    if (state.refuted() || budget.spent() > deadline) {
      return;
    }
    if (cleared[literal] || !state.is_open(literal)) {
      continue;
    }
    if (state.assume(literal)) {
      for (const int32_t implied : state.trail_from(1)) {
        cleared[implied] = true;
      }
      state.backtrack(0);
    } else {
      state.backtrack(0);
      state.add(std::array{negated(literal)});
    }
  }
}

// Shortens a clause that `state` does not hold. Returns false if the clause is implied.
bool vivify(Propagator& state, std::vector<int32_t>& clause) {
  size_t kept = 0;
  const bool needed = std::ranges::all_of(clause, [&](int32_t literal) {
    if (!state.is_open(literal)) {
      return state.is_false(literal);
    }
    clause[kept++] = literal;
    return state.assume(negated(literal));
  });
  clause.resize(kept);
  state.backtrack(0);
  return needed;
}

}  // namespace

Ragged remove_subsumed(int num_vars, const Ragged& clauses, int64_t work, Budget& budget) {
  budget.spend(8 * std::ssize(clauses.items));
  const int64_t deadline = budget.after(work);
  const std::vector<int32_t> counts = count_literals(num_vars, clauses);
  const Ragged implications = binary_implications(num_vars, clauses);
  auto [result, long_clauses] = separate_long_clauses(clauses);

  // Each kept clause is filed under its rarest literal, in a list linked through `next`.
  std::vector<int32_t> first(2 * num_vars, -1);
  std::vector<int32_t> next(clauses.size());
  std::vector<int32_t> holder(2 * num_vars, -1);
  for (const int32_t c : long_clauses) {
    for (const int32_t literal : clauses[c]) {
      holder[literal] = c;
    }
    const auto is_held = [&](int32_t literal) { return holder[literal] == c; };
    const auto leads_to_subset = [&](int32_t literal) {
      for (int32_t other = first[literal]; other >= 0; other = next[other]) {
        budget.spend(4);
        if (std::ranges::all_of(clauses[other], is_held)) {
          return true;
        }
      }
      budget.spend(std::ssize(implications[negated(literal)]));
      return std::ranges::any_of(implications[negated(literal)], is_held);
    };
    if (budget.spent() > deadline || std::ranges::none_of(clauses[c], leads_to_subset)) {
      const int32_t rarest =
          std::ranges::min(clauses[c], {}, [&](int32_t literal) { return counts[literal]; });
      next[c] = std::exchange(first[rarest], c);
      result.push_back(clauses[c]);
    }
  }
  return std::move(result);
}

Ragged probe_and_vivify(int num_vars, const Ragged& clauses, int64_t work, Budget& budget) {
  const std::vector<int32_t> counts = count_literals(num_vars, clauses);
  auto [result, long_clauses] = separate_long_clauses(clauses);
  Propagator state(num_vars, result, budget);
  std::vector<Propagator::ClauseRef> refs;
  for (const int32_t c : long_clauses) {
    refs.push_back(state.add(clauses[c]));
  }
  const int64_t deadline = budget.after(work);
  probe(state, budget.after(work / 2), budget);

  // The longest go first: of two clauses that imply each other, the shorter stays.
  std::vector<int32_t> clause;
  for (auto i = std::ssize(long_clauses) - 1; i >= 0 && !state.refuted(); --i) {
    clause.assign(clauses[long_clauses[i]].begin(), clauses[long_clauses[i]].end());
    if (refs[i] != Propagator::kNoClause && budget.spent() <= deadline) {
      std::ranges::sort(clause, {}, [&](int32_t l) { return std::pair(-counts[l], l); });
      state.remove(refs[i]);
      if (!vivify(state, clause)) {
        continue;
      }
      state.add(clause);
    }
    result.push_back(clause);
  }
  return state.residual(result);
}

Ragged fix_backbone(int num_vars, const Ragged& clauses, int64_t work, Budget& budget) {
  Propagator state(num_vars, clauses, budget);
  Solver solver(state, budget);
  const int64_t deadline = budget.after(work);
  const std::vector<int32_t> variables = indices(num_vars);
  std::vector<bool> possible(2 * num_vars);
  for (int32_t literal = 0; literal < 2 * num_vars; ++literal) {
    if (state.refuted() || budget.spent() > deadline) {
      break;
    }
    if (possible[literal] || !state.is_open(literal)) {
      continue;
    }
    state.decide(literal);
    const Satisfiability result = solver.extend(variables, work / 16);
    state.backtrack(0);
    if (result == Satisfiability::kUnsatisfiable) {
      state.add(std::array{negated(literal)});
    } else if (result == Satisfiability::kSatisfiable) {
      for (const int32_t variable : variables) {
        const int32_t seen = solver.witness(variable);
        possible[seen] = true;
        solver.prefer(possible[negated(seen)] ? seen : negated(seen));
      }
    }
  }
  return state.residual(clauses);
}

}  // namespace cmrf::dnnf
