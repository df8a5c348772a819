// Samples that run beside their pilot, from where earlier calls suggest, are those that would have
// waited for it.
#include "examples/random_sat.h"
#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

constexpr int kVars = 120;

// From easy rows to ones that need a longer pilot, or another method.
std::vector<double> ever_more_confident(int rows) {
  std::vector<double> logits = normal_logits(static_cast<size_t>(rows) * kVars, 1, rows);
  for (int index = 0; index < std::ssize(logits); ++index) {
    logits[index] *= 1 + index / kVars % 6;
  }
  return logits;
}

TEST(Pilot, EarlierCallsChangeNoResult) {
  for (const int rows : {1, 6, 40}) {
    Harness harness(kVars, random_sat(5, kVars, kVars, 3), ever_more_confident(rows));
    for (const Key key : {1, 2, 3}) {
      const std::vector<uint8_t> waited = harness.sample({&kAuto, 0, key, true}, 50);
      *harness.part().recent_sweeps = 0;
      harness.sample({&kAuto, 0, key}, 50);
      const Statistics fresh = harness.statistics;
      for (const double recent : {1, 9, 20, 30, 63, 100, 250, 5000}) {
        *harness.part().recent_sweeps = recent;
        ASSERT_EQ(harness.sample({&kAuto, 0, key}, 50), waited) << recent;
        ASSERT_EQ(harness.statistics.numbers(), fresh.numbers()) << recent;
      }
    }
  }
}

TEST(Pilot, LetsPrsRunBesideIt) {
  const Cnf k4{{1, 2, 3}, {-1, 4, 5}, {-2, -4, 6}, {-3, -5, -6}};
  for (const Key key : {1, 2, 3}) {
    Harness harness(6, k4, normal_logits(6 * 20, 3, key));
    const auto run = [&](bool counts_resamples) {
      CpuBackend cpu;
      WatchedBackend backend(cpu);
      const auto x = harness.sample(backend, {&kAuto, 0, key, counts_resamples}, 30);
      const TileLaunch& first = backend.launches.front();
      EXPECT_TRUE(first.resamples());
      EXPECT_GT(first.words.chunk.pilot_words, 0);
      // A call that counts its work must wait for the pilot.
      EXPECT_EQ(first.words.chunk.words > 0, !counts_resamples);
      return x;
    };
    EXPECT_EQ(run(false), run(true));
  }
}

TEST(Pilot, TheSweepsOfRepeatedCallsSettle) {
  Harness harness(1000, random_sat(5, 1000, 1000, 1), normal_logits(1000, 1, 1));
  for (const double start : {5, 60}) {
    *harness.part().recent_sweeps = start;
    for (Key key = 0; key < 40; ++key) {
      harness.sample({&kAuto, 0, key}, 200);
    }
    EXPECT_NEAR(*harness.part().recent_sweeps, 31, 6) << start;
  }
}

}  // namespace
}  // namespace cmrf::testing
