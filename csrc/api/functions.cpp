#include <cmrf/functions.h>

#include "csrc/ops/composite.h"

namespace cmrf {

Tensor sample(const Constraints& rules, const Tensor& logits, int64_t num_samples,
              const Options& options) {
  return ops::sample(rules.plan(), logits, num_samples, options.method, options.seed,
                     options.evidence, options.budget);
}

Tensor float_sample(const Constraints& rules, const Tensor& logits, int64_t num_samples,
                    const Options& options, std::optional<int64_t> gradient_samples) {
  return ops::float_sample(rules.plan(), logits, num_samples, options.method, options.seed,
                           options.evidence, options.budget, gradient_samples);
}

Tensor marginals(const Constraints& rules, const Tensor& logits, int64_t num_samples,
                 const Options& options) {
  return ops::marginals(rules.plan(), logits, num_samples, options.method, options.seed,
                        options.evidence, options.budget);
}

LogPartition log_partition(const Constraints& rules, const Tensor& logits, int64_t num_samples,
                           const Options& options) {
  const auto [value, error] = ops::log_partition(rules.plan(), logits, num_samples, options.method,
                                                 options.seed, options.evidence, options.budget);
  return {value, error};
}

Tensor log_prob(const Constraints& rules, const Tensor& logits, const Tensor& x,
                int64_t num_samples, const Options& options) {
  return ops::log_prob(rules.plan(), logits, x, num_samples, options.method, options.seed,
                       options.evidence, options.budget);
}

Tensor contrastive_loss(const Constraints& rules, const Tensor& logits, const Tensor& data,
                        int64_t num_samples, const Options& options) {
  return ops::contrastive_loss(rules.plan(), logits, data, num_samples, options.method,
                               options.seed, options.evidence, options.budget);
}

Tensor violations(const Constraints& rules, const Tensor& x) {
  return ops::violations(rules.plan(), x);
}

Tensor variable_mask(const Constraints& rules, const Tensor& violated) {
  return ops::variable_mask(rules.plan(), violated);
}

Tensor resample(const Tensor& x, const Tensor& mask, const Tensor& logits,
                std::optional<int64_t> seed) {
  return ops::resample(x, mask, logits, seed);
}

}  // namespace cmrf
