// Evidence can make easy a formula that is too hard as a whole, as clues do a Sudoku. Each row's
// evidence then becomes unit clauses of a formula of its own, which is planned by itself.
#pragma once

#include "csrc/ops/call.h"

namespace cmrf::ops {

// Whether the call has evidence, and a part that no method takes without it.
bool needs_conditioning(const Call& call, kernels::Method method);

struct ConditionedRow {
  int64_t index;
  std::vector<Tensor> plan;
  Tensor logits;  // [features]
  kernels::Key key;
};

// Calls use(row) for each row, and adds the row to the message of a failure.
void for_each_conditioned_row(const Call& call, kernels::Key key,
                              const std::function<void(const ConditionedRow&)>& use);

}  // namespace cmrf::ops
