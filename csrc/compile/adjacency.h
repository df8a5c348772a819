#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace cmrf::dnnf {

class VertexSet {
 public:
  explicit VertexSet(int num_vertices) : words_(num_vertices / 64 + 1) {}

  bool contains(int32_t vertex) const { return (words_[vertex >> 6] & bit(vertex)) != 0; }
  void insert(int32_t vertex) { words_[vertex >> 6] |= bit(vertex); }
  void erase(int32_t vertex) { words_[vertex >> 6] &= ~bit(vertex); }

  // The members from 64 * index on.
  uint64_t& word(int32_t index) { return words_[index]; }
  uint64_t word(int32_t index) const { return words_[index]; }

 private:
  static uint64_t bit(int32_t vertex) { return uint64_t{1} << (vertex & 63); }

  std::vector<uint64_t> words_;
};

// An adjacency matrix, as the non-zero words of each row. The cliques of one-hot groups, whose
// variables tend to be numbered together, then take a few words a row.
class Adjacency {
 public:
  struct Block {
    int32_t index;
    uint64_t bits;
  };

  // `neighbors(vertex)` gives a range, which may repeat vertices.
  template <typename Neighbors>
  Adjacency(int num_vertices, const Neighbors& neighbors) {
    VertexSet row(num_vertices);
    for (int32_t vertex = 0; vertex < num_vertices; ++vertex) {
      for (const int32_t neighbor : neighbors(vertex)) {
        row.insert(neighbor);
      }
      for (const int32_t neighbor : neighbors(vertex)) {
        if (const int32_t index = neighbor >> 6; row.word(index) != 0) {
          blocks_.push_back({index, std::exchange(row.word(index), 0)});
        }
      }
      begin_.push_back(static_cast<int32_t>(blocks_.size()));
    }
  }

  std::span<const Block> operator[](int32_t vertex) const {
    return {blocks_.data() + begin_[vertex], blocks_.data() + begin_[vertex + 1]};
  }

  int count_neighbors_in(int32_t vertex, const VertexSet& set) const {
    int count = 0;
    for (const Block& block : (*this)[vertex]) {
      count += std::popcount(block.bits & set.word(block.index));
    }
    return count;
  }

 private:
  std::vector<int32_t> begin_{0};
  std::vector<Block> blocks_;
};

}  // namespace cmrf::dnnf
