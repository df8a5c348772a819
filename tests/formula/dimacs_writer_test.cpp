#include "csrc/io/dimacs_writer.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "csrc/io/dimacs.h"

namespace cmrf::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string written(std::string_view text, const std::vector<double>& logits) {
  return with_logits(text, parse_dimacs(text, "f.cnf"), logits);
}

double logit_of(const Formula& formula, int v) {
  return formula.log_weights[2 * v] - formula.log_weights[2 * v + 1];
}

TEST(DimacsWriter, ReplacesOnlyTheWeightsOfShownVariables) {
  EXPECT_EQ(
      written("w 2 .1\r\nc 2 Two\r\np cnf 3 1\r\nc ind 2 0\r\nw 3 0\r\nx1 2 3 0\r\n%\r\nw", {0}),
      "c 2 Two\r\np cnf 3 1\r\nc p weight 2 0.5 0\r\nc p weight -2 0.5 0\r\n"
      "c ind 2 0\r\nw 3 0\r\nx1 2 3 0\r\n%\r\nw");
  EXPECT_EQ(written("p cnf 1 0", {INFINITY}), "p cnf 1 0\nc p weight 1 1 0\nc p weight -1 0 0\n");
}

TEST(DimacsWriter, KeepsForbiddenLiteralsForbidden) {
  const char* text = "p cnf 2 0\nw 1 0\nw 2 1\n";
  const Formula formula = parse_dimacs(written(text, {3, -2}), "f.cnf");
  EXPECT_THAT(to_dimacs_clauses(formula.clauses), ElementsAre(ElementsAre(-1), ElementsAre(2)));
  EXPECT_NEAR(logit_of(formula, 0), 3, 1e-15);
  EXPECT_NEAR(logit_of(formula, 1), -2, 1e-15);
}

TEST(DimacsWriter, KeepsTheMultiplierAndTheColumns) {
  const Formula formula = parse_dimacs(
      written(
          "p cnf 3 0\nc p show 1 0\nc p optshow 1 2 3 0\ncp weight 3 .1 0\nc MUST MULTIPLY BY 5 0",
          {1, 2}),
      "f.cnf");
  EXPECT_NEAR(formula.multiplier.log, std::log(5), 1e-15);
  EXPECT_THAT(formula.file_numbers, ElementsAre(1, 3));
  EXPECT_NEAR(logit_of(formula, 1), 2, 1e-15);
}

TEST(DimacsWriter, KeepsThePrecisionOfLogitsUpToTheLimit) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> decades(-3, 10);
  std::vector<double> logits(5000);
  std::ranges::generate(
      logits, [&] { return (random() % 2 == 0 ? 1 : -1) * std::pow(10, decades(random)); });
  const Formula formula = parse_dimacs(written("p cnf 5000 0\n", logits), "f.cnf");
  ASSERT_EQ(formula.clauses.size(), 0);
  for (int v = 0; v < formula.num_vars; ++v) {
    ASSERT_NEAR(logit_of(formula, v), logits[v], 1e-15 * std::max(1.0, std::abs(logits[v])));
  }
}

TEST(DimacsWriter, RefusesLogitsThatAreNoWeights) {
  EXPECT_THAT([] { written("p cnf 1 0\n", {NAN}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("of variable 1")));
  EXPECT_THROW(written("p cnf 1 0\n", {-2e10}), std::invalid_argument);
  EXPECT_THROW(written("p cnf 2 0\n", {0}), std::invalid_argument);
}

}  // namespace
}  // namespace cmrf::testing
