#include "csrc/compile/decomposition.h"

#include <algorithm>
#include <utility>

#include "csrc/compile/elimination.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// The variables that would make the graph, or each step of elimination, too large.
std::vector<bool> find_dense(int num_vars, const Ragged& clauses) {
  constexpr size_t kMaxClauseSize = 512;
  constexpr int kMaxOccurrences = 8192;
  std::vector<bool> dense(num_vars);
  std::vector<int32_t> occurrences(num_vars);
  for (int c = 0; c < clauses.size(); ++c) {
    for (const int32_t literal : clauses[c]) {
      const int32_t variable = variable_of(literal);
      if (++occurrences[variable] > kMaxOccurrences || clauses[c].size() > kMaxClauseSize) {
        dense[variable] = true;
      }
    }
  }
  return dense;
}

// A connected part of the tree, seen from one of its bags.
struct Part {
  struct Entry {
    int32_t bag;
    int32_t parent;  // A position in `entries`.
    int32_t depth;
    int32_t size = 1;
  };

  void explore(const Ragged& tree, const std::vector<bool>& removed, int32_t root) {
    entries.assign(1, {root, 0, 0});
    for (int32_t i = 0; i < std::ssize(entries); ++i) {
      for (const int32_t next : tree[entries[i].bag]) {
        if (!removed[next] && next != entries[entries[i].parent].bag) {
          entries.push_back({next, i, entries[i].depth + 1});
        }
      }
    }
    for (size_t i = entries.size() - 1; i > 0; --i) {
      entries[entries[i].parent].size += entries[i].size;
    }
  }

  int height() const { return entries.back().depth; }

  // The bag whose removal leaves no more than half of the part connected.
  int32_t centroid() const {
    const auto is_majority = [&](const Entry& entry) { return 2 * entry.size > entries[0].size; };
    return std::find_if(entries.rbegin(), entries.rend(), is_majority)->bag;
  }

  std::vector<Entry> entries;  // In breadth-first order.
};

// Walking down a part costs a factor of its height, and a cut a factor of the cut's states.
bool is_worth_halving(int height, size_t cut_size) {
  return cut_size < 24 && height >= (4 << cut_size);
}

}  // namespace

Decomposition::Decomposition(int num_vars, const Ragged& clauses, int64_t work, Budget& budget)
    : num_vars_(num_vars) {
  const std::vector<bool> dense = find_dense(num_vars, clauses);
  const Elimination elimination =
      eliminate_by_fill(primal_graph(clauses, dense, budget), work, budget);
  const int num_steps = elimination.neighbors.size();
  budget.spend(16 * int64_t{num_vars} + std::ssize(elimination.neighbors.items));

  // The core counts as one last step.
  std::vector<int32_t> step_of(num_vars, num_steps);
  for (int step = 0; step < num_steps; ++step) {
    step_of[elimination.order[step]] = step;
  }
  std::vector<int32_t> bag_of(num_steps + 1, -1);
  bag_of[num_steps] = 0;
  bags_.push_back(elimination.core);
  std::vector<std::pair<int32_t, int32_t>> edges;  // Between steps.
  for (int step = 0; step < num_steps; ++step) {
    const auto neighbors = elimination.neighbors[step];
    if (bag_of[step] < 0 && !dense[elimination.order[step]]) {
      bag_of[step] = bags_.size();
      bags_.items.push_back(elimination.order[step]);
      bags_.push_back(neighbors);
    }
    if (neighbors.empty()) {
      continue;
    }
    const int parent =
        step_of[std::ranges::min(neighbors, {}, [&](int32_t v) { return step_of[v]; })];
    if (bag_of[parent] < 0 && elimination.neighbors[parent].size() + 1 == neighbors.size()) {
      bag_of[parent] = bag_of[step];  // The parent's bag would be a subset of this one.
    } else {
      edges.emplace_back(step, parent);
    }
  }
  tree_ = Ragged::grouped(bags_.size(), [&](auto emit) {
    for (const auto& [child, parent] : edges) {
      emit(bag_of[child], bag_of[parent]);
      emit(bag_of[parent], bag_of[child]);
    }
  });
}

int Decomposition::width() const {
  size_t width = 0;
  for (int bag = 0; bag < bags_.size(); ++bag) {
    width = std::max(width, bags_[bag].size());
  }
  return static_cast<int>(width);
}

std::vector<int32_t> Decomposition::ranks(Budget& budget) const {
  std::vector<int32_t> ranks(num_vars_);
  std::vector<bool> removed(bags_.size());
  const auto remove = [&](int32_t bag, int32_t rank) {
    removed[bag] = true;
    for (const int32_t variable : bags_[bag]) {
      if (ranks[variable] == 0) {
        ranks[variable] = rank;
      }
    }
  };
  Part part;
  std::vector<std::pair<int32_t, int32_t>> cuts;  // A bag to remove, and its rank.
  for (int32_t start = 0; start < bags_.size(); ++start) {
    if (removed[start]) {
      continue;
    }
    part.explore(tree_, removed, start);
    cuts.emplace_back(part.centroid(), 1);
    while (!cuts.empty()) {
      const auto [cut, rank] = cuts.back();
      cuts.pop_back();
      remove(cut, rank);
      for (const int32_t next : tree_[cut]) {
        if (removed[next]) {
          continue;
        }
        part.explore(tree_, removed, next);
        budget.spend(16 * std::ssize(part.entries));
        if (is_worth_halving(part.height(), bags_[part.centroid()].size())) {
          cuts.emplace_back(part.centroid(), rank + 1);
          continue;
        }
        for (const Part::Entry& entry : part.entries) {
          remove(entry.bag, rank + 1 + entry.depth);
        }
      }
    }
  }
  return ranks;
}

}  // namespace cmrf::dnnf
