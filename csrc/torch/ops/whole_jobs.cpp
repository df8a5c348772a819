#include "csrc/torch/ops/whole_jobs.h"

#include "csrc/engine/exact_count.h"
#include "csrc/engine/fit/trainer.h"
#include "csrc/torch/ops/assignments.h"
#include "csrc/torch/ops/composite.h"
#include "csrc/torch/ops/device.h"

namespace cmrf::ops {
namespace {

using fitting::Settings;
using fitting::Trainer;

void require_no_potentials(const Formula& formula, const char* name) {
  require(formula.soft_clauses.size() == 0, name, " takes rules without pairs or soft clauses");
}

// Checks every row against the rules too.
fitting::Tally tally_of(const Call& call, const Tensor& logits, const Tensor& data) {
  const auto [counts, rows] = count_data(call, logits, data);
  const Tensor ones = counts.cpu();
  return {rows, {ones.const_data_ptr<int64_t>(), ones.const_data_ptr<int64_t>() + ones.numel()}};
}

}  // namespace

std::string count(TensorList plan) {
  const auto model = model_of(plan, at::kCPU);
  const Formula& formula = model->formula();
  require_no_potentials(formula, "count");
  const std::optional<WholeNumber>& factor = formula.multiplier.whole;
  if (formula.is_weighted() || !factor) {
    reject(
        "count takes no weights other than 0 and 1, and only a whole multiplier; use "
        "log_partition, or read the file with weights=False");
  }
  const auto backend = make_backend(at::kCPU);
  const Engine engine(*model, *backend, methods::kCircuit, 0);
  try {
    const Law law(engine, FileWeights(formula).logits);
    const double log_count =
        law.log_partition(engine.strategy(0), 1).value + formula.multiplier.log;
    if (auto digits = exact_count(engine.plan().host(), *factor, log_count, poll_interrupt)) {
      return *std::move(digits);
    }
  } catch (const UnsatisfiableError&) {
    return "0";
  }
  throw BudgetError(
      "cmrf: the count has too many digits to find them all; log_partition gives its logarithm");
}

std::tuple<Tensor, int64_t, bool> fit(TensorList plan, const Tensor& data, double prior,
                                      int64_t steps, std::optional<int64_t> num_samples,
                                      std::string_view method, Seed seed, Budget budget) {
  const Tensor no_pins =
      at::zeros_symint({PlanShape(plan).num_features}, data.options().dtype(at::kDouble));
  const Call call(plan, no_pins, std::nullopt);
  const Formula& formula = call.formula();
  require_no_potentials(formula, "fit");
  require(data.dim() == 2 && data.size(1) == formula.num_vars, "data must have shape [rows, ",
          formula.num_vars, "], got ", data.sizes());
  require(prior >= 0 && prior <= Settings::kMaxPrior, "prior must be 0 to ", Settings::kMaxPrior,
          ", got ", prior);
  require(steps >= 1 && steps <= Settings::kMaxSteps, "steps must be 1 to ", Settings::kMaxSteps,
          ", got ", steps);
  const methods::Strategy strategy = parse_strategy(draw_key(std::move(seed)), method, budget);
  const fitting::Tally tally = tally_of(call, no_pins, data);
  const Settings settings{
      .seed = static_cast<int64_t>(strategy.key),
      .steps = steps,
      .samples = checked_samples(num_samples.value_or(fitting::default_samples(tally.rows)), 1),
      .prior = prior};

  const Engine engine(call.model(), call.backend(), *strategy.method, strategy.budget);
  const Trainer trainer(engine, tally, settings);
  fitting::TrainingState state = Trainer::first_state(formula);
  while (!trainer.is_finished(state)) {
    state = trainer.after_step(std::move(state));
  }
  // Every function adds a file's weights to the logits that it is given.
  return {on_device_of(data, state.logits) - on_device_of(data, FileWeights(formula).logits),
          state.step, trainer.has_converged(state)};
}

}  // namespace cmrf::ops
