// Runs a tile kernel on a chunk's words, as a series of bounded launches.
#pragma once

#include "csrc/methods/problem.h"
#include "kernels/device_array.h"

namespace cmrf::methods {

// Owns the memory behind a Words.
class WordsBuffer {
 public:
  // The planes start as zeros, because writing some lanes of a word reads the others.
  WordsBuffer(Backend& backend, int slots, int columns)
      : columns_(columns),
        plane_words_(int64_t{slots} * columns),
        states_(backend.allocate<WordState>(slots)),
        planes_(backend, 2 * plane_words_) {}

  Words view(const Chunk& chunk) const {
    return {chunk, states_.get(), planes_.data(), planes_.data() + plane_words_, columns_};
  }

 private:
  int columns_;
  int64_t plane_words_;
  std::shared_ptr<WordState> states_;
  DeviceArray<Lanes> planes_;
};

// Owns the odds of a range of groups.
class Odds {
 public:
  Odds(Backend& backend, const Potentials& potentials, const Chunk& groups);

  const Chunk& groups() const { return groups_; }
  const OddsView& view() const { return view_; }

  // Adds the pins that follow from those of each row by unit propagation, or throws RowFailure.
  void propagate(Backend& backend, const FormulaView& formula);

  // One word a group, whose planes are the pins. Lanes with pins of their own are to do.
  Words pins() const {
    return {groups_, states_.get(), view_.pinned_true, view_.pinned_false, view_.columns};
  }

 private:
  Chunk groups_;
  std::shared_ptr<CoinOdds> coins_;
  std::shared_ptr<Lanes> pins_;
  std::shared_ptr<WordState> states_;
  OddsView view_;
};

// The host's one read after a launch. It polls, and throws RowFailure for an infeasible lane.
Summary checked_summary(Backend& backend, const Words& words);

// Takes the lanes that are still to do through launch.total_steps, from step 0. It can be limited
// to the `rows` of each group, and to the slots before `end_slot`.
Summary run_tiles(Backend& backend, TileLaunch launch, const Lanes* rows = nullptr,
                  int end_slot = INT32_MAX);

}  // namespace cmrf::methods
