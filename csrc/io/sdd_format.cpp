// The format of the SDD package and PySDD. After "sdd NODES", each line is a node with its own
// number: "F 1" false, "T 2" true, "L 3 VTREE -7" a literal, and "D 4 VTREE 2 P1 S1 P2 S2" the
// disjunction of two elements, (P1 and S1) or (P2 and S2). Children come first, and the root is
// last. The vtree, which orders the variables, is not needed to evaluate the circuit.
//
// The elements exclude each other because exactly one of their primes, P1 and P2 here, holds under
// each assignment. A file in which that fails would give wrong numbers, so the reader checks it.
// With sums for "or", products for "and" and 1 - x for "not x", a node becomes a polynomial, which
// counts the ways in which an assignment satisfies it. The primes are right if theirs add up to the
// constant 1. A polynomial of degree n that is not that constant gives 1 at a random point, modulo
// a prime number near 2^61, with a chance of n / 2^61 at most. So one point is enough.
#include <unordered_map>

#include "csrc/io/nnf_graph.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

using Kind = NnfGraph::Kind;

constexpr uint64_t kModulus = (uint64_t{1} << 61) - 1;

uint64_t modular_product(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b % kModulus);
}

class SddReader {
 public:
  SddReader(LineScanner& in, GraphBuilder& graph) : in_(in), graph_(graph) {}

  NnfGraph read() {
    const int64_t declared = in_.next_integer("the number of nodes");
    in_.expect_end();
    Node last{};
    for (std::string_view word = next_statement(in_); !word.empty(); word = next_statement(in_)) {
      const int64_t id = in_.next_integer("the node's number");
      last = read_node(word);
      in_.expect_end();
      if (!nodes_.emplace(id, last).second) {
        in_.fail("node ", id, " is declared twice");
      }
    }
    check_node_count(in_, declared, std::ssize(nodes_));
    return graph_.finish(last.operand);
  }

 private:
  struct Node {
    GraphBuilder::Operand operand;
    uint64_t value;  // of its polynomial
  };

  Node read_node(std::string_view word) {
    if (word == "T" || word == "F") {
      return {{graph_.add_node(word == "T" ? Kind::kTrue : Kind::kFalse)}, word == "T" ? 1U : 0U};
    }
    if (word != "L" && word != "D") {
      in_.fail_expecting("a node: F, T, L or D", word);
    }
    in_.next_integer("a node of the vtree");
    return word == "L" ? read_literal() : read_elements();
  }

  Node read_literal() {
    const int64_t number = in_.next_integer("a literal");
    const GraphBuilder::Operand operand = graph_.literal_operand(number);
    const uint64_t x = scramble(std::abs(number)) % kModulus;
    return {operand, number > 0 ? x : (1 + kModulus - x) % kModulus};
  }

  Node read_elements() {
    Node node{{graph_.add_node(Kind::kExclusiveOr)}, 0};
    uint64_t sum_of_primes = 0;
    for (int64_t left = in_.next_integer("the number of elements"); left > 0; --left) {
      const Node& prime = next_child();
      const Node& sub = next_child();
      const int32_t element = graph_.add_node(Kind::kAnd);
      graph_.add_arc(element, prime.operand);
      graph_.add_arc(element, sub.operand);
      graph_.add_arc(node.operand.node, {element});
      sum_of_primes = (sum_of_primes + prime.value) % kModulus;
      node.value = (node.value + modular_product(prime.value, sub.value)) % kModulus;
    }
    if (sum_of_primes != 1) {
      in_.fail("not an SDD: the primes of the node overlap, or leave out an assignment");
    }
    return node;
  }

  const Node& next_child() {
    const int64_t id = in_.next_integer("a child");
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) {
      in_.fail("the child ", id, " is not declared above");
    }
    return found->second;
  }

  LineScanner& in_;
  GraphBuilder& graph_;
  std::unordered_map<int64_t, Node> nodes_;
};

}  // namespace

NnfGraph read_sdd(LineScanner& in, GraphBuilder& graph) { return SddReader(in, graph).read(); }

}  // namespace cmrf::dnnf
