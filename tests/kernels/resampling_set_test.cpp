#include <gtest/gtest.h>

#include "csrc/methods/run/runner.h"
#include "tests/support/harness.h"

namespace cmrf::testing {
namespace {

constexpr int kSide = 6;
constexpr int kVars = kSide * kSide;

// The state after one round of `prs` from x, when every coin shows `coin`.
std::vector<Lanes> after_one_round(const Cnf& edges, std::vector<Lanes> x, std::vector<Lanes> bad,
                                   bool coin) {
  const Harness harness(kVars, edges, std::vector<double>(kVars, coin ? 1000 : -1000));
  const Problem problem = harness.problem(kLanes);
  const Chunk chunk = Chunk{.groups = 1}.with_fresh_words(1);
  CpuBackend backend;
  const Odds odds(backend, problem.potentials, chunk);
  WordState state{kAllLanes, kAllLanes};
  backend.run(TileLaunch{.kernel = TileKernel::kPrs,
                         .total_steps = 2,
                         .begin_step = 1,
                         .end_step = 2,
                         .part = problem.formula.parts[0].view,
                         .odds = odds.view(),
                         .words = {chunk, &state, x.data(), bad.data(), kVars},
                         .num_active = 1});
  return x;
}

// For independent sets, the set is the vertices in violated edges together with their boundary.
TEST(Prs, ResamplesTheBadVerticesAndTheirBoundary) {
  const Cnf edges = grid_independent_sets(kSide);
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<Lanes> x(kVars);
    std::ranges::generate(x, [&] {
      const Lanes half = random();
      return half & random();
    });
    std::vector<Lanes> bad(kVars);
    for (const auto& edge : edges) {
      const int64_t u = -edge[0] - 1;
      const int64_t v = -edge[1] - 1;
      bad[u] |= x[u] & x[v];
      bad[v] |= x[u] & x[v];
    }
    std::vector<Lanes> expected = bad;
    for (const auto& edge : edges) {
      expected[-edge[0] - 1] |= bad[-edge[1] - 1];
      expected[-edge[1] - 1] |= bad[-edge[0] - 1];
    }
    std::vector<Lanes> redrawn(kVars);
    std::ranges::transform(after_one_round(edges, x, bad, true),
                           after_one_round(edges, x, bad, false), redrawn.begin(),
                           std::bit_xor<>());
    ASSERT_NE(expected, bad);
    ASSERT_EQ(redrawn, expected);
  }
}

}  // namespace
}  // namespace cmrf::testing
