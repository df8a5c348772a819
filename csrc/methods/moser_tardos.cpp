// `moser_tardos` goes through the clauses in order, and redraws a violated one before it looks at
// the next. Its samples are valid, but follow the law only on an extremal formula.
#include "csrc/methods/run/resampler.h"

namespace cmrf::methods {
namespace {

// Its coins are addressed by places in the part's clauses, which other parts have too, so each part
// needs a key of its own.
Sampler prepare(PartRun& run) {
  return Resampler{run, kMoserTardos.name, TileKernel::kMoserTardos,
                   fork_key(run.strategy.key, Stream::kMoserTardos, run.index)};
}

}  // namespace

const Method kMoserTardos{.name = "moser_tardos",
                          .is_exact = false,
                          .circuit_use = CircuitUse::kNever,
                          .prepare = prepare};

}  // namespace cmrf::methods
