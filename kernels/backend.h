// What a device does for the kernels' host code, and what it needs from the program around it.
#pragma once

#include <functional>
#include <memory>

#include "kernels/circuit/evaluation.h"
#include "kernels/passes.h"

namespace cmrf::kernels {

// Device memory, aligned to 64 bytes and not initialised. It may be released while work that uses
// it is still queued, so an allocator must order reuse after that work, as torch's does.
using Memory = std::shared_ptr<void>;
using Allocator = std::function<Memory(size_t bytes)>;

Memory allocate_on_heap(size_t bytes);

// For large host memory that is about to be written. Page faults and misses of the TLB can cost
// more than sampling.
void prefer_huge_pages(void* memory, size_t bytes);

// These trade memory and latency for speed, and never change a result.
struct Capacity {
  int64_t chunk_plane_words;  // a chunk's planes are about this large,
  int min_chunk_slots;        // unless that leaves too few words to keep the device busy
  int max_chunk_slots;
  int64_t launch_work;      // of one launch, in words times steps times PartView::size
  int serial_slowdown = 1;  // of a step that one member of a team takes alone
};

class Backend {
 public:
  explicit Backend(Allocator allocator) : allocator_(std::move(allocator)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual Capacity capacity() const = 0;
  virtual void zero(void* memory, size_t bytes) = 0;
  virtual void run(const Pass& pass) = 0;
  virtual void run(const TileLaunch& launch) = 0;
  virtual void run(const CircuitLaunch& launch) = 0;

  // Waits for the queued work. The defaults suit a device that shares the host's memory.
  virtual Summary summarize(const Words& words);
  virtual void list_running(const Words& words, int32_t* slots);
  virtual void copy(void* to, const void* from, size_t bytes);  // to or from the host

  template <class T>
  std::shared_ptr<T> allocate(int64_t count) {
    return std::static_pointer_cast<T>(allocator_(larger<int64_t>(count, 1) * sizeof(T)));
  }

  // Called between launches. It may throw in order to cancel the work.
  std::function<void()> poll = [] {};

 private:
  Allocator allocator_;
};

}  // namespace cmrf::kernels
