#pragma once

#include "csrc/base/text.h"
#include "csrc/model/graphs.h"
#include "csrc/torch/ops/aten.h"

namespace cmrf::ops {

inline void check_edge_index(const Tensor& edge_index, const char* name) {
  if (edge_index.dim() != 2 || edge_index.sym_size(0) != 2 ||
      !at::isIntegralType(edge_index.scalar_type(), false)) {
    reject(name, " must hold integers in shape [2, E], got ", edge_index.scalar_type(),
           " of shape ", edge_index.sym_sizes());
  }
}

// Calls use(edges) while their memory is alive.
template <class Use>
auto with_edges(const Tensor& edge_index, const char* name, Use use) {
  check_edge_index(edge_index, name);
  const Tensor host = edge_index.to(at::kCPU, at::kLong).contiguous();
  const std::span ends(host.const_data_ptr<int64_t>(), static_cast<size_t>(host.numel()));
  return use(Edges{ends.first(host.size(1)), ends.last(host.size(1))});
}

}  // namespace cmrf::ops
