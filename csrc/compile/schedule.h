#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// A formula as a program that reads the variables in one order, and keeps one flag for each clause
// that it has begun: whether all its literals so far were false. Clauses with the same one literal
// left share a flag, and flags are reused.
struct Schedule {
  static constexpr int32_t kAlways = 0;    // The flag of a clause that has not begun.
  static constexpr int32_t kViolated = 1;  // The flag of a clause with no literal left.
  static constexpr int32_t kNumFixedFlags = 2;

  // Clears the flag `from`. If it was set and `literal` is false, sets the flag `to`.
  struct Move {
    int32_t literal;
    int32_t from;
    int32_t to;
  };

  // Each hidden variable comes after variables that force its value.
  std::vector<int32_t> order;
  std::vector<int32_t> move_begin{0};  // [place in `order` + 1]
  std::vector<Move> moves;
  int32_t num_flags = kNumFixedFlags;
};

// The schedule with the fewest flags among a few orders. Returns nothing if each needs more than
// `max_flags`, or if some hidden variable is not the output of a gate.
std::optional<Schedule> find_schedule(const Ragged& clauses, const std::vector<bool>& hidden,
                                      int64_t max_flags, Budget& budget);

}  // namespace cmrf::dnnf
