// `cftp`, coupling from the past (Propp and Wilson; Huber), runs Gibbs sweeps from every start at
// once. If all starts have coalesced into one state by time 0, that state is an exact sample.
//
// The result depends on how long that took, so giving up on slow samples would bias the rest. A
// pilot therefore decides whether a row is tried at all. A sample that has been started is then run
// again from ever earlier times until it coalesces.
#include "csrc/methods/cftp.h"

#include <algorithm>

#include "kernels/coins.h"

namespace cmrf::methods {
namespace {

// A sample that has not coalesced is run again from an earlier start, with its whole tile. Small
// batches cannot spread that cost, so they start with a larger margin.
int starting_sweeps(double typical, const Chunk& chunk) {
  return static_cast<int>(typical * (has_few_tiles(chunk) ? 1.27 : 1.17)) + 1;
}

// The same times get the same coins, so where a run starts affects its cost and not its result.
class PilotedCftp {
 public:
  PilotedCftp(PartRun& run, int allowance)
      : run_(run),
        allowance_(std::min(allowance, run.budget())),
        key_(fork_key(run.strategy.key, Stream::kCftp)) {}

  void operator()(const Words& words) {
    const int sweeps_beside_pilot = verdict_.passed_rows ? 0 : run_pilot(words);
    if (verdict_.any_passed) {
      go_back_until_coalesced(words, sweeps_beside_pilot);
    } else if (sweeps_beside_pilot > 0) {
      *run_.part().recent_sweeps = 0;
    }
  }

 private:
  // Where earlier calls suggest how far back to start, the samples run beside the pilot. Returns
  // the sweeps that they have had.
  int run_pilot(const Words& words) {
    // A row that fails within the whole budget fails the call, so that takes a full pilot.
    const Pilot pilot(
        run_.backend, words,
        Pilot::may_be_thin(run_.problem.batch, allowance_) && allowance_ < run_.budget());
    const TileLaunch alone = run_.describe(words, TileKernel::kCftpPilot, key_, allowance_);
    const double recent = *run_.part().recent_sweeps;
    if (recent <= 0 || recent > allowance_ || !run_.may_run_beside_pilot(words)) {
      verdict_ = pilot.run(alone);
      return 0;
    }
    const int sweeps = std::min(starting_sweeps(recent, words.chunk), allowance_);
    const double measured = pilot.run_beside(run_.describe(words, TileKernel::kCftp, key_, sweeps));
    verdict_ = pilot.run(alone);
    run_.keep_passed_rows(words, verdict_);
    learn_typical_sweeps(recent, measured, words.chunk);
    return sweeps;
  }

  void go_back_until_coalesced(const Words& words, int sweeps) {
    Summary summary;
    do {
      if (sweeps > kMaxSteps / 2) {
        throw RowFailure(RowFailure::Cause::kOutOfSteps, summary.first_todo_row, sweeps);
      }
      const bool is_first = sweeps == 0;
      sweeps =
          is_first ? starting_sweeps(verdict_.typical_steps, words.chunk) : sweeps + sweeps / 3 + 1;
      summary = run_tiles(run_.backend, run_.describe(words, TileKernel::kCftp, key_, sweeps),
                          verdict_.passed_rows.get());
      if (is_first && summary.steps_count > 0 && !run_.strategy.counts_resamples) {
        learn_typical_sweeps(verdict_.typical_steps, summary.mean_steps(), words.chunk);
      }
    } while (summary.running_words > 0);
    if (summary.todo_lanes < run_.todo_lanes) {
      run_.statistics.sweeps = std::max<int64_t>(
          run_.statistics.sweeps, run_.strategy.counts_resamples ? sweeps : allowance_);
    }
    run_.count_finished(kCftp.name, run_.todo_lanes - summary.todo_lanes);
  }

  // A mean over a few words is noisy, so it moves the estimate only part of the way.
  void learn_typical_sweeps(double estimate, double measured, const Chunk& chunk) {
    verdict_.typical_steps = estimate + (measured - estimate) * chunk.slots() / (chunk.slots() + 4);
    *run_.part().recent_sweeps = verdict_.typical_steps;
  }

  PartRun& run_;
  int allowance_;
  Key key_;
  Verdict verdict_;  // once the pilot has run
};

Sampler prepare(PartRun& run) {
  std::vector<PilotedCftp> attempts{{run, kFirstAllowance}};
  for (int allowance = kFirstAllowance; allowance < run.budget();) {
    attempts.emplace_back(run, allowance *= kAllowanceGrowth);
  }
  return [&run, attempts](const Words& words) mutable {
    for (PilotedCftp& attempt : attempts) {
      if (run.todo_lanes > 0) {
        attempt(words);
      }
    }
    run.require_done(words, RowFailure::Cause::kOutOfSteps, run.budget());
  };
}

}  // namespace

Sampler piloted_cftp(PartRun& run, int allowance) { return PilotedCftp(run, allowance); }

const Method kCftp{
    .name = "cftp", .is_exact = true, .circuit_use = CircuitUse::kNever, .prepare = prepare};

}  // namespace cmrf::methods
