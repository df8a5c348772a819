// Differences of log weights: log_prob, the contrastive loss and the entropy. Each is one operator,
// since the masks that both of its terms hold must cancel before either term is rounded.
#include "csrc/torch/ops/assignments.h"
#include "csrc/torch/ops/composite.h"
#include "csrc/torch/ops/log_partition.h"
#include "csrc/torch/ops/moments.h"

namespace cmrf::ops {
namespace {

using kernels::Stream;

std::pair<Tensor, LogWeights> means_and_log_weight(const Call& call,
                                                   const methods::Strategy& strategy,
                                                   int64_t samples) {
  LogWeights log_weight{call.empty({call.rows()})};
  const Tensor means = call.empty(call.logits().sizes());
  for_each_row_range(call, strategy.on(Stream::kMeans), [&](const RowRange& range) {
    const auto [own_means, own_log_weight] = Moments(range, samples).means_and_log_weight();
    range.of(means).copy_(own_means);
    log_weight.set_rows(range.first, own_log_weight);
  });
  return {means, log_weight};
}

Tensor log_prob_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                     const Tensor& /*key*/, SymInt /*num_samples*/, std::string_view /*method*/,
                     Budget /*budget*/, const Tensor& values) {
  check_logits_shape(PlanShape(plan), logits);
  return empty_log_prob(logits, values);
}

Tensor log_prob_kernel(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                       const Tensor& key, SymInt num_samples, std::string_view method,
                       Budget budget, const Tensor& values) {
  const Call call(plan, logits, evidence);
  check_last_size(values, "features", logits.sym_size(-1), "logit");
  check_same_device(values, "x", logits);
  const RowsLogPartition log_z =
      log_partition_of(call, parse_strategy(key, method, budget), checked_samples(num_samples, 1));
  return call.weights().log_prob(call.row_shape(), to_bools(values, "features"), log_z.value);
}

TensorPair contrast_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                         const Tensor& /*key*/, SymInt /*num_samples*/, std::string_view /*method*/,
                         Budget /*budget*/, const Tensor& /*data*/) {
  const Tensor losses = empty_for_each_row(plan, logits);
  return {losses, at::empty_symint(logits.sym_sizes(), losses.options())};
}

// Each row's loss, which is the mean log weight of the model less that of the data, and its
// gradient.
TensorPair contrast(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                    const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                    const Tensor& data) {
  const Call call(plan, logits, evidence);
  const auto [counts, assignments] = count_data(call, logits, data);
  const auto [means, log_weight] = means_and_log_weight(call, parse_strategy(key, method, budget),
                                                        checked_samples(num_samples, 1));
  const Tensor observed = counts.to(at::kDouble);
  const Tensor losses = (log_weight - call.weights().mean_weight(observed, assignments)).rounded();
  const Tensor gradient = means.sub_(observed.div_(assignments));
  if (call.has_infinities()) {
    gradient.masked_fill_(call.logits().isinf(), 0);
  }
  return {losses.to(wide_type(logits)).view(call.row_shape()),
          gradient.to(wide_type(logits)).view(logits.sizes())};
}

Tensor entropy_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                    const Tensor& /*key*/, SymInt /*num_samples*/, std::string_view /*method*/,
                    Budget /*budget*/) {
  return empty_for_each_row(plan, logits);
}

Tensor entropy_kernel(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                      const Tensor& key, SymInt num_samples, std::string_view method,
                      Budget budget) {
  const Call call(plan, logits, evidence);
  const methods::Strategy strategy = parse_strategy(key, method, budget);
  const int64_t samples = checked_samples(num_samples, 1);
  const LogWeights log_z = log_partition_of(call, strategy, samples).value;
  return (log_z - means_and_log_weight(call, strategy, samples).second)
      .rounded()
      .to(wide_type(logits))
      .view(call.row_shape());
}

Tensor entropy_gradient(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                        const Tensor& key, SymInt num_samples, std::string_view method,
                        Budget budget) {
  const Call call(plan, logits, evidence);
  const int64_t samples = checked_samples(num_samples, 2);
  return moments_like(
      logits, call, parse_strategy(key, method, budget).on(Stream::kCovariance),
      [&](const RowRange& range) { return -Moments(range, samples).covariance_with_log_weight(); });
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "log_prob_keyed", log_prob_kernel, log_prob_meta);
  register_kernels(library, "contrast_keyed", contrast, contrast_meta);
  register_kernels(library, "entropy_keyed", entropy_kernel, entropy_meta);
  register_kernels(library, "entropy_gradient_keyed", entropy_gradient, empty_moments);
}

}  // namespace cmrf::ops
