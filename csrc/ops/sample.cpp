#include "csrc/ops/call.h"
#include "csrc/ops/device.h"

namespace cmrf::ops {
namespace {

constexpr int64_t kStatistics = sizeof(kernels::Statistics) / sizeof(int64_t);

Tensor empty_samples(TensorList plan, const Tensor& logits, const SymInt& num_samples) {
  const PlanShape plan_shape(plan);
  check_logits_shape(plan_shape, logits);
  std::vector<SymInt> shape = with_last_size(logits, plan_shape.num_vars);
  shape.insert(shape.begin(), num_samples);
  return at::empty_symint(shape, logits.options().dtype(at::kBool));
}

TensorPair sample_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                       const Tensor& /*key*/, SymInt num_samples, std::string_view /*method*/,
                       Budget /*budget*/, SymInt /*offset*/) {
  return {empty_samples(plan, logits, num_samples), logits.new_empty({kStatistics}, at::kLong)};
}

TensorPair sample(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                  const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                  SymInt offset) {
  const Call call(plan, logits, evidence);
  const kernels::Strategy strategy = parse_strategy(key, method, budget);
  const int64_t samples = checked_samples(num_samples, 0);
  const int64_t first = checked_samples(offset, 0, "offset");
  checked_samples(first + samples, 0, "offset + num_samples");

  const Tensor x = empty_samples(plan, logits, samples);
  if (x.is_cpu()) {
    prefer_huge_pages(x.data_ptr(), x.nbytes());
  }
  const Inputs inputs = call.inputs();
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
  return std::get<0>(
             sample_keyed(plan, logits, evidence, key, std::move(num_samples), method, budget, 0))
      .to(logits.scalar_type());
}

Tensor coins_meta(const Tensor& logits, const Tensor& /*key*/, SymInt num_samples) {
  std::vector<SymInt> shape = logits.sym_sizes().vec();
  shape.insert(shape.begin(), std::move(num_samples));
  return at::empty_symint(shape, logits.options().dtype(at::kBool));
}

Tensor coins(const Tensor& logits, const Tensor& key, SymInt num_samples) {
  check_size(logits.size(-1), 0, 0);
  const std::vector<Tensor> unconstrained =
      to_plan({.num_vars = static_cast<int>(logits.size(-1))});
  return std::get<0>(sample(unconstrained, logits, std::nullopt, key, std::move(num_samples),
                            "nelson", std::nullopt, 0));
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "sample_keyed", sample, sample_meta);
  register_kernels(library, "float_sample_keyed", float_sample, float_sample);
  register_kernels(library, "coins_keyed", coins, coins_meta);
}

}  // namespace cmrf::ops
