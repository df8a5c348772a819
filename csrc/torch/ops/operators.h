// Calls of the operators through the dispatcher, so that autograd, tracing and devices all apply.
// library.cpp has their schemas.
#pragma once

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"
#include "csrc/io/stored_formula.h"
#include "csrc/torch/ops/aten.h"

namespace cmrf::ops {

using Budget = std::optional<int64_t>;
using Seed = std::optional<SymInt>;
using TensorPair = std::tuple<Tensor, Tensor>;

template <class Signature>
struct Operator;

template <class Result, class... Arguments>
struct Operator<Result(Arguments...)> {
  const char* name;

  Result operator()(Arguments... arguments) const {
    return c10::Dispatcher::singleton()
        .findSchemaOrThrow(name, "")
        .template typed<Result(Arguments...)>()
        .call(arguments...);
  }
};

// (plan, logits, evidence, key, num_samples, method, budget, more...)
template <class Result, class... More>
using Keyed = Operator<Result(TensorList, const Tensor&, const OptionalTensor&, const Tensor&,
                              SymInt, std::string_view, Budget, More...)>;

inline constexpr Keyed<TensorPair, SymInt, bool> sample_keyed{"cmrf::sample_keyed"};
inline constexpr Keyed<Tensor, SymInt> float_sample_keyed{"cmrf::float_sample_keyed"};
inline constexpr Keyed<Tensor> marginals_keyed{"cmrf::marginals_keyed"};
inline constexpr Keyed<Tensor, const Tensor&> covariance_keyed{"cmrf::covariance_keyed"};
inline constexpr Keyed<TensorPair> log_partition_keyed{"cmrf::log_partition_keyed"};
inline constexpr Keyed<Tensor, const Tensor&> log_prob_keyed{"cmrf::log_prob_keyed"};
inline constexpr Keyed<TensorPair, const Tensor&> contrast_keyed{"cmrf::contrast_keyed"};
inline constexpr Keyed<Tensor> entropy_keyed{"cmrf::entropy_keyed"};
inline constexpr Keyed<Tensor> entropy_gradient_keyed{"cmrf::entropy_gradient_keyed"};

using Map = Operator<Tensor(TensorList, const Tensor&)>;

inline constexpr Map violations{"cmrf::violations"};
inline constexpr Map variable_mask{"cmrf::variable_mask"};
inline constexpr Map satisfied{"cmrf::satisfied"};
inline constexpr Map features{"cmrf::features"};
inline constexpr Operator<Tensor(TensorList, const Tensor&, const Tensor&)> violations_backward{
    "cmrf::violations_backward"};
inline constexpr Operator<Tensor(const Tensor&, const Tensor&, SymInt)> coins_keyed{
    "cmrf::coins_keyed"};
inline constexpr Operator<Tensor(TensorList)> file_log_weights{"cmrf::file_log_weights"};

// Sizes that follow from the shapes of a plan's tensors, so that tracing knows them too.
struct PlanShape {
  explicit PlanShape(TensorList plan) {
    require(plan.size() == kStoredArrays, "a plan is a list of ", int{kStoredArrays},
            " tensors, got ", plan.size());
    num_vars = plan[kVariableNumbers].sym_numel();
    num_clauses = plan[kClauseBegin].sym_numel() - 1;
    num_features = num_vars + plan[kSoftClauseBegin].sym_numel() - 1;
  }

  SymInt num_vars;
  SymInt num_clauses;
  SymInt num_features;
};

inline void check_last_size(const Tensor& tensor, const char* name, const SymInt& size,
                            const char* each) {
  if (tensor.dim() == 0 || tensor.sym_size(-1) != size) {
    reject(name, " must have shape [..., ", size, "], with an entry for each ", each, ", got ",
           tensor.sym_sizes());
  }
}

inline void check_logits_shape(const PlanShape& shape, const Tensor& logits) {
  if (!logits.is_floating_point()) {
    reject("logits must be floating point, got ", logits.scalar_type());
  }
  check_last_size(
      logits, "logits", shape.num_features,
      shape.num_features == shape.num_vars ? "variable" : "variable and then each soft clause");
}

// The function as an operator: its errors first go past the hook of the host language.
template <class Result, class... Arguments>
auto reporting_errors(Result (*function)(Arguments...)) {
  return [function](Arguments... arguments) -> Result {
    try {
      return function(std::forward<Arguments>(arguments)...);
    } catch (const std::exception&) {
      translate_current_error();
      throw;
    }
  };
}

// One function serves both devices, since the back end is chosen from the tensors.
template <class Kernel, class MetaKernel>
void register_kernels(torch::Library& library, const char* name, Kernel* kernel, MetaKernel* meta) {
  library.impl(name, torch::dispatch(c10::DispatchKey::CPU, reporting_errors(kernel)));
  library.impl(name, torch::dispatch(c10::DispatchKey::CUDA, reporting_errors(kernel)));
  library.impl(name, torch::dispatch(c10::DispatchKey::Meta, reporting_errors(meta)));
}

}  // namespace cmrf::ops
