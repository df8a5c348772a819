// Packed assignments, and what is derived from them.
#pragma once

#include "csrc/engine/inputs.h"
#include "csrc/methods/run/chunking.h"

namespace cmrf {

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
void for_each_packed(Backend& backend, const uint8_t* bools, const kernels::Batch& batch,
                     int columns, int widest, Use use) {
  methods::Chunking(backend.capacity(), batch, std::max(columns, widest))
      .for_each([&](const Chunk& chunk) {
        const OwnedBits packed(backend, chunk, columns);
        backend.run(kernels::Pack{bools, columns, packed.bits});
        use(packed.bits);
        backend.poll();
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

  // Adds to counts of shape [rows, features].
  void count_into(int64_t* counts) const {
    for_each_block([&](const Bits& bits, int width, int first) {
      backend_.run(kernels::CountBits{bits, width, counts + first, num_vars_ + soft_.bits.stride});
    });
  }

 private:
  Backend& backend_;
  Bits x_;
  int num_vars_;
  OwnedBits soft_;
};

}  // namespace cmrf
