// The compiler scans only long formulas, so the scan is also tested on its own.
#include "csrc/compile/scan.h"

#include <gtest/gtest.h>

#include "csrc/compile/schedule.h"
#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

constexpr int64_t kPlenty = 1'000'000'000;

std::optional<dnnf::Verdict> scan(const Cnf& cnf, const std::vector<bool>& hidden,
                                  int64_t max_states = kPlenty, int64_t max_bytes = kPlenty) {
  dnnf::Budget budget(dnnf::kUnlimited, {});
  const auto schedule = dnnf::find_schedule(cnf.clauses, hidden, kPlenty, budget);
  return schedule ? dnnf::scan(*schedule, hidden, max_states, max_bytes, budget) : std::nullopt;
}

// Returns whether the scan took the formula.
bool expect_right_if_scanned(const Cnf& cnf, const std::vector<bool>& hidden,
                             std::mt19937& random) {
  const std::optional<dnnf::Verdict> verdict = scan(cnf, hidden);
  if (!verdict) {
    return false;
  }
  EXPECT_EQ(verdict->satisfiable, !solutions(cnf.num_vars, cnf.clauses).empty());
  if (verdict->satisfiable) {
    expect_same_solutions(verdict->circuit, cnf, hidden, random);
    validate(verdict->circuit, cnf.num_vars);
  }
  return true;
}

TEST(Scan, AgreesWithEnumeration) {
  std::mt19937 random(1);
  int scanned_with_hidden = 0;
  for (int trial = 0; trial < 3000 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Cnf cnf = random_small_cnf(random);
    std::vector<bool> hidden(cnf.num_vars);
    EXPECT_TRUE(expect_right_if_scanned(cnf, hidden, random));
    std::generate(hidden.begin(), hidden.end(), [&] { return below(random, 4) == 0; });
    hidden.back() = true;
    scanned_with_hidden += expect_right_if_scanned(cnf, hidden, random) ? 1 : 0;
  }
  EXPECT_GT(scanned_with_hidden, 500);
}

// Many long clauses need several words of flags, and layers of several words of lanes.
TEST(Scan, AgreesWithEnumerationOnWideFormulasWithGates) {
  constexpr int kShown = 10;
  std::mt19937 random(2);
  for (int trial = 0; trial < 30 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Cnf cnf{kShown};
    // Too many inputs for a truth table.
    std::vector<int> inputs = random_literals(random, kShown, 8);
    const int any = cnf.add_variable();
    for (const int input : inputs) {
      cnf.add({-input, any});
    }
    inputs.push_back(-any);
    cnf.add(inputs);
    cnf.add_and(cnf.add_xor(any, 1), 2);
    for (int c = 0; c < 300; ++c) {
      cnf.add(random_literals(random, cnf.num_vars, 8));
    }
    std::vector<bool> hidden(kShown);
    hidden.resize(cnf.num_vars, true);
    EXPECT_TRUE(expect_right_if_scanned(cnf, hidden, random));
  }
}

TEST(Scan, DeclinesAHiddenVariableThatIsNoGate) {
  Cnf cnf{3};
  cnf.add({1, 3});
  cnf.add({2, -3});
  EXPECT_FALSE(scan(cnf, {false, false, true}).has_value());
}

TEST(Scan, StopsAtItsLimits) {
  const Cnf cnf = pigeonhole(6, 6);
  const std::vector<bool> hidden(cnf.num_vars);
  EXPECT_TRUE(scan(cnf, hidden).has_value());
  EXPECT_FALSE(scan(cnf, hidden, 100).has_value());
  EXPECT_FALSE(scan(cnf, hidden, kPlenty, 10'000).has_value());
}

}  // namespace
}  // namespace cmrf::reference
