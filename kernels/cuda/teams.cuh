// The two teams of a GPU: a block, and a whole cooperative grid. tile.h says what a team provides.
#pragma once

#include <cooperative_groups.h>

#include "kernels/cuda/geometry.h"

namespace cmrf::kernels {

struct BlockScope {
  static __device__ int rank() { return static_cast<int>(threadIdx.x); }
  static __device__ int size() { return static_cast<int>(blockDim.x); }
  static __device__ void barrier() { __syncthreads(); }
};

struct GridScope {
  static __device__ int rank() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
  static __device__ int size() { return static_cast<int>(gridDim.x * blockDim.x); }
  static __device__ void barrier() { cooperative_groups::this_grid().sync(); }
};

inline constexpr int kVoteWords = 3;

// One instruction does this from sm_80 on, but shuffles let every GPU run the same code.
__device__ __forceinline__ Lanes or_of_warp(Lanes lanes) {
  CMRF_UNROLL
  for (int distance = 1; distance < kWarp; distance *= 2) {
    lanes |= __shfl_xor_sync(kAllLanes, lanes, distance);
  }
  return lanes;
}

// Every thread of the scope must make the same calls of each() and any_of(). Blocks are whole
// warps.
template <class Scope>
class GpuTeam {
 public:
  // `votes` is kVoteWords of memory that the whole scope sees.
  __device__ explicit GpuTeam(Lanes* votes) : votes_(votes) {
    each(0, kVoteWords, [&](int index) { votes_[index] = 0; });
  }

  __device__ int size() const { return Scope::size(); }

  template <class Phase>
  __device__ __forceinline__ void each(int begin, int end, Phase phase) {
    for (int index = begin + Scope::rank(); index < end; index += Scope::size()) {
      phase(index);
    }
    Scope::barrier();
  }

  // Three words in rotation need one barrier a vote. The next word is cleared while slow threads
  // may still read the last one, and was itself last read before the previous vote's barrier.
  template <class Phase>
  __device__ __forceinline__ Lanes any_of(int begin, int end, Phase phase) {
    Lanes mine = 0;
    for (int index = begin + Scope::rank(); index < end; index += Scope::size()) {
      mine |= phase(index);
    }
    Lanes& vote = votes_[turn_];
    turn_ = (turn_ + 1) % kVoteWords;
    const Lanes warp = or_of_warp(mine);
    if (threadIdx.x % kWarp == 0 && warp != 0) {
      atomicOr(&vote, warp);
    }
    if (Scope::rank() == 0) {
      votes_[turn_] = 0;
    }
    Scope::barrier();
    return vote;
  }

  template <class Phase, class Use>
  __device__ __forceinline__ Lanes where(int begin, int end, Phase phase, Use use) {
    return any_of(begin, end, [&](int index) {
      const Lanes word = phase(index);
      if (word != 0) {
        use(index, word);
      }
      return word;
    });
  }

  __device__ void merge(Lanes& target, Lanes lanes) const { atomicOr(&target, lanes); }

 private:
  Lanes* votes_;
  int turn_ = 0;
};

}  // namespace cmrf::kernels
