#include "csrc/compile/implications.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

std::vector<int32_t> depth_first_postorder(const Ragged& graph) {
  std::vector<int32_t> order;
  std::vector<uint8_t> seen(graph.size());
  std::vector<std::pair<int32_t, int32_t>> path;  // A vertex and its next edge.
  const auto enter = [&](int32_t vertex) {
    if (!std::exchange(seen[vertex], true)) {
      path.emplace_back(vertex, graph.begin[vertex]);
    }
  };
  for (int32_t root = 0; root < graph.size(); ++root) {
    for (enter(root); !path.empty();) {
      auto& [vertex, edge] = path.back();
      if (edge < graph.begin[vertex + 1]) {
        enter(graph.items[edge++]);
      } else {
        order.push_back(vertex);
        path.pop_back();
      }
    }
  }
  return order;
}

// Kosaraju's algorithm. By contraposition, the reversed graph is the graph of the negations.
std::vector<int32_t> lowest_on_cycle(const Ragged& implications) {
  const std::vector<int32_t> order = depth_first_postorder(implications);
  std::vector<int32_t> lowest(implications.size(), -1);
  std::vector<int32_t> members;
  for (const int32_t root : std::views::reverse(order)) {
    if (lowest[root] >= 0) {
      continue;
    }
    lowest[root] = root;
    members.assign(1, root);
    for (size_t i = 0; i < members.size(); ++i) {
      for (const int32_t implied : implications[negated(members[i])]) {
        if (const int32_t cause = negated(implied); lowest[cause] < 0) {
          lowest[cause] = root;
          members.push_back(cause);
        }
      }
    }
    const int32_t representative = std::ranges::min(members);
    for (const int32_t member : members) {
      lowest[member] = representative;
    }
  }
  return lowest;
}

}  // namespace

Ragged merge_equivalent(int num_vars, const Ragged& clauses, std::vector<int32_t>& images,
                        Budget& budget) {
  budget.spend(16 * int64_t{num_vars} + 8 * std::ssize(clauses.items));
  const std::vector<int32_t> lowest = lowest_on_cycle(binary_implications(num_vars, clauses));
  Ragged result;
  for (int32_t variable = 0; variable < num_vars; ++variable) {
    if (lowest[positive(variable)] == lowest[negated(positive(variable))]) {
      result.end_list();
      return result;
    }
  }
  for (int32_t& image : images) {
    image = lowest[image];
  }
  result.items.reserve(clauses.items.size());
  std::vector<int32_t> holder(2 * num_vars, -1);
  for (int c = 0; c < clauses.size(); ++c) {
    bool tautology = false;
    for (const int32_t original : clauses[c]) {
      const int32_t literal = lowest[original];
      tautology |= holder[negated(literal)] == c;
      if (std::exchange(holder[literal], c) != c) {
        result.items.push_back(literal);
      }
    }
    if (tautology) {
      result.items.resize(result.begin.back());
    } else {
      result.end_list();
    }
  }
  return result;
}

Ragged remove_transitive(int num_vars, const Ragged& clauses, int64_t work, Budget& budget) {
  budget.spend(8 * int64_t{num_vars} + 4 * std::ssize(clauses.items));
  const int64_t deadline = budget.after(work);
  // Clauses on a cycle could each excuse the other, so they stay out of it.
  const std::vector<int32_t> lowest = lowest_on_cycle(binary_implications(num_vars, clauses));
  Ragged result;
  Ragged acyclic;
  for (int c = 0; c < clauses.size(); ++c) {
    const auto clause = clauses[c];
    const bool stays = clause.size() != 2 || lowest[negated(clause[0])] == lowest[clause[1]];
    (stays ? result : acyclic).push_back(clause);
  }
  const Ragged implications = binary_implications(num_vars, acyclic);
  std::vector<int32_t> reached_from(2 * num_vars, -1);
  std::vector<int32_t> pending;
  for (int32_t source = 0; source < 2 * num_vars; ++source) {
    // A clause makes two implications, and is judged at the one from its lower variable.
    const auto is_judged_here = [&](int32_t target) { return target > source; };
    const auto targets = implications[source];
    if (targets.size() > 1 && std::ranges::any_of(targets, is_judged_here)) {
      pending.assign(targets.begin(), targets.end());
    }
    while (!pending.empty() && budget.spent() <= deadline) {
      const auto next = implications[pending.back()];
      pending.pop_back();
      budget.spend(4 + std::ssize(next));
      for (const int32_t literal : next) {
        if (std::exchange(reached_from[literal], source) != source) {
          pending.push_back(literal);
        }
      }
    }
    for (const int32_t target : targets) {
      if (is_judged_here(target) && std::exchange(reached_from[target], source) != source) {
        result.push_back(std::array{negated(source), target});
      }
    }
  }
  return result;
}

}  // namespace cmrf::dnnf
