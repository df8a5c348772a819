// A tile is one Word of samples with all variables of a part. A team takes it through many steps.
//
// A kernel is a sequence of phases, each a function of an index that may run in any order or all at
// once. A Team provides:
//   each(begin, end, f)       a phase
//   any_of(begin, end, f)     a phase that returns the OR of f's Words to the whole team
//   where(begin, end, f, use)  the same, and calls use(index, word) for those that are not zero
//   size()                    its members; in a phase of this length each takes one index
//   merge(target, word)       target |= word, from inside a phase
#pragma once

#include "kernels/circuit/circuit_view.h"
#include "kernels/layout.h"
#include "kernels/odds.h"
#include "kernels/philox.h"
#include "kernels/planes.h"

namespace cmrf::kernels {

struct WordState {
  Lanes todo;         // lanes that still lack a result
  Lanes running;      // those of them that the current kernel works on
  Lanes infeasible;   // lanes whose pins provably fit no solution
  uint32_t steps;     // after how many steps a lane last finished, or a chain coalesced
  int64_t resamples;  // of clauses; a tile adds its count to its first word
};

// A chunk's words between launches. The planes are [slot, column].
struct Words {
  Chunk chunk;
  WordState* states = nullptr;
  Lanes* values = nullptr;
  Lanes* carry = nullptr;  // what else a kernel needs in order to resume
  int columns = 0;
};

enum class TileKernel : uint8_t {
  kNelson,
  kPrs,
  kMoserTardos,
  kCftp,
  kCftpPilot,
  kGibbs,
  kPropagate,
  kCircuit
};

struct TileLaunch {
  TileKernel kernel = TileKernel::kNelson;
  Key key = 0;
  int total_steps = 0;
  int begin_step = 0;  // this launch's share of them
  int end_step = 0;
  int first_counted_step = INT32_MAX;  // for resamples

  // One serial step can be too long for a launch. The launch then takes only these clauses of it.
  int begin_clause = 0;
  int end_clause = INT32_MAX;

  PartView part;
  CircuitView circuit;  // for kCircuit, whose `part` only lists the variables
  OddsView odds;

  Words words;
  int num_active = 0;
  const int32_t* active = nullptr;  // the slots with running lanes, or null for all slots

  // Coins that the back end drew ahead: [active word, step of this launch, coin]; or null.
  const Lanes* drawn = nullptr;

  CMRF_INLINE int slot(int index) const { return active != nullptr ? active[index] : index; }

  CMRF_INLINE bool is_first() const { return begin_step == 0 && begin_clause == 0; }
  CMRF_INLINE bool ends_within_step() const { return end_clause < part.clauses.count; }
  CMRF_INLINE bool is_last() const { return end_step == total_steps && !ends_within_step(); }

  // Whether one member of a team does the work of a step, a clause at a time.
  CMRF_INLINE bool is_serial() const { return kernel == TileKernel::kMoserTardos; }

  CMRF_INLINE bool resamples() const {
    return kernel == TileKernel::kNelson || kernel == TileKernel::kPrs ||
           kernel == TileKernel::kMoserTardos;
  }

  // The time by which a step's coins are addressed. Chains count back from their end.
  CMRF_INLINE int time_of(int step) const { return runs_chain() ? total_steps - 1 - step : step; }

  CMRF_INLINE bool runs_chain() const {
    return kernel == TileKernel::kCftp || kernel == TileKernel::kCftpPilot ||
           kernel == TileKernel::kGibbs;
  }

  // Coin i has the odds of column coin_columns()[i], or of column i if that is null.
  CMRF_INLINE const int32_t* coin_columns() const {
    return kernel == TileKernel::kCircuit ? nullptr : part.column;
  }
  CMRF_INLINE int num_coins() const {
    return kernel == TileKernel::kCircuit ? circuit.num_coins() : part.num_vars;
  }

  // Whether a step draws all variables, and so in strips.
  CMRF_INLINE bool draws_all(int step) const {
    return !resamples() || step < (kernel == TileKernel::kMoserTardos ? 1 : part.dense_rounds);
  }

  // Words of scratch memory that one tile needs.
  CMRF_INLINE int64_t scratch_words() const {
    if (kernel == TileKernel::kCircuit) {
      return 2 * int64_t{circuit.num_vars} + circuit.num_nodes;
    }
    if (resamples()) {
      return int64_t{part.num_vars} * (kernel != TileKernel::kPrs ? 2 : odds.has_pins ? 4 : 3);
    }
    return 2 * (int64_t{part.num_vars} + part.num_long_literals + part.long_clauses.count);
  }
};

enum class Order : uint8_t { kAny, kByColour };

template <class Team, class Phase>
CMRF_INLINE void each_variable(Team& team, const PartView& part, Order order, Phase phase) {
  const bool by_colour = order == Order::kByColour;
  for (int colour = 0; colour < (by_colour ? part.num_colours : 1); ++colour) {
    team.each(by_colour ? part.colour_begin[colour] : 0,
              by_colour ? part.colour_begin[colour + 1] : part.num_vars, phase);
  }
}

template <class Word>
class Tile {
  using Ops = WordOps<Word>;

 public:
  // Takes the active words from `first` on. Past the last word, elements
  // repeat it with no lane running.
  CMRF_INLINE Tile(const TileLaunch& launch, int first)
      : launch_(launch), first_(first), size_(smaller(launch.num_active - first, kElements<Word>)) {
    for (int e = 0; e < kElements<Word>; ++e) {
      slots_[e] = launch.slot(first + smaller(e, size_ - 1));
      groups_[e] = launch.words.chunk.group_of(slots_[e]);
      Ops::set(owned_, e, e < size_ ? launch.words.states[slots_[e]].running : 0);
    }
    running_ = owned_;
  }

  CMRF_INLINE int first() const { return first_; }
  // The remainder lets a GPU thread keep its one slot in a register.
  CMRF_INLINE int slot(int element) const { return slots_[element % kElements<Word>]; }
  CMRF_INLINE int group(int element) const { return groups_[element]; }
  CMRF_INLINE bool has_one_group() const {
    return !any(load_word<Word>(reinterpret_cast<const Lanes*>(groups_)) ^
                static_cast<Lanes>(group(0)));
  }
  CMRF_INLINE Word running() const { return running_; }

  CMRF_INLINE void record_steps(Word lanes, int steps) {
    steps_ = select(Ops::nonzero_elements(lanes), splat<Word>(steps), steps_);
  }

  CMRF_INLINE void finish(Word lanes) { running_ &= ~lanes; }

  CMRF_INLINE void finish(Word lanes, int steps) {
    record_steps(lanes & running_, steps);
    finish(lanes);
  }

  CMRF_INLINE void refute(Word lanes) { infeasible_ |= lanes & running_; }

  // Calls take(v, word) for each variable, with its Word of a [slot, column] plane.
  template <class Team, class Take>
  CMRF_INLINE void load(Team& team, const Lanes* plane, Take take) const {
    read_plane<Word>(team, launch_.part, launch_.words.columns, plane, slots_, take);
  }

  // The same for a [group, column] plane of pins.
  template <class Team, class Take>
  CMRF_INLINE void load_pins(Team& team, const Lanes* plane, Take take) const {
    read_plane<Word>(team, launch_.part, launch_.odds.columns, plane, groups_, take);
  }

  // Writes word_of(v) for each variable, in the lanes that the tile started with.
  template <class Team, class WordOf>
  CMRF_INLINE void store(Team& team, Lanes* plane, WordOf word_of) const {
    write_plane(team, launch_.part, launch_.words.columns, plane, slots_, owned_, word_of);
  }

  template <class Team>
  CMRF_INLINE void report(Team& team) const {
    team.each(0, size_, [&](int e) CMRF_LAMBDA {
      WordState& state = launch_.words.states[slot(e)];
      state.running = Ops::get(running_, e);
      state.todo = select(Ops::get(owned_, e), state.running, state.todo);
      state.infeasible |= Ops::get(infeasible_, e);
      state.steps = larger(state.steps, Ops::get(steps_, e));
    });
  }

 private:
  const TileLaunch& launch_;
  int first_;
  int size_;
  int slots_[kElements<Word>]{};
  int groups_[kElements<Word>]{};
  Word owned_{};
  Word running_{};
  Word infeasible_{};
  Word steps_{};
};

}  // namespace cmrf::kernels
