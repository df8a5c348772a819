#include "csrc/compile/elimination.h"

#include <algorithm>
#include <utility>

#include "csrc/compile/adjacency.h"
#include "csrc/compile/variable_heap.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

void erase_unordered(std::vector<int32_t>& list, int32_t item) {
  *std::ranges::find(list, item) = list.back();
  list.pop_back();
}

// Keeps each vertex's fill exact, as its pairs of neighbours less the triangles through it.
class FillEliminator {
 public:
  FillEliminator(Graph graph, Budget& budget)
      : graph_(std::move(graph)),
        budget_(budget),
        triangles_(graph_.size()),
        adjacent_(graph_.size()),
        is_stale_(graph_.size()),
        queue_(static_cast<int>(graph_.size())) {}

  Elimination run(int64_t work) {
    const int64_t deadline = budget_.after(work);
    count_triangles(deadline);
    for (int32_t vertex = 0; vertex < std::ssize(graph_); ++vertex) {
      requeue(vertex);
      queue_.insert(vertex);
    }
    Elimination result;
    while (!queue_.empty() && budget_.spent() <= deadline) {
      const int32_t vertex = queue_.pop();
      result.order.push_back(vertex);
      result.neighbors.push_back(graph_[vertex]);
      eliminate(vertex);
    }
    while (!queue_.empty()) {
      result.core.push_back(queue_.pop());
    }
    return result;
  }

 private:
  int64_t degree(int32_t vertex) const { return std::ssize(graph_[vertex]); }
  int64_t fill(int32_t vertex) const {
    return degree(vertex) * (degree(vertex) - 1) / 2 - triangles_[vertex];
  }
  // Fill per neighbour, which gives somewhat smaller circuits than plain fill.
  void requeue(int32_t vertex) {
    queue_.set_key(vertex, {16 * fill(vertex) / (degree(vertex) + 1), degree(vertex)});
  }

  void flag_neighbors(int32_t vertex, bool flag) {
    budget_.spend(degree(vertex));
    for (const int32_t neighbor : graph_[vertex]) {
      adjacent_[neighbor] = flag;
    }
  }

  void mark_stale(int32_t vertex) {
    if (!std::exchange(is_stale_[vertex], true)) {
      stale_.push_back(vertex);
    }
  }

  // The triangles on an edge are the common neighbours of its ends.
  void count_triangles(int64_t deadline) {
    const int size = static_cast<int>(graph_.size());
    const Adjacency adjacency(size, [&](int32_t vertex) { return std::span(graph_[vertex]); });
    VertexSet neighbors(size);
    for (int32_t a = 0; a < size && budget_.spent() <= deadline; ++a) {
      for (const auto& [index, bits] : adjacency[a]) {
        neighbors.word(index) = bits;
      }
      for (const int32_t b : graph_[a]) {
        if (std::pair(degree(b), b) < std::pair(degree(a), a)) {
          budget_.spend(4 + 4 * std::ssize(adjacency[b]));
          const int common = adjacency.count_neighbors_in(b, neighbors);
          triangles_[a] += common;
          triangles_[b] += common;
        }
      }
      for (const Adjacency::Block& block : adjacency[a]) {
        neighbors.word(block.index) = 0;
      }
    }
    for (int64_t& count : triangles_) {
      count /= 2;
    }
  }

  // Needs the neighbours of `a` flagged.
  void add_edge(int32_t a, int32_t b) {
    budget_.spend(2 * degree(b));
    int common = 0;
    for (const int32_t third : graph_[b]) {
      if (adjacent_[third]) {
        ++common;
        ++triangles_[third];
        mark_stale(third);
      }
    }
    triangles_[a] += common;
    triangles_[b] += common;
    graph_[a].push_back(b);
    graph_[b].push_back(a);
    adjacent_[b] = true;
  }

  void eliminate(int32_t vertex) {
    const std::vector<int32_t>& bag = graph_[vertex];
    for (size_t i = 0; fill(vertex) > 0; ++i) {
      flag_neighbors(bag[i], true);
      for (size_t j = i + 1; j < bag.size(); ++j) {
        if (!adjacent_[bag[j]]) {
          add_edge(bag[i], bag[j]);
        }
      }
      flag_neighbors(bag[i], false);
    }
    for (const int32_t neighbor : bag) {
      budget_.spend(degree(neighbor) / 4);
      erase_unordered(graph_[neighbor], vertex);
      triangles_[neighbor] -= degree(vertex) - 1;
      mark_stale(neighbor);
    }
    budget_.spend(32 + 8 * std::ssize(stale_));
    for (; !stale_.empty(); stale_.pop_back()) {
      is_stale_[stale_.back()] = false;
      requeue(stale_.back());
    }
  }

  Graph graph_;
  Budget& budget_;
  std::vector<int64_t> triangles_;
  std::vector<uint8_t> adjacent_;
  std::vector<uint8_t> is_stale_;
  std::vector<int32_t> stale_;
  VariableHeap<std::pair<int64_t, int64_t>> queue_;
};

}  // namespace

Graph primal_graph(const Ragged& clauses, const std::vector<bool>& left_out, Budget& budget) {
  const int num_vars = static_cast<int>(left_out.size());
  const Ragged occurrences = clauses_by_variable(num_vars, clauses);
  Graph graph(num_vars);
  std::vector<int32_t> joined_to(num_vars, -1);
  std::vector<int32_t> neighbors;
  for (int32_t variable = 0; variable < num_vars; ++variable) {
    if (left_out[variable]) {
      continue;
    }
    neighbors.clear();
    joined_to[variable] = variable;
    for (const int32_t c : occurrences[variable]) {
      budget.spend(4 + 2 * std::ssize(clauses[c]));
      for (const int32_t literal : clauses[c]) {
        const int32_t other = variable_of(literal);
        if (std::exchange(joined_to[other], variable) != variable && !left_out[other]) {
          neighbors.push_back(other);
        }
      }
    }
    graph[variable] = neighbors;
  }
  return graph;
}

Elimination eliminate_by_fill(Graph graph, int64_t work, Budget& budget) {
  return FillEliminator(std::move(graph), budget).run(work);
}

std::vector<int32_t> core_beyond_degree(Graph graph, int max_degree, int64_t work, Budget& budget) {
  const int64_t deadline = budget.after(work);
  const int size = static_cast<int>(graph.size());
  VariableHeap<int64_t> queue(size);
  for (int32_t vertex = 0; vertex < size; ++vertex) {
    queue.set_key(vertex, std::ssize(graph[vertex]));
    queue.insert(vertex);
  }
  std::vector<int32_t> joined_to(size, -1);
  while (!queue.empty() && queue.key(queue.top()) <= max_degree) {
    if (budget.spent() > deadline) {
      return {};
    }
    const int32_t vertex = queue.pop();
    const std::vector<int32_t> bag = std::move(graph[vertex]);
    for (const int32_t member : bag) {
      std::vector<int32_t>& neighbors = graph[member];
      budget.spend(16 + std::ssize(neighbors) + std::ssize(bag));
      erase_unordered(neighbors, vertex);
      joined_to[member] = member;
      for (const int32_t neighbor : neighbors) {
        joined_to[neighbor] = member;
      }
      std::ranges::copy_if(bag, std::back_inserter(neighbors),
                           [&](int32_t other) { return joined_to[other] != member; });
      queue.set_key(member, std::ssize(neighbors));
    }
  }
  std::vector<int32_t> core;
  std::vector<bool> seen(size);
  if (!queue.empty()) {
    core.push_back(queue.top());
    seen[queue.top()] = true;
  }
  for (size_t i = 0; i < core.size(); ++i) {
    for (const int32_t neighbor : graph[core[i]]) {
      if (!seen[neighbor]) {
        seen[neighbor] = true;
        core.push_back(neighbor);
      }
    }
  }
  return core;
}

}  // namespace cmrf::dnnf
