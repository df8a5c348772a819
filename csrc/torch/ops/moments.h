// The mean of the features, and their covariance times a vector: exact where there is a circuit,
// and otherwise unbiased estimates, counted on the packed samples.
#pragma once

#include "csrc/methods/plan/exact_parts.h"
#include "csrc/torch/ops/conditioning.h"

namespace cmrf::ops {

// For rows that share a formula. Tensors are [rows, features], in double.
class Moments {
 public:
  Moments(const RowRange& range, int64_t samples);

  Tensor means() const { return means_from(count()); }
  Tensor covariance_times(const Tensor& direction) const;

  // The log weight of an assignment is the product of its features and Call::weights. Under masks
  // the rounding of a mean would swamp it, so these two cannot be had from the two above.
  std::pair<Tensor, LogWeights> means_and_log_weight() const;
  Tensor covariance_with_log_weight() const;

 private:
  bool uses_circuits() const { return exact_.is_complete || !exact_.circuits.empty(); }
  Tensor count(const Tensor& direction = {}, const Tensor& products = {}) const;
  Tensor means_from(const Tensor& counts) const;
  Tensor scaled_covariance(const Tensor& direction) const;
  Tensor with_exact_parts(const Tensor& estimate, kernels::Query query,
                          const Tensor& direction = {}) const;
  Tensor is_sampled() const;

  const Call& call_;
  methods::Strategy strategy_;
  int64_t samples_;
  ExactParts exact_;
  Inputs inputs_;
};

// Gathers moments(range) for all rows, in the shape and the type of `logits`.
Tensor moments_like(const Tensor& logits, const Call& call, const methods::Strategy& strategy,
                    const std::function<Tensor(const RowRange&)>& moments);

// For meta kernels: a tensor with the shape and the type of `logits`.
Tensor empty_moments(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                     const Tensor& key, SymInt num_samples, std::string_view method, Budget budget);

}  // namespace cmrf::ops
