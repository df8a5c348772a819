#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cmrf {

// A list of lists of integers in two flat arrays, which is also the form that the kernels read.
struct Ragged {
  std::vector<int32_t> begin{0};
  std::vector<int32_t> items;

  int size() const { return static_cast<int>(begin.size()) - 1; }

  std::span<const int32_t> operator[](int i) const {
    return {items.data() + begin[i], items.data() + begin[i + 1]};
  }

  void push_back(std::span<const int32_t> list) {
    items.insert(items.end(), list.begin(), list.end());
    end_list();
  }

  // Closes the list of the items added since the last one.
  void end_list() { begin.push_back(static_cast<int32_t>(items.size())); }

  // Groups values by key, in their order of arrival. for_each_pair(add) is called twice, and calls
  // add(key, value) for each pair.
  template <class ForEachPair>
  static Ragged grouped(int num_keys, ForEachPair for_each_pair) {
    Ragged lists;
    lists.begin.assign(num_keys + 1, 0);
    for_each_pair([&](int key, int32_t /*value*/) { ++lists.begin[key + 1]; });
    for (int key = 0; key < num_keys; ++key) {
      lists.begin[key + 1] += lists.begin[key];
    }
    lists.items.resize(lists.begin.back());
    std::vector<int32_t> next(lists.begin);
    for_each_pair([&](int key, int32_t value) { lists.items[next[key]++] = value; });
    return lists;
  }

  // For each value below `num_values`, the lists that hold it.
  Ragged transposed(int num_values) const {
    return grouped(num_values, [&](auto add) {
      for (int list = 0; list < size(); ++list) {
        for (const int32_t value : (*this)[list]) {
          add(value, list);
        }
      }
    });
  }
};

}  // namespace cmrf
