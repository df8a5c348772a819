#include "csrc/engine/fit/trainer.h"

#include <algorithm>

namespace cmrf::fitting {
namespace {

constexpr double kLargestVariance = 0.25;

// Beyond this the objective is flat, and steps would be spent on getting back.
constexpr double kLargestFirstLogit = 15;

ExactParts parts_with_circuits(const Engine& engine) {
  return engine.explaining_failure([&] { return exact_parts(engine.plan(), engine.method()); });
}

std::vector<int> variables_that(bool need_samples, const Engine& engine, const ExactParts& parts) {
  std::vector<bool> is_sampled(engine.plan().host().num_columns());
  for (const int index : parts.other_parts) {
    for (const int column : engine.plan().host().parts()[index].piece().columns) {
      is_sampled[column] = true;
    }
  }
  std::vector<int> variables;
  for (int v = 0; v < engine.formula().num_vars; ++v) {
    if (is_sampled[v] == need_samples) {
      variables.push_back(v);
    }
  }
  return variables;
}

}  // namespace

Trainer::Trainer(const Engine& engine, const Tally& data, const Settings& settings)
    : settings_(settings),
      parts_(parts_with_circuits(engine)),
      objective_(data, settings.prior, variables_that(true, engine, parts_)),
      newton_(engine, objective_, parts_, variables_that(false, engine, parts_)),
      descent_(engine, objective_, settings, variables_that(true, engine, parts_)) {}

TrainingState Trainer::first_state(const Formula& formula) {
  Vector logits = FileWeights(formula).logits;
  for (double& logit : logits) {
    logit = std::clamp(logit, -kLargestFirstLogit, kLargestFirstLogit);
  }
  return {.logits = std::move(logits),
          .gradient = Vector(formula.num_vars),
          .variance = Vector(formula.num_vars, kLargestVariance)};
}

bool Trainer::is_finished(const TrainingState& state) const {
  return state.step >= settings_.steps || (!uses_samples() && newton_.has_converged(state));
}

bool Trainer::has_converged(const TrainingState& state) const {
  return newton_.has_converged(state) && descent_.has_converged(state);
}

TrainingState Trainer::after_step(TrainingState state) const {
  if (state.step == 0) {
    descent_.start(state);
  }
  if (uses_samples()) {
    descent_.step(state);
  }
  if (!newton_.has_converged(state)) {
    newton_.step(state);
  }
  ++state.step;
  return state;
}

}  // namespace cmrf::fitting
