#include "csrc/methods/trees/tree_graph.h"
#include "csrc/methods/trees/tree_masks.h"
#include "csrc/torch/ops/call.h"
#include "csrc/torch/ops/checks.h"
#include "csrc/torch/ops/device.h"
#include "csrc/torch/ops/edges.h"
#include "csrc/torch/ops/tensor_cache.h"
#include "csrc/torch/ops/tree_operators.h"

namespace cmrf::ops {
namespace {

using methods::TreeMethod;

// In steps for each node. A grid takes about 10, and a complete graph 2.
constexpr int kDefaultBudget = 128;

void check_shapes(const Tensor& edge_index, const Tensor& logits) {
  check_edge_index(edge_index, "edge_index");
  require(logits.is_floating_point(), "logits must be floating point, got ", logits.scalar_type());
  check_last_size(logits, "logits", edge_index.sym_size(1), "edge");
}

// A data set may have millions of graphs, and they can all be slices of one tensor.
constexpr size_t kCachedGraphs = 32;

// The cache holds only a place for the graph, so that preparing a large one stops no other thread.
using GraphSlot = std::shared_ptr<Lazy<OnDevice<TreeGraph>>>;

std::shared_ptr<const TreeGraph> graph_of(const Tensor& edge_index, const Tensor& logits,
                                          Node num_nodes, Node root) {
  check_shapes(edge_index, logits);
  const c10::Device device = logits.device();
  const Tensor ends = edge_index.to(at::kCPU, at::kLong).contiguous();
  const Tensor options = at::tensor(at::IntArrayRef{
      int64_t{num_nodes.has_value()}, num_nodes.value_or(0), int64_t{root.has_value()},
      root.value_or(0), int64_t{device.is_cuda()}, int64_t{device.index()}});
  const GraphSlot slot = TensorCache<GraphSlot, kCachedGraphs>::instance().with_value(
      {ends, options}, std::hash<std::string_view>{}(raw_bytes(ends)), edge_index,
      [](GraphSlot& cached) {
        return cached ? cached : cached = std::make_shared<Lazy<OnDevice<TreeGraph>>>();
      });
  const auto prepare = [&](const Edges& edges) {
    return OnDevice<TreeGraph>(device, edges, num_nodes, root);
  };
  return slot->get([&] { return with_edges(ends, "edge_index", prepare); }).for_current_stream();
}

// The checked arguments of one call, as the kernels want them.
struct TreeCall {
  TreeCall(const Tensor& edge_index, const Tensor& given, Node num_nodes, Node root)
      : guard(given.device()),
        backend(make_backend(given.device())),
        graph(graph_of(edge_index, given, num_nodes, root)),
        logits(given.detach().to(wide_type(given)).contiguous()),
        range(checked_range(logits)),
        problem(graph->problem({logits.const_data_ptr(), logits.scalar_type() == at::kDouble},
                               c10::multiply_integers(row_shape()))) {
    require(problem.rows <= methods::kMaxRows, problem.rows,
            " rows of logits are past the limit of ", methods::kMaxRows);
    if (range.has_infinities) {
      reject_entries(logits, logits.isposinf(), "logits",
                     "but no edge can be forced; contract it instead");
      const Tensor has_edge = logits.isfinite().cpu();
      for (int64_t row = 0; row < problem.rows; ++row) {
        graph->require_connected(bytes_of(has_edge) + row * graph->num_edges(),
                                 " of finite logits" + in_row(row_shape(), row));
      }
    }
    if (range.has_masks) {
      replace_masks();
    }
  }

  void replace_masks() {
    const kernels::GraphView on_host = graph->view(Uploader());
    const Tensor given = logits.to(at::kCPU, at::kDouble);
    const Tensor moderate = given.new_empty({problem.rows, on_host.num_arcs});
    for (int64_t row = 0; row < problem.rows; ++row) {
      common_weight.push_back(remove_masks(on_host,
                                           given.const_data_ptr<double>() + row * on_host.num_edges,
                                           moderate.data_ptr<double>() + row * on_host.num_arcs));
    }
    arc_logits = moderate.to(logits.device());
    problem.logits = {arc_logits.const_data_ptr(), true};
    problem.graph.has_logit_for_each_arc = true;
  }

  LogWeights log_partition() const {
    const Tensor rest = logits.new_empty({problem.rows}, at::kDouble);
    methods::tree_log_partition(*backend, problem, rest.data_ptr<double>());
    return {rest, common_weight};
  }

  at::IntArrayRef row_shape() const { return logits.sizes().slice(0, logits.dim() - 1); }

  c10::DeviceGuard guard;
  std::unique_ptr<kernels::Backend> backend;
  std::shared_ptr<const TreeGraph> graph;
  Tensor logits;
  LogitRange range;
  methods::TreeProblem problem;
  // Under masks: the logits that the kernels read, and the log weight that each row has lost.
  Tensor arc_logits;
  std::vector<ExactSum> common_weight;
};

TreeMethod parse_method(std::string_view method) {
  require(method == "auto" || method == "wilson" || method == "elimination", "unknown method \"",
          method, "\"; those for trees are auto, wilson and elimination");
  return method == "auto"     ? TreeMethod::kWilsonFirst
         : method == "wilson" ? TreeMethod::kWilson
                              : TreeMethod::kElimination;
}

Tensor sample_meta(const Tensor& edge_index, const Tensor& logits, Node /*num_nodes*/,
                   Node /*root*/, const Tensor& /*key*/, SymInt num_samples,
                   std::string_view /*method*/, Budget /*budget*/) {
  check_shapes(edge_index, logits);
  return empty_bools(std::move(num_samples), logits.sym_sizes(), logits);
}

Tensor sample(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root,
              const Tensor& key, SymInt num_samples, std::string_view method, Budget budget) {
  const TreeCall call(edge_index, logits, num_nodes, root);
  const int64_t samples = checked_samples(num_samples, 0);
  const int steps = checked_budget(budget.value_or(kDefaultBudget), methods::kMaxTreeBudget);
  const Tensor trees = empty_bools(samples, logits.sym_sizes(), logits).zero_();
  try {
    methods::sample_trees(*call.backend, call.problem, samples, parse_method(method), steps,
                          checked_key(key), bytes_of(trees));
  } catch (const methods::RowFailure& failure) {
    throw BudgetError(concat("cmrf: wilson did not finish in ", steps, " steps a node",
                             in_row(call.row_shape(), failure.row), ". Try method=\"auto\""));
  }
  return trees;
}

Tensor log_partition_meta(const Tensor& edge_index, const Tensor& logits, Node /*num_nodes*/,
                          Node /*root*/) {
  check_shapes(edge_index, logits);
  return at::empty_symint(logits.sym_sizes().slice(0, logits.dim() - 1),
                          logits.options().dtype(wide_type(logits)));
}

Tensor log_partition(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root) {
  const TreeCall call(edge_index, logits, num_nodes, root);
  return call.log_partition().rounded().to(wide_type(logits)).view(call.row_shape());
}

Tensor log_prob_meta(const Tensor& edge_index, const Tensor& logits, Node /*num_nodes*/,
                     Node /*root*/, const Tensor& trees) {
  check_shapes(edge_index, logits);
  return empty_log_prob(logits, trees);
}

// Of sets of edges that are known to be trees.
Tensor log_prob(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root,
                const Tensor& trees) {
  const TreeCall call(edge_index, logits, num_nodes, root);
  check_last_size(trees, "data", edge_index.sym_size(1), "edge");
  check_same_device(trees, "data", logits);
  const Tensor edges = to_bools(trees, "data");
  const Tensor result =
      SplitLogits(call.logits.view({call.problem.rows, logits.size(-1)}), call.range)
          .log_prob(call.row_shape(), edges, call.log_partition());
  return call.range.has_infinities
             ? result.masked_fill_((edges & call.logits.isinf()).any(-1), -kernels::kInfinity)
             : result;
}

Tensor marginals_meta(const Tensor& edge_index, const Tensor& logits, Node /*num_nodes*/,
                      Node /*root*/) {
  check_shapes(edge_index, logits);
  return at::empty_symint(logits.sym_sizes(), logits.options());
}

Tensor moments(const TreeCall& call, const Tensor& direction, at::ScalarType type) {
  const Tensor result = call.logits.new_empty(call.logits.sizes(), at::kDouble);
  methods::tree_marginals(*call.backend, call.problem, pointer_or_null<const double>(direction),
                          result.data_ptr<double>());
  return result.to(type);
}

Tensor marginals(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root) {
  return moments(TreeCall(edge_index, logits, num_nodes, root), {}, logits.scalar_type());
}

Tensor covariance_meta(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root,
                       const Tensor& /*direction*/) {
  return marginals_meta(edge_index, logits, num_nodes, root);
}

Tensor covariance(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root,
                  const Tensor& direction) {
  return moments(TreeCall(edge_index, logits, num_nodes, root),
                 checked_direction(direction, logits), logits.scalar_type());
}

Tensor checked_meta(const Tensor& edge_index, const Tensor& /*logits*/, Node /*num_nodes*/,
                    Node /*root*/, const Tensor& data) {
  check_last_size(data, "data", edge_index.sym_size(1), "edge");
  return at::empty_symint(data.sym_sizes(), data.options().dtype(at::kBool));
}

Tensor checked(const Tensor& edge_index, const Tensor& logits, Node num_nodes, Node root,
               const Tensor& data) {
  const auto graph = graph_of(edge_index, logits, num_nodes, root);
  const Tensor trees =
      checked_meta(edge_index, logits, num_nodes, root, data).copy_(to_bools(data, "data"));
  const Tensor host = trees.cpu();
  const at::IntArrayRef rows = data.sizes().slice(0, data.dim() - 1);
  for (int64_t row = 0, end = c10::multiply_integers(rows); row < end; ++row) {
    if (!graph->is_tree(bytes_of(host) + row * graph->num_edges())) {
      reject("data", in_row(rows, row), " is not a spanning tree");
    }
  }
  return trees;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "spanning_trees_keyed", sample, sample_meta);
  register_kernels(library, "spanning_tree_log_partition", log_partition, log_partition_meta);
  register_kernels(library, "spanning_tree_log_prob", log_prob, log_prob_meta);
  register_kernels(library, "spanning_tree_marginals", marginals, marginals_meta);
  register_kernels(library, "spanning_tree_covariance", covariance, covariance_meta);
  register_kernels(library, "checked_spanning_trees", checked, checked_meta);
}

}  // namespace cmrf::ops
