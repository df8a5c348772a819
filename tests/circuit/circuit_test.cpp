#include "csrc/model/circuit.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

namespace cmrf {
namespace {

constexpr int kNumVars = 1000;

// (x0 and (x999 or x1)) or (not x0 and x1)
Circuit example() {
  return {.branch_begin = {0, 2, 4},
          .literals = {.begin = {0, 1, 3, 4, 6}, .items = {1998, 1999, 2, 0, 1, 2}},
          .children = {.begin = {0, 0, 0, 1, 1}, .items = {0}}};
}

void expect_rejected(void (*damage)(Circuit&), const std::string& cause) {
  Circuit circuit = example();
  damage(circuit);
  try {
    validate(circuit, kNumVars);
    ADD_FAILURE() << "accepted a circuit that " << cause;
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
  }
}

TEST(Validate, AcceptsADecisionDnnf) { EXPECT_NO_THROW(validate(example(), kNumVars)); }

TEST(Validate, RejectsBrokenArrays) {
  expect_rejected([](Circuit& c) { c = {}; }, "no root");
  expect_rejected([](Circuit& c) { c.branch_begin.clear(); }, "offsets of its branches");
  expect_rejected([](Circuit& c) { c.literals.begin[1] = 9; }, "offsets of its literals");
  expect_rejected([](Circuit& c) { c.children.items.clear(); }, "offsets of its children");
  expect_rejected([](Circuit& c) { c.children.begin.pop_back(); }, "children for 3");
  expect_rejected([](Circuit& c) { c.branch_begin[1] = 3; }, "3 branches");
  expect_rejected([](Circuit& c) { c.literals.items[2] = 2000; }, "literal 2000");
  expect_rejected([](Circuit& c) { c.literals.items[2] = -1; }, "literal -1");
  expect_rejected([](Circuit& c) { c.children.items[0] = 1; }, "does not precede");
}

TEST(Validate, RejectsBrokenStructure) {
  expect_rejected([](Circuit& c) { c.children = {{0, 0, 0, 0, 0}, {}}; }, "not reachable");
  expect_rejected([](Circuit& c) { c.literals.items[4] = 0; }, "not a decision");
  expect_rejected([](Circuit& c) { c.literals.items[2] = 1; }, "variable 0 twice");
  expect_rejected([](Circuit& c) { c.literals.items = {1998, 1999, 2, 1998, 1999, 2}; },
                  "variable 999 twice");
}

}  // namespace
}  // namespace cmrf
