#include "csrc/compile/resolution.h"

#include <gtest/gtest.h>

#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

std::set<uint32_t> projected(int num_vars, const Ragged& clauses, uint32_t shown) {
  std::set<uint32_t> result;
  for (const uint32_t x : solutions(num_vars, clauses)) {
    result.insert(x & shown);
  }
  return result;
}

TEST(Resolution, KeepsTheProjectedSolutions) {
  std::mt19937 random(1);
  int resolved_further = 0;
  for (int trial = 0; trial < 2000 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Cnf cnf = random_small_cnf(random);
    const uint32_t shown = random();
    std::vector<bool> hidden(cnf.num_vars);
    for (int v = 0; v < cnf.num_vars; ++v) {
      hidden[v] = (shown >> v & 1) == 0;
    }
    dnnf::Budget budget(dnnf::kUnlimited, {});
    const int64_t work = trial % 4 == 0 ? below(random, 300) : dnnf::kUnlimited;
    const Ragged pruned =
        dnnf::resolve_hidden(cnf.clauses, hidden, dnnf::Resolvents::kNone, work, budget);
    const Ragged resolved =
        dnnf::resolve_hidden(cnf.clauses, hidden, dnnf::Resolvents::kFewer, work, budget);
    const std::set<uint32_t> expected = projected(cnf.num_vars, cnf.clauses, shown);
    EXPECT_EQ(projected(cnf.num_vars, pruned, shown), expected);
    EXPECT_EQ(projected(cnf.num_vars, resolved, shown), expected);
    resolved_further += resolved.size() < pruned.size() ? 1 : 0;
  }
  EXPECT_GT(resolved_further, 200);
}

}  // namespace
}  // namespace cmrf::reference
