#pragma once

#include <vector>

#include "kernels/backend.h"
#include "kernels/cpu/instruction_set.h"

namespace cmrf::kernels {

// The sets that this CPU can run, fastest first.
std::vector<const InstructionSet*> supported_instruction_sets();

// Someone else's thread pool. run(count, work) calls work(0) to work(count - 1) and waits for them.
struct Threads {
  int count = 1;
  std::function<void(int, const std::function<void(int)>&)> run;
};

class CpuBackend : public Backend {
 public:
  // One thread, the heap and the fastest instruction set.
  CpuBackend();
  CpuBackend(Allocator allocator, Threads threads, const InstructionSet& instruction_set)
      : Backend(std::move(allocator)), threads_(std::move(threads)), set_(instruction_set) {}

  Capacity capacity() const override;
  void zero(void* memory, size_t bytes) override;
  void run(const Pass& pass) override;
  void run(const TileLaunch& launch) override;
  void run(const CircuitLaunch& launch) override;

 private:
  int tile_elements(int words, int64_t scratch_words) const;
  void run_tasks(int count, int64_t task_work, int64_t task_bytes,
                 const std::function<void(int, void*)>& task);
  void run_workers(int count, const std::function<void(int)>& work) const;

  Threads threads_;
  const InstructionSet& set_;
  std::shared_ptr<std::byte> scratch_;
  int64_t scratch_bytes_ = 0;
};

}  // namespace cmrf::kernels
