#include "csrc/model/circuit.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>

#include "csrc/model/cnf.h"
#include "csrc/model/upward_sets.h"

namespace cmrf {
namespace {

using dnnf::negated;
using dnnf::positive;
using dnnf::variable_of;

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

}  // namespace

void validate_structure(const Circuit& circuit, int num_vars) {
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

std::optional<Overlap> find_overlap(const Circuit& circuit) {
  if (circuit.literals.items.empty()) {
    return std::nullopt;
  }
  const int num_vars = variable_of(std::ranges::max(circuit.literals.items)) + 1;
  UpwardSets below(circuit, num_vars);
  for (int first = 0; first < num_vars; first += UpwardSets::kSize) {
    for (int v = first; v < std::min(first + UpwardSets::kSize, num_vars); ++v) {
      const UpwardSets::Set alone = UpwardSets::Set().set(v - first);
      below.give(positive(v), alone);
      below.give(negated(positive(v)), alone);
    }
    below.carry_up(std::bit_or());
    if (const auto& meeting = below.first_meeting()) {
      const auto& [branch, shared] = *meeting;
      int bit = 0;
      while (!shared[bit]) {
        ++bit;
      }
      return Overlap{branch, first + bit};
    }
  }
  return std::nullopt;
}

std::vector<int32_t> decision_literals(const Circuit& circuit, int num_vars) {
  std::vector<int32_t> decisions(circuit.num_nodes(), kNoDecision);
  std::vector<int32_t> holder(2 * static_cast<size_t>(num_vars), -1);
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    if (const int first = circuit.branch_begin[node]; circuit.is_choice(node)) {
      for (const int32_t literal : circuit.literals[first + 1]) {
        holder[literal] = node;
      }
      for (const int32_t literal : circuit.literals[first]) {
        decisions[node] = holder[negated(literal)] == node ? literal : decisions[node];
      }
    }
  }
  return decisions;
}

std::optional<int32_t> find_undecided_choice(const Circuit& circuit, int num_vars) {
  const std::vector<int32_t> decisions = decision_literals(circuit, num_vars);
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    if (circuit.is_choice(node) && decisions[node] == kNoDecision) {
      return node;
    }
  }
  return std::nullopt;
}

void validate(const Circuit& circuit, int num_vars) {
  validate_structure(circuit, num_vars);
  if (const std::optional<int32_t> node = find_undecided_choice(circuit, num_vars)) {
    reject(*node, "is not a decision: its branches hold no opposite literals");
  }
}

}  // namespace cmrf
