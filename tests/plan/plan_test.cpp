#include <cmrf/errors.h>
#include <gmock/gmock.h>

#include <set>

#include "csrc/methods/plan/colouring.h"
#include "examples/random_sat.h"
#include "tests/support/harness.h"

namespace cmrf::testing {
namespace {

using ::testing::HasSubstr;

TEST(Colouring, GivesTheVariablesOfAClauseDifferentColours) {
  for (const int k : {2, 5, 70}) {
    const Ragged clauses = from_dimacs_clauses(random_sat(k, 300, 200, k), 300, "clauses");
    const Ragged colour_of = colour_variables(300, clauses).transposed(300);
    ASSERT_EQ(colour_of.items.size(), 300U);
    for (int j = 0; j < clauses.size(); ++j) {
      std::set<int> colours;
      for (const Literal literal : clauses[j]) {
        colours.insert(colour_of[variable_of(literal)][0]);
      }
      ASSERT_EQ(std::ssize(colours), k);
    }
  }
}

// No one method takes both: a one-hot group freezes the chain, and the rest has no small circuit.
TEST(Planner, GivesEachComponentItsOwnMethod) {
  Cnf clauses = random_sat(5, 1000, 1000, 1);
  for (int first = 1001; first < 1200; first += 20) {
    std::vector<int64_t> group(20);
    std::iota(group.begin(), group.end(), first);
    clauses.push_back(group);
    for (int i = 0; i < 20; ++i) {
      for (int j = 0; j < i; ++j) {
        clauses.push_back({-group[i], -group[j]});
      }
    }
  }
  Harness harness(1200, clauses, normal_logits(1200, 1, 1), Plan::Circuits::kCompile);
  const std::vector<uint8_t> x = harness.sample({}, 100);
  EXPECT_EQ(harness.statistics.from_circuit(), 100);
  EXPECT_EQ(harness.statistics.coupled(), 100);
  EXPECT_EQ(std::accumulate(x.end() - 200, x.end(), 0), 10);
  EXPECT_THAT(harness.plan().describe([] {}), HasSubstr("200 variables in 1910 clauses: circuit"));
  EXPECT_THAT(harness.plan().describe([] {}), HasSubstr("1000 clauses: no small circuit"));
}

TEST(Planner, ProvesUnsatisfiabilityWithAndWithoutUnits) {
  EXPECT_THROW(Harness(1, {{}}, {0}), UnsatisfiableError);
  EXPECT_THROW(Harness(2, {{1}, {-1, 2}, {-2, -1}}, {0, 0}), UnsatisfiableError);
  EXPECT_THROW(Harness(2, {{1, 2}, {1, -2}, {-1, 2}, {-1, -2}}, {0, 0}, Plan::Circuits::kCompile),
               UnsatisfiableError);
}

TEST(Planner, TakesAHugeClauseAndAHugeDegree) {
  constexpr int kVars = 100'000;
  Cnf one_clause(1);
  Cnf star;
  for (int v = 2; v <= kVars; ++v) {
    one_clause[0].push_back(v);
    star.push_back({1, -v});
  }
  // About one literal of the clause is true, so a sweep cannot stop reading it early.
  Harness wide(kVars, one_clause, std::vector<double>(kVars, -11));
  EXPECT_GE(std::ranges::count(wide.sample({&kCftp}, 1), 1), 1);
  Harness hub(kVars, star, std::vector<double>(kVars), Plan::Circuits::kCompile);
  EXPECT_EQ(hub.sample({}, 1)[0], 1);
}

}  // namespace
}  // namespace cmrf::testing
