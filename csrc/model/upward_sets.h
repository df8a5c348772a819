// Carries sets from some literals up to the root of a circuit. It visits only their ancestors, so a
// wide circuit can be examined a few variables at a time without being reread for each few.
#pragma once

#include <bit>
#include <bitset>

#include "csrc/model/circuit.h"

namespace cmrf {

// A branch's set is the union of those of its literals and children. Needs all indices in range,
// and children before parents.
class UpwardSets {
 public:
  static constexpr int kSize = 256;
  using Set = std::bitset<kSize>;

  UpwardSets(const Circuit& circuit, int num_vars)
      : circuit_(circuit),
        holders_(circuit.literals.transposed(2 * num_vars)),
        parents_(circuit.children.transposed(circuit.num_nodes())),
        node_of_(circuit.literals.size()),
        sets_(circuit.literals.size()),
        waiting_(circuit.num_nodes() / 64 + 1) {
    for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
      std::fill(node_of_.begin() + circuit.branch_begin[node],
                node_of_.begin() + circuit.branch_begin[node + 1], node);
    }
  }

  void give(int32_t literal, const Set& set) { add(holders_[literal], set); }

  // Returns the root's set, and leaves all sets empty. A node's set is combine() of its branches'.
  template <class Combine>
  Set carry_up(Combine combine) {
    Set root;
    for (size_t word = 0; word < waiting_.size(); ++word) {
      while (waiting_[word] != 0) {
        const auto node = static_cast<int32_t>(64 * word + std::countr_zero(waiting_[word]));
        waiting_[word] &= waiting_[word] - 1;
        Set& first = sets_[circuit_.branch_begin[node]];
        Set& last = sets_[circuit_.branch_begin[node + 1] - 1];
        const Set set = combine(first, last);
        first = last = Set();
        if (node + 1 == circuit_.num_nodes()) {
          root = set;
        } else if (set.any()) {
          add(parents_[node], set);
        }
      }
    }
    return root;
  }

  // The first time that two parts of one branch had members in common: its node, and those.
  const std::optional<std::pair<int32_t, Set>>& first_meeting() const { return meeting_; }

 private:
  void add(std::span<const int32_t> branches, const Set& set) {
    for (const int32_t branch : branches) {
      const int32_t node = node_of_[branch];
      if (!meeting_ && (sets_[branch] & set).any()) {
        meeting_.emplace(node, sets_[branch] & set);
      }
      sets_[branch] |= set;
      waiting_[node / 64] |= uint64_t{1} << (node % 64);
    }
  }

  const Circuit& circuit_;
  Ragged holders_;                // [literal] branches
  Ragged parents_;                // [node] branches
  std::vector<int32_t> node_of_;  // [branch]
  std::vector<Set> sets_;         // [branch]
  std::vector<uint64_t> waiting_;
  std::optional<std::pair<int32_t, Set>> meeting_;
};

}  // namespace cmrf
