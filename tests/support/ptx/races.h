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

  bool races_with(const Access& other) const {
    return is_concurrent_with(other) && (is_atomic == 0 || other.is_atomic == 0);
  }
};

// The accesses to one piece of memory that a later one could race with. Both functions record an
// access, or return an earlier one that races with it.
class AccessHistory {
 public:
  const Access* read(const CurrentAccess& access) {
    if (access.races_with(write_)) {
      return &write_;
    }
    // A thread that reads and then writes must not hide that another has read too. A reader in
    // another block is the better one to keep, since fewer barriers order it.
    if (access.is_concurrent_with(last_read_) &&
        (other_read_.block == access.block || !access.is_concurrent_with(other_read_))) {
      other_read_ = last_read_;
    }
    last_read_ = access;
    return nullptr;
  }

  const Access* write(const CurrentAccess& access) {
    for (const Access* earlier : {&write_, &last_read_, &other_read_}) {
      if (access.races_with(*earlier)) {
        return earlier;
      }
    }
    write_ = access;
    return nullptr;
  }

 private:
  Access write_;
  Access last_read_;
  Access other_read_;
};

}  // namespace cmrf::ptx
