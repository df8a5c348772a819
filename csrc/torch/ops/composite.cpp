#include "csrc/torch/ops/composite.h"

#include <ATen/ExpandUtils.h>

#include "csrc/torch/ops/constraint_ops.h"
#include "csrc/torch/ops/tree_operators.h"

namespace cmrf::ops {
namespace {

struct Rows {
  Tensor logits;
  OptionalTensor evidence;
};

// One row of logits may serve many rows of evidence, and the other way round.
Rows broadcast_rows(TensorList plan, const Tensor& logits, const OptionalTensor& evidence) {
  const PlanShape shape(plan);
  check_logits_shape(shape, logits);
  if (!evidence || !evidence->defined()) {
    return {logits, std::nullopt};
  }
  check_last_size(*evidence, "evidence", shape.num_vars, "variable");
  c10::SymDimVector rows;
  try {
    rows = at::infer_size_symdimvector(with_last_size(logits, 1), with_last_size(*evidence, 1));
  } catch (const c10::Error&) {
    reject("the rows of evidence of shape ", evidence->sym_sizes(),
           " do not match logits of shape ", logits.sym_sizes());
  }
  rows.back() = -1;
  return {logits.expand_symint(rows), evidence->expand_symint(rows)};
}

// -infinity in place of the values for assignments that break a constraint or a pin.
Tensor without_impossible(const Tensor& values, TensorList plan, const Rows& rows, const Tensor& x,
                          const Tensor& feature_values) {
  Tensor impossible =
      at::where(feature_values, rows.logits.isneginf(), rows.logits.isposinf()).any(-1) |
      ~satisfied(plan, x);
  if (rows.evidence) {
    impossible = impossible | (*rows.evidence == x.logical_not()).any(-1);
  }
  return values.masked_fill(impossible, -std::numeric_limits<double>::infinity());
}

}  // namespace

Tensor draw_key(Seed seed) {
  return seed ? at::scalar_tensor(*std::move(seed), at::kLong)
              : at::randint(INT64_MAX, {}, at::kLong);
}

TensorPair sample_with_statistics(TensorList plan, const Tensor& logits, SymInt num_samples,
                                  std::string_view method, Seed seed,
                                  const OptionalTensor& evidence, Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  return sample_keyed(plan, rows.logits, rows.evidence, draw_key(std::move(seed)),
                      std::move(num_samples), method, budget, 0, true);
}

Tensor sample(TensorList plan, const Tensor& logits, SymInt num_samples, std::string_view method,
              Seed seed, const OptionalTensor& evidence, Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  return std::get<0>(sample_keyed(plan, rows.logits, rows.evidence, draw_key(std::move(seed)),
                                  std::move(num_samples), method, budget, 0, false));
}

Tensor float_sample(TensorList plan, const Tensor& logits, SymInt num_samples,
                    std::string_view method, Seed seed, const OptionalTensor& evidence,
                    Budget budget, std::optional<SymInt> gradient_samples) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  const SymInt for_gradient = gradient_samples ? *std::move(gradient_samples) : num_samples.max(2);
  require(for_gradient >= 2, "gradient_samples must be at least 2, got ", for_gradient);
  return float_sample_keyed(plan, rows.logits, rows.evidence, draw_key(std::move(seed)),
                            std::move(num_samples), method, budget, for_gradient);
}

Tensor marginals(TensorList plan, const Tensor& logits, SymInt num_samples, std::string_view method,
                 Seed seed, const OptionalTensor& evidence, Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  return marginals_keyed(plan, rows.logits, rows.evidence, draw_key(std::move(seed)),
                         std::move(num_samples), method, budget);
}

TensorPair log_partition(TensorList plan, const Tensor& logits, SymInt num_samples,
                         std::string_view method, Seed seed, const OptionalTensor& evidence,
                         Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  return log_partition_keyed(plan, rows.logits, rows.evidence, draw_key(std::move(seed)),
                             std::move(num_samples), method, budget);
}

Tensor contrastive_loss(TensorList plan, const Tensor& logits, const Tensor& data,
                        SymInt num_samples, std::string_view method, Seed seed,
                        const OptionalTensor& evidence, Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  const Tensor losses = std::get<0>(contrast_keyed(plan, rows.logits.to(wide_type(logits)),
                                                   rows.evidence, draw_key(std::move(seed)),
                                                   std::move(num_samples), method, budget, data));
  return losses.sum() / losses.sym_numel().max(1);
}

// The two terms of the gradient may nearly cancel, so they are in double.
Tensor log_prob(TensorList plan, const Tensor& logits, const Tensor& x, SymInt num_samples,
                std::string_view method, Seed seed, const OptionalTensor& evidence, Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  const Tensor values = features(plan, x);
  const Tensor result =
      log_prob_keyed(plan, rows.logits.to(at::kDouble), rows.evidence, draw_key(std::move(seed)),
                     std::move(num_samples), method, budget, values);
  return without_impossible(result, plan, rows, x, values).to(wide_type(logits));
}

Tensor entropy(TensorList plan, const Tensor& logits, SymInt num_samples, std::string_view method,
               Seed seed, const OptionalTensor& evidence, Budget budget) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  return entropy_keyed(plan, rows.logits.to(wide_type(logits)), rows.evidence,
                       draw_key(std::move(seed)), std::move(num_samples), method, budget);
}

Tensor resample(const Tensor& x, const Tensor& mask, const Tensor& logits, Seed seed) {
  require(x.sym_sizes() == mask.sym_sizes(), "mask must have the shape of x, ", x.sym_sizes(),
          ", got ", mask.sym_sizes());
  const int64_t leading = x.dim() - logits.dim();
  require(logits.dim() > 0 && leading >= 0 && x.sym_sizes().slice(leading) == logits.sym_sizes(),
          "the shape of x, ", x.sym_sizes(), ", must end in that of the logits, ",
          logits.sym_sizes());
  const SymInt samples = c10::multiply_integers(x.sym_sizes().slice(0, leading));
  const Tensor coins = coins_keyed(logits, draw_key(std::move(seed)), samples)
                           .view_symint(x.sym_sizes())
                           .to(x.scalar_type());
  return x.is_floating_point() ? at::lerp(x, coins, mask.to(x.scalar_type()))
                               : at::where(mask.to(at::kBool), coins, x);
}

Tensor linear_log_weight(TensorList plan, const Tensor& logits, const Tensor& feature_values) {
  const PlanShape shape(plan);
  check_logits_shape(shape, logits);
  const Tensor file = file_log_weights(plan).to(logits.device());
  const Tensor shift = at::constant_pad_nd_symint(file.select(1, 0) - file.select(1, 1),
                                                  {0, shape.num_features - shape.num_vars});
  return ((logits.to(at::kDouble).masked_fill(logits.isinf(), 0) + shift) * feature_values)
             .sum(-1) +
         file.select(1, 1).sum() + file_log_multiplier(plan).to(logits.device());
}

Tensor log_weight(TensorList plan, const Tensor& logits, const Tensor& x,
                  const OptionalTensor& evidence) {
  const Rows rows = broadcast_rows(plan, logits, evidence);
  const Tensor values = features(plan, x);
  return without_impossible(linear_log_weight(plan, rows.logits, values), plan, rows, x, values);
}

Tensor sample_spanning_trees(const Tensor& edge_index, const Tensor& logits, SymInt num_samples,
                             Seed seed, Node num_nodes, Node root, std::string_view method,
                             Budget budget) {
  return spanning_trees_keyed(edge_index, logits, num_nodes, root, draw_key(std::move(seed)),
                              std::move(num_samples), method, budget);
}

Tensor spanning_tree_nll(const Tensor& edge_index, const Tensor& logits, const Tensor& data,
                         Node num_nodes, Node root) {
  const Tensor trees = checked_spanning_trees(edge_index, logits, num_nodes, root, data);
  return -spanning_tree_log_prob(edge_index, logits.to(at::kDouble), num_nodes, root, trees)
              .to(wide_type(logits));
}

}  // namespace cmrf::ops
