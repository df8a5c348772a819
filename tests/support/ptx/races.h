// Finds data races: two threads touch the same memory with no barrier between them, at least one of
// them writes, and at least one is not atomic. The order in which the interpreter happens to run
// the two does not matter, so a race is found even when it did no harm in this run.
//
// Only the barriers of a block and of a grid, and the end of a launch, count as ordering threads.
#pragma once

#include "tests/support/ptx/kernel.h"

namespace cmrf::ptx {

// A clock that ticks at each launch and each barrier. Time 0 is before every launch.
using Time = uint32_t;

struct Access {
  Time time = 0;
  uint32_t block = 0;
  uint32_t thread : 10 = 0;
  uint32_t is_atomic : 1 = 0;
  uint32_t instruction : 21 = 0;  // its index in the kernel
};

// An access that is being made, with the last times at which its thread was ordered after others.
struct CurrentAccess : Access {
  const Kernel* kernel;
  Time block_barrier;
  Time grid_barrier;  // or the start of the launch

  bool is_concurrent_with(const Access& other) const {
    return other.block == block ? other.thread != thread && other.time >= block_barrier
                                : other.time >= grid_barrier;
  }
};

// Stands for any number of accesses of one kind, which do not race with each other. If one of them
// is concurrent with a later access, then so is one of the two that are kept.
class Witnesses {
 public:
  void add(const CurrentAccess& access) {
    // A thread's own access must not hide that of another. One in another block is the better one
    // to keep, since fewer barriers order it.
    if (access.is_concurrent_with(last_) &&
        (other_.block == access.block || !access.is_concurrent_with(other_))) {
      other_ = last_;
    }
    last_ = access;
  }

  const Access* concurrent_with(const CurrentAccess& access) const {
    return access.is_concurrent_with(last_)    ? &last_
           : access.is_concurrent_with(other_) ? &other_
                                               : nullptr;
  }

 private:
  Access last_;
  Access other_;
};

// Atomic loads and stores count as atomic updates.
enum class AccessKind : uint8_t { kRead, kWrite, kAtomic };

// The accesses to one piece of memory that a later one could race with.
class AccessHistory {
 public:
  // Records the access, or returns an earlier one that races with it.
  const Access* add(const CurrentAccess& access, AccessKind kind) {
    const Access* other = access.is_concurrent_with(write_) ? &write_ : nullptr;
    if (other == nullptr && kind != AccessKind::kRead) {
      other = reads_.concurrent_with(access);
    }
    if (other == nullptr && kind != AccessKind::kAtomic) {
      other = atomics_.concurrent_with(access);
    }
    if (other != nullptr) {
      return other;
    }
    if (kind == AccessKind::kWrite) {
      write_ = access;
    } else {
      (kind == AccessKind::kRead ? reads_ : atomics_).add(access);
    }
    return nullptr;
  }

 private:
  Access write_;
  Witnesses reads_;
  Witnesses atomics_;
};

}  // namespace cmrf::ptx
