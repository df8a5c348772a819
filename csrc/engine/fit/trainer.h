#pragma once

#include "csrc/engine/fit/newton.h"
#include "csrc/engine/fit/sampled_descent.h"

namespace cmrf::fitting {

// Gives each variable to one of the two optimizers. A step is a function of the state before it, so
// a run that resumes gives the same bits as one that never stopped.
class Trainer {
 public:
  Trainer(const Engine& engine, const Tally& data, const Settings& settings);

  // From the weights of the file.
  static TrainingState first_state(const Formula& formula);

  bool uses_samples() const { return descent_.has_variables(); }
  bool is_finished(const TrainingState& state) const;
  bool has_converged(const TrainingState& state) const;
  TrainingState after_step(TrainingState state) const;

 private:
  const Settings& settings_;
  ExactParts parts_;
  Objective objective_;
  Newton newton_;
  SampledDescent descent_;
};

}  // namespace cmrf::fitting
