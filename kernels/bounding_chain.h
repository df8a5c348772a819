// Gibbs sweeps on three-valued states: `cftp`, its pilot, `gibbs`, and the propagation of pins.
//
// A variable is known if it has that value whichever solution the chain started from. A lane with
// nothing unknown at time 0 is an exact sample (coupling from the past; Propp and Wilson, Huber).
#pragma once

#include "kernels/partial_state.h"
#include "kernels/tile.h"

namespace cmrf::kernels {

// A variable follows its coin unless a clause depends on its other value. The state is a solution,
// so no clause depends on a literal that is false now. A pinned variable starts known and its coin
// repeats the pin, so it needs no rule of its own.
template <class Word>
CMRF_INLINE Truth<Word> gibbs_update(const Truth<Word>& now, const Demand<Word>& for_true,
                                     const Demand<Word>& for_false, Word coin) {
  const Word may_be_held_true = for_true.may & ~now.is_false;
  const Word may_be_held_false = for_false.may & ~now.is_true;
  return {for_true.must | (coin & ~may_be_held_false),
          for_false.must | (~coin & ~may_be_held_true)};
}

template <class Word, class Team, class Coins>
class BoundingChain {
  using Asked = const Demand<Word>&;

 public:
  CMRF_INLINE BoundingChain(Team& team, const TileLaunch& launch, Tile<Word>& tile,
                            const Coins& coins, Word* scratch)
      : team_(team),
        launch_(launch),
        tile_(tile),
        coins_(coins),
        state_(team, launch.part, scratch) {}

  // `cftp` and `gibbs` run to time 0. Only a pilot may stop at the moment of coalescence: its state
  // is then biased, and only the moment is used.
  CMRF_INLINE void sample() {
    const bool is_pilot = launch_.kernel == TileKernel::kCftpPilot;
    load();
    for (int step = launch_.begin_step; step < launch_.end_step && any(tile_.running()); ++step) {
      const Word running = tile_.running();
      state_.sweep([&](int v, Asked for_true, Asked for_false) CMRF_LAMBDA {
        const Word coin = coins_.draw(v, step, running);
        return gibbs_update(state_.truth(positive(v)), for_true, for_false, coin);
      });
      if (is_pilot || step + 1 == launch_.total_steps) {
        finish(~state_.lanes_with_unknowns(), step + 1);
      }
    }
    store();
  }

  // Unit propagation, on words whose two planes are the pins themselves.
  CMRF_INLINE void propagate() {
    load();
    for (int step = launch_.begin_step; step < launch_.end_step && any(tile_.running()); ++step) {
      Word changed_here{};
      state_.sweep([&](int v, Asked for_true, Asked for_false) CMRF_LAMBDA {
        const Truth<Word> now = state_.truth(positive(v));
        changed_here |= (for_true.must & ~now.is_true) | (for_false.must & ~now.is_false);
        return Truth<Word>{now.is_true | for_true.must, now.is_false | for_false.must};
      });
      const Word changed =
          team_.any_of(0, team_.size(), [&](int /*member*/) CMRF_LAMBDA { return changed_here; });
      finish(~changed | state_.lanes_in_conflict(), step + 1);
    }
    store();
  }

 private:
  // If any solution fitted the pins, the state would bound it. A conflict is proof that none does.
  CMRF_INLINE void finish(Word lanes, int steps) {
    if (any(lanes & tile_.running())) {
      tile_.refute(lanes & state_.lanes_in_conflict());
      tile_.finish(lanes, steps);
    }
  }

  CMRF_INLINE void load() {
    const Words& words = launch_.words;
    each_by_column(team_, launch_.part, [&](int v) CMRF_LAMBDA {
      if (launch_.begin_step > 0) {
        state_.set(v, {tile_.load(words.values, v), tile_.load(words.carry, v)});
      } else if (launch_.kernel == TileKernel::kGibbs) {
        const Word value = tile_.load(words.values, v);
        state_.set(v, {value, ~value});
      } else {
        state_.set(v, {coins_.pinned_true(v), coins_.pinned_false(v)});
      }
    });
  }

  CMRF_INLINE void store() {
    const bool needs_both_planes =
        launch_.kernel == TileKernel::kPropagate || launch_.end_step < launch_.total_steps;
    each_by_column(team_, launch_.part, [&](int v) CMRF_LAMBDA {
      const Truth<Word> value = state_.truth(positive(v));
      tile_.store(launch_.words.values, v, value.is_true);
      if (needs_both_planes) {
        tile_.store(launch_.words.carry, v, value.is_false);
      }
    });
  }

  Team& team_;
  const TileLaunch& launch_;
  Tile<Word>& tile_;
  const Coins& coins_;
  PartialState<Word, Team> state_;
};

}  // namespace cmrf::kernels
