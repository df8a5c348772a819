#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace cmrf::dnnf {

// A 128-bit hash of a set, as the sum of its members' hashes. It stands in for the set: among a
// billion components, the chance that any two collide is below 10^-20.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;

  void operator+=(const Fingerprint& other) {
    low += other.low;
    high += other.high;
  }
  bool operator==(const Fingerprint&) const = default;
};

// The node of each component compiled so far, in an open-addressing table.
class ComponentCache {
 public:
  std::optional<int32_t> find(const Fingerprint& key) const {
    const Slot& slot = slots_[locate(key)];
    return slot.used ? std::optional(slot.node) : std::nullopt;
  }

  void insert(const Fingerprint& key, int32_t node) {
    slots_[locate(key)] = {key, node, true};
    if (3 * ++size_ > 2 * slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.used) {
          slots_[locate(slot.key)] = slot;
        }
      }
    }
  }

  int64_t bytes() const { return static_cast<int64_t>(slots_.size() * sizeof(Slot)); }

 private:
  struct Slot {
    Fingerprint key;
    int32_t node = 0;
    bool used = false;
  };

  size_t locate(const Fingerprint& key) const {
    size_t at = key.low & (slots_.size() - 1);
    while (slots_[at].used && slots_[at].key != key) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  size_t size_ = 0;
};

}  // namespace cmrf::dnnf
