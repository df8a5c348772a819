#include "csrc/compile/preprocessor.h"

#include <algorithm>
#include <limits>

#include "csrc/compile/definability.h"
#include "csrc/compile/implications.h"
#include "csrc/compile/propagator.h"
#include "csrc/compile/resolution.h"
#include "csrc/compile/simplify.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

constexpr int32_t kNever = std::numeric_limits<int32_t>::max();

// A gate takes a SAT call, so definability needs more work per literal than the other steps.
constexpr int kDefinabilityEffort = 10;
constexpr int64_t kPruneWorkPerLiteral = 100;
constexpr int kResolutionRounds = 4;

}  // namespace

Preprocessor::Preprocessor(const Ragged& clauses, const std::vector<bool>& hidden, Budget& budget)
    : num_vars_(static_cast<int>(hidden.size())),
      hidden_(hidden),
      budget_(budget),
      clauses_(Propagator(num_vars_, clauses, budget).residual(clauses)),
      images_(num_vars_),
      first_mention_(num_vars_, kNever) {
  clauses_ = resolve_hidden(clauses_, hidden, Resolvents::kNone,
                            kPruneWorkPerLiteral * std::ssize(clauses_.items), budget);
  std::ranges::transform(indices(num_vars_), images_.begin(), positive);
  for (auto at = static_cast<int32_t>(clauses_.items.size()) - 1; at >= 0; --at) {
    first_mention_[variable_of(clauses_.items[at])] = at;
  }
}

void Preprocessor::simplify(int64_t work) {
  // Gates are easiest to recognise before any rewriting, and stay determined through it.
  if (determined_.empty()) {
    determined_ = find_determined(clauses_, hidden_, kDefinabilityEffort * work, budget_);
  }
  clauses_ = merge_equivalent(num_vars_, clauses_, images_, budget_);
  clauses_ = remove_subsumed(num_vars_, clauses_, work, budget_);
  clauses_ = probe_and_vivify(num_vars_, clauses_, work, budget_);
  clauses_ = merge_equivalent(num_vars_, clauses_, images_, budget_);
  resolve(work);
  clauses_ = remove_transitive(num_vars_, clauses_, work, budget_);
}

void Preprocessor::simplify_by_solving(int64_t work) {
  clauses_ = fix_backbone(num_vars_, clauses_, work, budget_);
  simplify(work);
}

// Shortening the resolvents makes room for more of them, so the two steps alternate.
void Preprocessor::resolve(int64_t work) {
  for (int round = 0; round < kResolutionRounds; ++round) {
    Ragged resolved =
        resolve_hidden(clauses_, without_outputs(), Resolvents::kFewer, work, budget_);
    if (resolved.items == clauses_.items) {
      return;
    }
    clauses_ = remove_subsumed(num_vars_, resolved, work, budget_);
    clauses_ = probe_and_vivify(num_vars_, clauses_, work, budget_);
    clauses_ = merge_equivalent(num_vars_, clauses_, images_, budget_);
  }
}

std::vector<bool> Preprocessor::without_outputs() const {
  std::vector<bool> result(num_vars_, true);
  for (int32_t variable = 0; variable < num_vars_; ++variable) {
    if (!hidden_[variable]) {
      result[variable_of(images_[variable])] = false;
    }
  }
  return result;
}

Problem Preprocessor::problem() const {
  Problem problem{.num_vars = num_vars_,
                  .clauses = clauses_,
                  .outputs = {},
                  .decidable = std::vector<bool>(num_vars_),
                  .appearance = std::vector<int32_t>(num_vars_, kNever)};
  problem.outputs = Ragged::grouped(num_vars_, [&](auto emit) {
    for (int32_t variable = 0; variable < num_vars_; ++variable) {
      if (!hidden_[variable]) {
        emit(variable_of(images_[variable]), positive(variable) | (images_[variable] & 1));
      }
    }
  });
  for (int32_t variable = 0; variable < num_vars_; ++variable) {
    const int32_t image = variable_of(images_[variable]);
    problem.decidable[image] = problem.decidable[image] || determined_[variable];
    problem.appearance[image] = std::min(problem.appearance[image], first_mention_[variable]);
  }
  return problem;
}

}  // namespace cmrf::dnnf
