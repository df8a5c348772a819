// Each statistical test also runs on `nelson`, which it must reject. Thresholds are near five
// sigma.
#include <cmrf/errors.h>
#include <gtest/gtest.h>

#include "examples/random_sat.h"
#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

constexpr int64_t kMillion = 1'000'000;
constexpr std::array kExact{&kPrs, &kCftp, &kAuto};

double sigmas(Harness& harness, const Cnf& clauses, const Strategy& strategy) {
  return chi_square_sigmas(harness.as_numbers(harness.sample(strategy, kMillion)),
                           enumerate(clauses, harness.logits));
}

void expect_exact_and_nelson_biased(int num_vars, const Cnf& clauses,
                                    const std::vector<double>& logits) {
  Harness harness(num_vars, clauses, logits);
  for (const Method* method : kExact) {
    EXPECT_LT(sigmas(harness, clauses, {method, 0, 1}), 5) << method->name;
  }
  EXPECT_GT(sigmas(harness, clauses, {&kNelson, 0, 1}), 10);
  Harness compiled(num_vars, clauses, logits, Plan::Circuits::kCompile);
  EXPECT_LT(sigmas(compiled, clauses, {&kAuto, 0, 1}), 5);
  EXPECT_EQ(compiled.statistics.from_circuit(), kMillion);
}

TEST(WholeLaw, RandomThreeSat) {
  expect_exact_and_nelson_biased(10, random_sat(3, 10, 7, 3), normal_logits(10, 1, 1));
}

TEST(WholeLaw, GridIndependentSets) {
  expect_exact_and_nelson_biased(9, grid_independent_sets(3), normal_logits(9, 0.7, 2));
}

// These lengths take the running summaries, and the logits make the long clauses matter.
TEST(WholeLaw, LongClauses) {
  std::vector<double> logits = normal_logits(12, 0.5, 3);
  std::ranges::for_each(logits, [](double& logit) { logit -= 2.5; });
  logits[11] = 2;
  expect_exact_and_nelson_biased(
      12, {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {3, 4, 5, 6, 7, 8, 9, 10, 11, -12}, {-1, -2}}, logits);
}

TEST(WholeLaw, NelsonIsExactOnSinkFreeOrientations) {
  const Cnf k4{{1, 2, 3}, {-1, 4, 5}, {-2, -4, 6}, {-3, -5, -6}};
  Harness harness(6, k4, normal_logits(6, 1, 4));
  EXPECT_LT(sigmas(harness, k4, {&kNelson, 0, 1}), 5);
  EXPECT_EQ(harness.sample({&kPrs, 0, 1}, 1000), harness.sample({&kNelson, 0, 1}, 1000));
}

TEST(WholeLaw, GibbsApproachesTheLawAsSweepsGrow) {
  const Cnf clauses = grid_independent_sets(3);
  Harness harness(9, clauses, normal_logits(9, 0.7, 2));
  EXPECT_GT(sigmas(harness, clauses, {&kGibbs, 1, 1}), 10);
  EXPECT_LT(sigmas(harness, clauses, {&kGibbs, 24, 1}), 5);
}

TEST(KnownLaw, EmptySetOfThePathOfThree) {
  Harness path(3, {{-1, -2}, {-2, -3}}, {0, 0, 0});
  const auto share = [&](const Method* method) {
    return static_cast<double>(
               std::ranges::count(path.as_numbers(path.sample({method, 0, 2}, kMillion)), 0U)) /
           kMillion;
  };
  for (const Method* method : kExact) {
    EXPECT_NEAR(share(method), 1.0 / 5, 0.002);
  }
  EXPECT_NEAR(share(&kNelson), 5.0 / 21, 0.002);
}

// With one pilot lane a row and a tight budget, `prs` serves many rows but leaves lanes to `cftp`.
TEST(Auto, HandingLanesToAnotherMethodAddsNoBias) {
  constexpr int kRows = 1024;
  const Cnf clauses = grid_independent_sets(3);
  const std::vector<double> row = normal_logits(9, 0.3, 5);
  std::vector<double> logits;
  for (int r = 0; r < kRows; ++r) {
    logits.insert(logits.end(), row.begin(), row.end());
  }
  Harness harness(9, clauses, logits);
  const std::vector<uint8_t> x = harness.sample({&kAuto, 0, 3}, 1000);
  EXPECT_GT(harness.statistics.resampled(), kMillion / 10);
  EXPECT_GT(harness.statistics.coupled(), kMillion / 10);
  EXPECT_NE(harness.statistics.resampled() % 1000, 0) << "no row used both methods";
  EXPECT_LT(chi_square_sigmas(Harness(9, clauses, row).as_numbers(x), enumerate(clauses, row)), 5);
}

double rms(const Cnf& clauses, Harness& harness, const Method* method, int64_t samples) {
  return free_variable_rms(clauses, harness.logits, harness.sample({method, 0, 4}, samples));
}

// The root mean square of 1,000 z-scores has a standard deviation of 0.022.
TEST(FreeVariables, ThePostersFormula) {
  const Cnf clauses = random_sat(5, 1000, 1000, 1);
  Harness harness(1000, clauses, normal_logits(1000, 1, 6), Plan::Circuits::kCompile);
  EXPECT_NEAR(rms(clauses, harness, &kCftp, 65'536), 1, 0.12);
  EXPECT_NEAR(rms(clauses, harness, &kAuto, 32'768), 1, 0.12);
  EXPECT_GT(rms(clauses, harness, &kNelson, 32'768), 2);
}

TEST(FreeVariables, PrsOnASparseGrid) {
  const Cnf clauses = grid_independent_sets(32);
  Harness harness(1024, clauses, std::vector<double>(1024, std::log(0.3)));
  EXPECT_NEAR(rms(clauses, harness, &kPrs, 32'768), 1, 0.12);
  EXPECT_GT(rms(clauses, harness, &kNelson, 32'768), 2);
}

TEST(FreeVariables, AutoOnAGridWherePrsGivesUp) {
  const Cnf clauses = grid_independent_sets(32);
  Harness harness(1024, clauses, std::vector<double>(1024, std::log(2.0)));
  EXPECT_THROW(harness.sample({&kPrs, 500, 4}, 32), RowFailure);
  EXPECT_NEAR(rms(clauses, harness, &kAuto, 8192), 1, 0.12);
}

TEST(Auto, ChoosesRowByRow) {
  const Cnf clauses = random_sat(5, 1000, 1000, 1);
  Harness harness(1000, clauses, normal_logits(1000, 1, 6));
  for (const uint8_t value : harness.sample({}, 1)) {
    harness.logits.push_back(value != 0 ? 12 : -12);
  }
  harness.sample({}, 100);
  EXPECT_EQ(harness.statistics.coupled(), 100);
  EXPECT_EQ(harness.statistics.resampled(), 100);
}

TEST(Auto, FailsWithTheRowWhenNothingFits) {
  const Cnf clauses = random_sat(5, 300, 600, 1);
  Harness harness(300, clauses, std::vector<double>(300));
  for (const uint8_t value : harness.sample({&kNelson}, 1)) {
    harness.logits.insert(harness.logits.end() - 300, value != 0 ? 12 : -12);
  }
  try {
    harness.sample({&kAuto, 300}, 64);
    FAIL() << "a formula this dense is beyond prs and cftp";
  } catch (const RowFailure& failure) {
    EXPECT_EQ(failure.cause, RowFailure::Cause::kOutOfSteps);
    EXPECT_EQ(failure.row, 1);
  }
}

// About one pilot lane in 1,000 coalesces here, and its row would then need 50,000 sweeps.
TEST(Cftp, ALuckyPilotLaneStartsNoLongRun) {
  const Harness harness(2, {{1, 2}}, std::vector<double>(2 * 4096, -12));
  for (const Key key : {1, 2, 3}) {
    CpuBackend cpu;
    WatchedBackend backend(cpu);
    EXPECT_THROW(sample(backend, harness.problem(1), {&kCftp, 100, key}, [](const Bits&) {}),
                 RowFailure);
    EXPECT_EQ(std::ranges::max(backend.launches, {}, &TileLaunch::total_steps).total_steps, 100);
  }
}

// Frozen variables can make the chain coalesce although there is no solution.
TEST(Cftp, DoesNotReturnTheStateOfAnUnsatisfiableChain) {
  Harness harness(2, {{1, 2}, {1, -2}, {-1, 2}, {-1, -2}}, {0, 0});
  EXPECT_THROW(harness.sample({&kCftp, 100}, 10), RowFailure);
  harness.evidence = {1, -1};
  EXPECT_THROW(harness.sample({&kCftp, 100}, 10), RowFailure);
}

}  // namespace
}  // namespace cmrf::testing
