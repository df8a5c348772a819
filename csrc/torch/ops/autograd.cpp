// Gradients. The derivative of log Z is the mean of the features, and that of the mean is their
// covariance. Both are functions of the forward call's arguments, which is all that is saved.
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/csrc/autograd/custom_function.h>

#include "csrc/torch/ops/tree_operators.h"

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
  void save(AutogradContext* context, const Tensor& logits, const SymInt& backward_samples,
            const Tensor& more = {}) const {
    context->save_for_backward({logits, key, evidence.value_or(Tensor()), more});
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

// The forward pass of an operator whose gradient is a covariance, which takes two samples or more.
template <const Keyed<Tensor>& kOperator>
struct BeforeCovariance {
  static Tensor forward(AutogradContext* context, const Tensor& logits,
                        const Arguments& arguments) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    arguments.save(context, logits, arguments.num_samples.max(2));
    return arguments.call(kOperator, logits);
  }
};

struct Marginals : torch::autograd::Function<Marginals>, BeforeCovariance<marginals_keyed> {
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
    return {(gradients[0].unsqueeze(-1) * mean).masked_fill(wide.isinf(), 0), {}};
  }
};

// The gradient of logits . values - log Z, for rows of logits that broadcast against the values'. A
// variable that an infinite logit pins adds nothing to either term.
Tensor likelihood_gradient(const Tensor& gradient, const Tensor& logits, const Tensor& values,
                           const Tensor& mean) {
  const Tensor each = gradient.unsqueeze(-1);
  const Tensor observed = (each * values).sum_to_size_symint(logits.sym_sizes());
  const Tensor total = each.sum_to_size_symint(with_last_size(logits, 1));
  return (observed - total * mean).masked_fill(logits.isinf(), 0);
}

struct LogProb : torch::autograd::Function<LogProb> {
  static Tensor forward(AutogradContext* context, const Tensor& logits, const Arguments& arguments,
                        const Tensor& values) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    arguments.save(context, logits, arguments.num_samples, values);
    return arguments.call(log_prob_keyed, logits, values);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto [arguments, logits] = Arguments::restore(context);
    return {likelihood_gradient(gradients[0], logits, context->get_saved_variables().back(),
                                arguments.call(marginals_keyed, logits)),
            {},
            {}};
  }
};

// The model's means are held constant, so the forward pass has the whole gradient.
struct Contrast : torch::autograd::Function<Contrast> {
  static variable_list forward(AutogradContext* context, const Tensor& logits,
                               const Arguments& arguments, const Tensor& data) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    const auto [losses, gradient] = arguments.call(contrast_keyed, logits, data);
    context->mark_non_differentiable({gradient});
    context->save_for_backward({gradient});
    return {losses, gradient};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {gradients[0].unsqueeze(-1) * context->get_saved_variables()[0], {}, {}};
  }
};

struct Entropy : torch::autograd::Function<Entropy>, BeforeCovariance<entropy_keyed> {
  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto [arguments, logits] = Arguments::restore(context);
    return {gradients[0].unsqueeze(-1) * arguments.call(entropy_gradient_keyed, logits), {}};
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

// The same rules for spanning trees. Autograd treats `graph` as a constant.
struct TreeArguments {
  Tensor edge_index;
  Node num_nodes;
  Node root;

  template <class Op, class... More>
  Tensor call(const Op& op, const Tensor& logits, const More&... more) const {
    return op(edge_index, logits, num_nodes, root, more...);
  }

  void save(AutogradContext* context, const Tensor& logits, const Tensor& more = {}) const {
    context->save_for_backward({edge_index, logits, more});
    context->saved_data = {{"num_nodes", num_nodes}, {"root", root}};
  }

  static std::pair<TreeArguments, Tensor> restore(AutogradContext* context) {
    const variable_list saved = context->get_saved_variables();
    auto& data = context->saved_data;
    return {{saved[0], data["num_nodes"].toOptional<int64_t>(), data["root"].toOptional<int64_t>()},
            saved[1]};
  }
};

template <bool kIsLogPartition>
struct TreeMoment : torch::autograd::Function<TreeMoment<kIsLogPartition>> {
  static Tensor forward(AutogradContext* context, const Tensor& logits,
                        const TreeArguments& graph) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    graph.save(context, logits);
    return graph.call(kIsLogPartition ? spanning_tree_log_partition : spanning_tree_marginals,
                      logits);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto [graph, logits] = TreeArguments::restore(context);
    return {kIsLogPartition
                ? gradients[0].unsqueeze(-1) * graph.call(spanning_tree_marginals, logits)
                : graph.call(spanning_tree_covariance, logits, gradients[0]),
            {}};
  }

  static Tensor call(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root) {
    return TreeMoment::apply(logits, TreeArguments{edge_index, num_nodes, root});
  }
};

struct TreeLogProb : torch::autograd::Function<TreeLogProb> {
  static Tensor forward(AutogradContext* context, const Tensor& logits, const TreeArguments& graph,
                        const Tensor& trees) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    graph.save(context, logits, trees);
    return graph.call(spanning_tree_log_prob, logits, trees);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto [graph, logits] = TreeArguments::restore(context);
    return {likelihood_gradient(gradients[0], logits, context->get_saved_variables().back(),
                                graph.call(spanning_tree_marginals, logits)),
            {},
            {}};
  }

  static Tensor call(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root,
                     const Tensor& trees) {
    return apply(logits, TreeArguments{edge_index, num_nodes, root}, trees);
  }
};

void without_gradient(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                      torch::jit::Stack* stack) {
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
}

// The autograd kernel of a keyed operator, from its rule.
template <class Rule, class Result, class... More>
struct KeyedAutograd {
  static Result call(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                     const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                     More... more) {
    auto results = Rule::apply(
        logits,
        Arguments{plan.vec(), evidence, key, std::move(num_samples), std::string(method), budget},
        more...);
    if constexpr (std::is_same_v<Result, TensorPair>) {
      return {results[0], results[1]};
    } else {
      return results;
    }
  }
};

Tensor violations_autograd(TensorList plan, const Tensor& x) {
  return Violations::apply(x, Arguments{plan.vec()});
}

}  // namespace

TORCH_LIBRARY_IMPL(cmrf, Autograd, library) {
  library.impl("marginals_keyed", KeyedAutograd<Marginals, Tensor>::call);
  library.impl("float_sample_keyed", KeyedAutograd<FloatSample, Tensor, SymInt>::call);
  library.impl("log_partition_keyed", KeyedAutograd<LogPartition, TensorPair>::call);
  library.impl("log_prob_keyed", KeyedAutograd<LogProb, Tensor, const Tensor&>::call);
  library.impl("contrast_keyed", KeyedAutograd<Contrast, TensorPair, const Tensor&>::call);
  library.impl("entropy_keyed", KeyedAutograd<Entropy, Tensor>::call);
  library.impl("spanning_tree_log_prob", TreeLogProb::call);
  library.impl("violations", violations_autograd);
  library.impl("spanning_tree_log_partition", TreeMoment<true>::call);
  library.impl("spanning_tree_marginals", TreeMoment<false>::call);
  // Third derivatives of log Z, and second ones of the violation check, are an error and not 0.
  for (const char* name : {"covariance_keyed", "entropy_gradient_keyed", "spanning_tree_covariance",
                           "violations_backward"}) {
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
