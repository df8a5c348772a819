#include <gmock/gmock.h>

#include <bit>

#include "csrc/io/stored_formula.h"
#include "csrc/model/encodings.h"
#include "csrc/model/local_lemma.h"
#include "csrc/model/simplify.h"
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

// Within a limit of work that comparing all pairs, or a pair for each shared literal, would pass.
TEST(Simplify, FindsLargeFormulasExtremal) {
  constexpr int kBits = 14;
  DimacsClauses table(1 << kBits);
  for (int row = 0; row < std::ssize(table); ++row) {
    for (int bit = 0; bit <= kBits; ++bit) {
      table[row].push_back((row >> bit) % 2 == 0 ? bit + 1 : -bit - 1);
    }
  }
  const auto is_so = [](const DimacsClauses& clauses, int num_vars) {
    return is_extremal(num_vars, normalized(from_dimacs_clauses(clauses, num_vars, "clauses")),
                       10'000'000);
  };
  EXPECT_TRUE(is_so(table, kBits + 1));
  table[777].erase(table[777].begin() + 3);
  EXPECT_FALSE(is_so(table, kBits + 1));

  constexpr int kLength = 100'000;
  DimacsClauses twins(2);
  for (int v = 1; v <= kLength; ++v) {
    twins[0].push_back(v);
    twins[1].push_back(v < kLength ? v : -v);
  }
  EXPECT_TRUE(is_so(twins, kLength));
}

TEST(LocalLemma, CountsTheNeighboursOfClausesWithFrequentVariables) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    DimacsClauses cnf(300);
    for (int64_t j = 0; j < std::ssize(cnf); ++j) {
      // Three variables are frequent, and the last keeps the clauses distinct.
      cnf[j] = {1 + static_cast<int64_t>(random() % (random() % 4 == 0 ? 20 : 3)),
                -21 - static_cast<int64_t>(random() % (2 + trial * trial)), 1000 + j};
    }
    int64_t most = 0;
    for (const auto& clause : cnf) {
      most = std::max(most, std::ranges::count_if(cnf, [&](const auto& other) {
                              return other[0] == clause[0] || other[1] == clause[1];
                            }) - 1);
    }
    ASSERT_EQ(examine(from_dimacs_clauses(cnf, 1300, "clauses"), std::vector<double>(1300)).d,
              most);
  }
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

Formula with_names() {
  Formula formula = every_feature();
  formula.names = {"Caf\xE9 2", ""};
  return formula;
}

TEST(StoredFormula, ReadsVersion2) {
  const StoredFormula version2{
      {{2, -1182945903, 1, 4, 0, 2, 1, 4,           2, 1,          3,        8,
        0, 1071644672,  0, 0, 0, 0, 0, -1073741824, 2, -379166397, 168440352},
       {3, 7},
       {0, 2, 4},
       {0, 2}}};
  EXPECT_EQ(store(with_names()), version2);
  EXPECT_EQ(restore(view_of(version2)).names, with_names().names);
}

TEST(StoredFormula, KeepsTheMultiplierInVersion3) {
  for (Formula formula : {Formula{}, every_feature(), with_names()}) {
    formula.multiplier = {-2.5, std::nullopt};
    const StoredFormula stored = store(formula);
    EXPECT_EQ(stored[kBody][0], 3);
    EXPECT_EQ(restore(view_of(stored)).multiplier, formula.multiplier);
    EXPECT_EQ(restore(view_of(stored)).names, formula.names);
  }
}

TEST(StoredFormula, AnyChangedOrMissingWordIsAnError) {
  const StoredFormula intact = store(with_names());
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
  std::vector<Formula> wrong(8, every_feature());
  wrong[7].multiplier.log = INFINITY;
  wrong[0].clauses.items[0] = 6;
  wrong[1].clauses.begin = {0, 5, 4};
  wrong[2].soft_clauses.items[0] = 4;
  wrong[3].log_weights[0] = NAN;
  wrong[4].circuit = Circuit{{0, 1}, {{0, 1}, {0}}, {{0, 1}, {9}}};
  wrong[5].names = {"only one"};
  wrong[6] = {
      .num_vars = 1, .clauses = {{0, 1}, {0}}, .circuit = {{{0, 1}, {{0, 1}, {1}}, {{0, 0}}}}};
  for (const Formula& formula : wrong) {
    EXPECT_THROW(restore(view_of(store(formula))), std::invalid_argument);
  }
}

}  // namespace
}  // namespace cmrf::testing
