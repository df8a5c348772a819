// `circuit` compiles a part once. A pass up the circuit then gives the probability of each choice
// in it, and a sample is one walk down.
#include "csrc/methods/circuit.h"

#include "csrc/methods/run/circuit_sampler.h"

namespace cmrf::methods {
namespace {

Sampler prepare(PartRun& run) {
  return [&run, sample = circuit_if_possible(run)](const Words& words) {
    sample(words);
    run.require_done(words, RowFailure::Cause::kNoCircuit, 0);
  };
}

}  // namespace

Sampler circuit_if_possible(PartRun& run) {
  return [&run, sampler = std::shared_ptr<CircuitSampler>()](const Words& words) mutable {
    if (!sampler) {
      const CircuitView* circuit = run.part().circuit(Effort::kFull, run.backend.poll);
      if (circuit == nullptr) {
        return;
      }
      sampler =
          std::make_shared<CircuitSampler>(run.backend, run.problem.potentials, *circuit,
                                           fork_key(run.strategy.key, Stream::kCircuit, run.index));
    }
    sampler->sample(words);
    run.count_finished(kCircuit.name, run.todo_lanes);
  };
}

const Method kCircuit{
    .name = "circuit", .is_exact = true, .circuit_use = CircuitUse::kAlways, .prepare = prepare};

}  // namespace cmrf::methods
