#include <gmock/gmock.h>

#include <bit>

#include "csrc/formula/encodings.h"
#include "csrc/formula/simplify.h"
#include "csrc/formula/stored_formula.h"
#include "tests/support/oracle.h"

namespace cmrf::testing {
namespace {

// With helpers that are functions of the shown variables, propagation decides every assignment.
bool accepts(Formula formula, uint64_t x) {
  for (int v = 0; v < formula.num_vars; ++v) {
    formula.clauses.push_back(
        std::array{((x >> v) & 1U) != 0 ? positive(v) : negated(positive(v))});
  }
  const auto propagated = propagate_units(formula.num_vars + formula.num_hidden, formula.clauses);
  EXPECT_TRUE(!propagated || std::ranges::count(propagated->forced, -1) == 0);
  return propagated.has_value();
}

// Every other variable is negated, so x ^ kSigns has a bit for each true literal.
constexpr uint64_t kSigns = 0xAAAAAAAAAAAAAAAA;

std::vector<Literal> alternating_literals(int count) {
  std::vector<Literal> literals(count);
  for (int v = 0; v < count; ++v) {
    literals[v] = positive(v) + v % 2;
  }
  return literals;
}

TEST(Encodings, CardinalityAcceptsExactlyTheCountsInRange) {
  for (int n = 0; n <= 7; ++n) {
    for (int least = 0; least <= n + 1; ++least) {
      for (int most = 0; most <= n + 1; ++most) {
        Formula formula{.num_vars = n};
        add_cardinality(formula, alternating_literals(n), least, most);
        for (uint64_t truths = 0; truths < (1U << n); ++truths) {
          const int count = std::popcount(truths);
          ASSERT_EQ(accepts(formula, truths ^ kSigns), least <= count && count <= most)
              << n << " " << least << " " << most;
        }
      }
    }
  }
}

TEST(Encodings, ALongOneHotGroupIsLinear) {
  Formula formula{.num_vars = 60};
  add_cardinality(formula, alternating_literals(60), 1, 1);
  EXPECT_LT(formula.clauses.size(), 400);
  EXPECT_FALSE(accepts(formula, kSigns));
  for (int v = 0; v < 60; ++v) {
    EXPECT_TRUE(accepts(formula, kSigns ^ (uint64_t{1} << v)));
    EXPECT_FALSE(accepts(formula, kSigns ^ (uint64_t{1} << v) ^ (uint64_t{1} << (v * 7 + 1) % 60)));
  }
}

TEST(Encodings, XorAcceptsExactlyItsParity) {
  for (int n = 0; n <= 8; ++n) {
    for (const bool parity : {false, true}) {
      Formula formula{.num_vars = n};
      add_xor(formula, alternating_literals(n), parity);
      for (uint64_t truths = 0; truths < (1U << n); ++truths) {
        ASSERT_EQ(accepts(formula, truths ^ kSigns), (std::popcount(truths) % 2 == 1) == parity);
      }
    }
  }
}

TEST(Simplify, ExtremalMeansThatNoNeighboursFailTogether) {
  std::mt19937_64 random(1);
  int extremal = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Ragged clauses = normalized(from_dimacs_clauses(messy_cnf(5, 4, random), 5, "clauses"));
    const Cnf cnf = to_dimacs_clauses(clauses);
    bool expected = true;
    for (size_t i = 0; i < cnf.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const bool share = std::ranges::find_first_of(cnf[i], cnf[j], [](int64_t a, int64_t b) {
                             return std::abs(a) == std::abs(b);
                           }) != cnf[i].end();
        for (uint64_t x = 0; share && x < 32; ++x) {
          expected = expected && (satisfies({cnf[i]}, x) || satisfies({cnf[j]}, x));
        }
      }
    }
    ASSERT_EQ(is_extremal(5, clauses), expected);
    extremal += expected ? 1 : 0;
  }
  EXPECT_GT(extremal, 300);
}

StoredFormulaView view_of(const StoredFormula& arrays) {
  return {arrays[0], arrays[1], arrays[2], arrays[3]};
}

Formula every_feature() {
  return {.num_vars = 2,
          .num_hidden = 1,
          .clauses = {{0, 2, 4}, {0, 2, 1, 4}},
          .soft_clauses = {{0, 2}, {1, 3}},
          .log_weights = {0.5, 0, 0, -2},
          .file_numbers = {3, 7}};
}

// These numbers are what users have stored. They must keep their meaning in every release.
TEST(StoredFormula, ReadsVersion1) {
  const StoredFormula version1{
      {{1, 1949721792, 1, 4, 0, 2, 1, 4, 2, 1, 3, 8, 0, 1071644672, 0, 0, 0, 0, 0, -1073741824},
       {3, 7},
       {0, 2, 4},
       {0, 2}}};
  EXPECT_EQ(store(every_feature()), version1);
  EXPECT_EQ(store(restore(view_of(version1))), version1);
}

TEST(StoredFormula, AnyChangedOrMissingWordIsAnError) {
  const StoredFormula intact = store(every_feature());
  for (int array = 0; array < kStoredArrays; ++array) {
    for (size_t index = 0; index < intact[array].size(); ++index) {
      StoredFormula damaged = intact;
      damaged[array][index] ^= 1 << (index % 3);
      EXPECT_THROW(restore(view_of(damaged)), std::invalid_argument);
      damaged[array].resize(index);
      EXPECT_THROW(restore(view_of(damaged)), std::invalid_argument);
    }
  }
}

TEST(StoredFormula, NonsenseWithARightChecksumIsAnError) {
  std::vector<Formula> wrong(5, every_feature());
  wrong[0].clauses.items[0] = 6;
  wrong[1].clauses.begin = {0, 5, 4};
  wrong[2].soft_clauses.items[0] = 4;
  wrong[3].log_weights[0] = NAN;
  wrong[4].circuit = Circuit{{0, 1}, {{0, 1}, {0}}, {{0, 1}, {9}}};
  for (const Formula& formula : wrong) {
    EXPECT_THROW(restore(view_of(store(formula))), std::invalid_argument);
  }
}

}  // namespace
}  // namespace cmrf::testing
