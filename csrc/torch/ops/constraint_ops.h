// Operators that make plans and read them. They run on the host and are never traced.
#pragma once

#include "csrc/torch/ops/operators.h"

namespace cmrf::ops {

using PlanTensors = std::vector<Tensor>;

PlanTensors from_clauses(int64_t num_vars, const DimacsClauses& clauses, int64_t num_hidden);
PlanTensors from_dimacs(const std::string& path, bool weights, bool projection);
PlanTensors from_circuit(const std::string& path, std::optional<int64_t> num_vars);
PlanTensors from_dense(const Tensor& w, const Tensor& b, const OptionalTensor& v);
PlanTensors independent_sets(const Tensor& edge_index, int64_t num_nodes);
PlanTensors sink_free(const Tensor& edge_index, int64_t num_nodes);

PlanTensors project(TensorList plan, at::IntArrayRef variables);
PlanTensors with_potentials(TensorList plan, const OptionalTensor& pairs,
                            const DimacsClauses& soft_clauses);
PlanTensors with_circuit(TensorList plan, const std::string& path);

DimacsClauses clauses(TensorList plan);
// Bytes, since names may be in any encoding. Each name ends in a line feed.
Tensor names(TensorList plan);
std::tuple<Tensor, Tensor, Tensor> to_dense(TensorList plan);
bool is_extremal(TensorList plan);
std::string explain(TensorList plan);

// A double of shape []. Unlike the others, this one is traced, since a log weight includes it.
inline constexpr Operator<Tensor(TensorList)> file_log_multiplier{"cmrf::file_log_multiplier"};

}  // namespace cmrf::ops
