#pragma once

#include "csrc/engine/engine.h"
#include "csrc/engine/inputs.h"
#include "csrc/methods/plan/exact_parts.h"

namespace cmrf {

// A logarithm with its standard error, which is 0 where it is exact.
struct Measured {
  double value = 0;
  double standard_error = 0;
};

// A formula without soft clauses at one vector of logits. All vectors are [shown variable], on the
// host.
class Law {
 public:
  Law(const Engine& engine, std::vector<double> logits);

  InputsView inputs() const { return {&engine_.plan(), {logits_.data(), true}}; }

  methods::Statistics sample(const methods::Strategy& strategy, int64_t samples,
                             const methods::Sink& sink) const;
  std::vector<double> sampled_means(const methods::Strategy& strategy, int64_t samples) const;
  Measured log_partition(const methods::Strategy& strategy, int64_t samples) const;

  // Of the parts with a circuit and the variables in no clause. The other entries are 0.
  double exact_log_partition(const ExactParts& parts) const;
  std::vector<double> exact_means(const ExactParts& parts) const;
  std::vector<double> exact_covariance(const ExactParts& parts,
                                       std::vector<double> direction) const;

 private:
  DeviceArray<double> in_columns(std::vector<double> values) const;
  std::vector<double> query(const ExactParts& parts, kernels::Query query, const double* direction,
                            int results) const;

  const Engine& engine_;
  DeviceArray<double> logits_;
};

}  // namespace cmrf
