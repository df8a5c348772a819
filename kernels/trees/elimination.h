// The matrix-tree theorem, by eliminating nodes.
//
// Eliminating k adds w(i, k) w(k, j) / d(k) to each w(i, j), where d(k) is the weight that leaves
// k. The product of the d(k) is the determinant of the Laplacian, which is Z. Taking each d(k) as a
// sum (Grassmann, Taksar and Heyman) needs no subtraction, so it is accurate at any spread of
// weights. The same steps in reverse give the derivative of log Z by each weight, and so the
// marginals.
#pragma once

#include <type_traits>

#include "kernels/trees/graph_view.h"
#include "kernels/trees/scaled.h"

namespace cmrf::kernels {

// Nodes are numbered in the order of elimination, with the root last. A link joins a node to a
// later one, and has two weights: 2 * link leads to the later node, and 2 * link + 1 back.
struct FillView {
  int num_links = 0;
  const int32_t* node = nullptr;        // [place] its number in the graph
  const int32_t* link_begin = nullptr;  // [num_nodes + 1]
  const int32_t* later = nullptr;       // [link] ascending for each node
  const int32_t* weight_of = nullptr;   // [arc]
  ClauseView arcs_of_edge;

  // The first of k's links that leads to `target` or past it, from `link` on.
  CMRF_INLINE int seek(int k, int target, int link) const {
    for (int end = link_begin[k + 1]; link < end && later[link] < target;) {
      const int middle =
          later[link + 1 < end ? link + 1 : link] == target ? link : link + (end - link) / 2;
      if (later[middle] < target) {
        link = middle + 1;
      } else {
        end = middle;
      }
    }
    return link;
  }

  // The weight that leads from i to j, which must be linked.
  CMRF_INLINE int weight(int i, int j) const {
    return i < j ? 2 * seek(i, j, link_begin[i]) : 2 * seek(j, i, link_begin[j]) + 1;
  }
};

// One row's numbers.
template <class Number>
struct Factors {
  Scaled<Number>* weight;      // [2 * links]
  Scaled<Number>* inverse;     // [node] 1 / d
  Scaled<Number>* derivative;  // [2 * links] of log Z, by the weight

  static CMRF_INLINE int64_t count(int num_nodes, const FillView& fill) {
    return 4 * int64_t{fill.num_links} + num_nodes;
  }

  CMRF_INLINE Factors(void* memory, int row, int num_nodes, const FillView& fill)
      : weight(static_cast<Scaled<Number>*>(memory) + row * count(num_nodes, fill)),
        inverse(weight + 2 * int64_t{fill.num_links}),
        derivative(inverse + num_nodes) {}
};

// A team pass. Item: a row.
//
// With n nodes, steps 0 to n - 2 each eliminate a node. Marginals take as many steps again, which
// go back through the nodes. A launch may take only some of the steps, so that it stays short.
struct Eliminate {
  enum class Result : uint8_t {
    kFactors,
    kLogPartition,  // writes out[row]
    kMarginals,     // writes out[row, edge]
  };

  GraphRows rows;
  FillView fill;
  void* factors;
  Result result;
  const double* direction;  // [all rows, edges]; if given, `out` gets the covariance times it
  double* out;
  int begin_step = 0;
  int end_step = 0;
  int most_links = 0;  // of a node in these steps
  int64_t work = 0;    // in these steps, in pairs of links

  CMRF_INLINE int items() const { return rows.count; }
  CMRF_INLINE int phase_width() const { return most_links; }
  CMRF_INLINE int64_t item_work() const { return work; }

  CMRF_INLINE int forward_steps() const { return rows.graph.num_nodes - 1; }
  CMRF_INLINE int total_steps() const {
    return forward_steps() * (result == Result::kMarginals ? 2 : 1);
  }
  CMRF_INLINE int node_of(int step) const { return smaller(step, 2 * forward_steps() - 1 - step); }

  template <class Team>
  CMRF_INLINE void run(Team& team, int row) const {
    if (direction != nullptr) {
      run(team, row, Factors<Dual>(factors, row, rows.graph.num_nodes, fill));
    } else {
      run(team, row, Factors<double>(factors, row, rows.graph.num_nodes, fill));
    }
  }

  template <class Team, class Number>
  CMRF_INLINE void run(Team& team, int row, const Factors<Number>& f) const {
    const auto once = [&](auto phase) CMRF_LAMBDA {
      team.each(0, 1, [&](int /*member*/) CMRF_LAMBDA { phase(); });
    };
    if (begin_step == 0) {
      team.each(0, 2 * fill.num_links, [&](int weight) CMRF_LAMBDA { f.weight[weight] = {}; });
      team.each(0, rows.graph.num_nodes, [&](int node) CMRF_LAMBDA { add_arcs(f, row, node); });
    }
    for (int step = begin_step; step < end_step; ++step) {
      const int k = node_of(step);
      const int begin = fill.link_begin[k];
      const int end = fill.link_begin[k + 1];
      if (step < forward_steps()) {
        once([&]() CMRF_LAMBDA { pivot(f, k); });
        team.each(begin, end - 1, [&](int link) CMRF_LAMBDA { add_paths(f, k, link); });
      } else {
        team.each(begin, end, [&](int link) CMRF_LAMBDA { differentiate_paths(f, k, link); });
        once([&]() CMRF_LAMBDA { differentiate_pivot(f, k); });
      }
    }
    if (end_step == total_steps() && result == Result::kLogPartition) {
      once([&]() CMRF_LAMBDA { write_log_partition(f, row); });
    } else if (end_step == total_steps() && result == Result::kMarginals) {
      team.each(0, rows.graph.num_edges,
                [&](int edge) CMRF_LAMBDA { write_marginal(f, row, edge); });
    }
  }

  template <class Number>
  CMRF_INLINE void add_arcs(const Factors<Number>& f, int row, int node) const {
    for (int arc = rows.graph.arc_begin[node]; arc < rows.graph.arc_begin[node + 1]; ++arc) {
      f.weight[fill.weight_of[arc]] = f.weight[fill.weight_of[arc]] + arc_weight<Number>(row, arc);
    }
  }

  template <class Number>
  CMRF_INLINE Scaled<Number> arc_weight(int row, int arc) const {
    const auto weight = Scaled<Number>::exp(rows.logit(row, arc));
    if constexpr (std::is_same_v<Number, Dual>) {
      return weight * Scaled<Dual>::of({1, direction[rows.entry(row, arc)]});
    } else {
      return weight;
    }
  }

  template <class Number>
  CMRF_INLINE void pivot(const Factors<Number>& f, int k) const {
    Scaled<Number> leaving;
    for (int link = fill.link_begin[k]; link < fill.link_begin[k + 1]; ++link) {
      leaving = leaving + f.weight[2 * link];
    }
    f.inverse[k] = Scaled<Number>::of(Number{1}) / leaving;
  }

  // The paths through k between the end of link a and the ends of its later links.
  template <class Number>
  CMRF_INLINE void add_paths(const Factors<Number>& f, int k, int a) const {
    const int i = fill.later[a];
    const Scaled<Number> from_i = f.weight[2 * a + 1] * f.inverse[k];
    const Scaled<Number> to_i = f.weight[2 * a] * f.inverse[k];
    for (int b = a + 1, link = fill.link_begin[i], end = fill.link_begin[k + 1]; b < end;
         ++b, ++link) {
      link = fill.seek(i, fill.later[b], link);
      f.weight[2 * link] = f.weight[2 * link] + from_i * f.weight[2 * b];
      f.weight[2 * link + 1] = f.weight[2 * link + 1] + f.weight[2 * b + 1] * to_i;
    }
  }

  template <class Number>
  CMRF_INLINE void differentiate_paths(const Factors<Number>& f, int k, int a) const {
    Scaled<Number> by_weight_in;
    Scaled<Number> by_weight_out;
    for (int b = fill.link_begin[k]; b < fill.link_begin[k + 1]; ++b) {
      if (b != a) {
        const int onward = fill.weight(fill.later[a], fill.later[b]);
        by_weight_in = by_weight_in + f.derivative[onward] * f.weight[2 * b];
        by_weight_out = by_weight_out + f.derivative[onward ^ 1] * f.weight[2 * b + 1];
      }
    }
    f.derivative[2 * a] = by_weight_out * f.inverse[k];
    f.derivative[2 * a + 1] = by_weight_in * f.inverse[k];
  }

  // d(k) is a factor of Z, and divides every path through k.
  template <class Number>
  CMRF_INLINE void differentiate_pivot(const Factors<Number>& f, int k) const {
    auto power = Scaled<Number>::of(Number{1});
    for (int link = fill.link_begin[k]; link < fill.link_begin[k + 1]; ++link) {
      power = power + -(f.derivative[2 * link] * f.weight[2 * link]);
    }
    for (int link = fill.link_begin[k]; link < fill.link_begin[k + 1]; ++link) {
      f.derivative[2 * link] = f.derivative[2 * link] + power * f.inverse[k];
    }
  }

  template <class Number>
  CMRF_INLINE void write_log_partition(const Factors<Number>& f, int row) const {
    auto z = Scaled<Number>::of(Number{1});
    for (int node = 0; node + 1 < rows.graph.num_nodes; ++node) {
      z = z / f.inverse[node];
    }
    out[rows.first + row] =
        log(value_of(z.mantissa)) + static_cast<double>(z.exponent) * Scaled<Number>::kLogUnit;
  }

  template <class Number>
  CMRF_INLINE void write_marginal(const Factors<Number>& f, int row, int edge) const {
    Number marginal{};
    for (int index = fill.arcs_of_edge.begin[edge]; index < fill.arcs_of_edge.begin[edge + 1];
         ++index) {
      const int arc = fill.arcs_of_edge.literals[index];
      marginal =
          marginal + (f.derivative[fill.weight_of[arc]] * arc_weight<Number>(row, arc)).plain();
    }
    out[(rows.first + row) * rows.graph.num_edges + edge] = mean_or_slope(marginal);
  }
};

}  // namespace cmrf::kernels
