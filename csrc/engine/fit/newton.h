#pragma once

#include "csrc/engine/fit/objective.h"
#include "csrc/engine/law.h"

namespace cmrf::fitting {

// Trains the variables whose gradient is exact. Constraints tie those tightly, so that first-order
// methods crawl. A step solves the damped Newton equation by conjugate gradients instead.
class Newton {
 public:
  Newton(const Engine& engine, const Objective& objective, const ExactParts& parts,
         std::vector<int> variables)
      : engine_(engine), objective_(objective), parts_(parts), variables_(std::move(variables)) {}

  bool has_converged(const TrainingState& state) const;
  void step(TrainingState& state) const;

 private:
  struct Move {
    Vector change;
    double predicted_gain;
  };

  double value(const Vector& logits) const;
  Vector gradient(const Vector& logits, const Vector& means) const;
  Move solve(const TrainingState& state) const;

  const Engine& engine_;
  const Objective& objective_;
  const ExactParts& parts_;
  std::vector<int> variables_;
};

}  // namespace cmrf::fitting
