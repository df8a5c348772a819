// Two clauses can be violated together unless they hold opposite literals. So only pairs that share
// a literal matter, and each of those must clash elsewhere.
#include <algorithm>
#include <utility>

#include "csrc/base/interrupt.h"
#include "csrc/model/simplify.h"

namespace cmrf {
namespace {

// Up to this many clauses with one literal are compared pair by pair.
constexpr int64_t kSmallGroup = 32;

bool holds(std::span<const Literal> clause, Literal literal) {
  return std::ranges::binary_search(clause, literal);
}

// Whether the clauses are leaves of a balanced decision tree, as the rows of a truth table are. All
// pairs of them then clash. Reorders the group.
bool splits_evenly(const Ragged& clauses, std::span<int32_t> group) {
  if (group.size() <= 1) {
    return true;
  }
  const int shortest = std::ranges::min(group, {}, [&](int j) { return clauses[j].size(); });
  if (std::ssize(clauses[shortest]) > std::max(std::ssize(group), kSmallGroup)) {
    return false;
  }
  for (const Literal literal : clauses[shortest]) {
    const auto agrees = [&](int j) { return holds(clauses[j], literal); };
    const auto takes_a_side = [&](int j) {
      return agrees(j) || holds(clauses[j], negated(literal));
    };
    if (std::ranges::all_of(group, takes_a_side)) {
      const size_t half = std::partition(group.begin(), group.end(), agrees) - group.begin();
      if (std::min(half, group.size() - half) > group.size() / 8) {
        return splits_evenly(clauses, group.first(half)) &&
               splits_evenly(clauses, group.subspan(half));
      }
    }
  }
  return false;
}

// The frequent literals whose clauses are known to clash without comparing their pairs.
std::vector<bool> settled_literals(const Ragged& clauses, const Ragged& holding) {
  std::vector<bool> settled(holding.size());
  std::vector<Literal> settled_by(clauses.size(), -1);
  for (Literal literal = 0; literal < holding.size(); ++literal) {
    if (std::ssize(holding[literal]) <= kSmallGroup) {
      continue;
    }
    std::vector<int32_t> group(holding[literal].begin(), holding[literal].end());
    const Literal earlier = settled_by[group[0]];
    if (earlier >= 0 &&
        std::ranges::all_of(group, [&](int j) { return settled_by[j] == earlier; })) {
      settled[literal] = true;
    } else if (splits_evenly(clauses, group)) {
      settled[literal] = true;
      std::ranges::for_each(group, [&](int j) { settled_by[j] = literal; });
    }
  }
  return settled;
}

}  // namespace

std::optional<std::array<int, 2>> find_non_extremal_pair(int num_vars, const Ragged& clauses,
                                                         int64_t work) {
  const Ragged holding = clauses.transposed(2 * num_vars);
  const std::vector<bool> settled = settled_literals(clauses, holding);
  std::vector<int> compared_with(clauses.size(), -1);
  const auto clash = [&](std::span<const Literal> a, std::span<const Literal> b) {
    if (a.size() > b.size()) {
      std::swap(a, b);
    }
    work -= std::ssize(a);
    return std::ranges::any_of(a, [&](Literal literal) { return holds(b, negated(literal)); });
  };
  for (int j = 0; j < clauses.size(); ++j) {
    for (const Literal literal : clauses[j]) {
      for (const int other : holding[literal]) {
        if (other == j || settled[literal]) {
          break;
        }
        const bool is_new = std::exchange(compared_with[other], j) != j;
        if ((is_new && !clash(clauses[j], clauses[other])) || --work < 0) {
          return std::array{other, j};
        }
      }
    }
    if (j % 256 == 0) {
      poll_interrupt();
    }
  }
  return std::nullopt;
}

}  // namespace cmrf
