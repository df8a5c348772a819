#include "csrc/compile/gates.h"

#include <array>
#include <utility>

#include "csrc/compile/propagator.h"
#include "csrc/compile/solver.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

constexpr std::array<uint64_t, 6> kTruthTables = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                  0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                  0xffff0000ffff0000, 0xffffffff00000000};

bool is_refuted_by_table(const Ragged& clauses) {
  uint64_t solutions = ~uint64_t{0};
  for (int c = 0; c < clauses.size(); ++c) {
    uint64_t satisfied = 0;
    for (const int32_t literal : clauses[c]) {
      satisfied |= where_true(literal, kTruthTables[variable_of(literal)]);
    }
    solutions &= satisfied;
  }
  return solutions == 0;
}

bool is_refuted_by_solver(int num_vars, const Ragged& clauses, Budget& budget) {
  constexpr int64_t kWorkPerLiteral = 1000;
  budget.spend(500);
  Propagator state(num_vars, clauses, budget);
  return Solver(state, budget)
             .extend(indices(num_vars), kWorkPerLiteral * std::ssize(clauses.items)) ==
         Satisfiability::kUnsatisfiable;
}

}  // namespace

GateFollower::GateFollower(const Ragged& clauses, const std::vector<bool>& hidden, int64_t work,
                           Budget& budget)
    : clauses_(clauses),
      hidden_(hidden),
      budget_(budget),
      deadline_(budget.after(work)),
      occurrences_(clauses_by_variable(static_cast<int>(hidden.size()), clauses)),
      num_unknown_(clauses.size()),
      unknown_xor_(clauses.size()),
      first_offer_(hidden.size(), -1),
      next_offer_(clauses.size()),
      queued_(hidden.size()),
      input_number_(hidden.size(), -1) {
  budget_.spend(12 * std::ssize(clauses.items));
  for (int c = 0; c < clauses.size(); ++c) {
    for (const int32_t literal : clauses[c]) {
      ++num_unknown_[c];
      unknown_xor_[c] ^= variable_of(literal);
    }
    offer(c);
  }
}

void GateFollower::follow() {
  for (size_t i = 0; i < queue_.size() && budget_.spent() <= deadline_; ++i) {
    const int32_t variable = queue_[i];
    queued_[variable] = false;
    if (is_output(variable)) {
      make_known(variable);
    }
  }
  queue_.clear();
}

void GateFollower::make_known(int32_t variable) {
  order_.push_back(variable);
  for (const int32_t c : occurrences_[variable]) {
    --num_unknown_[c];
    unknown_xor_[c] ^= variable;
    offer(c);
  }
}

void GateFollower::offer(int32_t clause) {
  const int32_t variable = unknown_xor_[clause];
  if (num_unknown_[clause] == 1 && hidden_[variable]) {
    next_offer_[clause] = std::exchange(first_offer_[variable], clause);
    if (!queued_[variable]) {
      queued_[variable] = true;
      queue_.push_back(variable);
    }
  }
}

// The clauses never leave the variable both values if they are unsatisfiable without it.
bool GateFollower::is_output(int32_t variable) {
  conditions_.begin.resize(1);
  conditions_.items.clear();
  for (int32_t c = first_offer_[variable]; c >= 0; c = next_offer_[c]) {
    for (const int32_t literal : clauses_[c]) {
      const int32_t input = variable_of(literal);
      if (input == variable) {
        continue;
      }
      if (input_number_[input] < 0) {
        input_number_[input] = static_cast<int32_t>(inputs_.size());
        inputs_.push_back(input);
      }
      conditions_.items.push_back(positive(input_number_[input]) | (literal & 1));
    }
    conditions_.end_list();
  }
  budget_.spend(16 + 8 * std::ssize(conditions_.items));
  const int num_inputs = static_cast<int>(inputs_.size());
  for (; !inputs_.empty(); inputs_.pop_back()) {
    input_number_[inputs_.back()] = -1;
  }
  return num_inputs <= std::ssize(kTruthTables)
             ? is_refuted_by_table(conditions_)
             : is_refuted_by_solver(num_inputs, conditions_, budget_);
}

}  // namespace cmrf::dnnf
