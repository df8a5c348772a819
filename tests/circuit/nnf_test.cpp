#include "csrc/io/nnf.h"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <stdexcept>
#include <string>

#include "csrc/base/text.h"
#include "tests/circuit/reference.h"

namespace cmrf::reference {
namespace {

// x4 and (x1 or x2) and x3 free, with the root's number last, a false arc and an unreachable node.
constexpr std::string_view kExample =
    "a 7 0\nf 0 0\nt 1 0\no 2 0\no 3 0\no 4 0\na 5 0\no 6 0\n"
    "2 1 2 0\n2 0 -2 0\n3 1 1 0\n3 2 -1 0\n4 1 3 0\n4 1 -3 0\n5 3 0\n5 4 0\n6 1 1 0\n7 5 4 0\n";

double count(std::string_view text, int num_vars) {
  const Circuit circuit = parse_circuit(text, num_vars, "x.nnf").circuit;
  validate(circuit, num_vars);
  return std::exp(log_count(circuit, num_vars));
}

void expect_rejected(std::string_view text, const std::string& message) {
  try {
    parse_circuit(text, 3, "x.nnf");
    ADD_FAILURE() << "accepted: " << text;
  } catch (const std::invalid_argument& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("cmrf: x.nnf, " + message)) << error.what();
  }
}

TEST(Nnf, ReadsWhatTheCompilersWrite) {
  EXPECT_NEAR(count(kExample, 4), 6, 1e-9);
  EXPECT_NEAR(count("o 1 0\r\no 2 0\r\nt 3 0\r\n2 3 -1 2 0\r\n2 3 1 0\r\n1 2 0", 3), 6, 1e-9);
  EXPECT_NEAR(count("\xEF\xBB\xBF\rc no constraint\n\nt 1 0\n", 3), 8, 1e-9);
}

TEST(Nnf, SplitsWideDisjunctions) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Cnf cnf = random_ksat(random, 7, 10, 3);
    std::string text = "o 1 0\nt 2 0\n";
    for (const uint32_t x : solutions(cnf.num_vars, cnf.clauses)) {
      text += "1 2";
      for (int v = 0; v < cnf.num_vars; ++v) {
        text += (x >> v & 1 ? " " : " -") + std::to_string(v + 1);
      }
      text += " 0\n";
    }
    const Circuit circuit = parse_circuit(text, cnf.num_vars, "x.nnf").circuit;
    validate(circuit, cnf.num_vars);
    expect_same_solutions(circuit, cnf, {}, random);
  }
}

TEST(Nnf, ReadsADeepCircuit) {
  constexpr int kDepth = 100'000;
  std::string text;
  for (int node = 1; node <= kDepth; ++node) {
    text += concat("a ", node, " 0\n", node, " ", node + 1, " 0\n");
  }
  EXPECT_NEAR(count(text + "t " + std::to_string(kDepth + 1) + " 0\n", 1), 2, 1e-9);
}

TEST(Nnf, NamesTheLineAndTheCause) {
  expect_rejected("", "line 1: the file declares no node");
  expect_rejected("p cnf 1 0\n", "line 1: expected a circuit in the format of d4, c2d or SDD");
  expect_rejected("c\nvtree 1\nL 0 1\n", "line 2: this is the vtree");
  expect_rejected("o 1 0\nt 2 0\n1 2 3", "line 3: expected a literal or the closing 0");
  expect_rejected("o 1 0\nt 2 0\n1 2 0 3\n", "line 3: expected the end of the line");
  expect_rejected("o 1 0\nt 2 0\n1 2 3x 0\n",
                  "line 3: expected a literal or the closing 0, found '3x'");
  expect_rejected("o 1 0\nt 2 0\n1 2 -4 0\n", "line 3: literal -4 is beyond");
  expect_rejected("o 1 0\nt 1 0\n", "line 2: node 1 is declared twice");
  expect_rejected("o 1 0\n1 2 0\n", "line 2: node 2 is not declared");
  expect_rejected("t 1 0\nt 2 0\n1 2 0\n", "line 3: an arc leaves the constant");
  expect_rejected("o 1 0\na 2 0\n1 2 0\n", "line 2: the node has no arcs");
  expect_rejected("o 1 0\na 2 0\n1 2 0\n2 1 0\n", "line 2: the node is its own descendant");
  expect_rejected("o 1 0\nf 2 0\n1 2 0\n", "line 1: the circuit has no solution");
  expect_rejected("o 1 0\nt 2 0\n1 2 1 0\n1 2 2 0\n", "line 1: not a decision");
  expect_rejected("o 1 0\nt 2 0\n1 2 1 -1 0\n1 2 2 0\n", "line 1: not decomposable: variable 1");
  expect_rejected("o 1 0\na 2 0\nt 3 0\n1 2 2 0\n2 3 -2 0\n", "line 1: not decomposable");
}

// x1 xor x2, with the decided literal two conjunctions down, a smoothed x3, and both constants.
constexpr std::string_view kC2d =
    "nnf 15 17 4\nL 1\nL -1\nL 2\nL -2\nL 3\nL -3\nO 3 2 4 5\nA 0\nO 0 0\n"
    "A 2 0 3\nA 2 1 2\nA 3 9 6 7\nA 2 10 6\nA 2 8 0\nO 0 3 11 12 13\n";

TEST(Nnf, ReadsC2d) {
  EXPECT_NEAR(count(kC2d, 4), 8, 1e-9);
  EXPECT_NEAR(count("c one literal\r\nnnf 1 0 3\r\nL -2\r\n", 3), 4, 1e-9);
  EXPECT_EQ(parse_circuit(kC2d, std::nullopt, "x.nnf").num_vars, 4);
  EXPECT_EQ(parse_circuit(kC2d, 7, "x.nnf").num_vars, 7);
  expect_rejected("nnf 2 1 3\nL 1\n", "line 2: 2 nodes declared, 1 found");
  expect_rejected("nnf 0 0 3\n", "line 1: the file declares no node");
  expect_rejected("nnf 1 0 99999999999\n", "line 1: 99999999999 variables are outside");
  expect_rejected("nnf 1 0 3\nL 0\n", "line 2: expected a literal, found 0");
  expect_rejected("nnf 2 1 3\nL 1\nA 1 1\n", "line 3: the child 1 does not come before");
  expect_rejected("nnf 2 1 3\nL 1\nA 2 0\n", "line 3: expected a child");
  expect_rejected("nnf 3 2 3\nL 1\nL 2\nO 1 2 0 1\n", "line 4: not a decision");
}

TEST(Nnf, RefusesConjunctionsThatWouldOpenExponentially) {
  std::string text = "nnf 62 0 3\nL 1\n";
  for (int node = 0; node < 60; ++node) {
    text += concat("A 2 ", node, " ", node, "\n");
  }
  expect_rejected(text + "O 0 2 60 60\n", "line 63: not decomposable");
}

// Writes the SDD of a truth table, for the vtree that halves each range of variables.
class SddWriter {
 public:
  std::string text(const std::string& table) {
    node(table, 0);
    return concat("sdd ", size_, "\n", lines_);
  }

 private:
  // The table is over the variables from `first` on, which is its lowest bit.
  int node(const std::string& table, int first) {
    if (table.find_first_not_of(table[0]) == std::string::npos) {
      return add(table[0] == '1' ? "T" : "F", "");
    }
    if (table.size() == 2) {
      return add("L", concat(" 0 ", table[1] == '1' ? first + 1 : -first - 1));
    }
    const int left = std::countr_zero(table.size()) / 2;
    std::map<std::string, std::string> prime_of_sub;
    for (size_t low = 0; low < size_t{1} << left; ++low) {
      std::string sub;
      for (size_t x = low; x < table.size(); x += size_t{1} << left) {
        sub += table[x];
      }
      prime_of_sub.emplace(sub, std::string(size_t{1} << left, '0')).first->second[low] = '1';
    }
    std::string elements = concat(" 0 ", prime_of_sub.size());
    for (const auto& [sub, prime] : prime_of_sub) {
      elements += concat(" ", node(prime, first));
      elements += concat(" ", node(sub, first + left));
    }
    return add("D", elements);
  }

  int add(const char* kind, const std::string& rest) {
    lines_ += concat(kind, " ", size_, rest, "\n");
    return size_++;
  }

  std::string lines_;
  int size_ = 0;
};

TEST(Nnf, ReadsSdds) {
  std::mt19937 random(3);
  int beyond_decisions = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Cnf cnf = random_ksat(random, 8, below(random, 14), 3);
    std::string table(256, '0');
    for (const uint32_t x : solutions(cnf.num_vars, cnf.clauses)) {
      table[x] = '1';
    }
    const Circuit circuit = parse_circuit(SddWriter().text(table), 8, "x.sdd").circuit;
    validate_structure(circuit, 8);
    expect_same_solutions(circuit, cnf, {}, random);
    beyond_decisions += find_undecided_choice(circuit, 8) ? 1 : 0;
  }
  EXPECT_GT(beyond_decisions, 100);
}

TEST(Nnf, RefusesWhatIsNoSdd) {
  const std::string leaves = "sdd 5\nL 1 0 1\nL 2 0 -1\nL 3 2 2\nT 4\n";
  EXPECT_NEAR(count(leaves + "D 0 1 2 1 3 2 4\n", 2), 3, 1e-9);
  expect_rejected(leaves + "D 0 1 2 1 4 3 4\n", "line 6: not an SDD: the primes");
  expect_rejected(leaves + "D 0 1 1 1 3\n", "line 6: not an SDD: the primes");
  expect_rejected(leaves + "D 0 1 2 1 1 2 4\n", "line 6: not decomposable: variable 1");
  expect_rejected(leaves + "D 0 1 2 1 3 2 9\n", "line 6: the child 9 is not declared");
  expect_rejected(leaves + "T 4\n", "line 6: node 4 is declared twice");
  expect_rejected(leaves, "line 5: 5 nodes declared, 4 found");
}

// Whatever is accepted must count each of its models once.
TEST(Nnf, DamageGivesAnErrorOrADeterministicCircuit) {
  constexpr std::string_view kCharacters = "0123456789- \naotfLAODTF\xff";
  const std::string texts[] = {std::string(kExample), std::string(kC2d),
                               SddWriter().text("0110101110000111")};
  std::mt19937 random(2);
  for (int trial = 0; trial < 30'000; ++trial) {
    std::string text = texts[trial % 3];
    for (int edits = 1 + below(random, 3); edits > 0; --edits) {
      text.replace(random() % text.size(), below(random, 2), below(random, 2),
                   kCharacters[random() % kCharacters.size()]);
    }
    Circuit circuit;
    try {
      circuit = parse_circuit(text, 4, "x.nnf").circuit;
    } catch (const std::invalid_argument&) {
      continue;
    }
    ASSERT_NO_THROW(validate_structure(circuit, 4)) << text;
    for (int x = 0; x < 16; ++x) {
      std::vector<double> chances(4);
      for (int v = 0; v < 4; ++v) {
        chances[v] = (x >> v & 1) != 0 ? 0.999 : 0.001;
      }
      ASSERT_LT(log_chance(circuit, chances), 1e-9) << text;
    }
  }
}

}  // namespace
}  // namespace cmrf::reference
