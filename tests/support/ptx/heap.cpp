#include "tests/support/ptx/heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/ptx/fault.h"

namespace cmrf::ptx {
namespace {

// The handler is removed as it is called, so the access then faults again and ends the process.
void explain_segmentation_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (Heap::instance().is_device_address(reinterpret_cast<uint64_t>(info->si_addr))) {
    constexpr std::string_view kMessage = "CUDA interpreter: the host touched device memory\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  }
}

}  // namespace

// Never destroyed, since static objects of the program under test may still free memory at exit.
Heap& Heap::instance() {
  static auto* const heap = new Heap();
  return *heap;
}

Heap::Heap() {
  void* range = mmap(nullptr, kSlots * kSlotBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) {
    fault("cannot reserve addresses for device memory; is virtual memory limited?");
  }
  first_address_ = reinterpret_cast<uint64_t>(range);

  struct sigaction action = {};
  action.sa_sigaction = explain_segmentation_fault;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
}

uint64_t Heap::allocate(size_t bytes) {
  for (uint64_t tries = 0; tries < kSlots && bytes <= kSlotBytes - 2 * kMargin; ++tries) {
    last_slot_ = (last_slot_ + 1) % kSlots;
    if (!slots_[last_slot_]) {
      slots_[last_slot_] = std::make_unique<Region>(bytes, "global");
      return first_address_ + last_slot_ * kSlotBytes + kMargin;
    }
  }
  return 0;
}

void Heap::free(uint64_t address) {
  if (const Place place = find(address); place.region == nullptr || place.offset != 0) {
    fault("free of memory that is not allocated");
  }
  slots_[(address - first_address_) / kSlotBytes].reset();
}

}  // namespace cmrf::ptx
