// The operators on spanning trees. All start with (edge_index, logits, num_nodes, root).
#pragma once

#include "csrc/torch/ops/operators.h"

namespace cmrf::ops {

using Node = std::optional<int64_t>;

template <class... More>
using TreeOperator = Operator<Tensor(const Tensor&, const Tensor&, Node, Node, More...)>;

inline constexpr TreeOperator<const Tensor&, SymInt, std::string_view, Budget> spanning_trees_keyed{
    "cmrf::spanning_trees_keyed"};
inline constexpr TreeOperator<> spanning_tree_log_partition{"cmrf::spanning_tree_log_partition"};
inline constexpr TreeOperator<> spanning_tree_marginals{"cmrf::spanning_tree_marginals"};
inline constexpr TreeOperator<const Tensor&> spanning_tree_covariance{
    "cmrf::spanning_tree_covariance"};
inline constexpr TreeOperator<const Tensor&> spanning_tree_log_prob{"cmrf::spanning_tree_log_prob"};
inline constexpr TreeOperator<const Tensor&> checked_spanning_trees{"cmrf::checked_spanning_trees"};

Tensor sample_spanning_trees(const Tensor& edge_index, const Tensor& logits, SymInt num_samples,
                             Seed seed, Node num_nodes, Node root, std::string_view method,
                             Budget budget);
Tensor spanning_tree_nll(const Tensor& edge_index, const Tensor& logits, const Tensor& data,
                         Node num_nodes, Node root);

}  // namespace cmrf::ops
