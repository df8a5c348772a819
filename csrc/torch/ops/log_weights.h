// Logits, and logarithms of weights, with the whole parts of masks kept apart (see
// kernels/masks.h). The rests are tensors on the call's device. The whole parts are on the host,
// and a call without masks has none, so that it does no more than add tensors.
#pragma once

#include "csrc/base/exact_sum.h"
#include "csrc/torch/ops/checks.h"

namespace cmrf::ops {

// A logarithm for each row.
struct LogWeights {
  Tensor rest;                  // [rows], in double
  std::vector<ExactSum> whole;  // [rows], or empty for 0

  LogWeights& operator+=(const LogWeights& other);
  LogWeights& operator-=(const LogWeights& other);
  friend LogWeights operator-(LogWeights a, const LogWeights& b) { return std::move(a -= b); }

  // Replaces the rows from `first` on.
  void set_rows(int64_t first, const LogWeights& part);

  Tensor rounded() const;
};

// The masks of one row. Several may belong to one column.
struct RowMasks {
  std::vector<int> columns;
  std::vector<double> logits;

  void add(int column, double logit) {
    if (kernels::is_mask(logit)) {
      columns.push_back(column);
      logits.push_back(logit);
    }
  }
};

struct SplitLogits {
  // From [rows, columns], whose `range` says what to look for.
  SplitLogits(const Tensor& logits, LogitRange range);

  // Adds the same logits to the first columns of each row.
  void add(const std::vector<double>& logits);

  // Drops the logits at which `is_kept`, a [rows, columns] tensor of bools, is false.
  void keep(const Tensor& is_kept);

  // The places at which any mask has a digit.
  kernels::Places places() const;

  // [rows, columns] the sum of each column's digits at one place.
  Tensor digits(int place) const;

  // The mean of logits . x over `samples`, in which each column was 1 as often as `counts` says.
  LogWeights mean_weight(const Tensor& counts, int64_t samples) const;

  // logits . x - log_z, in double. The rows, of shape `row_shape`, broadcast against those of `x`.
  Tensor log_prob(at::IntArrayRef row_shape, const Tensor& x, const LogWeights& log_z) const;

  Tensor rests;                 // [rows, columns], in double; 0 for an infinite logit
  std::vector<RowMasks> masks;  // [rows], or empty if there are none
};

// The numbers whose digits at each of the `places` are digits_at(place), shaped as `like`. It asks
// for the highest place first, and rounds as ExactSum does.
Tensor join_digits(const Tensor& like, kernels::Places places,
                   const std::function<Tensor(int)>& digits_at);

// For meta kernels: a tensor with the shape and the type that SplitLogits::log_prob gives.
Tensor empty_log_prob(const Tensor& logits, const Tensor& x);

}  // namespace cmrf::ops
