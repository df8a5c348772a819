#include "csrc/compile/satisfiability.h"

#include <gtest/gtest.h>

#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

constexpr int64_t kAmpleWork = 10'000'000'000;

Satisfiability check(const Cnf& cnf, const std::vector<int32_t>& assumptions, int64_t work) {
  return solve(cnf.num_vars, cnf.clauses, assumptions, work, [] {});
}

TEST(Satisfiability, AgreesWithEnumerationUnderAssumptions) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Cnf cnf = trial % 2 ? random_small_cnf(random) : random_ksat(random, 10, 40, 3);
    std::vector<int32_t> assumptions(below(random, 4));
    std::ranges::generate(assumptions, [&] { return below(random, 2 * cnf.num_vars); });
    const bool expected = std::ranges::any_of(solutions(cnf.num_vars, cnf.clauses), [&](auto x) {
      return std::ranges::all_of(assumptions, [&](int32_t literal) { return holds(literal, x); });
    });
    ASSERT_EQ(check(cnf, assumptions, kAmpleWork),
              expected ? Satisfiability::kSatisfiable : Satisfiability::kUnsatisfiable)
        << "trial " << trial;
  }
}

TEST(Satisfiability, LastsThroughRestartsAndForgetting) {
  EXPECT_EQ(check(pigeonhole(9, 8), {}, kAmpleWork), Satisfiability::kUnsatisfiable);
}

TEST(Satisfiability, FindsAPlantedSolution) {
  std::mt19937 random(2);
  Cnf cnf{200};
  while (cnf.clauses.size() < 860) {
    // Holds when exactly the even variables are true, and when exactly the odd ones are.
    std::vector<int> clause = random_literals(random, cnf.num_vars, 3);
    if (std::ranges::count_if(clause, [](int l) { return (l > 0) == (l % 2 == 0); }) % 3 != 0) {
      cnf.add(clause);
    }
  }
  EXPECT_EQ(check(cnf, {}, kAmpleWork), Satisfiability::kSatisfiable);
}

TEST(Satisfiability, IsUnknownOnceTheWorkIsSpent) {
  EXPECT_EQ(check(pigeonhole(12, 11), {}, 1'000'000), Satisfiability::kUnknown);
}

}  // namespace
}  // namespace cmrf::reference
