#include "csrc/compile/compiler.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "csrc/model/cnf.h"
#include "csrc/model/encodings.h"
#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

CompileResult compile(const Cnf& cnf, const std::vector<bool>& hidden = {},
                      const CompileLimits& limits = default_compile_limits()) {
  return compile_circuit(cnf.num_vars, cnf.clauses, hidden, limits, [] {});
}

std::vector<bool> hidden_from(int first, const Cnf& cnf) {
  std::vector<bool> hidden(first);
  hidden.resize(cnf.num_vars, true);
  return hidden;
}

// Checks the count, and that it took at most `work`.
Circuit expect_log_count(const Cnf& cnf, int num_shown, double expected, int64_t work) {
  const CompileResult result = compile(cnf, hidden_from(num_shown, cnf));
  EXPECT_EQ(result.status, CompileStatus::kDone);
  EXPECT_LE(result.work, work);
  if (result.status == CompileStatus::kDone) {
    EXPECT_NEAR(log_count(result.circuit, num_shown), expected, 1e-6);
  }
  return result.circuit;
}

Cnf grid_independent_sets(int rows, int columns) {
  Cnf cnf{rows * columns};
  for (int v = 1; v <= cnf.num_vars; ++v) {
    if (v % columns != 0) {
      cnf.add({-v, -(v + 1)});
    }
    if (v + columns <= cnf.num_vars) {
      cnf.add({-v, -(v + columns)});
    }
  }
  return cnf;
}

TEST(Compiler, AgreesWithEnumeration) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 8000 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Cnf cnf = random_small_cnf(random);
    std::vector<bool> hidden;
    while (trial % 2 == 1 && std::ssize(hidden) < cnf.num_vars) {
      hidden.push_back(below(random, 5) < 2);
    }
    const CompileResult result = compile(cnf, hidden);
    if (solutions(cnf.num_vars, cnf.clauses).empty()) {
      EXPECT_EQ(result.status, CompileStatus::kUnsatisfiable);
      continue;
    }
    ASSERT_EQ(result.status, CompileStatus::kDone);
    expect_same_solutions(result.circuit, cnf, hidden, random);
    if (hidden.empty()) {
      validate(result.circuit, cnf.num_vars);
    }
  }
}

TEST(Compiler, HandlesTrivialFormulas) {
  validate(expect_log_count(Cnf{0}, 0, 0, 10'000), 0);
  validate(expect_log_count(Cnf{3}, 3, std::log(8), 10'000), 3);
  Cnf empty_clause{2};
  empty_clause.add({});
  EXPECT_EQ(compile(empty_clause).status, CompileStatus::kUnsatisfiable);
}

TEST(Compiler, ProvesUnsatisfiabilityBeyondPropagation) {
  EXPECT_EQ(compile(pigeonhole(7, 6)).status, CompileStatus::kUnsatisfiable);
}

TEST(Compiler, TakesNearLinearWorkOnALongChain) {
  Cnf cnf{100'000};
  for (int v = 1; v < cnf.num_vars; ++v) {
    cnf.add({-v, v + 1});
  }
  expect_log_count(cnf, cnf.num_vars, std::log(cnf.num_vars + 1), 500'000'000);
}

TEST(Compiler, TakesLinearWorkOnALongClause) {
  Cnf cnf{100'000};
  std::vector<int> clause;
  for (int v = 1; v <= cnf.num_vars; ++v) {
    clause.push_back(v);
  }
  cnf.add(clause);
  expect_log_count(cnf, cnf.num_vars, cnf.num_vars * std::log(2), 200'000'000);
}

TEST(Compiler, TakesLinearWorkOnALongClauseOfHiddenVariables) {
  Cnf cnf{1};
  std::vector<int> clause{-1};
  while (cnf.num_vars <= 100'000) {
    clause.push_back(cnf.add_variable());
    cnf.add({-clause.back(), 1});
  }
  std::ranges::reverse(clause);
  cnf.add(clause);
  expect_log_count(cnf, 1, std::log(2), 1'000'000'000);
}

TEST(Compiler, TakesLinearWorkOnAVariableInEveryClause) {
  Cnf cnf{1};
  for (int c = 0; c < 100'000; ++c) {
    cnf.add({1, cnf.add_variable(), cnf.add_variable()});
  }
  expect_log_count(cnf, cnf.num_vars, 200'000 * std::log(2), 500'000'000);
}

TEST(Compiler, CompilesPermutationsRowByRow) {
  const Circuit circuit = expect_log_count(pigeonhole(10, 10), 100, std::lgamma(11), 30'000'000);
  validate(circuit, 100);
  EXPECT_LT(circuit.num_nodes(), 6000);
}

TEST(Compiler, DecidesOnTheHiddenLinksOfAnXorChain) {
  Cnf cnf{1000};
  int parity = 1;
  for (int v = 2; v <= 1000; ++v) {
    parity = cnf.add_xor(parity, v);
  }
  cnf.add({parity});
  EXPECT_LT(expect_log_count(cnf, 1000, 999 * std::log(2), 50'000'000).num_nodes(), 5000);
}

TEST(Compiler, KeepsAHiddenCounterSmall) {
  constexpr int kSize = 80;
  constexpr int kChosen = 20;
  Cnf cnf{kSize};
  const int always = cnf.add_variable();
  cnf.add({always});
  std::vector<int> at_least(kChosen + 2, -always);
  at_least[0] = always;
  for (int v = 1; v <= kSize; ++v) {
    for (int k = std::min(v, kChosen + 1); k > 0; --k) {
      at_least[k] = -cnf.add_and(-at_least[k], -cnf.add_and(at_least[k - 1], v));
    }
  }
  cnf.add({at_least[kChosen]});
  cnf.add({-at_least[kChosen + 1]});
  const double expected =
      std::lgamma(kSize + 1) - std::lgamma(kChosen + 1) - std::lgamma(kSize - kChosen + 1);
  EXPECT_LT(expect_log_count(cnf, kSize, expected, 500'000'000).num_nodes(), kSize * kChosen);
}

TEST(Compiler, KeepsAOneWayCounterSmall) {
  constexpr int kSize = 60;
  constexpr int kMost = 15;
  Cnf cnf{kSize};
  std::vector<int> at_least{cnf.add_variable()};
  cnf.add({at_least[0]});
  for (int v = 1; v <= kSize; ++v) {
    std::vector<int> next{at_least[0]};
    for (int k = 1; k <= std::min(v, kMost + 1); ++k) {
      next.push_back(cnf.add_variable());
      cnf.add({-v, -at_least[k - 1], next[k]});
      if (k < v) {
        cnf.add({-at_least[k], next[k]});
      }
    }
    at_least = next;
  }
  cnf.add({-at_least[kMost + 1]});
  double count = 0;
  for (int k = 0; k <= kMost; ++k) {
    count += std::exp(std::lgamma(kSize + 1) - std::lgamma(k + 1) - std::lgamma(kSize - k + 1));
  }
  EXPECT_LT(expect_log_count(cnf, kSize, std::log(count), 500'000'000).num_nodes(), kSize * kMost);
}

TEST(Compiler, TakesLinearWorkOnCardinalities) {
  for (const auto& [size, chosen] : {std::pair(100, 50), {400, 40}, {3000, 5}, {10'000, 1}}) {
    Formula formula;
    formula.num_vars = size;
    std::vector<Literal> literals = dnnf::indices(size);
    std::ranges::transform(literals, literals.begin(), dnnf::positive);
    std::ranges::shuffle(literals, std::mt19937(size));
    add_cardinality(formula, literals, chosen, chosen);
    const double expected =
        std::lgamma(size + 1) - std::lgamma(chosen + 1) - std::lgamma(size - chosen + 1);
    const Circuit circuit = expect_log_count({size + formula.num_hidden, formula.clauses}, size,
                                             expected, 300 * std::ssize(formula.clauses.items));
    EXPECT_LT(circuit.num_nodes(), size * (chosen + 1));
  }
}

TEST(Compiler, ScansALongGridHoweverItIsNumbered) {
  const CompileResult by_rows = compile(grid_independent_sets(500, 6));
  ASSERT_EQ(by_rows.status, CompileStatus::kDone);
  EXPECT_LT(by_rows.work, 100'000'000);
  expect_log_count(grid_independent_sets(6, 500), 3000, log_count(by_rows.circuit, 3000),
                   100'000'000);
}

TEST(Compiler, IgnoresHiddenGatesThatNothingReads) {
  std::mt19937 random(4);
  Cnf cnf{100};
  while (cnf.num_vars < 2000) {
    const std::vector<int> inputs = random_literals(random, cnf.num_vars, 2);
    cnf.add_xor(inputs[0], inputs[1]);
  }
  cnf.add({1, 2});
  expect_log_count(cnf, 100, std::log(3) + 98 * std::log(2), 10'000'000);
}

TEST(Compiler, GivesUpAtOnceOnHopelessFormulas) {
  std::mt19937 random(2);
  for (const Cnf& cnf : {random_ksat(random, 1000, 1000, 5), random_ksat(random, 20'000, 20'000, 5),
                         grid_independent_sets(32, 32)}) {
    const CompileResult result = compile(cnf);
    EXPECT_EQ(result.status, CompileStatus::kOutOfBudget);
    EXPECT_LT(result.work, 300 * std::ssize(cnf.clauses.items));
  }
}

TEST(Compiler, ProjectsAHopelessFormulaOnFewVariables) {
  std::mt19937 random(3);
  expect_log_count(random_ksat(random, 1000, 1000, 5), 6, 6 * std::log(2), 100'000'000);
}

TEST(Compiler, DropsPureHiddenLiteralsBeforeGivingUp) {
  std::mt19937 random(5);
  const Cnf cnf = random_ksat(random, 1000, 800, 5);
  EXPECT_EQ(compile(cnf, hidden_from(300, cnf)).status, CompileStatus::kDone);
}

TEST(Compiler, StopsAtItsLimits) {
  const Cnf cnf = grid_independent_sets(10, 10);
  const auto [work, bytes] = default_compile_limits();
  const CompileResult full = compile(cnf);
  const CompileResult exact = compile(cnf, {}, {full.work, bytes});
  ASSERT_EQ(exact.status, CompileStatus::kDone);
  EXPECT_EQ(exact.circuit.literals.items, full.circuit.literals.items);
  EXPECT_EQ(exact.circuit.children.items, full.circuit.children.items);
  EXPECT_EQ(compile(cnf, {}, {full.work - 1, bytes}).status, CompileStatus::kOutOfBudget);
  EXPECT_EQ(compile(cnf, {}, {0, bytes}).status, CompileStatus::kOutOfBudget);
  EXPECT_EQ(compile(cnf, {}, {work, 10'000}).status, CompileStatus::kOutOfBudget);
}

TEST(Compiler, LetsPollInterrupt) {
  const Cnf cnf = grid_independent_sets(16, 16);
  EXPECT_THROW(compile_circuit(cnf.num_vars, cnf.clauses, {}, default_compile_limits(),
                               [] { throw std::runtime_error("interrupted"); }),
               std::runtime_error);
}

}  // namespace
}  // namespace cmrf::reference
