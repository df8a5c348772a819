#pragma once

#include "csrc/methods/plan/model.h"
#include "csrc/torch/ops/log_weights.h"

namespace cmrf::ops {

struct ReducedLogits {
  Tensor logits;  // [rows, columns]
  // Turns log Z of these columns into that of the features, less the constant factor of a file's
  // weights. Most calls never ask for it.
  std::function<void(LogWeights&)> add_log_offset = [](LogWeights& /*log_z*/) {};
  Tensor exact;  // the data of a kernels::ExactLogits, or undefined
  kernels::Places places = 0;
};

// From the user's [rows, features] to a plan's columns: adds a file's weights, and gives logits to
// the columns of soft clauses and of hidden variables. `has_masks` includes those of the file.
ReducedLogits reduced_logits(const Formula& formula, PlanKind kind, const Tensor& logits,
                             bool has_masks);

// [variables, 2] on the host: the log weight of each variable's 1 and of its 0.
Tensor log_weights_of(const Formula& formula);

}  // namespace cmrf::ops
