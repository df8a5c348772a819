// `nelson`, and partial rejection sampling (`prs`; Guo, Jerrum and Liu).
//
// Each round of `nelson` redraws the variables of the violated clauses. `prs` first grows that set
// until it is unblocking, which makes the result exact on every formula.
#pragma once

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
      tile_.finish(~mask_violated_clauses(), round + 1);
    }
    store();
  }

 private:
  template <bool kGrow>
  CMRF_INLINE void load() {
    const bool resumes = launch_.begin_step > 0;
    team_.each(0, num_vars_, [&](int v) CMRF_LAMBDA {
      x_[v] = resumes ? tile_.load(launch_.words.values, v) : Word{};
      mask_[v] = resumes ? tile_.load(launch_.words.carry, v) : ~Word{};
      if (kGrow) {
        layer_[v] = Word{};
      }
    });
  }

  CMRF_INLINE void store() {
    const bool will_resume = any(tile_.running());
    team_.each(0, num_vars_, [&](int v) CMRF_LAMBDA {
      tile_.store(launch_.words.values, v, x_[v]);
      if (will_resume) {
        tile_.store(launch_.words.carry, v, mask_[v]);
      }
    });
  }

  // Returns the lanes that violate a clause.
  CMRF_INLINE Word mask_violated_clauses() {
    const Word running = tile_.running();
    return team_.any_of(0, clauses_.count, [&](int j) CMRF_LAMBDA {
      const Word violated = violation(clauses_, j, x_) & running;
      add_to_mask(team_, clauses_, j, violated, mask_);
      return violated;
    });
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
  Word* x_;
  Word* mask_;
  Word* layer_;
};

}  // namespace cmrf::kernels
