// The poster's violation check and variable mask, as operators of their own.
#include "csrc/torch/ops/checks.h"
#include "csrc/torch/ops/model_cache.h"
#include "csrc/torch/ops/operators.h"
#include "csrc/torch/ops/packed.h"

namespace cmrf::ops {
namespace {

Tensor violations_meta(TensorList plan, const Tensor& x) {
  const PlanShape shape(plan);
  check_last_size(x, "x", shape.num_vars, "variable");
  return at::empty_symint(with_last_size(x, shape.num_clauses), x.options());
}

Tensor violations_kernel(TensorList plan, const Tensor& x) {
  const c10::DeviceGuard guard(x.device());
  check_last_size(x, "x", PlanShape(plan).num_vars, "variable");
  const auto model = model_of(plan, x.device());
  require_all_shown(model->formula(), "violations");
  return violated_clauses(model->clauses(), to_bools(x, "x")).to(x.scalar_type());
}

Tensor violations_backward_meta(TensorList /*plan*/, const Tensor& x, const Tensor& /*gradient*/) {
  return at::empty_symint(x.sym_sizes(), x.options());
}

// S = 1 - max Z. As with torch.amax, the literals that attain the maximum share its gradient.
Tensor violations_backward_kernel(TensorList plan, const Tensor& x, const Tensor& gradient) {
  const auto model = model_of(plan);
  const Ragged& clauses = model->formula().clauses;
  const auto on_device = [&](const std::vector<int32_t>& array) {
    return at::tensor(at::ArrayRef(array), at::kInt).to(x.device(), at::kLong);
  };
  const Tensor literals = on_device(clauses.items);
  const Tensor variable = literals.bitwise_right_shift(1);
  const Tensor b = literals.bitwise_and(1).to(x.scalar_type());
  const Tensor w = 1 - 2 * b;
  const Tensor clause = at::repeat_interleave(on_device(clauses.begin).diff());

  const Tensor z = x.index_select(-1, variable) * w + b;
  const Tensor attains = z + violations(plan, x).index_select(-1, clause);
  const Tensor ties = at::zeros_like(gradient).index_add_(-1, clause, attains);
  return x.new_zeros(x.sizes()).index_add_(
      -1, variable, (gradient / ties).index_select(-1, clause) * attains * -w);
}

Tensor variable_mask_meta(TensorList plan, const Tensor& violated) {
  const PlanShape shape(plan);
  check_last_size(violated, "violated", shape.num_clauses, "clause");
  return at::empty_symint(with_last_size(violated, shape.num_vars), violated.options());
}

Tensor variable_mask_kernel(TensorList plan, const Tensor& violated) {
  const c10::DeviceGuard guard(violated.device());
  check_last_size(violated, "violated", PlanShape(plan).num_clauses, "clause");
  const auto model = model_of(plan, violated.device());
  require_all_shown(model->formula(), "variable_mask");
  const int num_vars = model->formula().num_vars;
  const auto mask_of = [&](Backend& backend, const Bits& bits) {
    OwnedBits mask(backend, bits.chunk, num_vars);
    mask.clear(backend);
    backend.run(kernels::MaskVariables{model->clauses(), bits, mask.bits});
    return mask;
  };
  return map_packed(to_bools(violated, "violated"), num_vars, mask_of).to(violated.scalar_type());
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "violations", violations_kernel, violations_meta);
  register_kernels(library, "violations_backward", violations_backward_kernel,
                   violations_backward_meta);
  register_kernels(library, "variable_mask", variable_mask_kernel, variable_mask_meta);
}

}  // namespace cmrf::ops
