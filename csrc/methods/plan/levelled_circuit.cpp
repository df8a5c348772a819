#include "csrc/methods/plan/levelled_circuit.h"

#include <algorithm>

namespace cmrf {
namespace {

// In the units of PartView::size, where a variable with its coin and a literal count 1 each.
constexpr int64_t kEdgesPerUnit = 4;
constexpr int64_t kUnitsPerCoin = 3;

Ragged nodes_by_height(const Circuit& circuit) {
  std::vector<int> height(circuit.num_nodes());
  for (int node = 0; node < circuit.num_nodes(); ++node) {
    for (int branch = circuit.branch_begin[node]; branch < circuit.branch_begin[node + 1];
         ++branch) {
      for (const int child : circuit.children[branch]) {
        height[node] = std::max(height[node], height[child] + 1);
      }
    }
  }
  return Ragged::grouped(height.back() + 1, [&](auto add) {
    for (int node = 0; node < circuit.num_nodes(); ++node) {
      add(height[node], node);
    }
  });
}

}  // namespace

LevelledCircuit::LevelledCircuit(std::span<const int32_t> columns, const Circuit& circuit)
    : column_(columns.begin(), columns.end()) {
  Ragged levels = nodes_by_height(circuit);
  level_begin_ = std::move(levels.begin);
  std::vector<int> renamed(circuit.num_nodes());
  for (const int node : levels.items) {
    renamed[node] = num_nodes();
    for (int branch = circuit.branch_begin[node]; branch < circuit.branch_begin[node + 1];
         ++branch) {
      literals_.push_back(circuit.literals[branch]);
      for (const int child : circuit.children[branch]) {
        children_.items.push_back(renamed[child]);
      }
      children_.end_list();
    }
    branch_begin_.push_back(literals_.size());
  }
  parents_ = children_.transposed(num_nodes());
  holders_ = literals_.transposed(2 * static_cast<int>(columns.size()));
}

LevelledCircuit::LevelledCircuit(std::span<const int32_t> columns)
    : LevelledCircuit(columns, Conjunction().finish()) {}

kernels::CircuitView LevelledCircuit::view(const Uploader& upload) const {
  return {.num_vars = static_cast<int>(column_.size()),
          .column = upload(column_),
          .size = kUnitsPerCoin * (std::ssize(column_) + num_nodes()) + num_edges() / kEdgesPerUnit,
          .num_nodes = num_nodes(),
          .num_levels = static_cast<int>(level_begin_.size()) - 1,
          .level_begin = upload(level_begin_),
          .branch_begin = upload(branch_begin_),
          .literals = upload(literals_),
          .children = upload(children_),
          .parents = upload(parents_),
          .holders = upload(holders_)};
}

void Conjunction::add(const Circuit& circuit, std::span<const int32_t> names) {
  const int first_node = result_.num_nodes();
  const int first_branch = result_.literals.size();
  for (int branch = 0; branch < circuit.literals.size(); ++branch) {
    for (const Literal literal : circuit.literals[branch]) {
      result_.literals.items.push_back(with_variable(literal, names[variable_of(literal)]));
    }
    for (const int child : circuit.children[branch]) {
      result_.children.items.push_back(first_node + child);
    }
    result_.literals.end_list();
    result_.children.end_list();
  }
  for (int node = 0; node < circuit.num_nodes(); ++node) {
    result_.branch_begin.push_back(first_branch + circuit.branch_begin[node + 1]);
  }
  roots_.push_back(result_.num_nodes() - 1);
}

Circuit Conjunction::finish() && {
  result_.literals.end_list();
  result_.children.push_back(roots_);
  result_.end_node();
  return std::move(result_);
}

}  // namespace cmrf
