// Spanning trees beside Boost.Graph's random_spanning_tree, on the same threads. Goal: twice as
// fast.
//
// Boost gets its fastest graph type, no weights where they are equal, and the best root. Its graph
// is built ahead, and it writes parents; cmrf's time includes preparing the graph and the bool
// output.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <cmrf/trees.h>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/random_spanning_tree.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <cstdio>
#include <thread>

#include "bench/timing.h"

namespace {

struct Arc {
  double weight;
};

using BoostGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Arc,
                                                      boost::no_property, uint32_t, uint32_t>;

BoostGraph to_boost(const at::Tensor& edges, const at::Tensor& logits) {
  std::vector<std::pair<uint32_t, uint32_t>> ends;
  std::vector<Arc> arcs;
  for (int64_t e = 0; e < edges.size(1); ++e) {
    for (const int side : {0, 1}) {
      ends.emplace_back(edges[side][e].item<int>(), edges[1 - side][e].item<int>());
      arcs.push_back({std::exp(logits[e].item<double>())});
    }
  }
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), arcs.begin(),
          static_cast<uint32_t>(edges.max().item<int>() + 1)};
}

void draw_with_boost(const BoostGraph& graph, uint32_t root, bool weighted, int samples, int seed) {
  boost::mt19937 random(seed);
  std::vector<uint32_t> parents(num_vertices(graph));
  std::vector<boost::default_color_type> colours(parents.size());
  for (int sample = 0; sample < samples; ++sample) {
    if (weighted) {
      boost::random_spanning_tree(graph, random, root, parents.data(), get(&Arc::weight, graph),
                                  colours.data());
    } else {
      boost::random_spanning_tree(graph, random, root, parents.data(),
                                  boost::static_property_map<double>(1), colours.data());
    }
  }
}

void compare(const char* name, const at::Tensor& edges, const at::Tensor& logits, uint32_t root,
             int samples) {
  const BoostGraph graph = to_boost(edges, logits);
  const bool weighted = logits.any().item<bool>();
  const int threads = at::get_num_threads();
  const double theirs = median_seconds([&] {
    std::vector<std::jthread> pool;
    pool.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      pool.emplace_back(
          [&, thread] { draw_with_boost(graph, root, weighted, samples / threads, thread); });
    }
  });
  const double ours =
      median_seconds([&] { cmrf::sample_spanning_trees({edges}, logits, samples); });
  std::printf("%-24s %8d %11.1f %11.1f %6.1f\n", name, samples, ours * 1e6 / samples,
              theirs * 1e6 / samples, theirs / ours);
}

}  // namespace

int main() try {
  std::printf("%d threads\n%-24s %8s %11s %11s %6s\n", at::get_num_threads(), "graph", "samples",
              "cmrf us", "Boost us", "ratio");
  at::manual_seed(1);
  const at::Tensor grid = at::arange(10'000).view({100, 100});
  const auto between_rows = [](const at::Tensor& nodes) {
    return at::stack({nodes.narrow(0, 0, 99), nodes.narrow(0, 1, 99)}).flatten(1);
  };
  compare("100x100 grid", at::cat({between_rows(grid), between_rows(grid.t())}, 1),
          at::zeros({19'800}), 5050, 512);
  compare("weighted complete, 100", at::triu_indices(100, 100, 1), at::randn({4950}), 0, 16'384);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
