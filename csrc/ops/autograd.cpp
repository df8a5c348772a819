// Gradients. The derivative of log Z is the mean of the features, and that of the mean is their
// covariance. Both are functions of the forward call's arguments, which is all that is saved.
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/csrc/autograd/custom_function.h>

#include "csrc/ops/tree_operators.h"

namespace cmrf::ops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Every argument of a keyed operator but the logits. To autograd it is one constant.
struct Arguments {
  std::vector<Tensor> plan;
  OptionalTensor evidence;
  Tensor key;
  SymInt num_samples;
  std::string method;
  Budget budget;

  template <class Op, class... More>
  auto call(const Op& op, const Tensor& logits, const More&... more) const {
    return op(plan, logits, evidence, key, num_samples, method, budget, more...);
  }

  // The plan is not saved as a variable: data-parallel training rewrites buffers in place, with
  // the same content, before each forward pass.
  void save(AutogradContext* context, const Tensor& logits, const SymInt& backward_samples) const {
    context->save_for_backward({logits, key, evidence.value_or(Tensor())});
    context->saved_data = {
        {"plan", plan}, {"samples", backward_samples}, {"method", method}, {"budget", budget}};
  }

  static std::pair<Arguments, Tensor> restore(AutogradContext* context) {
    const variable_list saved = context->get_saved_variables();
    auto& data = context->saved_data;
    return {{data["plan"].toTensorVector(),
             saved[2].defined() ? OptionalTensor(saved[2]) : std::nullopt, saved[1],
             data["samples"].toSymInt(), data["method"].toStringRef(),
             data["budget"].toOptional<int64_t>()},
            saved[0]};
  }
};

Tensor covariance_times(AutogradContext* context, const Tensor& direction) {
  const auto [arguments, logits] = Arguments::restore(context);
  const Tensor padded =
      at::constant_pad_nd_symint(direction, {0, logits.sym_size(-1) - direction.sym_size(-1)});
  return arguments.call(covariance_keyed, logits, padded);
}

struct Marginals : torch::autograd::Function<Marginals> {
  static Tensor forward(AutogradContext* context, const Tensor& logits,
                        const Arguments& arguments) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    arguments.save(context, logits, arguments.num_samples.max(2));
    return arguments.call(marginals_keyed, logits);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {covariance_times(context, gradients[0]), {}};
  }
};

// Each sample stands in for the mean, which makes the gradient of a linear loss unbiased.
struct FloatSample : torch::autograd::Function<FloatSample> {
  static Tensor forward(AutogradContext* context, const Tensor& logits, const Arguments& arguments,
                        const SymInt& gradient_samples) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    arguments.save(context, logits, gradient_samples);
    return arguments.call(float_sample_keyed, logits, gradient_samples);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {covariance_times(context, gradients[0].sum(0, false, wide_type(gradients[0]))), {}, {}};
  }
};

struct LogPartition : torch::autograd::Function<LogPartition> {
  static variable_list forward(AutogradContext* context, const Tensor& logits,
                               const Arguments& arguments) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    arguments.save(context, logits, arguments.num_samples);
    const auto [value, error] = arguments.call(log_partition_keyed, logits);
    context->mark_non_differentiable({error});
    return {value, error};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto [arguments, logits] = Arguments::restore(context);
    const Tensor wide = logits.to(wide_type(logits));
    const Tensor mean = arguments.call(marginals_keyed, wide);
    return {(gradients[0].unsqueeze(-1) * mean).masked_fill(wide.abs() > kLargestLogit, 0), {}};
  }
};

struct Violations : torch::autograd::Function<Violations> {
  static Tensor forward(AutogradContext* context, const Tensor& x, const Arguments& arguments) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    context->save_for_backward({x});
    context->saved_data["plan"] = arguments.plan;
    return violations(arguments.plan, x);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {violations_backward(context->saved_data["plan"].toTensorVector(),
                                context->get_saved_variables()[0], gradients[0]),
            {}};
  }
};

// The same two rules for spanning trees. Autograd treats `graph` as a constant.
struct TreeArguments {
  Tensor edge_index;
  Node num_nodes;
  Node root;
};

template <bool kIsLogPartition>
struct TreeMoment : torch::autograd::Function<TreeMoment<kIsLogPartition>> {
  static Tensor forward(AutogradContext* context, const Tensor& logits,
                        const TreeArguments& graph) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    context->save_for_backward({graph.edge_index, logits});
    context->saved_data = {{"num_nodes", graph.num_nodes}, {"root", graph.root}};
    return (kIsLogPartition ? spanning_tree_log_partition : spanning_tree_marginals)(
        graph.edge_index, logits, graph.num_nodes, graph.root);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Node num_nodes = context->saved_data["num_nodes"].toOptional<int64_t>();
    const Node root = context->saved_data["root"].toOptional<int64_t>();
    return {kIsLogPartition
                ? gradients[0].unsqueeze(-1) *
                      spanning_tree_marginals(saved[0], saved[1], num_nodes, root)
                : spanning_tree_covariance(saved[0], saved[1], num_nodes, root, gradients[0]),
            {}};
  }

  static Tensor call(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root) {
    return TreeMoment::apply(logits, TreeArguments{edge_index, num_nodes, root});
  }
};

void without_gradient(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                      torch::jit::Stack* stack) {
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
}

Tensor marginals_autograd(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                          const Tensor& key, SymInt num_samples, std::string_view method,
                          Budget budget) {
  return Marginals::apply(logits, Arguments{plan.vec(), evidence, key, std::move(num_samples),
                                            std::string(method), budget});
}

Tensor float_sample_autograd(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                             const Tensor& key, SymInt num_samples, std::string_view method,
                             Budget budget, SymInt gradient_samples) {
  return FloatSample::apply(
      logits,
      Arguments{plan.vec(), evidence, key, std::move(num_samples), std::string(method), budget},
      gradient_samples);
}

TensorPair log_partition_autograd(TensorList plan, const Tensor& logits,
                                  const OptionalTensor& evidence, const Tensor& key,
                                  SymInt num_samples, std::string_view method, Budget budget) {
  const variable_list results = LogPartition::apply(
      logits,
      Arguments{plan.vec(), evidence, key, std::move(num_samples), std::string(method), budget});
  return {results[0], results[1]};
}

Tensor violations_autograd(TensorList plan, const Tensor& x) {
  return Violations::apply(x, Arguments{plan.vec()});
}

}  // namespace

TORCH_LIBRARY_IMPL(cmrf, Autograd, library) {
  library.impl("marginals_keyed", marginals_autograd);
  library.impl("float_sample_keyed", float_sample_autograd);
  library.impl("log_partition_keyed", log_partition_autograd);
  library.impl("violations", violations_autograd);
  library.impl("spanning_tree_log_partition", TreeMoment<true>::call);
  library.impl("spanning_tree_marginals", TreeMoment<false>::call);
  // Third derivatives of log Z, and second ones of the violation check, are an error and not 0.
  for (const char* name : {"covariance_keyed", "spanning_tree_covariance", "violations_backward"}) {
    library.impl(name, torch::autograd::autogradNotImplementedFallback());
  }
  // These give constants. A threshold counts as one.
  for (const char* name :
       {"sample_keyed", "coins_keyed", "variable_mask", "satisfied", "features", "data_mean",
        "file_log_weights", "spanning_trees_keyed", "checked_spanning_trees"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<without_gradient>());
  }
}

}  // namespace cmrf::ops
