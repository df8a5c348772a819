#pragma once

#include "csrc/methods/run/part_run.h"

namespace cmrf::methods {

// Drives a kernel that redraws the variables of violated clauses, round after round.
struct Resampler {
  PartRun& run;
  std::string_view name;
  TileKernel kernel;
  Key key = fork_key(run.strategy.key, Stream::kResampling);

  TileLaunch describe(const Words& words, int rounds) const {
    return run.describe(words, kernel, key, rounds);
  }

  // Gives the unfinished lanes so many rounds, from the start and with the same coins as before.
  // The resamples of the first `rounds_before` have been counted already. `rows` and `end_slot`
  // narrow the lanes, as for run_tiles().
  Summary resample(const Words& words, int rounds, int rounds_before, const Lanes* rows,
                   int end_slot = INT32_MAX) const;

  // Finishes every lane, or those of `rows`, within so many rounds, or throws RowFailure.
  void finish(const Words& words, int rounds, const Lanes* rows = nullptr) const;

  // As a method of its own, which has the whole budget.
  void operator()(const Words& words) const { finish(words, run.budget()); }
};

}  // namespace cmrf::methods
