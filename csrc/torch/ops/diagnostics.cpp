#include "csrc/torch/ops/diagnostics.h"

#include "csrc/methods/plan/soft_clauses.h"
#include "csrc/model/local_lemma.h"
#include "csrc/torch/ops/call.h"
#include "csrc/torch/ops/composite.h"
#include "csrc/torch/ops/reduced_logits.h"

namespace cmrf::ops {
namespace {

std::optional<double> mean_resamples(const Call& call, int64_t samples, Seed seed) {
  methods::Strategy strategy = parse_strategy(draw_key(std::move(seed)), "prs", std::nullopt);
  strategy.counts_resamples = true;
  try {
    const Inputs inputs = call.inputs(plan_kind(*strategy.method));
    const methods::Statistics statistics = methods::sample(
        call.backend(), inputs.view().problem(samples), strategy, [](const kernels::Bits&) {});
    return static_cast<double>(statistics.resamples) / static_cast<double>(samples);
  } catch (const methods::RowFailure&) {
    return std::nullopt;
  } catch (const UnsatisfiableError&) {
    return std::nullopt;
  }
}

}  // namespace

Diagnosis diagnose(TensorList plan, const Tensor& logits, int64_t num_samples, Seed seed) {
  require(logits.dim() == 1, "diagnose takes one row of logits, got shape ", logits.sizes());
  const Call call(plan, logits, std::nullopt);
  const int64_t samples = checked_samples(num_samples, 1);
  const Tensor columns =
      reduced_logits(call.formula(), PlanKind::kHelpers, call.logits(), call.has_masks())
          .logits.to(at::kCPU, at::kDouble);
  const LocalLemma lemma =
      examine(with_helper_columns(call.formula()).clauses,
              {columns.const_data_ptr<double>(), static_cast<size_t>(columns.numel())});
  std::vector<int64_t> witness;
  if (lemma.witness) {
    witness.assign(lemma.witness->begin(), lemma.witness->end());
  }
  return {witness,
          lemma.p,
          lemma.d,
          lemma.p < 1 && 4 * lemma.p * lemma.d <= 1,
          lemma.meets_k_cnf_condition,
          mean_resamples(call, samples, std::move(seed))};
}

}  // namespace cmrf::ops
