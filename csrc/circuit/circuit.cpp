#include "csrc/circuit/circuit.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>
#include <string>

#include "csrc/circuit/cnf.h"

namespace cmrf {
namespace {

using dnnf::negation;
using dnnf::variable_of;

// Variables are checked this many at a time, which keeps memory linear in the circuit.
constexpr int kWindow = 256;
using Window = std::bitset<kWindow>;

std::optional<Overlap> find_overlap_in_window(const Circuit& circuit, int32_t first_variable,
                                              std::vector<Window>& below) {
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    below[node].reset();
    for (int b = circuit.branch_begin[node]; b < circuit.branch_begin[node + 1]; ++b) {
      Window seen;
      Window repeated;
      for (const int32_t child : circuit.children[b]) {
        repeated |= seen & below[child];
        seen |= below[child];
      }
      for (const int32_t literal : circuit.literals[b]) {
        if (const int bit = variable_of(literal) - first_variable; bit >= 0 && bit < kWindow) {
          repeated[bit] = seen[bit] || repeated[bit];
          seen[bit] = true;
        }
      }
      for (int bit = 0; repeated.any(); ++bit) {
        if (repeated[bit]) {
          return Overlap{node, first_variable + bit};
        }
      }
      below[node] |= seen;
    }
  }
  return std::nullopt;
}

[[noreturn]] void reject(const std::string& cause) {
  throw std::invalid_argument("invalid circuit: " + cause);
}

[[noreturn]] void reject(int32_t node, const std::string& cause) {
  reject("node " + std::to_string(node) + " " + cause);
}

void check_offsets(const std::vector<int32_t>& offsets, int64_t total, const std::string& name) {
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != total ||
      !std::ranges::is_sorted(offsets)) {
    reject("the offsets of its " + name + " must rise from 0 to " + std::to_string(total));
  }
}

void check_shape(const Circuit& circuit) {
  check_offsets(circuit.literals.begin, std::ssize(circuit.literals.items), "literals");
  check_offsets(circuit.children.begin, std::ssize(circuit.children.items), "children");
  check_offsets(circuit.branch_begin, circuit.literals.size(), "branches");
  if (circuit.children.size() != circuit.literals.size()) {
    reject("it has literals for " + std::to_string(circuit.literals.size()) +
           " branches, but children for " + std::to_string(circuit.children.size()));
  }
  if (circuit.num_nodes() == 0) {
    reject("it has no root");
  }
}

void check_node(const Circuit& circuit, int32_t node, int num_vars) {
  const int first = circuit.branch_begin[node];
  const int count = circuit.branch_begin[node + 1] - first;
  if (count != 1 && count != 2) {
    reject(node, "has " + std::to_string(count) + " branches, not 1 or 2");
  }
  for (int b = first; b < first + count; ++b) {
    for (const int32_t literal : circuit.literals[b]) {
      if (literal < 0 || variable_of(literal) >= num_vars) {
        reject(node, "holds the literal " + std::to_string(literal) + ", but there are " +
                         std::to_string(num_vars) + " variables");
      }
    }
    for (const int32_t child : circuit.children[b]) {
      if (child < 0 || child >= node) {
        reject(node, "has the child " + std::to_string(child) + ", which does not precede it");
      }
    }
  }
}

void check_structure(const Circuit& circuit, int num_vars) {
  check_shape(circuit);
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    check_node(circuit, node, num_vars);
  }
  std::vector<bool> has_parent(circuit.num_nodes());
  for (const int32_t child : circuit.children.items) {
    has_parent[child] = true;
  }
  for (int32_t node = 0; node + 1 < circuit.num_nodes(); ++node) {
    if (!has_parent[node]) {
      reject(node, "is not reachable from the root");
    }
  }
  if (const std::optional<Overlap> overlap = find_overlap(circuit)) {
    reject(overlap->node, "is not decomposable: a branch holds variable " +
                              std::to_string(overlap->variable) + " twice");
  }
}

}  // namespace

std::optional<Overlap> find_overlap(const Circuit& circuit) {
  if (circuit.literals.items.empty()) {
    return std::nullopt;
  }
  std::vector<bool> in_use(variable_of(std::ranges::max(circuit.literals.items)) / kWindow + 1);
  for (const int32_t literal : circuit.literals.items) {
    in_use[variable_of(literal) / kWindow] = true;
  }
  std::vector<Window> below(circuit.num_nodes());
  std::optional<Overlap> overlap;
  for (int window = 0; window < std::ssize(in_use) && !overlap; ++window) {
    if (in_use[window]) {
      overlap = find_overlap_in_window(circuit, window * kWindow, below);
    }
  }
  return overlap;
}

void validate(const Circuit& circuit, int num_vars) {
  check_structure(circuit, num_vars);
  std::vector<int32_t> holder(2 * static_cast<size_t>(std::max(num_vars, 0)), -1);
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    const int first = circuit.branch_begin[node];
    if (circuit.branch_begin[node + 1] == first + 1) {
      continue;
    }
    for (const int32_t literal : circuit.literals[first]) {
      holder[literal] = node;
    }
    const auto is_opposed = [&](int32_t literal) { return holder[negation(literal)] == node; };
    if (std::ranges::none_of(circuit.literals[first + 1], is_opposed)) {
      reject(node, "is not a decision: its branches hold no opposite literals");
    }
  }
}

}  // namespace cmrf
