#pragma once

#include "csrc/methods/plan/model.h"
#include "csrc/methods/sampler.h"

namespace cmrf {

using kernels::Backend;

// Logits and evidence as [rows, columns] of one plan, in the memory of its device.
struct InputsView {
  const DevicePlan* plan = nullptr;
  kernels::LogitsView logits;
  const int8_t* evidence = nullptr;
  int64_t rows = 1;
  bool keeps_masks_apart = false;  // in log Z, which the caller will subtract from a large number

  int columns() const { return plan->host().num_columns(); }

  methods::Problem problem(int64_t samples, int64_t first_sample = 0) const {
    return {plan->view(),
            {logits, columns(), evidence, plan->view().forced},
            {rows, samples, first_sample}};
  }
};

// The weights of a formula's file: an assignment x weighs exp(logits . x + log_offset).
struct FileWeights {
  explicit FileWeights(const Formula& formula)
      : logits(formula.num_vars), log_offset(formula.multiplier.log) {
    for (int v = 0; v < std::ssize(formula.log_weights) / 2; ++v) {
      const double if_false = formula.log_weights[negated(positive(v))];
      logits[v] = formula.log_weights[positive(v)] - if_false;
      log_offset += if_false;
    }
  }

  std::vector<double> logits;  // [shown variable]
  double log_offset;
};

}  // namespace cmrf
