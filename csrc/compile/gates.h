#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Spreads from gates' inputs to their outputs, in time linear in the size of a circuit. A hidden
// variable is an output once the clauses that hold no other unknown always force its value.
class GateFollower {
 public:
  // Finds no more outputs once it has spent `work`.
  GateFollower(const Ragged& clauses, const std::vector<bool>& hidden, int64_t work,
               Budget& budget);

  void add_input(int32_t variable) { make_known(variable); }
  // Finds the outputs that the inputs so far determine.
  void follow();

  // The inputs and outputs, as they became known.
  const std::vector<int32_t>& order() const { return order_; }

 private:
  void make_known(int32_t variable);
  void offer(int32_t clause);
  bool is_output(int32_t variable);

  const Ragged& clauses_;
  const std::vector<bool>& hidden_;
  Budget& budget_;
  int64_t deadline_;
  Ragged occurrences_;
  std::vector<int32_t> num_unknown_;  // [clause]
  std::vector<int32_t> unknown_xor_;  // [clause], which names the last unknown variable
  // Each variable's clauses with no other unknown, in a list linked through `next_offer_`.
  std::vector<int32_t> first_offer_;
  std::vector<int32_t> next_offer_;
  std::vector<int32_t> queue_;
  std::vector<bool> queued_;
  std::vector<int32_t> order_;
  // The gate under test: its clauses without the output, over inputs numbered from 0.
  Ragged conditions_;
  std::vector<int32_t> inputs_;
  std::vector<int32_t> input_number_;  // [variable], or -1
};

}  // namespace cmrf::dnnf
