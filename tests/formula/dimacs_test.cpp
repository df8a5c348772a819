#include "csrc/io/dimacs.h"

#include <gmock/gmock.h>

#include "csrc/base/text.h"
#include "tests/support/oracle.h"

namespace cmrf::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

// The probability of each assignment of the shown variables, with variable 1 as the lowest bit.
void expect_law(std::string_view text, std::vector<double> weights,
                const DimacsOptions& options = {}) {
  SCOPED_TRACE(text);
  const Formula formula = parse_dimacs(text, "f.cnf", options);
  std::vector<double> logits(formula.num_vars);
  for (size_t v = 0; v < formula.log_weights.size() / 2; ++v) {
    logits[v] = formula.log_weights[2 * v] - formula.log_weights[2 * v + 1];
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::ranges::for_each(weights, [&](double& weight) { weight /= total; });
  EXPECT_THAT(
      enumerate(to_dimacs_clauses(formula.clauses), logits, {}, formula.num_hidden).probability,
      Pointwise(DoubleNear(1e-12), weights));
}

void expect_error(std::string_view text, const char* message) {
  EXPECT_THAT([&] { parse_dimacs(text, "f.cnf"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
}

TEST(Dimacs, ReadsOneFormulaHoweverItIsLaidOut) {
  for (const char* text :
       {"p cnf 2 1\n1 2 0\n", "p cnf 2 1\n1\n\t2\n0\n", "p cnf 2  1 \n 1 2 0\n%\n0\n\n",
        "p cnf 2 1\nc p cnf 1 1\np cnf 2 1\n1 2 0\n",
        "\xEF\xBB\xBF"
        "c caf\xE9\r\np cnf 2 1\r\n\r\n1 2 0",
        "p cnf 2 1\r+1 2 0\r", "p cnf 2 3\n1 -1 0 1 2 2 0\n2 1 0\n",
        "c ind is a word\ncomment\np cnf 2 1\n1\nc\n2 0\n"}) {
    expect_law(text, {0, 1, 1, 1});
  }
  expect_law("p cnf 2 1\n2 0\n", {0, 0, 1, 1});
}

TEST(Dimacs, ReadsWeights) {
  expect_law("w 1 0.2\np cnf 2 1\nw 2 -1\n1 2 0\n", {0, 1, 4, 1});
  const char* competition =
      "c t wmc\np cnf 2 1\nc p weight 1 3/10 0\nc p weight 2 4e0 0\nc p weight -2 2 0\n1 2 0\n";
  expect_law(competition, {0, 6, 28, 12});
  expect_law(competition, {0, 1, 1, 1}, {.weights = false});
  expect_law("p cnf 2 1\nc p weight 1 0 0\n1 2 0\n", {0, 0, 1, 0});
  expect_law("p cnf 1 0\nw -1 1\n", {1, 0});
  expect_law("p cnf 1 0\nw 1 3e-400\nw -1 1e-400\n", {1, 3});
  expect_law("p cnf 1 0\nw 1 3e+6000\nw -1 1/1e-6000\n", {1, 3});
  EXPECT_NEAR(parse_dimacs("p cnf 1 0\nw 1 0.999999999999\n", "f.cnf").log_weights[1],
              std::log(1e-12), 1e-6);
}

TEST(Dimacs, ReadsProjections) {
  expect_law("c ind 1 0\np cnf 3 2\n1 2 0\n1 3 0\n", {1, 1});
  expect_law("c ind 1 0\np cnf 2 1\n1 2 0\n", {0, 1, 1, 1}, {.projection = false});
  expect_law("p cnf 3 1\nc p show 3 0\nw 3 0.25\nw 1 0.9\n1 3 0\n", {3, 1});
  EXPECT_THAT(parse_dimacs("p cnf 4 1\nc p show 4 0\n1 2 0\nc ind 1 4 0\n", "f.cnf").file_numbers,
              ElementsAre(1, 4));
}

TEST(Dimacs, ReadsTheProjectionsOfEachProgram) {
  for (const char* line : {"vp 2 0", "cind 2 0", "cp show 2 0", "c p show 2 0\nc p optshow 1 2 0",
                           "c p show 2 0\nc p exist 1 3 0\nc p no-touch 2 0"}) {
    EXPECT_THAT(parse_dimacs(concat("p cnf 3 0\n", line), "f.cnf").file_numbers, ElementsAre(2))
        << line;
  }
  expect_law("p cnf 2 0\nc p optshow 1 0\n", {1, 1, 1, 1});
}

TEST(Dimacs, CountsTheWeightsOfOptionallyShownVariables) {
  expect_law("p cnf 3 2\nc p show 1 0\nc p optshow 1 2 3 0\n1 -3 0\n-1 3 0\nc p weight 3 0.75 0\n",
             {1, 0, 0, 3});
}

TEST(Dimacs, DropsEveryWeightOfAHiddenVariable) {
  const char* text = "p cnf 2 1\nc p show 1 0\nc p weight 2 0 0\n1 2 0\n";
  expect_law(text, {1, 1});
  expect_law(text, {0, 1, 0, 0}, {.projection = false});
}

TEST(Dimacs, RefusesWeightsThatGiveNoProbabilityUnlessTheyAreOff) {
  for (const auto& [line, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"c p weight -1 -1 0", "line 2: the weight '-1' is negative"},
           {"c p weight 1 -1 0", "line 2: the weight '-1' is negative"},
           {"w -1 -1", "line 2: the weight '-1' is negative"},
           {"w 1 -2/2 0", "line 2: the weight '-2/2' is negative"},
           {"w 1 -1 0\nw -1 2 0", "line 3: literal -1 already has another weight, from line 2"},
           {"w 7 -1", "line 2: variable 7 is out of range"},
           {"c p weight 1 1/2+4i 0", "line 2: a complex weight"},
           {"c p weight 1 z0+1 0", "line 2: expected a weight"},
           {"c MUST MULTIPLY BY -3", "line 2: the multiplier '-3' is negative"},
           {"c MUST MULTIPLY BY 1.0e+00 + -2.0e-01i", "line 2: a complex multiplier"}}) {
    const std::string text = concat("p cnf 1 0\n", line, "\n");
    expect_error(text, message);
    expect_law(text, {1, 1}, {.weights = false});
  }
}

Formula multiplied(const std::string& rest, const DimacsOptions& options = {}) {
  return parse_dimacs("p cnf 2 0\nc ind 2 0\nc MUST " + rest + "\n", "f.cnf", options);
}

TEST(Dimacs, ReadsTheMultiplier) {
  for (const char* rest : {"MULTIPLY BY 1024 0", "MULTIPLY BY 1024", "MULTIPLY BY 2**10",
                           "SHIFT BY 10 0", "MULTIPLY BY 1.024e+03", "MULTIPLY BY 3072/3",
                           "MULTIPLY BY 1024\nc MUST MULTIPLY BY 1024 0"}) {
    EXPECT_NEAR(multiplied(rest).multiplier.log, std::log(1024), 1e-14) << rest;
    EXPECT_EQ(multiplied(rest, {.weights = false}).multiplier, Multiplier{}) << rest;
  }
  const std::string zeros(6000, '0');
  EXPECT_NEAR(multiplied("MULTIPLY BY 3" + zeros).multiplier.log, std::log(3) + 6000 * std::log(10),
              1e-10);
  EXPECT_NEAR(multiplied("MULTIPLY BY 3" + zeros + "/4" + zeros + "0").multiplier.log,
              std::log(0.075), 1e-14);
  EXPECT_THAT(to_dimacs_clauses(multiplied("MULTIPLY BY 0 0").clauses), ElementsAre(ElementsAre()));
  EXPECT_EQ(multiplied("be read with care").multiplier, Multiplier{});
}

TEST(Dimacs, RefusesOtherDirectivesByName) {
  expect_error("p cnf 2 0\nc MUST MULTIPLY BY 2\nc MUST MULTIPLY BY 3\n",
               "line 3: the file already has another multiplier, from line 2");
  expect_error("p cnf 2 0\nc MUST MULTIPLY BY\n", "line 2: expected a multiplier");
  expect_error("p cnf 2 0\nc MUST MULTIPLY 2\n", "line 2: expected 'BY'");
  expect_error("p cnf 2 0\nc MUST MULTIPLY BY 2 * 3\n", "line 2: expected the end of the line");
  expect_error("p cnf 2 0\nc MUST SHIFT BY 99999999999\n", "line 2: the multiplier is outside");
  expect_error("p cnf 2 0\nc\u00A0MUST MULTIPLY BY 2\n", "line 2: the directive has a no-break");
  expect_error("p cnf 2 0\nc p\u00A0show 1 0\n", "line 2: the directive has a no-break");
  expect_law("c a\u00A0remark\np cnf 1 0\n", {1, 1});
  expect_error("p cnf 2 0\nc max 1 0\nc ind 2 0\n", "line 2: 'c max'");
  expect_error("p cnf 2 0\nc p forget 1 0\n", "line 2: the directive 'c p forget'");
  expect_error("p cnf 2 0\na 1 0\ne 2 0\n", "line 2: the quantifier line 'a'");
  expect_error("p cnf 2 1\nb 1 2 0 1\n", "line 2: the threshold constraint 'b'");
  expect_law(
      "c t mc\nc max clause length 0\nc p = 0.5\nc p is 0.5\np cnf 1 0\nc p cnf 1 0\nc red 1 -1 "
      "0\n",
      {1, 1});
}

TEST(Dimacs, ReadsXors) { expect_law("p cnf 3 1\nx1 -2 3 0\n", {1, 0, 0, 1, 0, 1, 1, 0}); }

std::vector<std::string> names_of(const std::string& comments, int num_vars) {
  return parse_dimacs(comments + "\np cnf " + std::to_string(num_vars) + " 0\n", "f.cnf").names;
}

TEST(Dimacs, ReadsNames) {
  EXPECT_THAT(names_of("c 1 Web shop \r\nc\t2\tcaf\xE9\nc 3$ _X3\nc 4 1024", 5),
              ElementsAre("Web shop", "caf\xE9", "_X3", "1024", ""));
  EXPECT_THAT(names_of("c 3 Sync\nc 1 base", 3), ElementsAre("base", "", "Sync"));
  EXPECT_THAT(names_of("c 2 Dark mode\nc 1 Web shop", 2), ElementsAre("Web shop", "Dark mode"));
  EXPECT_THAT(names_of("c 1 A\nc 2 B\nc 3 C\nc ind 3 1 0", 3), ElementsAre("A", "C"));
}

TEST(Dimacs, TakesNoOrdinaryCommentForAName) {
  for (const char* comments :
       {"c 3 variables\nc 2 clauses.", "c 1 means true\nc 0 means false", "c 2021 Competition",
        "c 1 -2 0\nc 2 3 0\nc 3 0", "c 2 3", "c 1. Setup\nc 2. Rules", "c 1", "c 2 A\nc 2 B"}) {
    EXPECT_THAT(names_of(comments, 3), ElementsAre()) << comments;
  }
  EXPECT_THAT(names_of("c 2 Features\nc 1 A\nc 2 B\nc 4 clauses follow\nc 1 Root", 4),
              ElementsAre("A", "B", "", ""));
}

TEST(Dimacs, NamesTheLineAndTheCause) {
  expect_error("p cnf 3 3\n1 2 0\n-1 3 0\n", "3 clauses declared, 2 found");
  expect_error("p cnf 2 1\n1 7 0\n", "f.cnf, line 2: variable 7 is out of range");
  expect_error("p cnf 2 1\n-9223372036854775808 0\n", "line 2: variable 9223372036854775808");
  expect_error("p cnf 2 1\n1 two 0\n", "line 2: expected a literal, found 'two'");
  expect_error("p cnf 2 1\n1 2\n", "before the closing 0");
  expect_error("p cnf 2 1\np cnf 3 1\n", "line 2: this header differs");
  expect_error("p cnf 99999999999 1\n", "outside the limits");
  expect_error("", "without a header");
  expect_error("\x1f\x8b\x08", "found '\\x1f\\x8b\\x08'");
  expect_error("p wcnf 2 1 9\n9 1 2 0\n", "the 'wcnf' format");
  expect_error("p cnf 1 0\nc p weight 1 2.5 0\n",
               "line 2: the weight of 1 is above 1, so the missing weight of -1");
  expect_error("p cnf 1 0\nw 1 0,3\n", "found '0,3'");
  expect_error("p cnf 1 0\nw 1 1/0\n", "line 2: expected a weight");
  expect_error("p cnf 1 0\nw 1 .5\nw 1 .6\n",
               "line 3: literal 1 already has another weight, from line 2");
  expect_error("p cnf 2 0\nc ind 1,2 0\n", "line 2: expected a variable to show, found '1,2'");
  expect_error("c ind 5 0\np cnf 1 0\n", "line 1: variable 5");
}

TEST(Dimacs, ParsesOrRejectsEveryMutation) {
  const std::string clean = "c ind 1 2 0\np cnf 4 3\nw 1 3/10\n1 -2 0\nx1 2 -4 0\n3 4 0\n";
  std::mt19937 random(1);
  int rejected = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text = clean;
    for (uint64_t edits = 1 + random() % 3; edits > 0; --edits) {
      text[random() % text.size()] =
          random() % 4 == 0 ? static_cast<char>(random()) : clean[random() % clean.size()];
    }
    try {
      const Formula formula = parse_dimacs(text, "f.cnf");
      for (const Literal literal : formula.clauses.items) {
        ASSERT_LT(variable_of(literal), formula.num_vars + formula.num_hidden) << text;
      }
    } catch (const std::invalid_argument& error) {
      ASSERT_THAT(error.what(), HasSubstr("f.cnf, line "));
      ++rejected;
    }
  }
  EXPECT_GT(rejected, 5000);
}

}  // namespace
}  // namespace cmrf::testing
