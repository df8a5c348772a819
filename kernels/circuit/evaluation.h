// The passes over a circuit that depend on the logits, in double precision.
//
// A literal weighs its probability under the logits alone, so a variable that a path leaves out
// weighs 1. Upward, a node gets the log-probability that independent coins satisfy it. Downward, a
// branch gets the probability that a sample passes through it. Where there are masks, the passes
// see only their rests, and the handicaps that mask_removal.h puts in place of their whole parts.
#pragma once

#include <type_traits>

#include "kernels/atomics.h"
#include "kernels/circuit/mask_removal.h"

namespace cmrf::kernels {

template <class Number, int kRows, class Team, bool kHasMasks>
class Evaluation {
  using Block = RowBlock<Number, kRows>;
  using Rows = typename Block::Rows;

 public:
  CMRF_INLINE Evaluation(Team& team, const CircuitLaunch& launch, int first_row, double* scratch)
      : team_(team),
        launch_(launch),
        circuit_(launch.circuit),
        block_(launch, first_row, scratch) {}

  // Returns false, with its work to be done again, on meeting a mask that it was not made for.
  CMRF_INLINE bool run() {
    if constexpr (kHasMasks) {
      const MaskRemoval<Number, kRows> removal(block_);
      removal.find_handicaps(team_);
      team_.each(0, circuit_.num_vars, [&](int v) CMRF_LAMBDA {
        weigh_variable(v);
        removal.keep_rest(v);
      });
    } else if (any(team_.any_of(0, circuit_.num_vars,
                                [&](int v) CMRF_LAMBDA { return weigh_variable(v); }))) {
      return false;
    }
    for (int level = 0; level < circuit_.num_levels; ++level) {
      block_.each_in_level(team_, level, [&](int node) CMRF_LAMBDA { weigh_node(node); });
    }
    block_.with_totals(team_, [&](int r, Number total) CMRF_LAMBDA { finish_upward(r, total); });
    if (launch_.query == Query::kMeans || launch_.query == Query::kCovariance) {
      for (int level = circuit_.num_levels - 1; level >= 0; --level) {
        block_.each_in_level(team_, level, [&](int node) CMRF_LAMBDA { route_flow(node); });
      }
      team_.each(0, circuit_.num_vars, [&](int v) CMRF_LAMBDA { write_mean(v); });
    }
    return true;
  }

 private:
  static constexpr bool kIsDual = std::is_same_v<Number, Dual>;

  template <class LogitOfRow>
  CMRF_INLINE void write_coin_logits(int coin, LogitOfRow logit_of_row) const {
    if (launch_.query == Query::kCoinLogits) {
      const int64_t stride = circuit_.num_coins();
      double* const first = launch_.out + block_.first_row * stride + coin;
      for (int r = 0; r < block_.rows; ++r) {
        first[r * stride] = logit_of_row(r);
      }
    }
  }

  // A choice is one long chain of operations. With its first half in a loop of its own, a processor
  // overlaps the chains of more rows.
  static CMRF_INLINE void find_tails(const Rows& first, const Rows& second,
                                     double (&tails)[kRows]) {
    for (int r = 0; r < kRows; ++r) {
      tails[r] = smaller_tail(log_odds(value_of(first.at[r]), value_of(second.at[r])));
    }
  }

  // Returns whether its logit is a mask in any row.
  CMRF_INLINE Lanes weigh_variable(int v) {
    const Potentials& potentials = launch_.potentials;
    double logit[kRows];
    int64_t said[kRows];
    Rows if_true;
    for (int r = 0; r < kRows; ++r) {
      logit[r] = potentials.logits[block_.entry(r, v)];
      said[r] = potentials.said(block_.row(r), circuit_.column[v]);
    }
    Rows if_false;
    Rows pinned_scale;
    int64_t has_mask = 0;
    for (int r = 0; r < kRows; ++r) {
      has_mask |= is_mask(logit[r]) ? 1 : 0;
      const auto pinned = Potentials::pinned(logit[r], said[r]);
      logit[r] = pinned.logit;
      // Dividing both values' weights by the larger makes an infinite logit an ordinary case.
      if_true.at[r] = Number{smaller(pinned.logit, 0.0)};
      if_false.at[r] = Number{smaller(-pinned.logit, 0.0)};
      pinned_scale.at[r] = Number{pinned.log_scale};
    }
    if constexpr (kIsDual) {
      for (int r = 0; r < kRows; ++r) {
        const int64_t entry = block_.entry(r, v);
        if_true.at[r].slope =
            launch_.is_along_logits() ? potentials.logits.rest(entry) : launch_.direction[entry];
      }
    }
    write_coin_logits(v, [&](int r) CMRF_LAMBDA { return logit[r]; });
    double tails[kRows];
    find_tails(if_true, if_false, tails);
    Rows prior;
    for (int r = 0; r < kRows; ++r) {
      const Choice<Number> choice = choose(if_true.at[r], if_false.at[r], tails[r]);
      if_true.at[r] = if_true.at[r] - choice.log_total;
      if_false.at[r] = if_false.at[r] - choice.log_total;
      pinned_scale.at[r] = pinned_scale.at[r] + choice.log_total;
      prior.at[r] = choice.first;
    }
    block_.log_weight[positive(v)] = if_true;
    block_.log_weight[negated(positive(v))] = if_false;
    block_.log_scale[v] = pinned_scale;
    block_.prior[v] = prior;
    return static_cast<Lanes>(has_mask);
  }

  CMRF_INLINE Rows weigh_branch(int branch) const {
    Rows total = block_.weigh_branch(branch);
    if constexpr (kHasMasks) {
      // A branch with such a handicap has probability 0, and 0 times an infinite slope is no
      // number.
      constexpr double kSteepest = -1e100;
      for (int r = 0; r < kRows; ++r) {
        const double handicap = value_of(block_.flow[branch].at[r]);
        value_in(total.at[r]) += handicap;
        if constexpr (kIsDual) {
          total.at[r].slope += launch_.is_along_logits() ? larger(handicap, kSteepest) : 0;
        }
      }
    }
    return total;
  }

  // Leaves in `flow` each branch's probability given its node.
  CMRF_INLINE void weigh_node(int node) {
    const int branch = circuit_.branch_begin[node];
    const bool is_choice = circuit_.is_choice(node);
    Rows first = weigh_branch(branch);
    Rows second;
    if (is_choice) {
      second = weigh_branch(branch + 1);
    } else {
      for (int r = 0; r < kRows; ++r) {
        second.at[r] = Number{-kInfinity};
      }
    }
    write_coin_logits(circuit_.num_vars + node, [&](int r) CMRF_LAMBDA {
      return log_odds(value_of(first.at[r]), value_of(second.at[r]));
    });
    double tails[kRows];
    find_tails(first, second, tails);
    Rows total;
    for (int r = 0; r < kRows; ++r) {
      const Choice<Number> choice = choose(first.at[r], second.at[r], tails[r]);
      total.at[r] = choice.log_total;
      first.at[r] = choice.first;
      second.at[r] = choice.second;
    }
    block_.log_mass[node] = total;
    block_.flow[branch] = first;
    if (is_choice) {
      block_.flow[branch + 1] = second;
    }
  }

  // The derivative of log Z along the logits is the mean log weight.
  CMRF_INLINE void finish_upward(int r, Number log_partition) const {
    if (value_of(log_partition) == -kInfinity) {
      const int in_chunk = block_.first_row + r;
      atomic_or(launch_.groups.states[in_chunk / kLanes].infeasible,
                Lanes{1} << (in_chunk % kLanes));
    }
    if (launch_.has_one_number_a_row()) {
      launch_.out[block_.row(r)] +=
          value_or_slope(log_partition) + (kHasMasks ? value_of(block_.whole_part->at[r]) : 0);
    }
  }

  CMRF_INLINE void route_flow(int node) {
    if (node == circuit_.root()) {
      return;
    }
    const Rows reach = Block::sum(circuit_.parents, node, block_.flow);
    for (int branch = circuit_.branch_begin[node]; branch < circuit_.branch_begin[node + 1];
         ++branch) {
      Rows flow = block_.flow[branch];
      for (int r = 0; r < kRows; ++r) {
        flow.at[r] = flow.at[r] * reach.at[r];
      }
      block_.flow[branch] = flow;
    }
  }

  // A sample that passes neither literal of a variable keeps its coin.
  CMRF_INLINE void write_mean(int v) const {
    const Rows set = Block::sum(circuit_.holders, positive(v), block_.flow);
    const Rows cleared = Block::sum(circuit_.holders, negated(positive(v)), block_.flow);
    for (int r = 0; r < block_.rows; ++r) {
      const Number prior = block_.prior[v].at[r];
      const Number mean = set.at[r] + (Number{1} - set.at[r] - cleared.at[r]) * prior;
      launch_.out[block_.entry(r, v)] = mean_or_slope(mean);
    }
  }

  Team& team_;
  const CircuitLaunch& launch_;
  CircuitView circuit_;
  Block block_;
};

// A function of its own for each kind keeps the code for masks from slowing down the other.
template <class Number, int kRows, bool kHasMasks, class Team>
CMRF_RARE bool try_evaluation(Team& team, const CircuitLaunch& launch, int first_row,
                              double* scratch) {
  return Evaluation<Number, kRows, Team, kHasMasks>(team, launch, first_row, scratch).run();
}

template <class Number, int kRows, class Team>
CMRF_INLINE void evaluate_in(Team& team, const CircuitLaunch& launch, int first_row,
                             double* scratch) {
  if (!try_evaluation<Number, kRows, false>(team, launch, first_row, scratch)) {
    try_evaluation<Number, kRows, true>(team, launch, first_row, scratch);
  }
}

template <int kRows, class Team>
CMRF_INLINE void evaluate_rows(Team& team, const CircuitLaunch& launch, int first_row,
                               double* scratch) {
  if (launch.needs_slopes()) {
    evaluate_in<Dual, kRows>(team, launch, first_row, scratch);
  } else {
    evaluate_in<double, kRows>(team, launch, first_row, scratch);
  }
}

}  // namespace cmrf::kernels
