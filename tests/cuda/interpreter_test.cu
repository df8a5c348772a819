// The interpreter must find each kind of fault that it looks for, and none in the same kernel
// without the fault. Its arithmetic is checked elsewhere, by the library's agreeing with the CPU.
#include <cooperative_groups.h>
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace {

constexpr int kThreads = 64;
constexpr int kBlocks = 3;

// The numbers from 0 on, in device memory. No test lives long enough for its leak to matter.
template <class T = int>
T* numbers_on_device(int count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemcpyAsync(memory, numbers.data(), count * sizeof(T), cudaMemcpyDefault);
  return memory;
}

int value_at(const int* memory) {
  int value = 0;
  cudaMemcpyAsync(&value, memory, sizeof value, cudaMemcpyDefault);
  return value;
}

__global__ void reverse_in_block(int* values, bool with_barrier) {
  __shared__ int staged[kThreads];
  staged[threadIdx.x] = values[threadIdx.x];
  if (with_barrier) {
    __syncthreads();
  }
  values[threadIdx.x] = staged[kThreads - 1 - threadIdx.x];
}

__global__ void reverse_in_grid(int* values, bool with_barrier) {
  const auto grid = cooperative_groups::this_grid();
  const int mirrored = values[grid.size() - 1 - grid.thread_rank()];
  if (with_barrier) {
    grid.sync();
  } else {
    __syncthreads();
  }
  values[grid.thread_rank()] = mirrored;
}

// Thread i adds one to values[i / sharers].
template <class T>
__global__ void increment(T* values, int sharers = 1) {
  values[threadIdx.x / sharers] += 1;
}

__global__ void count_threads(int* total) { atomicAdd(total, 1); }

// The first thread of the grid prepares a counter, and then one thread of each block adds to it.
__global__ void clear_and_count(int* total, bool with_barrier) {
  if (blockIdx.x == 0) {
    *total = 0;
    atomicAdd(total, 1);
  }
  if (with_barrier) {
    cooperative_groups::this_grid().sync();
  }
  if (blockIdx.x != 0) {
    __nanosleep(1);  // The first block then always goes first, so its atomic follows its store.
    atomicAdd(total, 1);
  }
}

// Every thread adds, and the last one then reads.
__global__ void count_and_read(int* values, bool with_barrier) {
  atomicAdd(values, 1);
  if (with_barrier) {
    __syncthreads();
  }
  if (threadIdx.x == blockDim.x - 1) {
    values[1 + blockIdx.x] = values[0];
  }
}

__global__ void read_through_cache(int* values, int source) {
  values[0] = 1;
  __syncthreads();
  values[1] = __ldg(values + source);
}

__global__ void __launch_bounds__(kThreads) fill_shared(int* first) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = 1;
  __syncthreads();
  atomicAdd(first, dynamic[0]);
}

__global__ void barrier_for_some(int* values, int count) {
  if (threadIdx.x < count) {
    __syncthreads();
    values[threadIdx.x] = 0;
  }
}

__global__ void swap_neighbours(int* values) {
  values[threadIdx.x] = __shfl_xor_sync(~0U, values[threadIdx.x], 1);
}

__global__ void wait_for_nonzero(const volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void divide(int* values) { values[1] /= values[0]; }
__global__ void fast_sine(float* value) { *value = __sinf(*value); }
__global__ void read_clock(int* value) { *value = static_cast<int>(clock()); }

// A comma between <<< and >>> would split the arguments of a macro.
template <class... Parameters, class... Arguments>
void run(void (*kernel)(Parameters...), int threads, Arguments... arguments) {
  kernel<<<1, threads>>>(arguments...);
}

TEST(Interpreter, CatchesARemovedBarrier) {
  int* values = numbers_on_device(kThreads);
  run(reverse_in_block, kThreads, values, true);
  EXPECT_EQ(value_at(values), kThreads - 1);
  // The order of the warps decides whether the read or the write comes first.
  EXPECT_DEATH(run(reverse_in_block, kThreads, values, false),
               "(race in|read of uninitialised) shared memory.* at interpreter_test.cu:[0-9]+");
}

TEST(Interpreter, CatchesARemovedBarrierOfTheGrid) {
  int* values = numbers_on_device(kBlocks * kThreads);
  const auto reverse = [&](bool with_barrier) {
    void* arguments[] = {static_cast<void*>(&values), &with_barrier};
    cudaLaunchCooperativeKernel(reverse_in_grid, kBlocks, kThreads, arguments);
  };
  reverse(true);
  EXPECT_EQ(value_at(values), kBlocks * kThreads - 1);
  EXPECT_DEATH(reverse(false), "race in global memory");
}

TEST(Interpreter, CatchesARaceForOneByte) {
  auto* bytes = numbers_on_device<uint8_t>(kThreads);
  run(increment<uint8_t>, kThreads, bytes, 1);
  EXPECT_EQ(value_at(reinterpret_cast<int*>(bytes)), 0x04030201);
  EXPECT_DEATH(run(increment<uint8_t>, kThreads, bytes, 2), "race in global memory");
}

TEST(Interpreter, AllowsAtomicUpdatesFromEveryBlock) {
  int* total = numbers_on_device(1);
  count_threads<<<kBlocks, kThreads - 5>>>(total);
  EXPECT_EQ(value_at(total), kBlocks * (kThreads - 5));
}

TEST(Interpreter, CatchesARaceThatAtomicUpdatesFollowOrPrecede) {
  int* values = numbers_on_device(1 + kBlocks);
  const auto clear = [&](bool with_barrier) {
    void* arguments[] = {static_cast<void*>(&values), &with_barrier};
    cudaLaunchCooperativeKernel(clear_and_count, kBlocks, 1, arguments);
  };
  clear(true);
  EXPECT_EQ(value_at(values), kBlocks);
  EXPECT_DEATH(clear(false), "race in global memory");

  const auto read = [&](int blocks, bool with_barrier) {
    count_and_read<<<blocks, 2>>>(values, with_barrier);
  };
  read(1, true);
  EXPECT_EQ(value_at(values + 1), kBlocks + 2);
  EXPECT_DEATH(read(1, false), "race in global memory");
  EXPECT_DEATH(read(2, true), "race in global memory");
}

TEST(Interpreter, CatchesACachedReadOfWhatTheLaunchWrites) {
  int* values = numbers_on_device(3);
  run(read_through_cache, 1, values, 2);
  EXPECT_EQ(value_at(values + 1), 2);
  EXPECT_DEATH(run(read_through_cache, 1, values, 0), "race in global memory");
}

TEST(Interpreter, CatchesAnOverrun) {
  int* values = numbers_on_device(kThreads);
  run(increment<int>, kThreads, values, 1);
  EXPECT_EQ(value_at(values + kThreads - 1), kThreads);
  EXPECT_DEATH(run(increment<int>, kThreads + 1, values, 1),
               "out of bounds: 4 bytes at offset 256 of 256 bytes of global memory, by thread 64");
  EXPECT_DEATH(run(increment<int>, 1, values - 1, 1), "out of bounds: 4 bytes at offset -4");
  EXPECT_DEATH(value_at(values + kThreads), "a copy or fill of 4 bytes is out of bounds");

  const auto fill = [&](int count) { fill_shared<<<1, kThreads, count * sizeof(int)>>>(values); };
  fill(kThreads);
  EXPECT_EQ(value_at(values), 1 + kThreads);
  EXPECT_DEATH(fill(kThreads - 1), "out of bounds.*shared memory");
}

TEST(Interpreter, CatchesAHostReadOfDeviceMemory) {
  const int* values = numbers_on_device(1);
  EXPECT_DEATH(std::exit(*values), "the host touched device memory");
}

TEST(Interpreter, CatchesAddressesThatAKernelMayNotUse) {
  int on_host = 0;
  EXPECT_DEATH(run(increment<int>, 1, &on_host, 1), "not on the device");
  int* values = numbers_on_device(2);
  auto* crooked = reinterpret_cast<int*>(reinterpret_cast<char*>(values) + 2);
  EXPECT_DEATH(run(increment<int>, 1, crooked, 1), "misaligned");
  cudaFree(values);
  EXPECT_DEATH(run(increment<int>, 1, values, 1), "after it was freed");
  EXPECT_DEATH(cudaFree(values), "not allocated");
}

TEST(Interpreter, CatchesAReadOfUninitialisedMemory) {
  int* values = nullptr;
  cudaMalloc(&values, 2 * sizeof(int));
  cudaMemsetAsync(values, 0, sizeof(int));
  run(increment<int>, 1, values, 1);
  EXPECT_DEATH(run(increment<int>, 2, values, 1), "uninitialised global memory, by thread 1");
}

TEST(Interpreter, CatchesThreadsThatWaitInVain) {
  int* values = numbers_on_device(kThreads);
  run(swap_neighbours, kThreads, values);
  EXPECT_EQ(value_at(values), 1);
  EXPECT_DEATH(run(swap_neighbours, kThreads - 2, values), "names a thread that does not run");
  run(wait_for_nonzero, 1, values);
  run(barrier_for_some, kThreads, values, kThreads);
  EXPECT_DEATH(run(barrier_for_some, kThreads, values, 40), "divergent barrier.*thread 40");
  EXPECT_DEATH(run(wait_for_nonzero, 1, values), "deadlock");
}

TEST(Interpreter, CatchesADivisionByZero) {
  EXPECT_DEATH(run(divide, 1, numbers_on_device(2)), "division by zero");
}

TEST(Interpreter, RefusesALaunchPastTheLimits) {
  int* values = numbers_on_device(1);
  fill_shared<<<1, kThreads + 1, 1024>>>(values);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
  fill_shared<<<1, kThreads, 49 * 1024>>>(values);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  void* arguments[] = {static_cast<void*>(&values)};
  cudaLaunchCooperativeKernel(count_threads, 10'000, 1, arguments);
  EXPECT_EQ(cudaGetLastError(), cudaErrorCooperativeLaunchTooLarge);
  EXPECT_EQ(value_at(values), 0);
}

TEST(Interpreter, StopsAtWhatItDoesNotKnow) {
  EXPECT_DEATH(run(fast_sine, 1, numbers_on_device<float>(1)),
               "unknown instruction `sin.approx.f32` at .*fast_sine");
  EXPECT_DEATH(run(read_clock, 1, numbers_on_device(1)), "unknown operand `%clock");
}

}  // namespace
