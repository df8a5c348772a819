#include <gtest/gtest.h>

#include "csrc/compile/definability.h"
#include "csrc/compile/implications.h"
#include "csrc/compile/simplify.h"
#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

TEST(Preprocessor, RewritesKeepTheSolutionsWhereverTheyStop) {
  std::mt19937 random(1);
  dnnf::Budget budget(dnnf::kUnlimited, {});
  for (int trial = 0; trial < 1500; ++trial) {
    const Cnf cnf = random_small_cnf(random);
    const std::vector<uint32_t> expected = solutions(cnf.num_vars, cnf.clauses);
    for (const auto rewrite : {dnnf::remove_subsumed, dnnf::probe_and_vivify, dnnf::fix_backbone,
                               dnnf::remove_transitive}) {
      const Ragged rewritten = rewrite(cnf.num_vars, cnf.clauses, 1 << below(random, 20), budget);
      ASSERT_EQ(solutions(cnf.num_vars, rewritten), expected) << "trial " << trial;
    }
  }
}

TEST(Preprocessor, FindsExactlyTheDeterminedVariables) {
  std::mt19937 random(2);
  dnnf::Budget budget(dnnf::kUnlimited, {});
  for (int trial = 0; trial < 1500; ++trial) {
    const Cnf cnf = random_small_cnf(random);
    const uint32_t shown = below(random, 1 << cnf.num_vars);
    const std::vector<uint32_t> all = solutions(cnf.num_vars, cnf.clauses);
    if (all.empty()) {
      continue;
    }
    std::vector<uint32_t> example(shown + 1);
    uint32_t undetermined = 0;
    for (const uint32_t x : all) {
      example[x & shown] = x;
    }
    for (const uint32_t x : all) {
      undetermined |= x ^ example[x & shown];
    }
    std::vector<bool> hidden;
    std::vector<bool> expected;
    for (int v = 0; v < cnf.num_vars; ++v) {
      hidden.push_back(!(shown >> v & 1));
      expected.push_back(!(undetermined >> v & 1));
    }
    ASSERT_EQ(dnnf::find_determined(cnf.clauses, hidden, 1'000'000, budget), expected)
        << "trial " << trial;
  }
}

}  // namespace
}  // namespace cmrf::reference
