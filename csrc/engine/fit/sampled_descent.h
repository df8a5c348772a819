#pragma once

#include "csrc/engine/fit/objective.h"
#include "csrc/engine/law.h"

namespace cmrf::fitting {

// Trains the variables whose gradient comes from samples. Sampling works only where variables are
// loosely tied, so dividing by their variances comes close to a Newton step. A rate that falls to 0
// averages out the noise.
class SampledDescent {
 public:
  SampledDescent(const Engine& engine, const Objective& objective, const Settings& settings,
                 std::vector<int> variables)
      : engine_(engine),
        objective_(objective),
        settings_(settings),
        variables_(std::move(variables)) {}

  bool has_variables() const { return !variables_.empty(); }

  // Whether the last gradient was no more than noise.
  bool has_converged(const TrainingState& state) const;

  // Moves the logits that are 0 to the prior's centre. A formula that is too hard without weights
  // is often easy near its data.
  void start(TrainingState& state) const;

  void step(TrainingState& state) const;

 private:
  double scale(const TrainingState& state, int v) const;
  double scaled_dot(const TrainingState& state, const Vector& a, const Vector& b) const;

  const Engine& engine_;
  const Objective& objective_;
  const Settings& settings_;
  std::vector<int> variables_;
};

}  // namespace cmrf::fitting
