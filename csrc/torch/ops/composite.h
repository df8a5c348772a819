// The operators that users call. The random ones draw a key, and pass it to a pure operator.
#pragma once

#include "csrc/torch/ops/operators.h"

namespace cmrf::ops {

// From the CPU's generator whatever the device, so that a seed gives the same samples on all.
Tensor draw_key(Seed seed);

TensorPair sample_with_statistics(TensorList plan, const Tensor& logits, SymInt num_samples,
                                  std::string_view method, Seed seed,
                                  const OptionalTensor& evidence, Budget budget);
Tensor sample(TensorList plan, const Tensor& logits, SymInt num_samples, std::string_view method,
              Seed seed, const OptionalTensor& evidence, Budget budget);
Tensor float_sample(TensorList plan, const Tensor& logits, SymInt num_samples,
                    std::string_view method, Seed seed, const OptionalTensor& evidence,
                    Budget budget, std::optional<SymInt> gradient_samples);
Tensor marginals(TensorList plan, const Tensor& logits, SymInt num_samples, std::string_view method,
                 Seed seed, const OptionalTensor& evidence, Budget budget);
TensorPair log_partition(TensorList plan, const Tensor& logits, SymInt num_samples,
                         std::string_view method, Seed seed, const OptionalTensor& evidence,
                         Budget budget);
Tensor contrastive_loss(TensorList plan, const Tensor& logits, const Tensor& data,
                        SymInt num_samples, std::string_view method, Seed seed,
                        const OptionalTensor& evidence, Budget budget);
Tensor log_prob(TensorList plan, const Tensor& logits, const Tensor& x, SymInt num_samples,
                std::string_view method, Seed seed, const OptionalTensor& evidence, Budget budget);
Tensor entropy(TensorList plan, const Tensor& logits, SymInt num_samples, std::string_view method,
               Seed seed, const OptionalTensor& evidence, Budget budget);
Tensor resample(const Tensor& x, const Tensor& mask, const Tensor& logits, Seed seed);

// These two round as a sum of doubles does. Exported programs may name them.

// In double: the logarithm of the weight of given features, or of their mean.
Tensor linear_log_weight(TensorList plan, const Tensor& logits, const Tensor& feature_values);

// In double: that of assignments, -infinity where they break a constraint or a pin.
Tensor log_weight(TensorList plan, const Tensor& logits, const Tensor& x,
                  const OptionalTensor& evidence);

}  // namespace cmrf::ops
