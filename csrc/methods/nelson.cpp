// `nelson` draws every variable, and then redraws those of all violated clauses until there is
// none. Its samples are valid, but follow the law only on an extremal formula.
#include "csrc/methods/run/resampler.h"

namespace cmrf::methods {

const Method kNelson{.name = "nelson",
                     .is_exact = false,
                     .circuit_use = CircuitUse::kNever,
                     .prepare = [](PartRun& run) -> Sampler {
                       return Resampler{run, kNelson.name, TileKernel::kNelson};
                     }};

}  // namespace cmrf::methods
