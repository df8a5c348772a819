#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

// Random k-SAT as `cnfgen randkcnf` makes it: distinct variables in a clause, each sign a coin
// flip.
inline std::vector<std::vector<int64_t>> random_sat(int k, int num_vars, int num_clauses,
                                                    uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::vector<int64_t>> clauses(num_clauses);
  for (auto& clause : clauses) {
    while (std::ssize(clause) < k) {
      const auto variable = static_cast<int64_t>(random() % num_vars) + 1;
      if (std::ranges::none_of(clause,
                               [&](int64_t literal) { return std::abs(literal) == variable; })) {
        clause.push_back(random() % 2 == 0 ? variable : -variable);
      }
    }
  }
  return clauses;
}
