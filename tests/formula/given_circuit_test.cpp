#include "csrc/compile/given_circuit.h"

#include <gmock/gmock.h>

#include "csrc/base/text.h"
#include "csrc/io/nnf.h"
#include "csrc/io/stored_formula.h"
#include "tests/circuit/reference.h"

namespace cmrf::testing {
namespace {

using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Several blocks of variables and of clauses.
constexpr int kPairs = 700;

// For each pair of variables, one of the two.
Formula pairs() {
  DimacsClauses clauses;
  for (int pair = 1; pair <= kPairs; ++pair) {
    clauses.push_back({2 * pair - 1, 2 * pair});
  }
  return {.num_vars = 2 * kPairs, .clauses = from_dimacs_clauses(clauses, 2 * kPairs, "clauses")};
}

// The circuit of pairs(), but for the second arc of pair 600.
void attach(const std::string& odd_arc, const CompileLimits& limits = default_compile_limits()) {
  std::string text = "a 0 0\nt -1 0\n";
  for (int pair = 1; pair <= kPairs; ++pair) {
    text += concat("o ", pair, " 0\n0 ", pair, " 0\n", pair, " -1 ", 2 * pair - 1, " 0\n");
    text += pair == 600 ? odd_arc : concat(pair, " -1 ", 1 - 2 * pair, " ", 2 * pair, " 0\n");
  }
  Formula formula = pairs();
  attach_circuit(formula, parse_circuit(text, formula.num_vars, "x.nnf").circuit, "x.nnf", limits);
}

void expect_error(const std::string& odd_arc, const char* message) {
  EXPECT_THAT([&] { attach(odd_arc); }, ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
}

TEST(GivenCircuit, MustHaveExactlyTheSolutions) {
  EXPECT_NO_THROW(attach("600 -1 -1199 1200 0\n"));
  expect_error("600 -1 -1199 0\n", "violates the clause (1199 1200)");
  expect_error("", "lacks some of their solutions");
  expect_error("600 -1 -1199 1200 1300 0\n", "variable 1300 occurs twice");
}

TEST(GivenCircuit, IsNeverTakenOnTrust) {
  EXPECT_THAT([] { attach("600 -1 -1199 1200 0\n", {.work = 1000, .bytes = 1 << 30}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr(
                  "past the compiler's limits; Constraints.from_circuit takes the circuit")));
}

// By the clauses alone, after a round through the stored form.
void expect_stated_solutions(const Circuit& circuit, const reference::Cnf& cnf) {
  const StoredFormula stored = store(formula_of_circuit(circuit, cnf.num_vars));
  const Formula formula = restore({stored[0], stored[1], stored[2], stored[3]});
  std::set<uint32_t> shown;
  for (const uint32_t x :
       reference::solutions(formula.num_vars + formula.num_hidden, formula.clauses)) {
    shown.insert(x % (1U << formula.num_vars));
  }
  EXPECT_THAT(shown, ElementsAreArray(reference::solutions(cnf.num_vars, cnf.clauses)));
}

TEST(GivenCircuit, AsTheRulesHasClausesWithJustItsModels) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const reference::Cnf cnf = reference::random_ksat(random, 5, reference::below(random, 8), 3);
    expect_stated_solutions(
        compile_circuit(cnf.num_vars, cnf.clauses, {}, default_compile_limits(), {}).circuit, cnf);
  }
}

// x3 if x1 and x2 are equal, and else anything. No literal tells those two cases apart.
TEST(GivenCircuit, AsTheRulesNeedsNoDecisions) {
  const Circuit circuit = parse_circuit(
                              "sdd 9\nL 1 0 1\nL 2 0 -1\nL 3 2 2\nL 4 2 -2\nL 5 4 3\nT 6\n"
                              "D 7 1 2 1 3 2 4\nD 8 1 2 1 4 2 3\nD 0 3 2 7 5 8 6\n",
                              3, "x.sdd")
                              .circuit;
  ASSERT_TRUE(find_undecided_choice(circuit, 3));
  reference::Cnf cnf{3};
  cnf.add({1, 2, 3});
  cnf.add({-1, -2, 3});
  expect_stated_solutions(circuit, cnf);
}

TEST(GivenCircuit, AsTheRulesFitsNoOtherClauses) {
  const Circuit circuit = parse_circuit("o 1 0\nt 2 0\n1 2 1 0\n1 2 -1 2 0\n", 2, "x.nnf").circuit;
  Formula formula = formula_of_circuit(circuit, 2);
  EXPECT_TRUE(fits_clauses(formula, circuit));
  formula.clauses.push_back(std::array{positive(0)});
  EXPECT_FALSE(fits_clauses(formula, circuit));
}

}  // namespace
}  // namespace cmrf::testing
