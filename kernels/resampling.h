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
        x_(scratch),
        mask_(x_ + num_vars_),
        layer_(mask_ + num_vars_) {}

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
      if (round == 0) {
        resample(round, tile_.running());
      }
      tile_.finish(
          ~team_.any_of(0, 1, [&](int /*member*/) CMRF_LAMBDA { return resample_in_order(round); }),
          round + 1);
    }
    store();
  }

 private:
  template <bool kGrow>
  CMRF_INLINE void load() {
    const bool resumes = launch_.begin_step > 0;
    each_by_column(team_, launch_.part, [&](int v) CMRF_LAMBDA {
      x_[v] = resumes ? tile_.load(launch_.words.values, v) : Word{};
      mask_[v] = resumes ? tile_.load(launch_.words.carry, v) : ~Word{};
      if (kGrow) {
        layer_[v] = Word{};
      }
    });
  }

  CMRF_INLINE void store() {
    if (launch_.first_counted_step < launch_.end_step) {
      team_.each(0, team_.size(), [&](int /*member*/) CMRF_LAMBDA {
        atomic_add(launch_.words.states[tile_.slot(0)].resamples, resamples_);
        resamples_ = 0;
      });
    }
    const bool will_resume = any(tile_.running());
    each_by_column(team_, launch_.part, [&](int v) CMRF_LAMBDA {
      tile_.store(launch_.words.values, v, x_[v]);
      if (will_resume) {
        tile_.store(launch_.words.carry, v, mask_[v]);
      }
    });
  }

  // Returns the lanes that violate a clause.
  CMRF_INLINE Word mask_violated_clauses(int round, Word just_drawn) {
    const Word running = tile_.running();
    return team_.any_of(0, clauses_.count, [&](int j) CMRF_LAMBDA {
      const Word violated = violation(clauses_, j, x_) & running;
      add_to_mask(team_, clauses_, j, violated, mask_);
      count_resamples(round, violated & just_drawn);
      return violated;
    });
  }

  CMRF_INLINE Word resample_in_order(int round) {
    Word redrawn{};
    for (int j = 0; j < clauses_.count; ++j) {
      if (const Word violated = violation(clauses_, j, x_) & tile_.running(); any(violated)) {
        for (int k = clauses_.begin[j]; k < clauses_.begin[j + 1]; ++k) {
          const int v = variable_of(clauses_.literals[k]);
          x_[v] = select(violated, coins_.draw_at(launch_.words.columns + k, v, round, violated),
                         x_[v]);
        }
        count_resamples(round, violated);
        redrawn |= violated;
      }
    }
    return redrawn;
  }

  CMRF_INLINE void count_resamples(int round, Word lanes) {
    if (round >= first_counted_round_) {
      resamples_ += count_all_lanes(lanes);
    }
  }

  CMRF_INLINE void resample(int round, Word lanes) {
    team_.each(0, num_vars_, [&](int v) CMRF_LAMBDA {
      const Word redraw = mask_[v] & lanes;
      if (any(redraw)) {
        x_[v] = resampled(coins_, v, round, redraw, x_[v]);
        mask_[v] ^= redraw;
      }
    });
  }

  // The lanes in which clause j touches the set, reaches outside it, and is satisfied by no literal
  // inside it. Pinned variables are constants: their values are known, and they connect nothing.
  CMRF_INLINE Word joins_mask(int j) const {
    Word touches{};
    Word reaches_outside{};
    Word satisfied_inside{};
    for (int k = clauses_.begin[j]; k < clauses_.begin[j + 1]; ++k) {
      const Literal literal = clauses_.literals[k];
      const Word pinned = coins_.pinned(variable_of(literal));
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
      growing = team_.any_of(0, clauses_.count, [&](int j) CMRF_LAMBDA {
        const Word joins = joins_mask(j) & growing;
        add_to_mask(team_, clauses_, j, joins, layer_);
        return joins;
      });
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
  Word* x_;
  Word* mask_;
  Word* layer_;
  int64_t resamples_ = 0;  // this member's
};

}  // namespace cmrf::kernels
