#include "kernels/cpu/cpu_backend.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

namespace cmrf::kernels {
namespace {

constexpr int64_t kMaxTileBytes = int64_t{256} << 20;
constexpr int64_t kCacheLinePair = 128;

// Waking a thread costs about as much as a pass over this many words, or a tile step of this size.
constexpr int64_t kWorkPerThread = 4096;

// A team pass with one item wakes the other threads anew for each phase, which takes this much work
// to pay.
constexpr int64_t kWorkForHelpers = 1 << 19;

}  // namespace

std::vector<const InstructionSet*> supported_instruction_sets() {
  std::vector<const InstructionSet*> sets;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    sets.push_back(&avx512);
  }
  if (__builtin_cpu_supports("avx2")) {
    sets.push_back(&avx2);
  }
#endif
  sets.push_back(&portable);
  return sets;
}

CpuBackend::CpuBackend()
    : CpuBackend(allocate_on_heap, {}, *supported_instruction_sets().front()) {}

Capacity CpuBackend::capacity() const {
  const int threads = threads_.count;
  return {.chunk_plane_words = int64_t{threads} << 18,
          .min_chunk_slots = threads * set_.max_elements,
          .max_chunk_slots = threads << 12,
          .launch_work = int64_t{threads} << 29};
}

void CpuBackend::zero(void* memory, size_t bytes) { std::memset(memory, 0, bytes); }

void CpuBackend::run(const Pass& pass) {
  const auto [spans, work] = std::visit(
      []<class TypedPass>(const TypedPass& typed) {
        const int64_t items = typed.items();
        if constexpr (TeamPass<TypedPass>) {
          return std::pair(items, items * std::max<int64_t>(typed.item_work(), 1));
        } else {
          int64_t total = items * typed.columns;
          if constexpr (requires { typed.column_work(); }) {
            total *= typed.column_work();
          }
          return std::pair(items * ceil_div<int64_t>(typed.columns, kCpuSpan), total);
        }
      },
      pass);
  const int64_t workers =
      std::min({int64_t{threads_.count}, spans, ceil_div(work, kWorkPerThread)});
  if (spans == 1 && work >= kWorkForHelpers) {
    const auto run = [](const void* pool, void (*share)(const void*, int), const void* context) {
      const auto* threads = static_cast<const Threads*>(pool);
      threads->run(threads->count, [&](int thread) { share(context, thread); });
    };
    return set_.run_pass(pass, 0, 1, {threads_.count, &threads_, run});
  }
  run_workers(static_cast<int>(workers), [&](int worker) {
    set_.run_pass(pass, spans * worker / workers, spans * (worker + 1) / workers, {});
  });
}

void CpuBackend::run(const TileLaunch& launch) {
  const int elements = tile_elements(launch.num_active, launch.scratch_words());
  run_tasks(ceil_div(launch.num_active, elements),
            launch.part.size * (launch.end_step - launch.begin_step),
            launch.scratch_words() * elements * int{sizeof(Lanes)}, [&](int tile, void* scratch) {
              const unsigned words = std::clamp(launch.num_active - tile * elements,
                                                +InstructionSet::kMinElements, elements);
              set_.run_tile(launch, tile * elements, static_cast<int>(std::bit_ceil(words)),
                            scratch);
            });
}

void CpuBackend::run(const CircuitLaunch& launch) {
  const int64_t row_bytes = launch.scratch_doubles() * int{sizeof(double)};
  const int rows =
      launch.rows() > 3 * threads_.count && row_bytes * kCpuRows <= kMaxTileBytes ? kCpuRows : 1;
  run_tasks(ceil_div(launch.rows(), rows), launch.circuit.size, row_bytes * rows,
            [&](int task, void* scratch) { set_.evaluate(launch, task * rows, rows, scratch); });
}

// Tasks differ in length, so each thread takes the next one when it is free.
void CpuBackend::run_tasks(int count, int64_t task_work, int64_t task_bytes,
                           const std::function<void(int, void*)>& task) {
  const auto workers = static_cast<int>(
      std::min<int64_t>({threads_.count, count, 1 + count * task_work / kWorkPerThread}));
  const int64_t stride = ceil_div(task_bytes, kCacheLinePair) * kCacheLinePair;
  if (scratch_bytes_ < workers * stride) {
    scratch_.reset();
    scratch_ = allocate<std::byte>(workers * stride);
    scratch_bytes_ = workers * stride;
  }
  std::atomic<int> next = 0;
  run_workers(workers, [&](int worker) {
    for (int index = next++; index < count; index = next++) {
      task(index, scratch_.get() + worker * stride);
    }
  });
}

// The widest Word that leaves no thread idle and whose tile is of a sane size.
int CpuBackend::tile_elements(int words, int64_t scratch_words) const {
  int elements = set_.max_elements;
  while (elements > InstructionSet::kMinElements &&
         (elements / 2 * threads_.count >= words ||
          scratch_words * elements * int{sizeof(Lanes)} > kMaxTileBytes)) {
    elements /= 2;
  }
  return elements;
}

void CpuBackend::run_workers(int count, const std::function<void(int)>& work) const {
  if (count == 1) {
    work(0);
  } else if (count > 1) {
    threads_.run(count, work);
  }
}

}  // namespace cmrf::kernels
