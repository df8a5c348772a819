#pragma once

#include <cstdint>
#include <vector>

namespace cmrf::dnnf {

// A priority queue of variables: the lowest key first, and the lowest index among equals.
// A variable keeps its key while it is outside the queue.
template <typename Key>
class VariableHeap {
 public:
  explicit VariableHeap(int num_vars) : keys_(num_vars), positions_(num_vars, kAbsent) {}

  bool empty() const { return heap_.empty(); }
  int32_t top() const { return heap_.front(); }
  Key key(int32_t variable) const { return keys_[variable]; }

  void set_key(int32_t variable, Key key) {
    keys_[variable] = key;
    if (positions_[variable] != kAbsent) {
      settle(variable, positions_[variable]);
    }
  }

  void insert(int32_t variable) {
    if (positions_[variable] == kAbsent) {
      heap_.push_back(variable);
      settle(variable, size() - 1);
    }
  }

  int32_t pop() {
    const int32_t first = heap_.front();
    const int32_t last = heap_.back();
    heap_.pop_back();
    positions_[first] = kAbsent;
    if (!empty()) {
      settle(last, 0);
    }
    return first;
  }

  void clear() {
    for (const int32_t variable : heap_) {
      positions_[variable] = kAbsent;
    }
    heap_.clear();
  }

 private:
  static constexpr int32_t kAbsent = -1;

  int size() const { return static_cast<int>(heap_.size()); }

  bool precedes(int32_t a, int32_t b) const {
    return keys_[a] != keys_[b] ? keys_[a] < keys_[b] : a < b;
  }

  void place(int32_t variable, int position) {
    heap_[position] = variable;
    positions_[variable] = position;
  }

  // Moves a hole up or down until `variable` fits in it.
  void settle(int32_t variable, int hole) {
    while (hole > 0 && precedes(variable, heap_[(hole - 1) / 2])) {
      place(heap_[(hole - 1) / 2], hole);
      hole = (hole - 1) / 2;
    }
    for (int child = 2 * hole + 1; child < size(); child = 2 * hole + 1) {
      child += child + 1 < size() && precedes(heap_[child + 1], heap_[child]);
      if (!precedes(heap_[child], variable)) {
        break;
      }
      place(heap_[child], hole);
      hole = child;
    }
    place(variable, hole);
  }

  std::vector<Key> keys_;
  std::vector<int32_t> positions_;
  std::vector<int32_t> heap_;
};

}  // namespace cmrf::dnnf
