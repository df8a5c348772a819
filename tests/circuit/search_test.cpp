// Small formulas rarely get past preprocessing, so the search is also tested without it.
#include "csrc/compile/search.h"

#include <gtest/gtest.h>

#include "csrc/compile/compiler.h"
#include "csrc/model/cnf.h"
#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

// Uses a random order, and pauses often. Returns nothing if there is no solution.
std::optional<Circuit> search_in_slices(const Cnf& cnf, const std::vector<bool>& hidden,
                                        std::mt19937& random) {
  dnnf::Problem problem{cnf.num_vars, cnf.clauses, {}, {}, {}};
  for (int v = 0; v < cnf.num_vars; ++v) {
    problem.outputs.push_back(std::vector<int32_t>(hidden[v] ? 0 : 1, dnnf::positive(v)));
    problem.decidable.push_back(!hidden[v]);
  }
  dnnf::Budget budget(dnnf::kUnlimited, {});
  std::vector<int32_t> ranks(cnf.num_vars);
  std::ranges::generate(ranks, [&] { return below(random, 3); });
  dnnf::Search search(problem, ranks, budget);
  std::optional<dnnf::Verdict> verdict;
  for (int64_t slice = 100; !verdict; slice += slice / 2) {
    verdict = search.run(slice, dnnf::kUnlimited);
  }
  return verdict->satisfiable ? std::optional(verdict->circuit) : std::nullopt;
}

TEST(Search, AgreesWithEnumeration) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 4000 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Cnf cnf = random_small_cnf(random);
    std::vector<bool> hidden;
    while (std::ssize(hidden) < cnf.num_vars) {
      hidden.push_back(trial % 2 == 1 && below(random, 3) == 0);
    }
    const std::optional<Circuit> circuit = search_in_slices(cnf, hidden, random);
    ASSERT_EQ(circuit.has_value(), !solutions(cnf.num_vars, cnf.clauses).empty());
    if (circuit) {
      expect_same_solutions(*circuit, cnf, hidden, random);
    }
  }
}

// Tight blocks that share three switches. Under some values of the switches a block has no
// solution, which is when learned clauses can corrupt a component cache.
TEST(Search, LearnedClausesLeaveTheCacheSound) {
  constexpr int kSwitches = 3;
  constexpr int kBlockSize = 8;
  std::mt19937 random(2);
  for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Cnf cnf{kSwitches};
    std::vector<double> counts(1 << kSwitches, 1);  // [values of the switches]
    for (int blocks = 0; blocks < 4; ++blocks) {
      const Cnf block = random_ksat(random, kSwitches + kBlockSize, 32, 3);
      std::vector<double> block_counts(counts.size());
      for (const uint32_t x : solutions(block.num_vars, block.clauses)) {
        ++block_counts[x % counts.size()];
      }
      std::ranges::transform(counts, block_counts, counts.begin(), std::multiplies{});
      for (int c = 0; c < block.clauses.size(); ++c) {
        for (const int32_t l : block.clauses[c]) {
          cnf.clauses.items.push_back(l / 2 < kSwitches ? l : l + 2 * blocks * kBlockSize);
        }
        cnf.clauses.end_list();
      }
      cnf.num_vars += kBlockSize;
    }
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    const auto circuit = search_in_slices(cnf, std::vector<bool>(cnf.num_vars), random);
    ASSERT_EQ(circuit.has_value(), total > 0);
    if (circuit) {
      validate(*circuit, cnf.num_vars);
      EXPECT_NEAR(log_count(*circuit, cnf.num_vars), std::log(total), 1e-10);
    }
  }
}

TEST(Search, AgreesWithTheWholeCompilerBeyondEnumeration) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 20 && !HasFailure(); ++trial) {
    const Cnf cnf = random_ksat(random, 100, 410, 3);
    std::vector<bool> hidden;
    while (std::ssize(hidden) < cnf.num_vars) {
      hidden.push_back(trial % 2 == 1 && below(random, 3) == 0);
    }
    const std::optional<Circuit> circuit = search_in_slices(cnf, hidden, random);
    const CompileResult result =
        compile_circuit(cnf.num_vars, cnf.clauses, hidden, default_compile_limits(), {});
    ASSERT_EQ(result.status, circuit ? CompileStatus::kDone : CompileStatus::kUnsatisfiable);
    if (circuit) {
      const std::vector<double> chances = random_chances(random, cnf.num_vars);
      EXPECT_NEAR(log_chance(*circuit, chances), log_chance(result.circuit, chances), 1e-9);
    }
  }
}

}  // namespace
}  // namespace cmrf::reference
