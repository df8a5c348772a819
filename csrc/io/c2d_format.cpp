// The format of c2d, which Dsharp also writes. After "nnf NODES ARCS VARIABLES", each line is a
// node: "L -3" a literal, "A 2 5 6" a conjunction of two nodes, and "O 3 2 5 6" a disjunction of
// two that decides variable 3. Nodes are numbered from 0, children come first, and the root is
// last.
#include "csrc/io/nnf_graph.h"

namespace cmrf::dnnf {
namespace {

using Kind = NnfGraph::Kind;
using Operand = GraphBuilder::Operand;

Operand read_gate(Kind kind, std::span<const Operand> earlier, LineScanner& in,
                  GraphBuilder& graph) {
  const int64_t count = in.next_integer("the number of children");
  if (count < 0) {
    in.fail("expected the number of children, found ", count);
  }
  const Kind if_empty = kind == Kind::kAnd ? Kind::kTrue : Kind::kFalse;
  const int32_t node = graph.add_node(count == 0 ? if_empty : kind);
  for (int64_t k = 0; k < count; ++k) {
    const int64_t child = in.next_integer("a child");
    if (child < 0 || child >= std::ssize(earlier)) {
      in.fail("the child ", child, " does not come before node ", earlier.size());
    }
    graph.add_arc(node, earlier[child]);
  }
  return {node};
}

}  // namespace

NnfGraph read_c2d(LineScanner& in, GraphBuilder& graph) {
  const int64_t declared = in.next_integer("the number of nodes");
  in.next_integer("the number of arcs");  // Each line counts its own, so this adds no check.
  graph.declare_variables(in.next_integer("the number of variables"));
  in.expect_end();
  std::vector<Operand> nodes;
  for (std::string_view word = next_statement(in); !word.empty(); word = next_statement(in)) {
    if (word == "L") {
      nodes.push_back(graph.literal_operand(in.next_integer("a literal")));
    } else if (word == "A") {
      nodes.push_back(read_gate(Kind::kAnd, nodes, in, graph));
    } else if (word == "O") {
      in.next_integer("the decided variable");  // It may be 0, so the decision is found anew.
      nodes.push_back(read_gate(Kind::kOr, nodes, in, graph));
    } else {
      in.fail_expecting("a node: L, A or O", word);
    }
    in.expect_end();
  }
  check_node_count(in, declared, std::ssize(nodes));
  return graph.finish(nodes.back());
}

}  // namespace cmrf::dnnf
