// What only the CUDA back end has: its ways to lay a launch over a GPU, and its errors.
#include <gmock/gmock.h>

#include "csrc/base/text.h"
#include "examples/random_sat.h"
#include "tests/cuda/runtime_spy.h"
#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

using Placement = Geometry::Placement;

int launches_with(Placement placement) {
  return launches_of(concat("Placement)", static_cast<int>(placement)));
}

// Returns how often that used the placement.
int expect_same_samples(Harness& harness, Backend& gpu, const Strategy& strategy, int samples,
                        Placement placement) {
  const int before = launches_with(placement);
  EXPECT_EQ(harness.sample(gpu, strategy, samples), harness.sample(strategy, samples))
      << "method " << strategy.method->name;
  return launches_with(placement) - before;
}

TEST(CudaBackend, ASmallBatchOfRandomFiveSatDrawsItsCoinsAhead) {
  Harness harness(1000, random_sat(5, 1000, 1000, 1), normal_logits(1000, 1, 1));
  const int before = launches_of("DrawAhead");
  EXPECT_GT(expect_same_samples(harness, *make_gpu(), {}, 200, Placement::kBlockInShared), 0);
  EXPECT_GT(launches_of("DrawAhead"), before);
}

TEST(CudaBackend, OneWordOfAWideFormulaTakesTheWholeGrid) {
  const auto gpu = make_gpu(kTinyGpu);
  const auto check = [&](int num_vars, const Cnf& clauses, Plan::Circuits circuits,
                         std::initializer_list<const Method*> methods) {
    Harness harness(num_vars, clauses, normal_logits(num_vars, 1, 1), circuits);
    harness.logits[0] = kInfinity;
    for (const Method* method : methods) {
      const Strategy strategy{method, method == &kGibbs ? 2 : 0, 1, true};
      EXPECT_GT(expect_same_samples(harness, *gpu, strategy, 32, Placement::kWholeGrid), 0);
    }
  };
  check(1700, random_sat(9, 1700, 220, 1), Plan::Circuits::kNever, {&kPrs, &kNelson});
  const Cnf pairs = random_sat(2, 9000, 1700, 1);
  check(9000, pairs, Plan::Circuits::kNever, {&kCftp, &kGibbs});
  check(9000, pairs, Plan::Circuits::kCompile, {&kCircuit});
}

TEST(CudaBackend, AGpuWithoutGridBarriersUsesABlock) {
  Harness harness(1700, random_sat(9, 1700, 220, 1), normal_logits(1700, 1, 1));
  const auto gpu = make_gpu({kTinyGpu.multiprocessors, kTinyGpu.shared_bytes, false});
  EXPECT_EQ(expect_same_samples(harness, *gpu, {&kNelson}, 32, Placement::kWholeGrid), 0);
}

// CUB then needs several blocks to sum up the words, and to list those that still run.
TEST(CudaBackend, DropsFinishedWordsOfALargeBatch) {
  Harness harness(2, {{1, 2}}, {-1.6, -1.6});
  const auto gpu = make_gpu();
  WatchedBackend watched(*gpu);
  EXPECT_EQ(harness.sample(watched, {&kPrs}, 300'000), harness.sample({&kPrs}, 300'000));
  EXPECT_LT(watched.launches.back().num_active, watched.launches.front().num_active / 10);
}

// One thread takes the clauses in turn, and nothing can interrupt a launch.
TEST(CudaBackend, MoserTardosTakesFewClausesInALaunch) {
  constexpr int kVars = 20'000;
  Harness harness(kVars, random_sat(5, kVars, kVars / 2, 1), normal_logits(kVars, 1, 1));
  const auto gpu = make_gpu();
  WatchedBackend watched(*gpu);
  EXPECT_EQ(harness.sample(watched, {&kMoserTardos}, 1), harness.sample({&kMoserTardos}, 1));
  const auto serial = std::ranges::count_if(watched.launches, [](const TileLaunch& launch) {
    const int64_t clauses =
        std::min(launch.end_clause, launch.part.clauses.count) - launch.begin_clause;
    EXPECT_LT(clauses * (launch.end_step - launch.begin_step), 8000);
    return launch.is_serial();
  });
  EXPECT_GT(serial, 3);
}

TEST(CudaBackend, AFailedLaunchLeavesNoErrorForTheNextCall) {
  Harness harness(2, {{1, 2}}, {0, 0});
  const auto boastful = make_gpu({.multiprocessors = 1, .shared_bytes = 1 << 30});
  EXPECT_THAT([&] { harness.sample(*boastful, {}, 1); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("CUDA failed")));
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  EXPECT_THROW(make_gpu()->allocate<char>(int64_t{1} << 50), std::runtime_error);
  EXPECT_EQ(harness.sample(*make_gpu(), {}, 40), harness.sample({}, 40));
}

}  // namespace
}  // namespace cmrf::testing
