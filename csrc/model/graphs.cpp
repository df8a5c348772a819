#include "csrc/model/graphs.h"

#include <cmrf/errors.h>

#include "csrc/base/text.h"
#include "csrc/model/components.h"

namespace cmrf {

void check_edges(const Edges& edges, int64_t num_nodes, const char* name) {
  const int64_t count = std::ssize(edges.tails);
  check_size(num_nodes, count, 2 * count);
  for (int64_t e = 0; e < count; ++e) {
    for (const int64_t node : {edges.tails[e], edges.heads[e]}) {
      require(node >= 0 && node < num_nodes, name, "[:, ", e, "] has the index ", node,
              ", but indices are 0 to ", num_nodes - 1);
    }
  }
}

Ragged not_both_clauses(const Edges& edges, int64_t num_nodes, const char* name) {
  check_edges(edges, num_nodes, name);
  Ragged clauses;
  for (size_t e = 0; e < edges.tails.size(); ++e) {
    clauses.items.push_back(negated(positive(static_cast<int>(edges.tails[e]))));
    clauses.items.push_back(negated(positive(static_cast<int>(edges.heads[e]))));
    clauses.end_list();
  }
  return clauses;
}

Formula sink_free_orientations(const Edges& edges, int64_t num_nodes) {
  // Each node needs an edge of its own, and a tree has one too few.
  const Ragged links = not_both_clauses(edges, num_nodes, "edge_index");
  const Labels components = label_components(static_cast<int>(num_nodes), links);
  std::vector<int> spare_edges(components.count);
  for (const int64_t node : edges.tails) {
    ++spare_edges[components.of_variable[node]];
  }
  for (int node = 0; node < num_nodes; ++node) {
    if (const int label = components.of_variable[node]; label < 0 || --spare_edges[label] < 0) {
      throw UnsatisfiableError(concat(
          "cmrf: there is no sink-free orientation: the component of node ", node, " is a tree"));
    }
  }
  Formula formula;
  formula.num_vars = static_cast<int>(edges.tails.size());
  formula.clauses = Ragged::grouped(static_cast<int>(num_nodes), [&](auto add) {
    for (int e = 0; e < formula.num_vars; ++e) {
      add(static_cast<int>(edges.tails[e]), positive(e));
      add(static_cast<int>(edges.heads[e]), negated(positive(e)));
    }
  });
  return formula;
}

}  // namespace cmrf
