// The global memory of the interpreted GPU.
#pragma once

#include <memory>

#include "tests/support/ptx/region.h"

namespace cmrf::ptx {

// Device addresses lie in a range that the host may not touch, so host code that reads through one
// is stopped, as it is with a real GPU. The bytes themselves are kept elsewhere.
//
// Each allocation sits in the middle of a wide slot of that range. An overrun in either direction
// therefore meets no other allocation, and slots are reused as late as possible, so that a use
// after free meets none either.
class Heap {
 public:
  static Heap& instance();

  // Returns 0 if the allocation is too large.
  uint64_t allocate(size_t bytes);
  void free(uint64_t address);

  bool is_device_address(uint64_t address) const {
    return address - first_address_ < kSlots * kSlotBytes;
  }

  struct Place {
    Region* region;  // null if nothing is allocated near the address
    int64_t offset;
  };

  Place find(uint64_t address) const {
    if (!is_device_address(address)) {
      return {nullptr, 0};
    }
    const uint64_t in_range = address - first_address_;
    return {slots_[in_range / kSlotBytes].get(),
            static_cast<int64_t>(in_range % kSlotBytes - kMargin)};
  }

 private:
  static constexpr uint64_t kSlots = 1 << 15;
  static constexpr uint64_t kSlotBytes = 1 << 29;
  static constexpr uint64_t kMargin = kSlotBytes / 4;

  Heap();

  uint64_t first_address_;
  std::vector<std::unique_ptr<Region>> slots_{kSlots};
  uint64_t last_slot_ = 0;
};

}  // namespace cmrf::ptx
