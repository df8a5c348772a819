// Packed samples on their way through an operator.
#pragma once

#include "csrc/ops/aten.h"
#include "csrc/ops/device.h"
#include "csrc/plan/model.h"
#include "kernels/chunking.h"

namespace cmrf::ops {

using kernels::Backend;
using kernels::Bits;
using kernels::Chunk;

// Bits that own their memory.
struct OwnedBits {
  OwnedBits(Backend& backend, const Chunk& chunk, int stride)
      : memory(backend.allocate<kernels::Lanes>(int64_t{chunk.slots()} * stride)),
        bits{chunk, stride, memory.get()} {}

  void clear(Backend& backend) const {
    backend.zero(bits.data, sizeof(kernels::Lanes) * bits.chunk.slots() * bits.stride);
  }

  std::shared_ptr<kernels::Lanes> memory;
  Bits bits;
};

inline OwnedBits check_clauses(Backend& backend, const kernels::ClauseView& clauses,
                               const Bits& x) {
  OwnedBits violated(backend, x.chunk, clauses.count);
  backend.run(kernels::CheckClauses{clauses, x, violated.bits});
  return violated;
}

// Calls use(bits) for each chunk of contiguous [samples, rows, columns] bools. `widest` is the
// largest stride of the bits that it derives.
template <class Use>
void for_each_packed(Backend& backend, const Tensor& bools, const kernels::Batch& batch, int widest,
                     Use use) {
  const auto columns = static_cast<int>(bools.size(-1));
  kernels::Chunking(backend.capacity(), batch, std::max(columns, widest))
      .for_each([&](const Chunk& chunk) {
        const OwnedBits packed(backend, chunk, columns);
        backend.run(kernels::Pack{bytes_of(bools), columns, packed.bits});
        use(packed.bits);
        backend.poll();
      });
}

// Every leading index of `tensor` as one sample of a single row.
inline kernels::Batch as_samples(const Tensor& tensor) {
  return {1, c10::multiply_integers(tensor.sizes().begin(), tensor.sizes().end() - 1)};
}

// From [..., columns] bools to [..., width] bools, through map(backend, bits) on the packed form.
template <class Map>
Tensor map_packed(const Tensor& bools, int width, Map map) {
  const Tensor result = at::empty_symint(with_last_size(bools, width), bools.options());
  const auto backend = make_backend(bools.device());
  for_each_packed(*backend, bools, as_samples(bools), width, [&](const Bits& bits) {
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

// The features of packed samples: the variables, and then the violations of the soft clauses.
class FeatureBits {
 public:
  FeatureBits(Backend& backend, const DeviceModel& model, const Bits& x)
      : backend_(backend),
        x_(x),
        num_vars_(model.formula().num_vars),
        soft_(check_clauses(backend, model.soft_clauses(), x)) {}

  // Calls use(bits, width, first feature) for both blocks.
  template <class Use>
  void for_each_block(Use use) const {
    use(x_, num_vars_, 0);
    if (soft_.bits.stride > 0) {
      use(soft_.bits, soft_.bits.stride, num_vars_);
    }
  }

  // Adds to int64 counts of shape [rows, features].
  void count_into(const Tensor& counts) const {
    for_each_block([&](const Bits& bits, int width, int first) {
      backend_.run(
          kernels::CountBits{bits, width, counts.data_ptr<int64_t>() + first, counts.size(1)});
    });
  }

 private:
  Backend& backend_;
  Bits x_;
  int num_vars_;
  OwnedBits soft_;
};

}  // namespace cmrf::ops
