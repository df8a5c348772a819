// `prs`, partial rejection sampling (Guo, Jerrum and Liu), redraws the variables of the violated
// clauses together with enough of their neighbours that the result is exact.
#include "csrc/methods/prs.h"

#include <algorithm>

namespace cmrf::methods {
namespace {

// Samples outnumber the lanes of a pilot, so the slowest of them gets this many times its rounds.
constexpr int kRoundsForEachOfThePilot = 8;

// With no more than these, fair coins violate so few clauses that `prs` is likely to finish.
constexpr int kFewDenseRounds = 5;

Verdict run_pilot(const Resampler& prs, const Words& words, int allowance, bool is_first) {
  PartRun& run = prs.run;
  Pilot pilot(run.backend, words, Pilot::may_be_thin(run.problem.batch, allowance));
  const TileLaunch launch = prs.describe(words, allowance);
  const bool looks_likely =
      run.part().view.extremal || run.part().view.dense_rounds <= kFewDenseRounds;
  if (is_first && !looks_likely) {
    pilot.screen(launch);
  }
  const bool runs_beside =
      is_first && looks_likely && has_few_tiles(words.chunk) && run.may_run_beside_pilot(words);
  if (runs_beside) {
    pilot.run_beside(launch);
  }
  Verdict verdict = pilot.run(launch);
  if (runs_beside) {
    run.keep_passed_rows(words, verdict);
  }
  return verdict;
}

}  // namespace

// On an extremal formula no neighbour ever has to be redrawn, so the cheaper kernel gives the same.
Resampler prs_resampler(PartRun& run) {
  return {run, kPrs.name, run.part().view.extremal ? TileKernel::kNelson : TileKernel::kPrs};
}

Sampler piloted_prs(PartRun& run, int allowance, bool is_first) {
  return [&run, allowance, is_first, verdict = Verdict()](const Words& words) mutable {
    const Resampler prs = prs_resampler(run);
    if (!verdict.passed_rows) {
      verdict = run_pilot(prs, words, allowance, is_first);
    }
    if (!verdict.any_passed) {
      return;
    }
    const int rounds = std::min(allowance * kRoundsForEachOfThePilot, run.budget());
    const int64_t todo_before = run.todo_lanes;
    const int64_t rounds_before = run.statistics.rounds;
    prs.resample(words, rounds, 0, verdict.passed_rows.get());
    if (!run.strategy.counts_resamples) {  // Some of the rounds may have run beside the pilot.
      run.statistics.rounds =
          std::max<int64_t>(rounds_before, run.todo_lanes < todo_before ? rounds : 0);
    }
  };
}

const Method kPrs{.name = "prs",
                  .is_exact = true,
                  .circuit_use = CircuitUse::kNever,
                  .prepare = [](PartRun& run) -> Sampler { return prs_resampler(run); }};

}  // namespace cmrf::methods
