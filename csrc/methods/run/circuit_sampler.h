// The host's side of the circuit kernels.
#pragma once

#include <optional>

#include "csrc/methods/run/runner.h"
#include "kernels/circuit/evaluation.h"

namespace cmrf::methods {

// Answers a query for every row, or throws RowFailure. CircuitLaunch describes the arrays.
void query_circuit(Backend& backend, const Problem& problem, const CircuitView& circuit,
                   Query query, const double* direction, double* out, double* digits = nullptr);

// Samples from one circuit, for one range of groups.
class CircuitSampler {
 public:
  CircuitSampler(Backend& backend, const Potentials& potentials, const CircuitView& circuit,
                 Key key)
      : backend_(backend), potentials_(potentials), circuit_(circuit), key_(key) {}

  // Fills the circuit's columns in the lanes that are still to do, or throws RowFailure.
  void sample(const Words& words);

 private:
  void prepare_odds(const Chunk& groups);

  Backend& backend_;
  const Potentials& potentials_;
  const CircuitView& circuit_;
  Key key_;
  std::shared_ptr<double> coin_logits_;
  std::optional<Odds> odds_;  // kept for the next chunk, which often has the same groups
};

}  // namespace cmrf::methods
