#include "csrc/methods/run/resampler.h"

#include <algorithm>

namespace cmrf::methods {
namespace {

// After this many rounds, one unfinished word shows whether the budget is hopeless.
constexpr int kRoundsBeforeProbe = 256;

}  // namespace

Summary Resampler::resample(const Words& words, int rounds, int rounds_before, const Lanes* rows,
                            int end_slot) const {
  TileLaunch launch = describe(words, rounds);
  if (run.strategy.counts_resamples) {
    launch.first_counted_step = rounds_before;
  }
  const Summary summary = run_tiles(run.backend, launch, rows, end_slot);
  run.statistics.resamples += summary.resamples;
  run.statistics.rounds = std::max<int64_t>(run.statistics.rounds, summary.steps_max);
  run.count_finished(name, run.todo_lanes - summary.todo_lanes);
  return summary;
}

// One unfinished lane fails the call, so a hopeless budget is spent on one word and not on all.
void Resampler::finish(const Words& words, int rounds, const Lanes* rows) const {
  Summary summary = resample(words, std::min(rounds, kRoundsBeforeProbe), 0, rows);
  if (summary.running_words > 0 && rounds > kRoundsBeforeProbe) {
    summary = resample(words, rounds, kRoundsBeforeProbe, rows, summary.first_todo_slot + 1);
    if (summary.running_words == 0) {
      summary = resample(words, rounds, kRoundsBeforeProbe, rows);
    }
  }
  if (summary.running_words > 0) {
    run.require_done(words, RowFailure::Cause::kOutOfSteps, rounds);
  }
}

}  // namespace cmrf::methods
