// Tensors of bools on their way through the packed form.
#pragma once

#include "csrc/engine/packed.h"
#include "csrc/torch/ops/aten.h"
#include "csrc/torch/ops/device.h"

namespace cmrf::ops {

// Every leading index of `tensor` as one sample of a single row.
inline kernels::Batch as_samples(const Tensor& tensor) {
  return {1, c10::multiply_integers(tensor.sizes().begin(), tensor.sizes().end() - 1)};
}

// From [..., columns] bools to [..., width] bools, through map(backend, bits) on the packed form.
template <class Map>
Tensor map_packed(const Tensor& bools, int width, Map map) {
  const Tensor result = at::empty_symint(with_last_size(bools, width), bools.options());
  const auto backend = make_backend(bools.device());
  for_each_packed(*backend, bytes_of(bools), as_samples(bools), static_cast<int>(bools.size(-1)),
                  width, [&](const Bits& bits) {
                    const OwnedBits mapped = map(*backend, bits);
                    backend->run(kernels::Unpack{mapped.bits, width, bytes_of(result)});
                  });
  return result;
}

inline Tensor violated_clauses(const kernels::ClauseView& clauses, const Tensor& bools) {
  return map_packed(bools, clauses.count, [&](Backend& backend, const Bits& x) {
    return check_clauses(backend, clauses, x);
  });
}

}  // namespace cmrf::ops
