// `nelson`, `moser_tardos`, and partial rejection sampling (`prs`; Guo, Jerrum and Liu).
//
// Each round of `nelson` redraws the variables of the violated clauses. `prs` first grows that set
// until it is unblocking, which makes the result exact on every formula.
#pragma once

#include "kernels/atomics.h"
#include "kernels/steps.h"
#include "kernels/tile.h"

namespace cmrf::kernels {

// A lane whose set is still growing after this many layers goes on in the next round, so that the
// work of a round is bounded.
inline constexpr int kLayersPerRound = 4;

template <class Word, class Team, class Coins>
class Resampling {
 public:
  CMRF_INLINE Resampling(Team& team, const TileLaunch& launch, Tile<Word>& tile, const Coins& coins,
                         Word* scratch)
      : team_(team),
        launch_(launch),
        tile_(tile),
        coins_(coins),
        clauses_(launch.part.clauses),
        num_vars_(launch.part.num_vars),
        first_counted_round_(launch.first_counted_step),
        has_pins_(launch.odds.has_pins),
        x_(scratch),
        mask_(x_ + num_vars_),
        layer_(mask_ + num_vars_),
        pinned_(layer_ + num_vars_) {}

  template <bool kGrow>
  CMRF_INLINE void run() {
    load<kGrow>();
    for (int round = launch_.begin_step; round < launch_.end_step && any(tile_.running());
         ++round) {
      Word ready = tile_.running();
      if (kGrow && round > 0) {
        ready &= ~grow_mask();
      }
      resample(round, ready);
      tile_.finish(~mask_violated_clauses(round, ready), round + 1);
    }
    store();
  }

  // Moser and Tardos resample one clause at a time. A round takes the clauses in order, so one
  // member of the team does it all.
  CMRF_INLINE void run_sequentially() {
    load<false>();
    for (int round = launch_.begin_step; round < launch_.end_step && any(tile_.running());
         ++round) {
      if (round == 0 && launch_.is_first()) {
        resample(round, tile_.running());
      }
      const Word redrawn =
          team_.any_of(0, 1, [&](int /*member*/) CMRF_LAMBDA { return resample_in_order(round); });
      if (!launch_.ends_within_step()) {
        tile_.finish(~redrawn, round + 1);
      }
    }
    store();
  }

 private:
  template <bool kGrow>
  CMRF_INLINE void load() {
    team_.each(0, num_vars_, [&](int v) CMRF_LAMBDA {
      x_[v] = Word{};
      mask_[v] = ~Word{};
      if (kGrow) {
        layer_[v] = Word{};
      }
    });
    if (!launch_.is_first()) {
      tile_.load(team_, launch_.words.values, [&](int v, Word word) CMRF_LAMBDA { x_[v] = word; });
      tile_.load(team_, launch_.words.carry,
                 [&](int v, Word word) CMRF_LAMBDA { mask_[v] = word; });
    }
    if (kGrow && has_pins_) {
      tile_.load_pins(team_, launch_.odds.pinned_true,
                      [&](int v, Word word) CMRF_LAMBDA { pinned_[v] = word; });
      tile_.load_pins(team_, launch_.odds.pinned_false,
                      [&](int v, Word word) CMRF_LAMBDA { pinned_[v] |= word; });
    }
  }

  CMRF_INLINE void store() {
    if (launch_.first_counted_step < launch_.end_step) {
      team_.each(0, team_.size(), [&](int /*member*/) CMRF_LAMBDA {
        atomic_add(launch_.words.states[tile_.slot(0)].resamples, resamples_);
        resamples_ = 0;
      });
    }
    tile_.store(team_, launch_.words.values, [&](int v) CMRF_LAMBDA { return x_[v]; });
    if (any(tile_.running()) && !launch_.is_last()) {
      tile_.store(team_, launch_.words.carry, [&](int v) CMRF_LAMBDA { return mask_[v]; });
    }
  }

  // Returns the lanes that violate a clause.
  CMRF_INLINE Word mask_violated_clauses(int round, Word just_drawn) {
    const Word running = tile_.running();
    return team_.where(
        0, clauses_.count, [&](int j) CMRF_LAMBDA { return violation(clauses_, j, x_) & running; },
        [&](int j, Word violated) CMRF_LAMBDA {
          add_to_mask(team_, clauses_, j, violated, mask_);
          count_resamples(round, violated & just_drawn);
        });
  }

  // Returns the lanes that have been redrawn in this round. The mask has no other use here, so its
  // first word carries them from one launch to the next.
  CMRF_INLINE Word resample_in_order(int round) {
    Word redrawn = launch_.begin_clause > 0 ? mask_[0] : Word{};
    const int end = smaller(launch_.end_clause, clauses_.count);
    for (int j = launch_.begin_clause; j < end; ++j) {
      if (const Word violated = violation(clauses_, j, x_) & tile_.running(); any(violated)) {
        for (int k = clauses_.begin[j]; k < clauses_.begin[j + 1]; ++k) {
          const int v = variable_of(clauses_.literals[k]);
          x_[v] = resampled(x_[v], violated,
                            coins_.draw_at(launch_.words.columns + k, v, round, violated));
        }
        count_resamples(round, violated);
        redrawn |= violated;
      }
    }
    mask_[0] = redrawn;
    return redrawn;
  }

  CMRF_INLINE void count_resamples(int round, Word lanes) {
    if (round >= first_counted_round_) {
      resamples_ += count_all_lanes(lanes);
    }
  }

  CMRF_INLINE void resample(int round, Word lanes) {
    const auto use = [&](int v, Word coin) CMRF_LAMBDA {
      x_[v] = resampled(x_[v], mask_[v] & lanes, coin);
      mask_[v] &= ~lanes;
    };
    if (launch_.draws_all(round)) {
      return coins_.draw_all(team_, Order::kAny, round, lanes, use);
    }
    team_.where(
        0, num_vars_, [&](int v) CMRF_LAMBDA { return mask_[v] & lanes; },
        [&](int v, Word wanted) CMRF_LAMBDA { use(v, coins_.draw(v, round, wanted)); });
  }

  // The lanes in which clause j touches the set, reaches outside it, and is satisfied by no literal
  // inside it. Pinned variables are constants: their values are known, and they connect nothing.
  CMRF_INLINE Word joins_mask(int j) const {
    Word touches{};
    Word reaches_outside{};
    Word satisfied_inside{};
    for (int k = clauses_.begin[j]; k < clauses_.begin[j + 1]; ++k) {
      const Literal literal = clauses_.literals[k];
      const Word pinned = has_pins_ ? pinned_[variable_of(literal)] : Word{};
      const Word inside = mask_[variable_of(literal)] | pinned;
      touches |= inside & ~pinned;
      reaches_outside |= ~inside;
      satisfied_inside |= inside & literal_value(x_, literal);
    }
    return touches & reaches_outside & ~satisfied_inside;
  }

  // Layers are synchronous, since the set depends on the order in which clauses join it.
  // Returns the lanes whose set may not be complete yet.
  CMRF_INLINE Word grow_mask() {
    Word growing = tile_.running();
    for (int layer = 0; layer < kLayersPerRound && any(growing); ++layer) {
      growing = team_.where(
          0, clauses_.count, [&](int j) CMRF_LAMBDA { return joins_mask(j) & growing; },
          [&](int j, Word joins) CMRF_LAMBDA { add_to_mask(team_, clauses_, j, joins, layer_); });
      if (any(growing)) {
        team_.each(0, num_vars_, [&](int v) CMRF_LAMBDA {
          mask_[v] |= layer_[v];
          layer_[v] = Word{};
        });
      }
    }
    return growing;
  }

  Team& team_;
  const TileLaunch& launch_;
  Tile<Word>& tile_;
  const Coins& coins_;
  ClauseView clauses_;
  int num_vars_;
  int first_counted_round_;
  bool has_pins_;
  Word* x_;
  Word* mask_;
  Word* layer_;
  Word* pinned_;
  int64_t resamples_ = 0;  // this member's
};

}  // namespace cmrf::kernels
