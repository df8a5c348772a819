// Pins, from evidence or infinite logits, can make easy a formula that is too hard as a whole, as
// clues do a Sudoku. Each row's pins then become unit clauses of a formula that is planned by
// itself.
#pragma once

#include "csrc/torch/ops/call.h"

namespace cmrf::ops {

// Rows of a call that share a formula.
struct RowRange {
  const Call& call;  // of these rows alone
  methods::Strategy strategy;
  int64_t first;

  // Their part of a tensor whose dimension `dim` has all rows.
  Tensor of(const Tensor& all, int dim = 0) const { return all.narrow(dim, first, call.rows()); }
};

// Calls work(range) for the whole call or, if it has pins and a part that no method takes
// without them, for each row. Turns a RowFailure into the error that users see.
void for_each_row_range(const Call& call, const methods::Strategy& strategy,
                        const std::function<void(const RowRange&)>& work);

}  // namespace cmrf::ops
