// Formulas to test on, and slow answers to compare with.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/model/circuit.h"

namespace cmrf::reference {

// A CNF, written in DIMACS literals.
struct Cnf {
  int num_vars = 0;
  Ragged clauses{};

  int add_variable() { return ++num_vars; }

  void add(const std::vector<int>& clause) {
    for (const int literal : clause) {
      clauses.items.push_back(2 * (std::abs(literal) - 1) + (literal < 0));
    }
    clauses.end_list();
  }

  int add_and(int a, int b) {
    const int out = add_variable();
    add({-out, a});
    add({-out, b});
    add({out, -a, -b});
    return out;
  }

  int add_xor(int a, int b) {
    const int out = add_variable();
    add({-out, a, b});
    add({-out, -a, -b});
    add({out, -a, b});
    add({out, a, -b});
    return out;
  }

  void add_at_most_one(const std::vector<int>& group) {
    for (size_t i = 0; i < group.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        add({-group[j], -group[i]});
      }
    }
  }
};

inline int below(std::mt19937& random, int bound) { return static_cast<int>(random() % bound); }

// Literals of distinct variables.
inline std::vector<int> random_literals(std::mt19937& random, int num_vars, int count) {
  std::vector<int> literals;
  while (std::ssize(literals) < std::min(count, num_vars)) {
    const int variable = 1 + below(random, num_vars);
    if (std::ranges::none_of(literals, [&](int other) { return std::abs(other) == variable; })) {
      literals.push_back(below(random, 2) ? variable : -variable);
    }
  }
  return literals;
}

inline Cnf random_ksat(std::mt19937& random, int num_vars, int num_clauses, int k) {
  Cnf cnf{num_vars};
  for (int c = 0; c < num_clauses; ++c) {
    cnf.add(random_literals(random, num_vars, k));
  }
  return cnf;
}

// At most 12 variables, in gates, equivalences and clauses of one to five literals.
inline Cnf random_small_cnf(std::mt19937& random) {
  Cnf cnf{2 + below(random, 8)};
  for (int gates = below(random, 4); gates > 0; --gates) {
    const std::vector<int> inputs = random_literals(random, cnf.num_vars, 2);
    below(random, 2) ? cnf.add_and(inputs[0], inputs[1]) : cnf.add_xor(inputs[0], inputs[1]);
  }
  for (int equivalences = below(random, 3); equivalences > 0; --equivalences) {
    const std::vector<int> pair = random_literals(random, cnf.num_vars, 2);
    cnf.add({pair[0], -pair[1]});
    cnf.add({-pair[0], pair[1]});
  }
  const int shortest = 2 + below(random, 2);
  for (int clauses = below(random, 3 * cnf.num_vars); clauses > 0; --clauses) {
    const int size = below(random, 40) == 0 ? 1 : shortest + below(random, 3);
    cnf.add(random_literals(random, cnf.num_vars, size));
  }
  return cnf;
}

// Each of `pigeons` sits in one of `holes`, and no two share one.
inline Cnf pigeonhole(int pigeons, int holes) {
  Cnf cnf{pigeons * holes};
  std::vector<std::vector<int>> columns(holes);
  for (int pigeon = 0; pigeon < pigeons; ++pigeon) {
    std::vector<int> row;
    for (int hole = 0; hole < holes; ++hole) {
      row.push_back(pigeon * holes + hole + 1);
      columns[hole].push_back(row.back());
    }
    cnf.add(row);
    cnf.add_at_most_one(row);
  }
  for (const std::vector<int>& column : columns) {
    cnf.add_at_most_one(column);
  }
  return cnf;
}

inline bool holds(int32_t literal, uint32_t assignment) {
  return static_cast<int32_t>(assignment >> (literal / 2) & 1) != literal % 2;
}

inline std::vector<uint32_t> solutions(int num_vars, const Ragged& clauses) {
  std::vector<uint32_t> result;
  for (uint32_t x = 0; x < 1u << num_vars; ++x) {
    bool satisfied = true;
    for (int c = 0; satisfied && c < clauses.size(); ++c) {
      satisfied = std::ranges::any_of(clauses[c], [&](int32_t l) { return holds(l, x); });
    }
    if (satisfied) {
      result.push_back(x);
    }
  }
  return result;
}

// The log of the chance that independent variables, true with `chances`, satisfy the circuit.
inline double log_chance(const Circuit& circuit, const std::vector<double>& chances) {
  std::vector<double> values(circuit.num_nodes(), -INFINITY);
  for (int node = 0; node < circuit.num_nodes(); ++node) {
    for (int b = circuit.branch_begin[node]; b < circuit.branch_begin[node + 1]; ++b) {
      double term = 0;
      for (const int32_t literal : circuit.literals[b]) {
        term += std::log(literal % 2 ? 1 - chances[literal / 2] : chances[literal / 2]);
      }
      for (const int32_t child : circuit.children[b]) {
        term += values[child];
      }
      double& sum = values[node];
      sum = std::max(sum, term) + std::log1p(std::exp(-std::abs(sum - term)));
    }
  }
  return values.back();
}

inline double log_count(const Circuit& circuit, int num_shown) {
  return log_chance(circuit, std::vector(num_shown, 0.5)) + num_shown * std::log(2.0);
}

inline std::vector<double> random_chances(std::mt19937& random, int num_vars) {
  std::vector<double> chances(num_vars);
  std::ranges::generate(chances, [&] { return (100 + below(random, 800)) / 1000.0; });
  return chances;
}

// Compares with enumeration under random weights. `hidden` may be empty.
inline void expect_same_solutions(const Circuit& circuit, const Cnf& cnf,
                                  const std::vector<bool>& hidden, std::mt19937& random) {
  uint32_t shown = 0;
  for (int v = 0; v < cnf.num_vars; ++v) {
    shown |= uint32_t{hidden.empty() || !hidden[v]} << v;
  }
  std::set<uint32_t> projected;
  for (const uint32_t x : solutions(cnf.num_vars, cnf.clauses)) {
    projected.insert(x & shown);
  }
  const std::vector<double> chances = random_chances(random, cnf.num_vars);
  double total = 0;
  for (const uint32_t x : projected) {
    double weight = 1;
    for (int v = 0; v < cnf.num_vars; ++v) {
      if (shown >> v & 1) {
        weight *= x >> v & 1 ? chances[v] : 1 - chances[v];
      }
    }
    total += weight;
  }
  EXPECT_NEAR(log_chance(circuit, chances), std::log(total), 1e-10);
  EXPECT_FALSE(find_overlap(circuit).has_value());
  EXPECT_TRUE(std::ranges::all_of(circuit.literals.items,
                                  [&](int32_t literal) { return shown >> (literal / 2) & 1; }));
}

}  // namespace cmrf::reference
