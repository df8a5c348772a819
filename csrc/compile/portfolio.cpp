#include "csrc/compile/portfolio.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "csrc/compile/decomposition.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

constexpr int64_t kHeadStart = 400'000'000;
constexpr int64_t kLeaderTurn = 150'000'000;
constexpr int64_t kOtherTurn = 25'000'000;
// Up to this width, the decomposition alone promises a small circuit.
constexpr int kNarrow = 16;

// The most variables that, at one point of the written order, share a clause with a later one.
int written_width(const Problem& problem) {
  std::vector<int32_t> last_needed = problem.appearance;
  int32_t end = 0;
  for (int c = 0; c < problem.clauses.size(); ++c) {
    int32_t last = 0;
    for (const int32_t literal : problem.clauses[c]) {
      last = std::max(last, problem.appearance[variable_of(literal)]);
    }
    for (const int32_t literal : problem.clauses[c]) {
      last_needed[variable_of(literal)] = std::max(last_needed[variable_of(literal)], last);
    }
    end = std::max(end, last);
  }
  std::vector<int32_t> alive(end + 1);
  for (int32_t variable = 0; variable < problem.num_vars; ++variable) {
    if (last_needed[variable] > problem.appearance[variable]) {
      ++alive[problem.appearance[variable]];
      --alive[last_needed[variable]];
    }
  }
  std::partial_sum(alive.begin(), alive.end(), alive.begin());
  return std::ranges::max(alive);
}

int count_constrained(const Problem& problem) {
  std::vector<bool> constrained(problem.num_vars);
  for (int c = 0; c < problem.clauses.size(); ++c) {
    for (const int32_t literal : problem.clauses[c]) {
      constrained[variable_of(literal)] = problem.clauses[c].size() > 1;
    }
  }
  return static_cast<int>(std::ranges::count(constrained, true));
}

// The written order leads if it is narrower than the tree without trying, or if the tree is
// useless.
bool written_order_leads(const Problem& problem, int tree_width) {
  return tree_width > kNarrow &&
         (written_width(problem) < tree_width || 2 * tree_width > count_constrained(problem));
}

}  // namespace

Portfolio::Portfolio(Problem problem, int64_t decompose_work, Budget& budget)
    : problem_(std::move(problem)), budget_(budget) {
  const Decomposition tree(problem_.num_vars, problem_.clauses, decompose_work, budget);
  ranks_ = {tree.ranks(budget), problem_.appearance, std::vector<int32_t>(problem_.num_vars)};
  if (written_order_leads(problem_, tree.width())) {
    std::swap(ranks_[0], ranks_[1]);
  }
}

std::optional<Verdict> Portfolio::run(int64_t work, int64_t max_bytes) {
  for (const int64_t deadline = budget_.after(work); budget_.spent() < deadline;) {
    std::optional<Search>& search = searches_[turn_ % kSize];
    if (!search) {
      search.emplace(problem_, std::move(ranks_[turn_]), budget_);
    }
    const int64_t length = turn_ == 0 ? kHeadStart : turn_ % kSize == 0 ? kLeaderTurn : kOtherTurn;
    const int64_t start = budget_.spent();
    const int64_t slice = std::clamp<int64_t>(deadline - start, 0, length - spent_in_turn_);
    const int64_t bytes_of_others = bytes() - search->bytes();
    if (std::optional<Verdict> verdict = search->run(slice, max_bytes - bytes_of_others)) {
      return verdict;
    }
    spent_in_turn_ += budget_.spent() - start;
    if (spent_in_turn_ >= length) {
      ++turn_;
      spent_in_turn_ = 0;
    }
  }
  return std::nullopt;
}

int64_t Portfolio::bytes() const {
  int64_t total = 0;
  for (const std::optional<Search>& search : searches_) {
    total += search ? search->bytes() : 0;
  }
  return total;
}

}  // namespace cmrf::dnnf
