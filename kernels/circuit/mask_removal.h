// Takes the whole parts of masks (see masks.h) out of a circuit's weights, without changing its
// law.
//
// Count only those whole parts, and let a node weigh as much as its heaviest branch. The handicap
// of a branch is its own weight minus its node's, so it is 0 or negative. Along the branches of a
// solution the nodes' weights cancel: the solution weighs as much as the root, plus the handicaps.
// The root's weight is common to all solutions, and holds every mask that they cannot avoid. A
// handicap is either small, and then exact, or so large that its branch is never taken.
//
// Handicaps are found one place at a time, from the highest down. Each round shifts them by a
// place, adds the digits of that place, and moves each node's maximum up to its parents. A handicap
// that outgrows the exact integers of a double is by then more than all lower digits can make up,
// so its rounding changes nothing. No round needs more than one double for each branch.
#pragma once

#include "kernels/circuit/row_block.h"

namespace cmrf::kernels {

template <class Number, int kRows>
class MaskRemoval {
  using Block = RowBlock<Number, kRows>;
  using Rows = typename Block::Rows;

 public:
  CMRF_INLINE explicit MaskRemoval(const Block& block)
      : block_(block), circuit_(block.circuit), logits_(block.launch.potentials.logits) {}

  // Leaves the handicaps in `flow`, and the common weight in the launch's digits or in
  // `whole_part`.
  template <class Team>
  CMRF_INLINE void find_handicaps(Team& team) const {
    // The last round is at place 0, which makes the handicaps plain logarithms.
    Places places = 1;
    for (int shift = 0; shift < kPlaces; shift += kLanes) {
      places |= Places{team.any_of(0, circuit_.num_vars,
                                   [&](int v) CMRF_LAMBDA {
                                     return static_cast<Lanes>(places_of_variable(v) >> shift);
                                   })}
                << shift;
    }
    team.each(0, circuit_.literals.count,
              [&](int branch) CMRF_LAMBDA { block_.flow[branch] = {}; });
    team.each(0, 1, [&](int /*only*/) CMRF_LAMBDA { *block_.whole_part = {}; });
    for (int place = kPlaces - 1, above = place; place >= 0; --place) {
      if (has_place(places, place)) {
        add_place(team, place, place_value(above - place));
        above = place;
      }
    }
  }

  // Given the weights of a variable's logit, leaves those of its rest alone.
  CMRF_INLINE void keep_rest(int v) const {
    share_out(
        v, [&](int64_t entry) CMRF_LAMBDA { return logits_.rest(entry); }, /*only_masks=*/true);
  }

 private:
  CMRF_INLINE Places places_of_variable(int v) const {
    Places places = 0;
    for (int r = 0; r < block_.rows; ++r) {
      places |= logits_.places(block_.entry(r, v));
    }
    return places;
  }

  // Puts part_of(entry) of a variable's logit on its less likely literal, as the evaluation does.
  template <class PartOf>
  CMRF_INLINE void share_out(int v, PartOf part_of, bool only_masks = false) const {
    double logit[kRows];
    int64_t said[kRows];
    double part[kRows];
    for (int r = 0; r < kRows; ++r) {
      logit[r] = logits_[block_.entry(r, v)];
      said[r] = block_.launch.potentials.said(block_.row(r), circuit_.column[v]);
      part[r] = part_of(block_.entry(r, v));
    }
    Rows if_true = only_masks ? block_.log_weight[positive(v)] : Rows{};
    Rows if_false = only_masks ? block_.log_weight[negated(positive(v))] : Rows{};
    Rows scale = only_masks ? block_.log_scale[v] : Rows{};
    for (int r = 0; r < kRows; ++r) {
      const auto pinned = Potentials::pinned(logit[r], said[r]);
      const bool leans_true = pinned.logit > 0;
      const double signed_part = leans_true ? -part[r] : part[r];
      const double unlikely = magnitude(pinned.logit) == kInfinity ? -kInfinity : signed_part;
      const double likely = leans_true ? part[r] : 0;
      const auto set = [&](Number& number, double value) CMRF_LAMBDA {
        value_in(number) = only_masks && !is_mask(logit[r]) ? value_of(number) : value;
      };
      set(if_true.at[r], leans_true ? 0 : unlikely);
      set(if_false.at[r], leans_true ? unlikely : 0);
      set(scale.at[r], pinned.log_scale == -kInfinity ? -kInfinity : likely);
    }
    block_.log_weight[positive(v)] = if_true;
    block_.log_weight[negated(positive(v))] = if_false;
    block_.log_scale[v] = scale;
  }

  template <class Team>
  CMRF_INLINE void add_place(Team& team, int place, double shift) const {
    team.each(0, circuit_.num_vars, [&](int v) CMRF_LAMBDA {
      share_out(v, [&](int64_t entry) CMRF_LAMBDA { return logits_.digit(entry, place); });
    });
    for (int level = 0; level < circuit_.num_levels; ++level) {
      block_.each_in_level(team, level, [&](int node) CMRF_LAMBDA { maximize(node, shift); });
    }
    block_.with_totals(team, [&](int r, Number total) CMRF_LAMBDA {
      // A row without solutions is reported by the evaluation.
      const double digit = value_of(total) == -kInfinity ? 0 : value_of(total);
      if (block_.launch.digits != nullptr) {
        block_.launch.digits[block_.row(r) * kPlaces + place] += digit;
      } else {
        double& whole = value_in(block_.whole_part->at[r]);
        whole = whole * shift + digit;
      }
    });
  }

  CMRF_INLINE void maximize(int node, double shift) const {
    const int begin = circuit_.branch_begin[node];
    const int end = circuit_.branch_begin[node + 1];
    Rows heaviest;
    for (int r = 0; r < kRows; ++r) {
      heaviest.at[r] = Number{-kInfinity};
    }
    for (int branch = begin; branch < end; ++branch) {
      Rows weight = block_.weigh_branch(branch);
      for (int r = 0; r < kRows; ++r) {
        const double total = value_of(block_.flow[branch].at[r]) * shift + value_of(weight.at[r]);
        weight.at[r] = Number{total};
        heaviest.at[r] = Number{larger(value_of(heaviest.at[r]), total)};
      }
      block_.flow[branch] = weight;
    }
    for (int branch = begin; branch < end; ++branch) {
      for (int r = 0; r < kRows; ++r) {
        double& weight = value_in(block_.flow[branch].at[r]);
        weight = log_odds(weight, value_of(heaviest.at[r]));
      }
    }
    block_.log_mass[node] = heaviest;
  }

  const Block& block_;
  const CircuitView& circuit_;
  const LogitsView& logits_;
};

}  // namespace cmrf::kernels
