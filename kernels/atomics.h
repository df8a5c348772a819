// Relaxed atomic updates for either device. All of them commute, so results stay deterministic.
#pragma once

#include "kernels/word.h"

namespace cmrf::kernels {

CMRF_INLINE void atomic_or(Lanes& target, Lanes lanes) {
#ifdef __CUDA_ARCH__
  atomicOr(&target, lanes);
#else
  __atomic_fetch_or(&target, lanes, __ATOMIC_RELAXED);
#endif
}

CMRF_INLINE void atomic_add(int64_t& target, int64_t amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&target), amount);
#else
  __atomic_fetch_add(&target, amount, __ATOMIC_RELAXED);
#endif
}

}  // namespace cmrf::kernels
