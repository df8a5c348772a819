#pragma once

#include "csrc/ops/aten.h"
#include "csrc/plan/model.h"

namespace cmrf::ops {

struct ReducedLogits {
  Tensor logits;      // [rows, columns]
  Tensor log_offset;  // [rows], or undefined for 0
};

// From the user's [rows, features] to a plan's columns: adds a file's weights, and gives logits to
// the columns of soft clauses and of hidden variables.
ReducedLogits reduced_logits(const Formula& formula, PlanKind kind, const Tensor& logits);

// [variables, 2] on the host: the log weight of each variable's 1 and of its 0.
Tensor log_weights_of(const Formula& formula);

}  // namespace cmrf::ops
