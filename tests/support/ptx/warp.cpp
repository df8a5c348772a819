#include "tests/support/ptx/warp.h"

#include <algorithm>
#include <climits>

#include "tests/support/ptx/fault.h"

namespace cmrf::ptx {

Warp::Warp(Block& block, uint32_t first_thread, std::span<Register> registers)
    : block_(block),
      kernel_(block.grid.kernel),
      first_thread_(first_thread),
      registers_(registers.data()),
      local_(kWarpSize * kernel_.local_bytes),
      threads_(kWholeWarp >> (kWarpSize - std::min<uint32_t>(
                                              block.grid.block_threads - first_thread, kWarpSize))),
      ready_(threads_) {
  const Grid& grid = block.grid;
  for (uint32_t thread = 0; thread < kWarpSize; ++thread) {
    const ThreadMask from_here = kWholeWarp << thread;
    // clang-format off
    const std::array<uint64_t, kSpecialRegisters.size()> values{
        first_thread + thread, 0, 0,    grid.block_threads, 1, 1,
        block.index, 0, 0,              grid.blocks, 1, 1,
        thread, from_here, ~from_here,  grid.workspace >> 32U, grid.workspace};
    // clang-format on
    for (size_t special = 0; special < values.size(); ++special) {
      registers_[special][thread] = values[special];
    }
  }
}

ThreadMask Warp::threads_where(Operand predicate) const {
  const Register& values = (*this)[predicate];
  ThreadMask threads = 0;
  for (int thread = 0; thread < kWarpSize; ++thread) {
    threads |= static_cast<ThreadMask>(values[thread] & 1U) << thread;
  }
  return threads;
}

// The threads that are furthest behind go first. Those that a branch has separated then tend to
// meet again where its two sides join.
bool Warp::run() {
  ready_ |= std::exchange(yielded_, 0);
  const bool any_ran = ready_ != 0;
  while (ready_ != 0) {
    int start = INT_MAX;
    int others_start = INT_MAX;
    ThreadMask together = 0;
    for_each_thread(ready_, [&](int thread) { start = std::min(start, next_[thread]); });
    for_each_thread(ready_, [&](int thread) {
      if (next_[thread] == start) {
        together |= 1U << thread;
      } else {
        others_start = std::min(others_start, next_[thread]);
      }
    });
    run_together(together, start, others_start);
  }
  return any_ran;
}

// Returns when the threads part, stop being ready, or catch up with others.
void Warp::run_together(ThreadMask threads, int start, int others_start) {
  int next = start;
  while (next < others_start) {
    const Instruction& instruction = kernel_.code[next++];
    ThreadMask active = threads;
    if (instruction.is_guarded) {
      const ThreadMask holds = threads_where(instruction.guard);
      active &= instruction.guard_is_negated ? ~holds : holds;
    }
    if (active == 0) {
      continue;
    }
    if (instruction.flow == Flow::kNext) {
      instruction.execute(*this, instruction, active);
      continue;
    }
    if (instruction.flow == Flow::kBranch && active == threads) {
      next = instruction.target;
      continue;
    }
    move(threads, next);
    if (instruction.flow == Flow::kBranch) {
      return move(active, instruction.target);
    }
    ready_ &= ~active;
    if (instruction.flow == Flow::kYield) {
      instruction.execute(*this, instruction, active);
      yielded_ |= active;
    } else if (instruction.flow == Flow::kExit) {
      exited_ |= active;
    } else if (instruction.flow == Flow::kCollective) {
      arrive_at_collective(instruction, active, next);
    } else {
      at_barrier_ |= active;
    }
    return;
  }
  move(threads, next);
}

void Warp::move(ThreadMask threads, int next) {
  for_each_thread(threads, [&](int thread) { next_[thread] = next; });
}

// If a member never arrives, the others wait for ever, and the launch reports a deadlock.
void Warp::arrive_at_collective(const Instruction& instruction, ThreadMask threads, int next) {
  at_collective_ |= threads;
  ThreadMask here = 0;
  for_each_thread(at_collective_,
                  [&](int thread) { here |= next_[thread] == next ? 1U << thread : 0; });
  const Register& member_masks = (*this)[instruction.operands[instruction.num_operands - 1]];
  for_each_thread(threads, [&](int thread) {
    auto members = static_cast<ThreadMask>(member_masks[thread]);
    const ThreadMask absent = members & (exited_ | ~threads_);
    if (absent != 0 && !kernel_.is_from_cub) {
      fault("a warp operation names a thread that does not run, at ", instruction.place(), ", in ",
            kernel_.name);
    }
    members &= ~absent;
    if ((members & ~(here & at_collective_)) == 0) {
      instruction.execute(*this, instruction, members);
      at_collective_ &= ~members;
      ready_ |= members;
    }
  });
}

}  // namespace cmrf::ptx
