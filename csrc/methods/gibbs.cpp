// `gibbs` finds a solution with `nelson`, and then makes a fixed number of sweeps. Each sweep
// redraws every variable given the others, which brings the samples closer to the law.
#include <algorithm>

#include "csrc/methods/run/resampler.h"

namespace cmrf::methods {
namespace {

constexpr int kDefaultSweeps = 8;

Sampler prepare(PartRun& run) {
  const int sweeps = run.strategy.budget > 0 ? run.strategy.budget : kDefaultSweeps;
  return [&run, sweeps](const Words& words) {
    Resampler{run, kGibbs.name, TileKernel::kNelson}.finish(words,
                                                            std::max(sweeps, run.default_budget()));
    run.backend.run(ResetWords{words});
    const Key key = fork_key(run.strategy.key, Stream::kGibbs);
    run_tiles(run.backend, run.describe(words, TileKernel::kGibbs, key, sweeps));
    run.statistics.sweeps = sweeps;
  };
}

}  // namespace

const Method kGibbs{
    .name = "gibbs", .is_exact = false, .circuit_use = CircuitUse::kNever, .prepare = prepare};

}  // namespace cmrf::methods
