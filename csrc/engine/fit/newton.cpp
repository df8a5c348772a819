#include "csrc/engine/fit/newton.h"

#include <algorithm>
#include <numeric>

namespace cmrf::fitting {
namespace {

// At the end, each variable's expected count is within this many rows of its target.
constexpr double kTolerance = 0.01;

constexpr int kMaxIterations = 200;
constexpr double kResidualShare = 0.01;  // of its first squared norm
constexpr double kDampingGrowth = 5;

// A gain below this share of the logits' total size is lost in the rounding of the objective.
constexpr double kMeasurableGain = 1e-13;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

bool Newton::has_converged(const TrainingState& state) const {
  const Vector slopes = gradient(state.logits, Law(engine_, state.logits).exact_means(parts_));
  return std::ranges::all_of(
      slopes, [&](double slope) { return std::abs(slope) * objective_.rows() <= kTolerance; });
}

// Levenberg and Marquardt's rule: the damping follows how well the quadratic predicted the gain.
void Newton::step(TrainingState& state) const {
  const Move move = solve(state);
  Vector moved = state.logits;
  double size = 0;
  for (const int v : variables_) {
    moved[v] =
        std::clamp(moved[v] + move.change[v], -TrainingState::kMaxLogit, TrainingState::kMaxLogit);
    size += 1 + std::abs(moved[v]);
  }
  const double share = move.predicted_gain > kMeasurableGain * size
                           ? (value(state.logits) - value(moved)) / move.predicted_gain
                           : 1;
  if (share > 0) {
    state.logits = std::move(moved);
  }
  const double factor = share > 0.75 ? 1 / kDampingGrowth : (share > 0.25 ? 1 : kDampingGrowth);
  state.damping =
      std::clamp(state.damping * factor, TrainingState::kMinDamping, TrainingState::kMaxDamping);
}

double Newton::value(const Vector& logits) const {
  double total = Law(engine_, logits).exact_log_partition(parts_);
  for (const int v : variables_) {
    total += objective_.value(v, logits[v]);
  }
  return total;
}

Vector Newton::gradient(const Vector& logits, const Vector& means) const {
  Vector slopes(logits.size());
  for (const int v : variables_) {
    slopes[v] = objective_.gradient(v, logits[v], means[v]);
  }
  return slopes;
}

// The matrix's diagonal is the preconditioner.
Newton::Move Newton::solve(const TrainingState& state) const {
  const Law law(engine_, state.logits);
  const Vector means = law.exact_means(parts_);
  const Vector slopes = gradient(state.logits, means);
  const size_t size = slopes.size();
  Vector ridge(size);
  Vector residual(size);
  for (const int v : variables_) {
    ridge[v] = objective_.curvature(v, state.logits[v]) + state.damping;
    residual[v] = -slopes[v];
  }

  Vector change(size);
  Vector scaled(size);
  Vector direction(size);
  double first_norm = 0;
  double last_norm = 1;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    for (const int v : variables_) {
      scaled[v] = residual[v] / (means[v] * (1 - means[v]) + ridge[v]);
    }
    const double norm = dot(residual, scaled);
    first_norm = iteration == 0 ? norm : first_norm;
    if (norm <= kResidualShare * first_norm) {
      break;
    }
    for (const int v : variables_) {
      direction[v] = scaled[v] + norm / last_norm * direction[v];
    }
    Vector product = law.exact_covariance(parts_, direction);
    for (const int v : variables_) {
      product[v] += ridge[v] * direction[v];
    }
    const double curvature = dot(direction, product);
    if (curvature <= 0) {  // by rounding
      break;
    }
    for (const int v : variables_) {
      change[v] += norm / curvature * direction[v];
      residual[v] -= norm / curvature * product[v];
    }
    last_norm = norm;
  }
  const double gain = (state.damping * dot(change, change) - dot(slopes, change)) / 2;
  return {std::move(change), gain};
}

}  // namespace cmrf::fitting
