// Modules keep their constraints as buffers, so checkpoints hold them. One that fails to load
// leaves the module as it was.
#pragma once

#include <cmrf/functions.h>
#include <torch/nn/cloneable.h>
#include <torch/nn/pimpl.h>

namespace cmrf {

/// A layer from logits [..., n] to float samples [num_samples, ..., n]. See float_sample().
class CMRF_API ConstrainedSamplerImpl : public torch::nn::Cloneable<ConstrainedSamplerImpl> {
 public:
  ConstrainedSamplerImpl(const Constraints& rules, int64_t num_samples, std::string method = "auto",
                         std::optional<int64_t> budget = std::nullopt,
                         std::optional<int64_t> gradient_samples = std::nullopt);

  void reset() override;
  void load(torch::serialize::InputArchive& archive) override;
  using Module::to;
  void to(at::Device device, at::ScalarType dtype, bool non_blocking = false) override;
  void to(at::ScalarType dtype, bool non_blocking = false) override;

  at::Tensor forward(const at::Tensor& logits,
                     const std::optional<at::Tensor>& evidence = std::nullopt) const;
  Constraints rules() const { return Constraints(plan_); }

 private:
  std::vector<at::Tensor> plan_;
  int64_t num_samples_;
  Options options_;
  std::optional<int64_t> gradient_samples_;
};
TORCH_MODULE(ConstrainedSampler);

/// A model that owns its parameters, all 0 at first. Among the solutions, log P(x) + log Z is
///   logits . x + sum_e couplings_e x_i x_j - sum_c penalties_c [x violates soft clause c].
class CMRF_API ConstrainedMRFImpl : public torch::nn::Cloneable<ConstrainedMRFImpl> {
 public:
  explicit ConstrainedMRFImpl(const Constraints& rules,
                              const std::optional<at::Tensor>& pairs = std::nullopt,
                              const Clauses& soft_clauses = {});

  void reset() override;
  void load(torch::serialize::InputArchive& archive) override;
  using Module::to;
  void to(at::Device device, at::ScalarType dtype, bool non_blocking = false) override;
  void to(at::ScalarType dtype, bool non_blocking = false) override;

  /// The contrastive loss of `data`.
  at::Tensor forward(const at::Tensor& data, int64_t num_samples = kDefaultSamples,
                     const Options& options = {}) const;
  at::Tensor sample(int64_t num_samples, const Options& options = {}) const;
  /// Of the variables alone.
  at::Tensor marginals(int64_t num_samples = kDefaultSamples, const Options& options = {}) const;
  LogPartition log_partition(int64_t num_samples = kDefaultSamples,
                             const Options& options = {}) const;
  at::Tensor log_prob(const at::Tensor& x, int64_t num_samples = kDefaultSamples,
                      const Options& options = {}) const;

  /// The constraints with their potentials, and the weights that go with them as logits.
  Constraints rules() const { return Constraints(plan_); }
  at::Tensor weights() const;

  at::Tensor logits;
  at::Tensor couplings;
  at::Tensor penalties;

 private:
  std::vector<at::Tensor> plan_;
  int64_t num_pairs_;
};
TORCH_MODULE(ConstrainedMRF);

}  // namespace cmrf
