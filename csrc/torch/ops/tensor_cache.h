// Keeps what is derived from tensors, such as a plan from the tensors of constraints, for as long
// as any tensor with that content is alive.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "csrc/torch/ops/aten.h"

namespace cmrf::ops {

// Entries are found by content, so tensors that were changed in place never meet a stale one.
//
// An entry lives as long as the storage of a tensor that it was asked for with. A storage may come
// to hold many contents, so past kMostEntries the entry that has gone unused for longest is dropped
// too.
template <class Value, size_t kMostEntries = SIZE_MAX>
class TensorCache {
 public:
  // Never destroyed: its device memory must not be freed after CUDA has shut down.
  static TensorCache& instance() {
    static auto* cache = new TensorCache();
    // A forked child has only the forking thread. If another held the lock, the cache may be half
    // changed and will never be unlocked, so the child starts with an empty one.
    [[maybe_unused]] static const int kRegistered = pthread_atfork(nullptr, nullptr, [] {
      if (!std::unique_lock(cache->mutex_, std::try_to_lock)) {
        cache = new TensorCache();
      }
    });
    return *cache;
  }

  // Returns use(value) under the lock, with a value that starts as Value(). `content` is contiguous
  // and on the host, equal contents have the same `hash`, and `owner` keeps the entry alive.
  template <class Use>
  auto with_value(TensorList content, size_t hash, const Tensor& owner, Use use) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = find_or_add(content, hash);
    entry.last_use = ++clock_;
    const Owner storage = owner.storage().getWeakStorageImpl();
    if (std::ranges::find(entry.owners, storage) == entry.owners.end()) {
      entry.forget_dead_owners();
      entry.owners.push_back(storage);
    }
    drop_unowned();
    return use(entry.value);
  }

 private:
  using Owner = c10::weak_intrusive_ptr<c10::StorageImpl>;

  struct Entry {
    std::vector<std::string> content;
    std::vector<Owner> owners;
    Value value;
    uint64_t last_use = 0;

    void forget_dead_owners() {
      std::erase_if(owners, [](const Owner& owner) { return owner.expired(); });
    }
  };

  Entry& find_or_add(TensorList content, size_t hash) {
    for (auto [at, end] = entries_.equal_range(hash); at != end; ++at) {
      if (std::ranges::equal(at->second.content, content, {}, {}, raw_bytes)) {
        return at->second;
      }
    }
    if (entries_.size() == kMostEntries) {
      entries_.erase(std::ranges::min_element(entries_, {},
                                              [](const auto& at) { return at.second.last_use; }));
    }
    Entry entry;
    for (const Tensor& tensor : content) {
      entry.content.emplace_back(raw_bytes(tensor));
    }
    return entries_.emplace(hash, std::move(entry))->second;
  }

  // Looking at every entry on each call would be quadratic for a data set of many formulas.
  void drop_unowned() {
    if (++uses_ * kEntriesForEachUse < entries_.size()) {
      return;
    }
    uses_ = 0;
    for (auto at = entries_.begin(); at != entries_.end();) {
      at->second.forget_dead_owners();
      at = at->second.owners.empty() ? entries_.erase(at) : std::next(at);
    }
  }

  static constexpr size_t kEntriesForEachUse = 16;

  std::mutex mutex_;
  std::unordered_multimap<size_t, Entry> entries_;
  size_t uses_ = 0;  // since unowned entries were last dropped
  uint64_t clock_ = 0;
};

}  // namespace cmrf::ops
