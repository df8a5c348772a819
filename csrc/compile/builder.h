#pragma once

#include <cstdint>
#include <vector>

#include "csrc/model/circuit.h"

namespace cmrf::dnnf {

// The node of a formula that always holds. It is never stored.
inline constexpr int32_t kTrueNode = -1;

struct Verdict {
  bool satisfiable;
  Circuit circuit;
};

struct Branch {
  std::vector<int32_t> literals;
  std::vector<int32_t> children;

  void add_child(int32_t node) {
    if (node != kTrueNode) {
      children.push_back(node);
    }
  }
  void clear() {
    literals.clear();
    children.clear();
  }
  int64_t size() const { return std::ssize(literals) + std::ssize(children); }
};

// Collects nodes, and stores equal ones once. It uses up the branches that it is given.
class Builder {
 public:
  int32_t conjunction(Branch& branch);
  // The branches must exclude each other. What they have in common moves above the decision.
  int32_t decision(Branch& first, Branch& second);

  const Circuit& nodes() const { return nodes_; }
  int64_t bytes() const;

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t node = -1;
  };

  void append(const Branch& branch);
  int32_t intern();
  bool same_node(int32_t a, int32_t b) const;
  void grow();

  Circuit nodes_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  Branch common_;
};

// The part of `nodes` below `root`, with each conjunction that is not worth sharing merged into its
// parents.
Circuit extract(const Circuit& nodes, int32_t root);

}  // namespace cmrf::dnnf
