// The numbers that the passes over a circuit keep, for kRows rows side by side so that the loops
// over them vectorize. Sums run in a fixed order.
#pragma once

#include "kernels/circuit/launch.h"
#include "kernels/circuit/log_space.h"

namespace cmrf::kernels {

template <class Number, int kRows>
struct RowBlock {
  struct Rows {
    Number at[kRows];

    CMRF_INLINE void add(const Rows& other) {
      for (int r = 0; r < kRows; ++r) {
        at[r] = at[r] + other.at[r];
      }
    }
  };

  CMRF_INLINE RowBlock(const CircuitLaunch& whole_launch, int first, double* scratch)
      : launch(whole_launch),
        circuit(launch.circuit),
        first_row(first),
        rows(smaller(launch.rows() - first, kRows)),
        log_weight(reinterpret_cast<Rows*>(scratch)),
        prior(log_weight + 2 * int64_t{circuit.num_vars}),
        log_scale(prior + circuit.num_vars),
        log_mass(log_scale + circuit.num_vars),
        flow(log_mass + circuit.num_nodes),
        partial_sums(flow + circuit.literals.count),
        whole_part(partial_sums + CircuitLaunch::kPartialSums) {}

  // Past the last row, the others repeat it.
  CMRF_INLINE int64_t row(int r) const {
    return launch.groups.chunk.row(0, 0) + first_row + smaller(r, rows - 1);
  }

  CMRF_INLINE int64_t entry(int r, int v) const {
    return row(r) * launch.potentials.columns + circuit.column[v];
  }

  template <class Team, class Phase>
  CMRF_INLINE void each_in_level(Team& team, int level, Phase phase) const {
    team.each(circuit.level_begin[level], circuit.level_begin[level + 1], phase);
  }

  static CMRF_INLINE Rows sum(const ClauseView& lists, int list, const Rows* values) {
    Rows total{};
    for (int k = lists.begin[list]; k < lists.begin[list + 1]; ++k) {
      total.add(values[lists.literals[k]]);
    }
    return total;
  }

  CMRF_INLINE Rows weigh_branch(int branch) const {
    Rows total = sum(circuit.literals, branch, log_weight);
    total.add(sum(circuit.children, branch, log_mass));
    return total;
  }

  // Calls use(r, total) for each row, with the root's log_mass plus every variable's log_scale.
  template <class Team, class Use>
  CMRF_INLINE void with_totals(Team& team, Use use) const {
    const int sums = smaller(circuit.num_vars, +CircuitLaunch::kPartialSums);
    team.each(0, sums, [&](int index) CMRF_LAMBDA {
      Rows total{};
      for (int v = index; v < circuit.num_vars; v += sums) {
        total.add(log_scale[v]);
      }
      partial_sums[index] = total;
    });
    team.each(0, rows, [&](int r) CMRF_LAMBDA {
      Number total = log_mass[circuit.root()].at[r];
      for (int index = 0; index < sums; ++index) {
        total = total + partial_sums[index].at[r];
      }
      use(r, total);
    });
  }

  const CircuitLaunch& launch;
  CircuitView circuit;
  int first_row;
  int rows;
  Rows* log_weight;    // [literal]
  Rows* prior;         // [variable] the probability that its coin is 1
  Rows* log_scale;     // [variable] what its weights were divided by
  Rows* log_mass;      // [node]
  Rows* flow;          // [branch]
  Rows* partial_sums;  // of log_scale
  Rows* whole_part;    // of the heaviest solution's log weight, rounded
};

}  // namespace cmrf::kernels
