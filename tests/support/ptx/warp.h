#pragma once

#include <span>
#include <utility>

#include "tests/support/ptx/region.h"

namespace cmrf::ptx {

// What all threads of a launch share.
struct Grid {
  const Kernel& kernel;
  std::vector<uint8_t> parameters;
  uint32_t blocks;
  uint32_t block_threads;
  Time& clock;
  Time start = ++clock;
  Time last_barrier = start;  // of the whole grid

  // A cooperative launch has this memory for the counter behind its barriers, and counts the blocks
  // that have added to it.
  uint64_t workspace = 0;
  uint64_t arrivals = 0;
};

// What all threads of a block share.
struct Block {
  Grid& grid;
  uint32_t index;
  Region shared;
  Time last_barrier = grid.last_barrier;
};

// Up to 32 threads. Each has its own place in the code, and those at the same place execute an
// instruction together, which spreads the cost of interpreting it.
class Warp {
 public:
  // `registers` has room for those of the kernel.
  Warp(Block& block, uint32_t first_thread, std::span<Register> registers);

  // Runs until every thread has left, waits or yields. Returns whether any thread ran.
  bool run();

  ThreadMask threads() const { return threads_; }
  ThreadMask exited() const { return exited_; }
  ThreadMask at_barrier() const { return at_barrier_; }
  const Instruction& last_instruction(int thread) const { return kernel_.code[next_[thread] - 1]; }
  void pass_barrier() { ready_ |= std::exchange(at_barrier_, 0); }

  // The rest is for the instructions.
  const Register& operator[](Operand operand) const {
    return operand >= 0 ? registers_[operand] : kernel_.constants[~operand];
  }
  Register& result(Operand operand) { return registers_[operand]; }
  ThreadMask threads_where(Operand predicate) const;

  Block& block() const { return block_; }
  uint32_t first_thread() const { return first_thread_; }
  std::span<uint8_t> local_memory(int thread) {
    return std::span(local_).subspan(thread * kernel_.local_bytes, kernel_.local_bytes);
  }

 private:
  void run_together(ThreadMask threads, int start, int others_start);
  void move(ThreadMask threads, int next);
  void arrive_at_collective(const Instruction& instruction, ThreadMask threads, int next);

  Block& block_;
  const Kernel& kernel_;
  uint32_t first_thread_;
  Register* registers_;
  std::vector<uint8_t> local_;
  std::array<int, kWarpSize> next_{};  // [thread] the index of its next instruction

  ThreadMask threads_;  // each is in one of the other five sets
  ThreadMask ready_;
  ThreadMask yielded_ = 0;
  ThreadMask at_barrier_ = 0;
  ThreadMask at_collective_ = 0;
  ThreadMask exited_ = 0;
};

}  // namespace cmrf::ptx
