#include <cmrf/modules.h>

#include "csrc/torch/ops/model_cache.h"

namespace cmrf {
namespace {

// Copies, since loading a checkpoint writes to buffers in place.
void register_plan(torch::nn::Module& module, std::vector<Tensor>& plan) {
  for (size_t index = 0; index < plan.size(); ++index) {
    plan[index] = module.register_buffer("plan_" + std::to_string(index), plan[index].clone());
  }
}

// Unlike Python's, LibTorch's Module::to also casts integer buffers, which would corrupt a plan.
void cast_parameters(const torch::nn::Module& module, at::ScalarType dtype, bool non_blocking) {
  for (const Tensor& parameter : module.parameters()) {
    parameter.set_data(parameter.detach().to(dtype, non_blocking));
  }
}

// LibTorch replaces one tensor after another, so a failure half way would leave a mix of two
// models.
void load_all_or_nothing(torch::nn::Module& module, TensorList plan,
                         torch::serialize::InputArchive& archive) {
  std::vector<std::pair<Tensor, Tensor>> backups;
  for (const std::vector<Tensor>& tensors : {module.parameters(), module.buffers()}) {
    for (const Tensor& tensor : tensors) {
      backups.emplace_back(tensor, tensor.detach());
    }
  }
  try {
    module.Module::load(archive);
    ops::model_of(plan);  // This throws if the plan is damaged.
  } catch (...) {
    for (const auto& [tensor, backup] : backups) {
      tensor.set_data(backup);
    }
    throw;
  }
}

}  // namespace

ConstrainedSamplerImpl::ConstrainedSamplerImpl(const Constraints& rules, int64_t num_samples,
                                               std::string method, std::optional<int64_t> budget,
                                               std::optional<int64_t> gradient_samples)
    : plan_(rules.plan()),
      num_samples_(num_samples),
      options_{.method = std::move(method), .budget = budget},
      gradient_samples_(gradient_samples) {
  ConstrainedSamplerImpl::reset();
}

void ConstrainedSamplerImpl::reset() { register_plan(*this, plan_); }

void ConstrainedSamplerImpl::load(torch::serialize::InputArchive& archive) {
  load_all_or_nothing(*this, plan_, archive);
}

void ConstrainedSamplerImpl::to(at::Device device, at::ScalarType /*dtype*/, bool non_blocking) {
  to(device, non_blocking);
}

void ConstrainedSamplerImpl::to(at::ScalarType /*dtype*/, bool /*non_blocking*/) {}

Tensor ConstrainedSamplerImpl::forward(const Tensor& logits, const OptionalTensor& evidence) const {
  Options options = options_;
  options.evidence = evidence;
  return float_sample(rules(), logits, num_samples_, options, gradient_samples_);
}

ConstrainedMRFImpl::ConstrainedMRFImpl(const Constraints& rules, const OptionalTensor& pairs,
                                       const Clauses& soft_clauses)
    : plan_(rules.with_potentials(pairs, soft_clauses).plan()),
      num_pairs_(pairs ? pairs->size(1) : 0) {
  ConstrainedMRFImpl::reset();
}

void ConstrainedMRFImpl::reset() {
  register_plan(*this, plan_);
  const int64_t num_vars = rules().num_vars();
  logits = register_parameter("logits", at::zeros({num_vars}));
  couplings = register_parameter("couplings", at::zeros({num_pairs_}));
  penalties =
      register_parameter("penalties", at::zeros({rules().num_features() - num_vars - num_pairs_}));
}

void ConstrainedMRFImpl::load(torch::serialize::InputArchive& archive) {
  load_all_or_nothing(*this, plan_, archive);
  num_pairs_ = couplings.numel();
}

void ConstrainedMRFImpl::to(at::Device device, at::ScalarType dtype, bool non_blocking) {
  to(device, non_blocking);
  to(dtype, non_blocking);
}

void ConstrainedMRFImpl::to(at::ScalarType dtype, bool non_blocking) {
  cast_parameters(*this, dtype, non_blocking);
}

Tensor ConstrainedMRFImpl::weights() const { return at::cat({logits, couplings, -penalties}); }

Tensor ConstrainedMRFImpl::forward(const Tensor& data, int64_t num_samples,
                                   const Options& options) const {
  return contrastive_loss(rules(), weights(), data, num_samples, options);
}

Tensor ConstrainedMRFImpl::sample(int64_t num_samples, const Options& options) const {
  return cmrf::sample(rules(), weights(), num_samples, options);
}

Tensor ConstrainedMRFImpl::marginals(int64_t num_samples, const Options& options) const {
  return cmrf::marginals(rules(), weights(), num_samples, options).narrow(-1, 0, logits.size(0));
}

LogPartition ConstrainedMRFImpl::log_partition(int64_t num_samples, const Options& options) const {
  return cmrf::log_partition(rules(), weights(), num_samples, options);
}

Tensor ConstrainedMRFImpl::log_prob(const Tensor& x, int64_t num_samples,
                                    const Options& options) const {
  return cmrf::log_prob(rules(), weights(), x, num_samples, options);
}

}  // namespace cmrf
