#include "csrc/compile/builder.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// Sorts both lists, and moves the items that they share to `common`.
void factor(std::vector<int32_t>& a, std::vector<int32_t>& b, std::vector<int32_t>& common) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  common.clear();
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  if (!common.empty()) {
    const auto is_common = [&](int32_t item) { return std::ranges::binary_search(common, item); };
    std::erase_if(a, is_common);
    std::erase_if(b, is_common);
  }
}

void truncate(Ragged& lists, int size) {
  lists.begin.resize(size + 1);
  lists.items.resize(lists.begin.back());
}

int num_branches(const Circuit& circuit, int32_t node) {
  return circuit.branch_begin[node + 1] - circuit.branch_begin[node];
}

// The number of edges into each node from the nodes below `root`, and 1 for the root.
std::vector<int32_t> count_uses(const Circuit& circuit, int32_t root) {
  std::vector<int32_t> uses(root + 1);
  uses[root] = 1;
  for (int32_t node = root; node >= 0; --node) {
    if (uses[node] == 0) {
      continue;
    }
    for (int b = circuit.branch_begin[node]; b < circuit.branch_begin[node + 1]; ++b) {
      for (const int32_t child : circuit.children[b]) {
        ++uses[child];
      }
    }
  }
  return uses;
}

}  // namespace

int32_t Builder::conjunction(Branch& branch) {
  if (branch.literals.empty() && branch.children.size() <= 1) {
    return branch.children.empty() ? kTrueNode : branch.children[0];
  }
  std::ranges::sort(branch.literals);
  std::ranges::sort(branch.children);
  append(branch);
  return intern();
}

int32_t Builder::decision(Branch& first, Branch& second) {
  factor(first.literals, second.literals, common_.literals);
  factor(first.children, second.children, common_.children);
  const auto is_literal = [](const Branch& b) { return b.size() == 1 && b.children.empty(); };
  // Two literals that exclude each other are a free variable.
  if (!is_literal(first) || !is_literal(second)) {
    const bool swapped =
        std::tie(second.literals, second.children) < std::tie(first.literals, first.children);
    append(swapped ? second : first);
    append(swapped ? first : second);
    common_.add_child(intern());
  }
  return conjunction(common_);
}

int64_t Builder::bytes() const {
  const size_t words = nodes_.branch_begin.size() + 2 * nodes_.literals.begin.size() +
                       nodes_.literals.items.size() + nodes_.children.items.size();
  return static_cast<int64_t>(words * sizeof(int32_t) + slots_.size() * sizeof(Slot));
}

void Builder::append(const Branch& branch) {
  nodes_.literals.push_back(branch.literals);
  nodes_.children.push_back(branch.children);
}

// Ends the node under construction, or takes it back if an equal one exists.
int32_t Builder::intern() {
  const int32_t node = nodes_.end_node();
  const int first_branch = nodes_.branch_begin[node];
  uint64_t state = 0;
  for (const Ragged* lists : {&nodes_.literals, &nodes_.children}) {
    for (const int32_t item : std::span(lists->items).subspan(lists->begin[first_branch])) {
      state = (state + item + 1) * 0x9e3779b97f4a7c15;
    }
  }
  const auto hash = static_cast<uint32_t>(scramble(state));
  size_t at = hash & (slots_.size() - 1);
  for (; slots_[at].node >= 0; at = (at + 1) & (slots_.size() - 1)) {
    if (slots_[at].hash == hash && same_node(slots_[at].node, node)) {
      nodes_.branch_begin.pop_back();
      truncate(nodes_.literals, first_branch);
      truncate(nodes_.children, first_branch);
      return slots_[at].node;
    }
  }
  slots_[at] = {hash, node};
  if (2 * node > std::ssize(slots_)) {
    grow();
  }
  return node;
}

bool Builder::same_node(int32_t a, int32_t b) const {
  bool same = num_branches(nodes_, a) == num_branches(nodes_, b);
  for (int i = 0; same && i < num_branches(nodes_, a); ++i) {
    const int of_a = nodes_.branch_begin[a] + i;
    const int of_b = nodes_.branch_begin[b] + i;
    same = std::ranges::equal(nodes_.literals[of_a], nodes_.literals[of_b]) &&
           std::ranges::equal(nodes_.children[of_a], nodes_.children[of_b]);
  }
  return same;
}

void Builder::grow() {
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.node >= 0) {
      size_t at = slot.hash & (slots_.size() - 1);
      while (slots_[at].node >= 0) {
        at = (at + 1) & (slots_.size() - 1);
      }
      slots_[at] = slot;
    }
  }
}

Circuit extract(const Circuit& nodes, int32_t root) {
  Circuit result;
  if (root == kTrueNode) {
    result.literals.end_list();
    result.children.end_list();
    result.end_node();
    return result;
  }
  const std::vector<int32_t> uses = count_uses(nodes, root);
  const auto is_merged = [&](int32_t node) {
    if (node == root || num_branches(nodes, node) == 2) {
      return false;
    }
    // A node costs about as much as this many literals.
    constexpr int64_t kOverhead = 8;
    const int branch = nodes.branch_begin[node];
    const int64_t saved = (std::ssize(nodes.literals[branch]) - 1) * (uses[node] - 1);
    return nodes.children[branch].empty() ? saved <= kOverhead : uses[node] == 1;
  };
  std::vector<int32_t> new_index(root + 1);
  std::vector<int32_t> pending;
  for (int32_t node = 0; node <= root; ++node) {
    if (uses[node] == 0 || is_merged(node)) {
      continue;
    }
    for (int b = nodes.branch_begin[node]; b < nodes.branch_begin[node + 1]; ++b) {
      for (pending.assign(1, b); !pending.empty();) {
        const int branch = pending.back();
        pending.pop_back();
        std::ranges::copy(nodes.literals[branch], std::back_inserter(result.literals.items));
        for (const int32_t child : nodes.children[branch]) {
          if (is_merged(child)) {
            pending.push_back(nodes.branch_begin[child]);
          } else {
            result.children.items.push_back(new_index[child]);
          }
        }
      }
      result.literals.end_list();
      result.children.end_list();
    }
    new_index[node] = result.end_node();
  }
  return result;
}

}  // namespace cmrf::dnnf
