#include "csrc/model/simplify.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "kernels/odds.h"

namespace cmrf {

using kernels::kFree;

Ragged normalized(const Ragged& clauses) {
  Ragged result;
  result.items.reserve(clauses.items.size());  // The set's keys point into it.
  std::unordered_set<std::string_view> seen(clauses.size());
  std::vector<Literal> clause;
  for (int j = 0; j < clauses.size(); ++j) {
    clause.assign(clauses[j].begin(), clauses[j].end());
    std::ranges::sort(clause);
    clause.erase(std::ranges::unique(clause).begin(), clause.end());
    if (std::ranges::adjacent_find(clause, {}, variable_of) != clause.end()) {
      continue;
    }
    result.push_back(clause);
    const auto bytes = std::as_bytes(result[result.size() - 1]);
    if (!seen.emplace(reinterpret_cast<const char*>(bytes.data()), bytes.size()).second) {
      result.begin.pop_back();
      result.items.resize(result.begin.back());
    }
  }
  return result;
}

std::optional<Propagated> propagate_units(int num_vars, const Ragged& clauses) {
  Propagated result{std::vector<int8_t>(num_vars, kFree), normalized(clauses)};
  const Ragged& open = result.clauses;
  const auto is_free = [&](Literal literal) {
    return result.forced[variable_of(literal)] == kFree;
  };
  const auto is_true = [&](Literal literal) {
    return result.forced[variable_of(literal)] == (is_negative(literal) ? 0 : 1);
  };

  std::vector<int> not_false(open.size());
  std::vector<int> units;
  for (int j = 0; j < open.size(); ++j) {
    not_false[j] = static_cast<int>(open[j].size());
    if (not_false[j] <= 1) {
      units.push_back(j);
    }
  }
  if (units.empty()) {
    return result;
  }

  const Ragged holding = open.transposed(2 * num_vars);
  while (!units.empty()) {
    const auto clause = open[units.back()];
    units.pop_back();
    if (std::ranges::any_of(clause, is_true)) {
      continue;
    }
    const auto last = std::ranges::find_if(clause, is_free);
    if (last == clause.end()) {
      return std::nullopt;
    }
    result.forced[variable_of(*last)] = is_negative(*last) ? 0 : 1;
    for (const int j : holding[negated(*last)]) {
      if (--not_false[j] == 1) {
        units.push_back(j);
      }
    }
  }

  Ragged remaining;
  for (int j = 0; j < open.size(); ++j) {
    if (std::ranges::none_of(open[j], is_true)) {
      std::ranges::copy_if(open[j], std::back_inserter(remaining.items), is_free);
      remaining.end_list();
    }
  }
  result.clauses = normalized(remaining);
  return result;
}

}  // namespace cmrf
