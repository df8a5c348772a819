#include "csrc/compile/completeness.h"

#include <numeric>

#include "csrc/io/nnf.h"
#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

Completeness prove(const Cnf& cnf, const Circuit& circuit,
                   const CompileLimits& limits = default_compile_limits()) {
  return prove_complete(cnf.num_vars, cnf.clauses, circuit, limits, {});
}

CompileResult compile(const Cnf& cnf) {
  return compile_circuit(cnf.num_vars, cnf.clauses, {}, default_compile_limits(), {});
}

// With more clauses, a circuit has only solutions of the formula, and may or may not lack some.
TEST(Completeness, AgreesWithEnumeration) {
  std::mt19937 random(1);
  int complete = 0;
  int lacking = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Cnf cnf = random_small_cnf(random);
    Cnf stricter = cnf;
    stricter.add(random_literals(random, cnf.num_vars, 2 + below(random, 6)));
    if (const CompileResult result = compile(stricter); result.status == CompileStatus::kDone) {
      const bool is_complete =
          solutions(cnf.num_vars, cnf.clauses) == solutions(cnf.num_vars, stricter.clauses);
      ++(is_complete ? complete : lacking);
      ASSERT_EQ(prove(cnf, result.circuit),
                is_complete ? Completeness::kComplete : Completeness::kLacksSolutions)
          << "trial " << trial;
    }
  }
  EXPECT_GT(std::min(complete, lacking), 500);
}

// Node 2 says x2 or x3, and both values of x1 lead to it. Only one of them leaves that clause.
TEST(Completeness, ProvesASharedNodeAgainWhereItsClausesDiffer) {
  const Circuit circuit =
      parse_circuit("o 1 0\no 2 0\nt 3 0\n1 2 1 0\n1 2 -1 0\n2 3 2 0\n2 3 -2 3 0\n", 3, "x.nnf")
          .circuit;
  for (const int literal : {1, -1}) {
    Cnf cnf{3};
    cnf.add({literal, 2, 3});
    EXPECT_EQ(prove(cnf, circuit), Completeness::kLacksSolutions);
    cnf.add({-literal, 2, 3});
    EXPECT_EQ(prove(cnf, circuit), Completeness::kComplete);
  }
}

// Node 2 says that x2 and x3 are true. One value of x1 forces that, and the other leaves them free.
TEST(Completeness, ProvesASharedNodeAgainWhereItsAssignedVariablesDiffer) {
  const Circuit circuit{.branch_begin = {0, 1, 3},
                        .literals = {{0, 2, 3, 4}, {2, 4, 0, 1}},
                        .children = {{0, 0, 1, 2}, {0, 0}}};
  for (const int literal : {1, -1}) {
    Cnf cnf{3};
    cnf.add({literal, 2});
    cnf.add({literal, 3});
    EXPECT_EQ(prove(cnf, circuit), Completeness::kLacksSolutions);
  }
}

// A band of random clauses has astronomically many paths through a small circuit.
Cnf band(std::mt19937& random, int num_vars) {
  constexpr int kWidth = 12;
  Cnf cnf{num_vars};
  for (int first = 0; first + kWidth <= num_vars; ++first) {
    std::vector<int> clause = random_literals(random, kWidth, 3);
    for (int& literal : clause) {
      literal += literal > 0 ? first : -first;
    }
    cnf.add(clause);
  }
  return cnf;
}

TEST(Completeness, FindsOneLostSolutionAmongVeryMany) {
  std::mt19937 random(2);
  const Cnf cnf = band(random, 150);
  const Circuit whole = compile(cnf).circuit;
  EXPECT_GT(log_count(whole, cnf.num_vars), 70);
  EXPECT_EQ(prove(cnf, whole), Completeness::kComplete);

  // The negation of one path through the circuit, with the free variables false.
  std::vector<int> all_but_one(cnf.num_vars);
  std::iota(all_but_one.begin(), all_but_one.end(), 1);
  for (std::vector nodes{whole.num_nodes() - 1}; !nodes.empty();) {
    const int branch = whole.branch_begin[nodes.back() + 1] - 1;
    nodes.pop_back();
    for (const int32_t literal : whole.literals[branch]) {
      all_but_one[literal / 2] *= literal % 2 == 0 ? -1 : 1;
    }
    nodes.insert(nodes.end(), whole.children[branch].begin(), whole.children[branch].end());
  }
  Cnf stricter = cnf;
  stricter.add(all_but_one);
  EXPECT_EQ(prove(cnf, compile(stricter).circuit), Completeness::kLacksSolutions);
}

TEST(Completeness, IsUnknownPastEitherLimit) {
  std::mt19937 random(3);
  const Cnf cnf = band(random, 100);
  const Circuit circuit = compile(cnf).circuit;
  const CompileLimits ample = default_compile_limits();
  EXPECT_EQ(prove(cnf, circuit, {50'000, ample.bytes}), Completeness::kUnknown);
  EXPECT_EQ(prove(cnf, circuit, {ample.work, 1000}), Completeness::kUnknown);
}

}  // namespace
}  // namespace cmrf::reference
