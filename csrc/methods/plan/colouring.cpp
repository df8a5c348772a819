#include "csrc/methods/plan/colouring.h"

#include <algorithm>
#include <numeric>

namespace cmrf {
namespace {

// Reading a clause for each of its variables is quadratic. Longer ones hand out rising colours.
constexpr size_t kLongestReadClause = 64;

}  // namespace

Ragged colour_variables(int num_vars, const Ragged& clauses) {
  const Ragged holding = clauses.transposed(2 * num_vars);
  const auto clauses_of = [&](int v) {
    return std::span(holding[positive(v)].begin(), holding[negated(positive(v))].end());
  };

  // Busy variables first needs fewer colours. It also puts variables of equal cost side by side,
  // which keeps a warp together and a CPU's branches predictable.
  std::vector<int> order(num_vars);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](int v) {
    return std::pair(clauses_of(v).size(), holding[positive(v)].size());
  });

  std::vector<int> colour(num_vars, -1);
  std::vector<int> lowest_unused(clauses.size(), 0);
  std::vector<int> taken_for(num_vars + 1, -1);
  int num_colours = 0;
  for (const int v : order) {
    int candidate = 0;
    for (const int j : clauses_of(v)) {
      if (clauses[j].size() > kLongestReadClause) {
        candidate = std::max(candidate, lowest_unused[j]);
        continue;
      }
      for (const Literal literal : clauses[j]) {
        if (const int used = colour[variable_of(literal)]; used >= 0) {
          taken_for[used] = v;
        }
      }
    }
    while (taken_for[candidate] == v) {
      ++candidate;
    }
    colour[v] = candidate;
    num_colours = std::max(num_colours, candidate + 1);
    for (const int j : clauses_of(v)) {
      lowest_unused[j] = candidate + 1;
    }
  }
  return Ragged::grouped(num_colours, [&](auto add) {
    for (const int v : order) {
      add(colour[v], v);
    }
  });
}

}  // namespace cmrf
