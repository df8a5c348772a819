#include "csrc/methods/trees/tree_graph.h"

#include <algorithm>

#include "csrc/base/text.h"
#include "csrc/compile/elimination.h"

namespace cmrf {
namespace {

// About half a minute of ordering, and a few GB of factors.
constexpr int64_t kOrderingWork = 25'000'000'000;
constexpr int64_t kEasyWork = 200'000'000;
constexpr int64_t kEasyWorkPerArc = 4000;
constexpr int64_t kMaxLinks = int64_t{1} << 25;

constexpr int kUnreached = -1;

}  // namespace

TreeGraph::TreeGraph(const Edges& edges, std::optional<int64_t> num_nodes,
                     std::optional<int64_t> root, Uploader upload)
    : num_edges_(static_cast<int>(edges.tails.size())),
      is_directed_(root.has_value()),
      upload_(std::move(upload)) {
  const int64_t highest =
      edges.tails.empty() ? 0
                          : std::max(std::ranges::max(edges.tails), std::ranges::max(edges.heads));
  const int64_t count = num_nodes.value_or(std::min(highest, kMaxVariables) + 1);
  check_edges(edges, count, "edge_index");
  require(count > 0, "a tree needs at least one node");
  require(root.value_or(0) >= 0 && root.value_or(0) < count, "root is ", root.value_or(0),
          ", but nodes are 0 to ", count - 1);
  num_nodes_ = static_cast<int>(count);

  // Any root gives the same undirected trees, and walks reach a central one soonest.
  if (!is_directed_) {
    build_arcs(edges);
  }
  root_ = root ? static_cast<int>(*root) : central_node();
  build_arcs(edges);
  require_connected(nullptr, "");
}

void TreeGraph::build_arcs(const Edges& edges) {
  // Direction 2e of edge e runs from its tail, and 2e + 1 from its head.
  const auto start = [&](int direction) {
    return static_cast<int>((direction % 2 == 0 ? edges.tails : edges.heads)[direction / 2]);
  };
  heads_ = Ragged::grouped(num_nodes_, [&](auto add) {
    for (int direction = 0; direction < 2 * num_edges_; direction += is_directed_ ? 2 : 1) {
      if (start(direction) != root_ && start(direction) != start(direction ^ 1)) {
        add(start(direction), direction);
      }
    }
  });
  edge_.clear();
  tail_.clear();
  for (int32_t& item : heads_.items) {
    edge_.push_back(item / 2);
    tail_.push_back(start(item));
    item = start(item ^ 1);
  }
  arriving_ = Ragged::grouped(num_nodes_, [&](auto add) {
    for (int arc = 0; arc < std::ssize(edge_); ++arc) {
      add(heads_.items[arc], arc);
    }
  });
}

std::vector<int> TreeGraph::distances_to(int target, const uint8_t* has_edge) const {
  std::vector<int> distance(num_nodes_, kUnreached);
  std::vector<int> queue{target};
  distance[target] = 0;
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const int arc : arriving_[queue[next]]) {
      if (distance[tail_[arc]] == kUnreached &&
          (has_edge == nullptr || has_edge[edge_[arc]] != 0)) {
        distance[tail_[arc]] = distance[queue[next]] + 1;
        queue.push_back(tail_[arc]);
      }
    }
  }
  return distance;
}

// The node that is nearest to all of a few far-apart ones.
int TreeGraph::central_node() const {
  constexpr int kLandmarks = 5;
  std::vector<int> nearest(num_nodes_, INT32_MAX);
  std::vector<int> farthest(num_nodes_, 0);
  for (int landmark = 0; landmark < kLandmarks; ++landmark) {
    const auto distance = distances_to(
        static_cast<int>(std::ranges::max_element(nearest) - nearest.begin()), nullptr);
    for (int node = 0; node < num_nodes_; ++node) {
      nearest[node] = std::min(nearest[node], distance[node]);
      farthest[node] = std::max(farthest[node], distance[node]);
    }
  }
  return static_cast<int>(std::ranges::min_element(farthest) - farthest.begin());
}

void TreeGraph::require_connected(const uint8_t* has_edge, const std::string& where) const {
  const std::vector<int> distance = distances_to(root_, has_edge);
  if (const auto cut_off = std::ranges::find(distance, kUnreached); cut_off != distance.end()) {
    const auto node = static_cast<int>(cut_off - distance.begin());
    throw UnsatisfiableError(concat(
        "cmrf: there is no spanning tree", where, ": no path leads ",
        is_directed_
            ? concat("from node ", node, " to the root ", root_,
                     " (edges lead from a child in row 0 to its parent in row 1)")
            : concat("between nodes ", std::min(node, root_), " and ", std::max(node, root_))));
  }
}

bool TreeGraph::is_tree(const uint8_t* has_edge) const {
  return std::count(has_edge, has_edge + num_edges_, 1) == num_nodes_ - 1 &&
         std::ranges::count(distances_to(root_, has_edge), kUnreached) == 0;
}

// The root is never eliminated, so it is left out of the ordering and linked to every node.
std::optional<TreeGraph::Fill> TreeGraph::plan_fill(int64_t work) const {
  dnnf::Graph neighbours(num_nodes_);
  for (int arc = 0; arc < std::ssize(edge_); ++arc) {
    if (heads_.items[arc] != root_) {
      neighbours[tail_[arc]].push_back(heads_.items[arc]);
      neighbours[heads_.items[arc]].push_back(tail_[arc]);
    }
  }
  for (std::vector<int32_t>& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
  const std::function<void()> poll = poll_interrupt;
  dnnf::Budget budget(dnnf::kUnlimited, poll);
  const dnnf::Elimination order = dnnf::eliminate_by_fill(std::move(neighbours), work, budget);
  if (!order.core.empty() || std::ssize(order.neighbors.items) > kMaxLinks) {
    return std::nullopt;
  }

  Fill fill;
  std::ranges::remove_copy(order.order, std::back_inserter(fill.node), root_);
  fill.node.push_back(root_);
  std::vector<int> place(num_nodes_);
  for (int index = 0; index < num_nodes_; ++index) {
    place[fill.node[index]] = index;
  }
  for (int index = 0; index < num_nodes_; ++index) {
    if (order.order[index] != root_) {
      std::vector<int32_t> later{place[root_]};
      std::ranges::transform(order.neighbors[index], std::back_inserter(later),
                             [&](int node) { return place[node]; });
      std::ranges::sort(later);
      fill.later.push_back(later);
    }
  }
  fill.later.end_list();

  const kernels::FillView on_host{.link_begin = fill.later.begin.data(),
                                  .later = fill.later.items.data()};
  for (int arc = 0; arc < std::ssize(edge_); ++arc) {
    fill.weight_of.push_back(on_host.weight(place[tail_[arc]], place[heads_.items[arc]]));
  }
  fill.arcs_of_edge = Ragged::grouped(num_edges_, [&](auto add) {
    for (int arc = 0; arc < std::ssize(edge_); ++arc) {
      add(edge_[arc], arc);
    }
  });
  return fill;
}

const std::optional<TreeGraph::Fill>& TreeGraph::easy_fill() const {
  return easy_fill_.get([&] { return plan_fill(kEasyWork + kEasyWorkPerArc * std::ssize(edge_)); });
}

const methods::EliminationPlan& TreeGraph::elimination() const {
  return elimination_.get([&] {
    const std::optional<Fill>& planned =
        easy_fill() ? easy_fill() : hard_fill_.get([&] { return plan_fill(kOrderingWork); });
    if (!planned) {
      throw BudgetError(
          "cmrf: the graph is too large and too well connected for elimination, which log Z, "
          "marginals and very unequal weights need");
    }
    const Fill& fill = *planned;
    return methods::EliminationPlan{
        {static_cast<int>(fill.later.items.size()), upload_(fill.node), upload_(fill.later.begin),
         upload_(fill.later.items), upload_(fill.weight_of), upload_(fill.arcs_of_edge)},
        fill.later.begin};
  });
}

kernels::GraphView TreeGraph::view(const Uploader& upload) const {
  return {num_nodes_,   num_edges_,           static_cast<int>(edge_.size()),
          root_,        upload(heads_.begin), upload(heads_.items),
          upload(edge_)};
}

methods::TreeProblem TreeGraph::problem(const kernels::LogitsView& logits, int64_t rows) const {
  return {on_device_.get([&] { return view(upload_); }), logits, rows, *this};
}

}  // namespace cmrf
