// A graph prepared for spanning trees.
#pragma once

#include <optional>

#include "csrc/base/lazy.h"
#include "csrc/methods/plan/upload.h"
#include "csrc/methods/trees/tree_sampler.h"
#include "csrc/model/graphs.h"

namespace cmrf {

class TreeGraph {
 public:
  // With a root, edges are directed from child to parent. Throws UnsatisfiableError if there is no
  // tree. Without `num_nodes`, the last node is the highest in an edge.
  TreeGraph(const Edges& edges, std::optional<int64_t> num_nodes, std::optional<int64_t> root,
            Uploader upload);

  int num_edges() const { return num_edges_; }
  kernels::GraphView view(const Uploader& upload) const;
  methods::TreeProblem problem(const kernels::LogitsView& logits, int64_t rows) const;

  // Throws UnsatisfiableError unless the edges with a flag hold a tree. `where` ends the message.
  void require_connected(const uint8_t* has_edge, const std::string& where) const;

  // Whether the edges with a flag are a tree.
  bool is_tree(const uint8_t* has_edge) const;

  // Both plan on first use. The second tries longer, and throws if the plan is past the limits.
  bool is_easy_to_eliminate() const { return easy_fill().has_value(); }
  const methods::EliminationPlan& elimination() const;

 private:
  struct Fill {
    std::vector<int32_t> node;
    Ragged later;
    std::vector<int32_t> weight_of;
    Ragged arcs_of_edge;
  };

  void build_arcs(const Edges& edges);
  std::vector<int> distances_to(int target, const uint8_t* has_edge) const;
  int central_node() const;
  std::optional<Fill> plan_fill(int64_t work) const;
  const std::optional<Fill>& easy_fill() const;

  int num_nodes_ = 1;
  int num_edges_;
  bool is_directed_;
  int root_ = -1;
  Ragged heads_;               // [tail]
  std::vector<int32_t> edge_;  // [arc]
  std::vector<int32_t> tail_;  // [arc]
  Ragged arriving_;            // [head] arcs
  Uploader upload_;
  Lazy<kernels::GraphView> on_device_;
  Lazy<std::optional<Fill>> easy_fill_;
  Lazy<std::optional<Fill>> hard_fill_;
  Lazy<methods::EliminationPlan> elimination_;
};

}  // namespace cmrf
