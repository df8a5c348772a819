// Sampling and learning for P(x) = exp(logits . x) [x satisfies the rules] / Z.
//
// Logits are [n], or [..., n] for a law in each row. An infinite logit pins its variable.
#pragma once

#include <cmrf/constraints.h>

namespace cmrf {

inline constexpr int64_t kDefaultSamples = 4096;

struct Options {
  /// Exact: "auto", "prs", "cftp", "circuit". Approximate: "nelson", "moser_tardos", "gibbs".
  std::string method = "auto";
  /// Without one, the key comes from torch's CPU generator.
  std::optional<int64_t> seed = std::nullopt;
  /// int8 [..., n]: 1, 0, or -1 for free. Its rows broadcast against those of the logits.
  std::optional<at::Tensor> evidence = std::nullopt;
  /// The rounds or sweeps after which a method gives up. For "gibbs", the sweeps that it makes.
  std::optional<int64_t> budget = std::nullopt;
};

/// Bool [num_samples, ..., n].
CMRF_API at::Tensor sample(const Constraints& rules, const at::Tensor& logits, int64_t num_samples,
                           const Options& options = {});

/// The same in the logits' type. The backward pass applies the model's covariance, from a circuit
/// or from `gradient_samples` fresh samples a row (default: num_samples, and at least 2).
CMRF_API at::Tensor float_sample(const Constraints& rules, const at::Tensor& logits,
                                 int64_t num_samples, const Options& options = {},
                                 std::optional<int64_t> gradient_samples = std::nullopt);

/// The mean of each feature, shaped as the logits. Differentiable.
CMRF_API at::Tensor marginals(const Constraints& rules, const at::Tensor& logits,
                              int64_t num_samples = kDefaultSamples, const Options& options = {});

struct LogPartition {
  at::Tensor value;           ///< differentiable
  at::Tensor standard_error;  ///< 0 where the value is exact
};

/// log Z of each row. An estimate takes about `num_samples` for each of its stages.
CMRF_API LogPartition log_partition(const Constraints& rules, const at::Tensor& logits,
                                    int64_t num_samples = kDefaultSamples,
                                    const Options& options = {});

/// log P(x), or -infinity where x breaks a rule or a pin. It has the error of log_partition.
CMRF_API at::Tensor log_prob(const Constraints& rules, const at::Tensor& logits,
                             const at::Tensor& x, int64_t num_samples = kDefaultSamples,
                             const Options& options = {});

/// A scalar with the gradient of the mean negative log-likelihood of `data`, though not its value.
/// The shape of `data` ends in that of one sample.
CMRF_API at::Tensor contrastive_loss(const Constraints& rules, const at::Tensor& logits,
                                     const at::Tensor& data, int64_t num_samples,
                                     const Options& options = {});

/// The exact number of solutions, in decimal digits. It needs a circuit.
CMRF_API std::string count(const Constraints& rules);

struct FitOptions {
  /// The strength of a prior that keeps the logits finite, in rows of data.
  double prior = 1;
  /// The most steps.
  int64_t steps = 200;
  /// For each step where there is no circuit. By default half the rows, within 2,048 and 262,144.
  std::optional<int64_t> num_samples = std::nullopt;
  /// These three are as in Options.
  std::string method = "auto";
  std::optional<int64_t> seed = std::nullopt;
  std::optional<int64_t> budget = std::nullopt;
};

struct Fit {
  at::Tensor logits;  ///< double [n], on the device of the data
  int64_t steps;
  bool has_converged;  ///< where samples were used: the last gradient was within their noise
};

/// The logits under which `data`, of shape [rows, n], is most likely, as `cmrf train` finds them.
CMRF_API Fit fit(const Constraints& rules, const at::Tensor& data, const FitOptions& options = {});

// The poster's three steps. They take bools, or numbers that are 0 or 1, and keep the type.

/// S = 1 - max(W (x) x + b): from [..., num_vars] to [..., num_clauses].
CMRF_API at::Tensor violations(const Constraints& rules, const at::Tensor& x);

/// A = [S V >= 1]: from [..., num_clauses] to [..., num_vars].
CMRF_API at::Tensor variable_mask(const Constraints& rules, const at::Tensor& violated);

/// (1 - A) x + A coins, where coin i is 1 with probability sigmoid(logits_i).
CMRF_API at::Tensor resample(const at::Tensor& x, const at::Tensor& mask, const at::Tensor& logits,
                             std::optional<int64_t> seed = std::nullopt);

}  // namespace cmrf
