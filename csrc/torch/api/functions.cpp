#include <cmrf/diagnostics.h>
#include <cmrf/functions.h>
#include <cmrf/trees.h>

#include "csrc/torch/ops/composite.h"
#include "csrc/torch/ops/diagnostics.h"
#include "csrc/torch/ops/tree_operators.h"
#include "csrc/torch/ops/whole_jobs.h"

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

std::string count(const Constraints& rules) { return ops::count(rules.plan()); }

Fit fit(const Constraints& rules, const Tensor& data, const FitOptions& options) {
  const auto [logits, steps, has_converged] =
      ops::fit(rules.plan(), data, options.prior, options.steps, options.num_samples,
               options.method, options.seed, options.budget);
  return {logits, steps, has_converged};
}

Diagnostics diagnose(const Constraints& rules, const Tensor& logits, int64_t num_samples,
                     std::optional<int64_t> seed) {
  const auto [witness, p, d, local_lemma, k_cnf, resamples] =
      ops::diagnose(rules.plan(), logits, num_samples, seed);
  return {witness.empty(),
          witness.empty() ? std::nullopt : std::optional(std::array{witness[0], witness[1]}),
          p,
          d,
          local_lemma,
          k_cnf,
          resamples};
}

std::pair<Tensor, Statistics> sample_with_statistics(const Constraints& rules, const Tensor& logits,
                                                     int64_t num_samples, const Options& options) {
  const auto [x, numbers] =
      ops::sample_with_statistics(rules.plan(), logits, num_samples, options.method, options.seed,
                                  options.evidence, options.budget);
  Statistics statistics{};
  std::memcpy(&statistics, numbers.cpu().const_data_ptr(), sizeof statistics);
  return {x, statistics};
}

Tensor sample_spanning_trees(const Graph& graph, const Tensor& logits, int64_t num_samples,
                             const TreeOptions& options) {
  return ops::sample_spanning_trees(graph.edge_index, logits, num_samples, options.seed,
                                    graph.num_nodes, graph.root, options.method, options.budget);
}

Tensor spanning_tree_log_partition(const Graph& graph, const Tensor& logits) {
  return ops::spanning_tree_log_partition(graph.edge_index, logits, graph.num_nodes, graph.root);
}

Tensor spanning_tree_marginals(const Graph& graph, const Tensor& logits) {
  return ops::spanning_tree_marginals(graph.edge_index, logits, graph.num_nodes, graph.root);
}

Tensor spanning_tree_nll(const Graph& graph, const Tensor& logits, const Tensor& data) {
  return ops::spanning_tree_nll(graph.edge_index, logits, data, graph.num_nodes, graph.root);
}

}  // namespace cmrf
