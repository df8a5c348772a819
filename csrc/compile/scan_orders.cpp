#include "csrc/compile/scan_orders.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// Variables in the order of their first addition.
struct FirstSeen {
  explicit FirstSeen(int num_vars) : seen(num_vars) {}

  void add(int32_t variable) {
    if (!seen[variable]) {
      seen[variable] = true;
      order.push_back(variable);
    }
  }

  void add_clause(std::span<const int32_t> clause) {
    for (const int32_t literal : clause) {
      add(variable_of(literal));
    }
  }

  std::vector<bool> seen;
  std::vector<int32_t> order;
};

// Clauses with hidden variables count first: a counter is narrow only in its own order.
std::vector<int32_t> as_mentioned(const Ragged& clauses, const std::vector<bool>& hidden) {
  FirstSeen variables(static_cast<int>(hidden.size()));
  for (int c = 0; c < clauses.size(); ++c) {
    if (std::ranges::any_of(clauses[c], [&](int32_t l) { return hidden[variable_of(l)]; })) {
      variables.add_clause(clauses[c]);
    }
  }
  variables.add_clause(clauses.items);
  return std::move(variables.order);
}

// Each component starts at its last variable in `starts`.
std::vector<int32_t> breadth_first(const Ragged& clauses, const Ragged& occurrences,
                                   const std::vector<int32_t>& starts) {
  FirstSeen variables(occurrences.size());
  std::vector<bool> followed(clauses.size());
  size_t next = 0;
  for (const int32_t start : std::views::reverse(starts)) {
    for (variables.add(start); next < variables.order.size(); ++next) {
      for (const int32_t c : occurrences[variables.order[next]]) {
        if (!followed[c]) {
          followed[c] = true;
          variables.add_clause(clauses[c]);
        }
      }
    }
  }
  return std::move(variables.order);
}

}  // namespace

std::vector<std::vector<int32_t>> scan_orders(const Ragged& clauses,
                                              const std::vector<bool>& hidden, Budget& budget) {
  const int num_vars = static_cast<int>(hidden.size());
  budget.spend(8 * int64_t{num_vars} + 16 * std::ssize(clauses.items));
  const Ragged occurrences = clauses_by_variable(num_vars, clauses);
  std::vector<std::vector<int32_t>> orders;
  const auto propose = [&](std::vector<int32_t> order) {
    std::erase_if(order, [&](int32_t v) { return hidden[v] || occurrences[v].empty(); });
    if (std::ranges::find(orders, order) == orders.end()) {
      orders.push_back(std::move(order));
    }
  };
  propose(as_mentioned(clauses, hidden));
  propose(indices(num_vars));
  // One pass ends at a far end of the formula, where the next one starts.
  const std::vector<int32_t> outwards = breadth_first(clauses, occurrences, indices(num_vars));
  propose(breadth_first(clauses, occurrences, outwards));
  return orders;
}

}  // namespace cmrf::dnnf
