// What fitting logits to data starts from, and keeps between its steps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cmrf::fitting {

// The choices that shape a run from its first step.
struct Settings {
  static constexpr int64_t kMaxSteps = int64_t{1} << 30;
  static constexpr double kMaxPrior = 1e9;
  static constexpr double kMaxHoldout = 0.5;

  int64_t seed = 0;
  int64_t steps = 200;
  int64_t samples = 1;
  double prior = 1;
  double holdout = 0.1;
};

// With half as many samples a step as rows, their noise adds a few percent to that of the data.
inline int64_t default_samples(int64_t rows) {
  return std::clamp<int64_t>(rows / 2, 2048, 1 << 18);
}

// All that the likelihood keeps of some rows of data.
struct Tally {
  int64_t rows = 0;
  std::vector<int64_t> ones;  // [variable]

  bool operator==(const Tally&) const = default;
};

// The optimizer between two steps. Each vector is [variable].
struct TrainingState {
  static constexpr double kMaxLogit = 1e9;
  static constexpr double kMinDamping = 1e-15;
  static constexpr double kMaxDamping = 1e9;

  int64_t step = 0;
  int64_t approximate_steps = 0;  // those that a biased method sampled for
  std::vector<double> logits;

  // For the parts with a circuit.
  double damping = 0.1;

  // For the others. The vectors are of the last step.
  double rate = 0.5;
  std::vector<double> gradient;
  std::vector<double> variance;
};

}  // namespace cmrf::fitting
