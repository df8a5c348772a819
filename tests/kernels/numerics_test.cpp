#include <gtest/gtest.h>

#include "csrc/base/exact_sum.h"
#include "kernels/circuit/log_space.h"
#include "kernels/xoshiro.h"
#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

std::array<Lanes, 4> block(Key key, Lanes c0, Lanes c1, Lanes c2, Lanes c3) {
  return std::to_array(philox<1, Lanes>(key, c0, c1, c2, c3).word);
}

// The known answers published with Random123.
TEST(Philox, MatchesTheReferenceVectors) {
  using Block = std::array<Lanes, 4>;
  EXPECT_EQ(block(0, 0, 0, 0, 0), (Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(block(~Key{0}, ~0U, ~0U, ~0U, ~0U),
            (Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(block(0x299f31d0a4093822, 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344),
            (Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

// The known answers of the authors' reference code.
TEST(Xoshiro, MatchesTheReferenceVector) {
  Xoshiro<Lanes> generator{1, 2, 3, 4};
  for (const Lanes expected : {641U, 1573767U, 3222811527U, 3517856514U, 836907274U, 4247214768U}) {
    EXPECT_EQ(generator.next(), expected);
  }
}

TEST(Threshold, KeepsTheSmallerTailToDoublePrecision) {
  for (const double sigma : {0.01, 1.0, 10.0, 150.0}) {
    for (const double logit : normal_logits(20'000, sigma, 1)) {
      const long double expected = 1 / (1 + std::exp(static_cast<long double>(std::abs(logit))));
      ASSERT_NEAR(static_cast<double>(smaller_tail(logit) / expected), 1, 1e-15) << logit;
      ASSERT_EQ(threshold(logit) >> (64 - kTableDigits), leading_digits(logit));
    }
  }
  EXPECT_EQ(threshold(0), uint64_t{1} << 63U);
  EXPECT_GT(threshold(44), 0U);
  EXPECT_EQ(smaller_tail(kInfinity), 0);
  EXPECT_EQ(smaller_tail(-1e300), 0);
}

TEST(LogSpace, AddsMassesToDoublePrecision) {
  const auto log_sum = [](double a, double b) {
    return choose(a, b, smaller_tail(log_odds(a, b))).log_total;
  };
  for (const double gap : normal_logits(20'000, 5, 2)) {
    const long double expected = std::log1p(std::exp(static_cast<long double>(gap)));
    ASSERT_NEAR(static_cast<double>(log_sum(gap, 0) / expected), 1, 2e-15) << gap;
  }
  EXPECT_EQ(log_sum(-kInfinity, -3), -3);
  EXPECT_EQ(log_sum(-kInfinity, -kInfinity), -kInfinity);
}

TEST(Masks, AreTheSumOfTheirDigitsAndTheirRest) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto mask = std::bit_cast<double>(random());
    if (!is_mask(mask)) {
      continue;
    }
    long double sum = rest_of(mask);
    for (int place = 0; place < kPlaces; ++place) {
      const double digit = MaskBits(mask).digit(place);
      ASSERT_LT(std::abs(digit), 1 << kPlaceBits);
      ASSERT_EQ(digit != 0, has_place(MaskBits(mask).places(), place));
      sum += std::ldexp(static_cast<long double>(digit), kPlaceBits * place);
    }
    ASSERT_EQ(sum, mask);
  }
}

TEST(ExactSum, CancelsAcrossPlacesAndPastTheRangeOfADouble) {
  const ExactSum largest(std::numeric_limits<double>::max());
  EXPECT_EQ((largest + largest).rounded(), kInfinity);
  EXPECT_EQ(
      (largest + ExactSum(0.25) + largest + ExactSum(1e30) - largest - ExactSum(1e30) - largest)
          .rounded(),
      0.25);
  // The halves have their digits one place lower.
  EXPECT_EQ((ExactSum(0x1p960) - ExactSum(0x1p959) + ExactSum(301) - ExactSum(0x1p959)).rounded(),
            301);
  const std::vector<double> masks{0x1p960, 0x1p959, 1000};
  const std::vector<int64_t> counts{2, 2, 1};
  EXPECT_DOUBLE_EQ((ExactSum::mean_whole_part(masks, counts, 3) - ExactSum(0x1p960)).rounded(),
                   1000.0 / 3);
}

// Every solution takes one masked entry of each group, so the law is that of logits of 0 there.
TEST(Masks, CancelWithTheSameBitsOnEveryBackend) {
  constexpr int kVars = 12;
  constexpr int kRows = 37;
  Cnf clauses{{-1, -4, 10}, {-5, -7, 11}, {-2, -9, -12}};
  for (int64_t v = 1; v < 10; v += 3) {
    clauses.insert(clauses.end(),
                   {{v, v + 1, v + 2}, {-v, -v - 1}, {-v, -v - 2}, {-v - 1, -v - 2}});
  }
  const std::array sizes{-1e4, 1e9, -1e30, std::numeric_limits<double>::lowest(), 0.0};
  Harness plain(kVars, clauses, normal_logits(kRows * kVars, 1, 1), Plan::Circuits::kCompile);
  Harness masked(kVars, clauses, plain.logits, Plan::Circuits::kCompile);
  for (int row = 0; row < kRows; ++row) {
    for (int v = 0; v < 6; ++v) {
      plain.logits[row * kVars + v] = 0;
      masked.logits[row * kVars + v] = sizes[(v < 3 ? row : row / 5) % sizes.size()];
    }
  }
  CpuBackend reference;
  // Without a direction, the covariance is taken along the logits themselves.
  for (const Query query : {Query::kMeans, Query::kCovariance}) {
    const std::vector<double> actual = masked.query(reference, query);
    const std::vector<double> expected = plain.query(reference, query);
    for (size_t i = 0; i < actual.size(); ++i) {
      ASSERT_NEAR(actual[i], expected[i], 1e-14) << i;
    }
  }
  const auto results = [&](Backend& backend) {
    return std::tuple(
        masked.query(backend, Query::kLogPartition), masked.query(backend, Query::kMeanLogWeight),
        masked.query(backend, Query::kMeans), masked.query(backend, Query::kCovariance),
        masked.sample(backend, {&kCircuit, 0, 1}, 40));
  };
  const auto expected = results(reference);
  on_every_backend([&](Backend& backend) { EXPECT_EQ(results(backend), expected); });
}

// At 6.25 all of the smaller tail comes from lent bits or the path past them. The last two are
// below 2^-15, so only that path can give them.
TEST(Coins, HaveTheirProbabilityFarIntoTheTails) {
  constexpr int64_t kSamples = 40'000'000;
  const std::vector<double> logits{0, 0.3, -1.7, 6.25, -9, 11.5, -11.5};
  for (const int rows : {1, 7}) {
    const Harness coins(7 / rows, {}, logits);
    std::vector<int64_t> ones(logits.size());
    CpuBackend backend;
    sample(backend, coins.problem(kSamples), {.key = 5}, [&](const Bits& bits) {
      backend.run(CountBits{bits, 7 / rows, ones.data(), 7 / rows});
    });
    for (size_t i = 0; i < logits.size(); ++i) {
      const double p = 1 / (1 + std::exp(-logits[i]));
      EXPECT_NEAR(static_cast<double>(ones[i]), kSamples * p, 5 * std::sqrt(kSamples * p * (1 - p)))
          << logits[i];
    }
  }
}

// The coins of a strip come from one stream, whose words are related by shifts and rotations.
TEST(Coins, AreIndependentAcrossLanesAndVariablesOfAStrip) {
  constexpr int kVars = 4;
  constexpr int kSide = 3;
  const std::vector<double> row{0, 0.4, -0.9, 0.1};
  std::vector<double> logits;
  for (int lane = 0; lane < kSide; ++lane) {
    logits.insert(logits.end(), row.begin(), row.end());
  }
  const Law law = enumerate({}, logits);
  const Harness coins(kVars, {}, row);
  const auto sigmas = [&](int distance) {
    std::vector<uint64_t> patterns;
    CpuBackend backend;
    sample(backend, coins.problem(kLanes * 400'000), {.key = 3}, [&](const Bits& bits) {
      for (int slot = 0; slot < bits.chunk.slots(); ++slot) {
        uint64_t& pattern = patterns.emplace_back(0);
        for (int bit = 0; bit < kSide * kVars; ++bit) {
          const int lane = bit / kVars * distance % kLanes;
          pattern |= uint64_t{(bits[slot][bit % kVars] >> lane) & 1U} << bit;
        }
      }
    });
    return chi_square_sigmas(patterns, law);
  };
  for (const int distance : {1, 7, 8, 9, 11}) {
    EXPECT_LT(sigmas(distance), 5) << distance;
  }
  EXPECT_GT(sigmas(16), 100) << "which reads lane 0 twice";
}

}  // namespace
}  // namespace cmrf::testing
