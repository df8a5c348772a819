#pragma once

#include "csrc/methods/plan/upload.h"
#include "csrc/model/formula.h"

namespace cmrf {

// Owns the arrays behind a kernels::PartView, which says what they mean.
class Part {
 public:
  // `clauses` are normalized, and their variable v is columns[v] of the whole problem.
  Part(std::span<const int32_t> columns, const Ragged& clauses);

  kernels::PartView view(const Uploader& upload) const;

 private:
  void index_short_clauses();
  void index_long_clauses();
  int num_vars() const { return static_cast<int>(column_.size()); }

  std::vector<int32_t> column_;
  std::vector<int32_t> renamed_;
  std::vector<int32_t> colour_begin_;
  Ragged clauses_;
  int clause_length_ = 0;
  bool extremal_ = false;
  int dense_rounds_ = 1;
  Ragged others_;
  Ragged long_clauses_;
  Ragged places_;
  std::vector<int32_t> clause_at_;
};

}  // namespace cmrf
