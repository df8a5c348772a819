// One call of an operator that takes logits: its checked arguments, as the kernels want them.
#pragma once

#include <c10/core/DeviceGuard.h>

#include "csrc/engine/inputs.h"
#include "csrc/torch/ops/model_cache.h"
#include "csrc/torch/ops/operators.h"
#include "csrc/torch/ops/reduced_logits.h"

namespace cmrf::ops {

// Owns the tensors behind an InputsView.
struct Inputs {
  const DevicePlan* plan = nullptr;
  ReducedLogits columns;
  Tensor evidence;  // or undefined
  bool has_masks = false;

  InputsView view() const;
};

methods::Strategy parse_strategy(const Tensor& key, std::string_view method, Budget budget);

// Checks that the count is at least `least`, and within the limit.
int64_t checked_samples(const SymInt& count, int64_t least, const char* name = "num_samples");

class Call {
 public:
  Call(TensorList plan, const Tensor& logits, const OptionalTensor& evidence);

  const DeviceModel& model() const { return *model_; }
  const Formula& formula() const { return model_->formula(); }
  kernels::Backend& backend() const { return *backend_; }
  int64_t rows() const { return logits_.size(0); }
  const Tensor& logits() const { return logits_; }      // [rows, features]
  const Tensor& evidence() const { return evidence_; }  // [rows, variables], or undefined

  at::IntArrayRef row_shape() const { return row_shape_; }
  bool has_pins() const { return evidence_.defined() || range_.has_infinities; }
  bool has_infinities() const { return range_.has_infinities; }
  bool has_masks() const { return range_.has_masks; }  // in the logits or in the file's weights

  // The literals that a row's evidence and infinite logits pin. They may contradict one another.
  std::vector<Literal> pins_of(int64_t row) const;

  // The weight of each feature: its finite logit, plus what the file gives it.
  SplitLogits weights() const;

  Tensor zeros(at::IntArrayRef shape, at::ScalarType type) const {
    return at::zeros(shape, logits_.options().dtype(type));
  }

  Tensor empty(at::IntArrayRef shape) const { return logits_.new_empty(shape, at::kDouble); }

  Inputs inputs(PlanKind kind) const;

  // Throws the error that users see.
  [[noreturn]] void explain(const methods::RowFailure& failure,
                            const methods::Method& method) const;

 private:
  c10::DeviceGuard guard_;
  std::shared_ptr<const DeviceModel> model_;
  std::unique_ptr<kernels::Backend> backend_;
  std::vector<int64_t> row_shape_;
  Tensor logits_;
  Tensor evidence_;
  LogitRange range_;
};

}  // namespace cmrf::ops
