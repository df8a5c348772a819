// `auto` where `prs` and `cftp` fail and there is no circuit, so that it samples from a relaxation.
#include "csrc/methods/plan/part_plan.h"
#include "csrc/methods/relaxation/relaxation.h"
#include "examples/random_sat.h"
#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

constexpr int kVars = 11;
constexpr int kBudget = 300;

// A one-hot group that no coin satisfies, and clauses that samples of it violate now and then.
const Cnf kClauses{{1, 2, 3},     {-1, -2},        {-1, -3},        {-2, -3},        {-1, 4, 5, 6},
                   {2, -5, 7, 8}, {-3, 9, -10, 4}, {6, -7, 11, -9}, {-4, -8, 10, 11}};

std::vector<double> confident_rows(int rows) {
  std::vector<double> logits = normal_logits(static_cast<size_t>(rows) * kVars, 0.8, 2);
  for (int index = 0; index < std::ssize(logits); ++index) {
    logits[index] -= index % kVars < 3 ? 25 : 0;
  }
  return logits;
}

void expect_beyond_prs_and_cftp(Harness& harness, int budget) {
  for (const Method* method : {&kPrs, &kCftp}) {
    EXPECT_THROW(harness.sample({method, budget}, 1), RowFailure);
  }
}

TEST(Rejection, GivesTheWholeLawInEachRow) {
  constexpr int kRows = 3;
  Harness harness(kVars, kClauses, confident_rows(kRows));
  harness.evidence.assign(harness.logits.size(), kFree);
  harness.evidence[kVars + 3] = 0;
  harness.logits[2 * kVars + 6] = kInfinity;
  expect_beyond_prs_and_cftp(harness, kBudget);
  const std::vector<uint8_t> x = harness.sample({&kAuto, kBudget, 1}, 1'000'000);
  for (int row = 0; row < kRows; ++row) {
    const auto logits = std::span(harness.logits).subspan(row * kVars, kVars);
    const auto evidence = std::span(harness.evidence).subspan(row * kVars, kVars);
    EXPECT_LT(chi_square_sigmas(harness.as_numbers(x, row), enumerate(kClauses, logits, evidence)),
              5);
    logits[8] += 0.05;
    EXPECT_GT(chi_square_sigmas(harness.as_numbers(x, row), enumerate(kClauses, logits, evidence)),
              5);
  }
}

TEST(Rejection, DropsClausesAndRejectsSomeCandidates) {
  const Harness harness(kVars, kClauses, confident_rows(1));
  CpuBackend backend;
  const auto relaxation =
      find_relaxation(harness.part().source->piece(), harness.logits, 1000, backend);
  ASSERT_NE(relaxation, nullptr);
  EXPECT_GT(relaxation->dropped.count, 0);
  EXPECT_LT(relaxation->acceptance, 0.95);
  EXPECT_EQ(find_relaxation(harness.part().source->piece(), harness.logits, 1, backend), nullptr);
}

TEST(Rejection, UsesNoCandidateTwice) {
  constexpr int kWide = 80;
  Cnf clauses = kClauses;
  std::vector<double> row = confident_rows(1);
  row.resize(kWide);
  for (int v = kVars; v < kWide; v += 3) {
    clauses.push_back({v, v + 1, v + 2, v + 3});
  }
  std::vector<double> logits = row;
  logits.insert(logits.end(), row.begin(), row.end());
  const std::vector<uint8_t> x = Harness(kWide, clauses, logits).sample({&kAuto, kBudget}, 10'000);
  std::set<std::string> distinct;
  for (auto at = x.begin(); at != x.end(); at += kWide) {
    distinct.emplace(at, at + kWide);
  }
  EXPECT_EQ(distinct.size(), 20'000U);
}

TEST(Rejection, GivesTheSameBitsOnEveryBackendAndInPieces) {
  for (const auto& [rows, samples] : {std::pair{1, 2200}, {5, 70}, {35, 3}}) {
    Harness harness(kVars, kClauses, confident_rows(rows));
    harness.logits[6] = kInfinity;
    const Strategy strategy{&kAuto, kBudget, 7};
    const std::vector<uint8_t> expected = harness.sample(strategy, samples);
    on_every_backend([&, count = samples](Backend& backend) {
      EXPECT_EQ(harness.sample(backend, strategy, count), expected);
    });
    std::vector<uint8_t> pieces = harness.sample(strategy, samples - 2);
    std::ranges::copy(harness.sample(strategy, 2, samples - 2), std::back_inserter(pieces));
    EXPECT_EQ(pieces, expected);
  }
}

// Few variables are free and uncertain at once, so the root mean square is of fewer z-scores.
TEST(Rejection, ReachesConfidentLogitsOnThePostersFormula) {
  const Cnf clauses = random_sat(5, 1000, 1000, 1);
  Harness harness(1000, clauses, normal_logits(1000, 10, 1));
  expect_beyond_prs_and_cftp(harness, 1000);
  EXPECT_NEAR(free_variable_rms(clauses, harness.logits, harness.sample({}, 32'768)), 1, 0.2);
}

TEST(Rejection, ServesManyRowsBeforeTheLongestChain) {
  Harness harness(1000, random_sat(5, 1000, 1000, 1), normal_logits(17'000, 10, 1));
  harness.sample({}, 1);
  EXPECT_LE(harness.statistics.sweeps, 1024);
}

TEST(Rejection, ReachesFormulasTooDenseForTheChain) {
  const Cnf clauses = random_sat(5, 1000, 1400, 1);
  Harness harness(1000, clauses, normal_logits(1000, 1, 1));
  expect_beyond_prs_and_cftp(harness, 1000);
  const auto rms = [&](const Method* method) {
    return free_variable_rms(clauses, harness.logits, harness.sample({method}, 16'384));
  };
  EXPECT_NEAR(rms(&kAuto), 1, 0.12);
  EXPECT_GT(rms(&kNelson), 2);
}

// Any formula, with logits that leave all methods some rows.
TEST(Rejection, FollowsTheLawOfRandomFormulas) {
  constexpr int kSmall = 9;
  std::mt19937_64 random(5);
  int relaxed = 0;
  for (int trial = 0; trial < 150; ++trial) {
    Cnf clauses = random_sat(3, kSmall, 8, random());
    clauses.insert(clauses.end(), {{1, -2}, {-1, 2}});
    std::vector<double> logits = normal_logits(kSmall, 1.5, random());
    logits[0] += 20;
    logits[1] -= 20;
    Harness harness(kSmall, clauses, logits);
    const std::vector<uint8_t> x = harness.sample({&kAuto, kBudget, random()}, 20'000);
    ASSERT_LT(chi_square_sigmas(harness.as_numbers(x), enumerate(clauses, logits)), 5) << trial;
    relaxed +=
        harness.statistics.count_of(kRejectionName) > 0 && harness.statistics.rounds == 0 ? 1 : 0;
  }
  EXPECT_GT(relaxed, 100);
}

}  // namespace
}  // namespace cmrf::testing
