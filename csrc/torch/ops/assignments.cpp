// Operators on given assignments: their validity, their features, and the mean of training data.
#include "csrc/torch/ops/assignments.h"

#include "csrc/engine/validity.h"
#include "csrc/torch/ops/checks.h"
#include "csrc/torch/ops/device.h"
#include "csrc/torch/ops/packed.h"
#include "csrc/torch/ops/reduced_logits.h"

namespace cmrf::ops {
namespace {

Tensor satisfied_meta(TensorList plan, const Tensor& x) {
  check_last_size(x, "x", PlanShape(plan).num_vars, "variable");
  return at::empty_symint(x.sym_sizes().slice(0, x.dim() - 1), x.options().dtype(at::kBool));
}

Tensor satisfied_kernel(TensorList plan, const Tensor& x) {
  const c10::DeviceGuard guard(x.device());
  const Tensor invalid = satisfied_meta(plan, x);
  const auto model = model_of(plan, x.device());
  check_assignments(*make_backend(x.device()), *model, bytes_of(to_bools(x, "x")), as_samples(x),
                    bytes_of(invalid));
  return invalid.logical_not_();
}

Tensor features_meta(TensorList plan, const Tensor& x) {
  const PlanShape shape(plan);
  check_last_size(x, "x", shape.num_vars, "variable");
  return at::empty_symint(with_last_size(x, shape.num_features), x.options().dtype(at::kBool));
}

Tensor features_kernel(TensorList plan, const Tensor& x) {
  const c10::DeviceGuard guard(x.device());
  check_last_size(x, "x", PlanShape(plan).num_vars, "variable");
  const auto model = model_of(plan, x.device());
  const Tensor bools = to_bools(x, "x");
  const Tensor violated = violated_clauses(model->soft_clauses(), bools);
  return at::cat({bools, violated}, -1).contiguous();
}

[[noreturn]] void reject_data_row(const Formula& formula, const Tensor& data, int64_t index) {
  const Tensor row = data.view({as_samples(data).samples, formula.num_vars})[index].cpu();
  const std::string name =
      data.dim() > 1 ? "data" + describe_index(data.sizes().slice(0, data.dim() - 1), index)
                     : "data";
  if (const std::optional<int> j = first_broken_clause(formula, bytes_of(row))) {
    reject("the training row ", name, " breaks clauses[", *j,
           "] = ", describe_clause(formula.clauses[*j]));
  }
  reject("the training row ", name,
         " breaks a constraint on hidden variables: a count, an XOR or a projection");
}

// Such a row has probability 0, whatever is learned.
void reject_data_against_pins(const Call& call, const Tensor& data, int64_t samples,
                              const Tensor& counts) {
  const Tensor logits = call.logits().narrow(1, 0, call.formula().num_vars);
  Tensor must_be_true = logits.isposinf();
  Tensor must_be_false = logits.isneginf();
  if (call.evidence().defined()) {
    must_be_true |= call.evidence() == 1;
    must_be_false |= call.evidence() == 0;
  }
  const Tensor ones = counts.narrow(1, 0, call.formula().num_vars);
  if (first_true((must_be_true & (ones < samples)) | (must_be_false & (ones > 0))) >= 0) {
    const Tensor is_bad =
        at::where(data.view({samples, call.rows(), -1}), must_be_false, must_be_true);
    reject_entries(data, is_bad, "data",
                   "but evidence or an infinite logit pins it to the other value");
  }
}

Tensor data_mean_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                      const Tensor& /*data*/) {
  check_logits_shape(PlanShape(plan), logits);
  return at::empty_symint(logits.sym_sizes(), logits.options());
}

Tensor data_mean_kernel(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                        const Tensor& data) {
  const Call call(plan, logits, evidence);
  const auto [counts, samples] = count_data(call, logits, data);
  return counts.to(wide_type(logits)).div_(samples).to(logits.scalar_type()).view(logits.sizes());
}

Tensor file_log_weights_meta(TensorList plan) {
  return at::empty_symint({PlanShape(plan).num_vars, 2}, plan[kBody].options().dtype(at::kDouble));
}

Tensor file_log_weights_kernel(TensorList plan) {
  return log_weights_of(model_of(plan)->formula()).to(plan[kBody].device());
}

}  // namespace

DataCounts count_data(const Call& call, const Tensor& logits, const Tensor& data) {
  const std::vector<SymInt> tail = with_last_size(logits, call.formula().num_vars);
  require(data.dim() >= logits.dim() && data.sym_sizes().slice(data.dim() - logits.dim()) == tail,
          "the shape of data must end in ", c10::SymIntArrayRef(tail),
          ", as the logits have shape ", logits.sizes(), ", got ", data.sizes());
  check_same_device(data, "data", logits);
  const int64_t samples = c10::multiply_integers(data.sizes().slice(0, data.dim() - logits.dim()));
  require(samples > 0, "data has no rows: its shape is ", data.sizes());

  const Tensor bools = to_bools(data, "data");
  const Tensor counts = call.zeros(call.logits().sizes(), at::kLong);
  const Tensor invalid = call.zeros({samples, call.rows()}, at::kBool);
  check_assignments(call.backend(), call.model(), bytes_of(bools), {call.rows(), samples},
                    bytes_of(invalid), counts.data_ptr<int64_t>());
  if (const int64_t index = first_true(invalid); index >= 0) {
    reject_data_row(call.formula(), bools, index);
  }
  if (call.has_pins()) {
    reject_data_against_pins(call, bools, samples, counts);
  }
  return {counts, samples};
}

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "satisfied", satisfied_kernel, satisfied_meta);
  register_kernels(library, "features", features_kernel, features_meta);
  register_kernels(library, "data_mean", data_mean_kernel, data_mean_meta);
  register_kernels(library, "file_log_weights", file_log_weights_kernel, file_log_weights_meta);
}

}  // namespace cmrf::ops
