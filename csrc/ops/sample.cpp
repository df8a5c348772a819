#include "csrc/ops/call.h"
#include "csrc/ops/conditioning.h"
#include "csrc/ops/device.h"

namespace cmrf::ops {
namespace {

constexpr int64_t kStatistics = sizeof(kernels::Statistics) / sizeof(int64_t);

// The rounds and the sweeps are maxima, and the other statistics sums.
constexpr int64_t kFirstMaximum = offsetof(kernels::Statistics, rounds) / sizeof(int64_t);
constexpr int64_t kMaxima = 2;

Tensor empty_samples(TensorList plan, const Tensor& logits, const SymInt& num_samples) {
  const PlanShape plan_shape(plan);
  check_logits_shape(plan_shape, logits);
  return empty_bools(num_samples, with_last_size(logits, plan_shape.num_vars), logits);
}

TensorPair sample_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                       const Tensor& /*key*/, SymInt num_samples, std::string_view /*method*/,
                       Budget /*budget*/, SymInt /*offset*/, bool /*count_resamples*/) {
  return {empty_samples(plan, logits, num_samples), logits.new_empty({kStatistics}, at::kLong)};
}

TensorPair sample(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                  const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                  SymInt offset, bool count_resamples) {
  const Call call(plan, logits, evidence);
  kernels::Strategy strategy = parse_strategy(key, method, budget);
  strategy.counts_resamples = count_resamples;
  const int64_t samples = checked_samples(num_samples, 0);
  const int64_t first = checked_samples(offset, 0, "offset");
  checked_samples(first + samples, 0, "offset + num_samples");

  const Tensor x = empty_samples(plan, logits, samples);
  if (x.is_cpu()) {
    prefer_huge_pages(x.data_ptr(), x.nbytes());
  }
  if (needs_conditioning(call, strategy.method)) {
    const Tensor by_row = x.view({samples, call.rows(), call.formula().num_vars});
    const Tensor totals = call.zeros({kStatistics}, at::kLong);
    for_each_conditioned_row(call, strategy.key, [&](const ConditionedRow& row) {
      const auto [own, numbers] =
          sample(row.plan, row.logits, std::nullopt,
                 at::scalar_tensor(static_cast<int64_t>(row.key), at::kLong), samples, method,
                 budget, first, count_resamples);
      by_row.select(1, row.index).copy_(own);
      totals.add_(numbers);
      totals.narrow(0, kFirstMaximum, kMaxima)
          .copy_(at::maximum(totals - numbers, numbers).narrow(0, kFirstMaximum, kMaxima));
    });
    return {x, totals};
  }
  const Inputs inputs = call.inputs(plan_kind(strategy.method));
  const kernels::Statistics statistics = call.explaining_failure(method, [&] {
    return kernels::sample(
        call.backend(), inputs.problem(samples, first), strategy, [&](const kernels::Bits& bits) {
          call.backend().run(kernels::Unpack{bits, call.formula().num_vars, bytes_of(x)});
        });
  });
  const auto numbers = std::bit_cast<std::array<int64_t, kStatistics>>(statistics);
  return {x, at::tensor(at::ArrayRef<int64_t>(numbers), at::kLong)
                 .to(logits.device(), at::kLong, /*non_blocking=*/true)};
}

Tensor float_sample(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                    const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                    SymInt /*gradient_samples*/) {
  return std::get<0>(sample_keyed(plan, logits, evidence, key, std::move(num_samples), method,
                                  budget, 0, false))
      .to(logits.scalar_type());
}

Tensor coins_meta(const Tensor& logits, const Tensor& /*key*/, SymInt num_samples) {
  return empty_bools(std::move(num_samples), logits.sym_sizes(), logits);
}

Tensor coins(const Tensor& logits, const Tensor& key, SymInt num_samples) {
  check_size(logits.size(-1), 0, 0);
  const std::vector<Tensor> unconstrained =
      to_plan({.num_vars = static_cast<int>(logits.size(-1))});
  return std::get<0>(sample(unconstrained, logits, std::nullopt, key, std::move(num_samples),
                            "nelson", std::nullopt, 0, false));
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "sample_keyed", sample, sample_meta);
  register_kernels(library, "float_sample_keyed", float_sample, float_sample);
  register_kernels(library, "coins_keyed", coins, coins_meta);
}

}  // namespace cmrf::ops
