#include "csrc/engine/fit/sampled_descent.h"

#include <algorithm>

namespace cmrf::fitting {
namespace {

constexpr double kMaxChange = 1;  // of a logit in one step
constexpr double kMaxRate = 0.8;

// Successive gradients that are this well aligned show a rate too low, or if opposed too high.
constexpr double kAligned = 0.7;
constexpr double kRateGrowth = 1.25;
constexpr double kRateCut = 0.5;

}  // namespace

// At the minimum, each scaled square has a mean of about 1 / samples.
bool SampledDescent::has_converged(const TrainingState& state) const {
  const auto count = static_cast<double>(variables_.size());
  return scaled_dot(state, state.gradient, state.gradient) *
             static_cast<double>(settings_.samples) <=
         1.5 * count + 8 * std::sqrt(count);
}

void SampledDescent::start(TrainingState& state) const {
  for (const int v : variables_) {
    state.logits[v] = state.logits[v] != 0 ? state.logits[v] : objective_.centre(v);
  }
}

void SampledDescent::step(TrainingState& state) const {
  const Vector means =
      Law(engine_, state.logits)
          .sampled_means(engine_.strategy(settings_.seed).on(kernels::Stream::kMeans, state.step),
                         settings_.samples);
  Vector gradient(means.size());
  for (const int v : variables_) {
    gradient[v] = std::clamp(objective_.gradient(v, state.logits[v], means[v]), -1.0, 1.0);
  }

  const double alignment = scaled_dot(state, gradient, state.gradient);
  const double threshold = kAligned * std::sqrt(scaled_dot(state, gradient, gradient) *
                                                scaled_dot(state, state.gradient, state.gradient));
  if (std::abs(alignment) > threshold) {
    state.rate = std::min(state.rate * (alignment > 0 ? kRateGrowth : kRateCut), kMaxRate);
  }

  const double remaining =
      1 - static_cast<double>(state.step) / static_cast<double>(settings_.steps);
  for (const int v : variables_) {
    const double change = -state.rate * remaining * gradient[v] / scale(state, v);
    state.logits[v] = std::clamp(state.logits[v] + std::clamp(change, -kMaxChange, kMaxChange),
                                 -TrainingState::kMaxLogit, TrainingState::kMaxLogit);
    state.variance[v] = means[v] * (1 - means[v]);
  }
  state.gradient = std::move(gradient);
  state.approximate_steps += engine_.method().is_exact ? 0 : 1;
}

// The variance is that of the step before, since one from the same samples would bias the step.
double SampledDescent::scale(const TrainingState& state, int v) const {
  return std::max(state.variance[v], objective_.final_variance(v)) +
         objective_.curvature(v, state.logits[v]) + 1 / static_cast<double>(settings_.samples);
}

double SampledDescent::scaled_dot(const TrainingState& state, const Vector& a,
                                  const Vector& b) const {
  double total = 0;
  for (const int v : variables_) {
    total += a[v] * b[v] / scale(state, v);
  }
  return total;
}

}  // namespace cmrf::fitting
