// The format of d4, which Ganak also writes. "o 7 0" declares a disjunction, and "a", "t" and "f" a
// conjunction, true and false. "7 9 -2 3 0" is an arc from node 7 to node 9, conjoined with DIMACS
// literals. The root is declared first.
#include <array>
#include <unordered_map>

#include "csrc/io/nnf_graph.h"

namespace cmrf::dnnf {
namespace {

using Kind = NnfGraph::Kind;

std::optional<Kind> kind_named(std::string_view word) {
  constexpr std::array kKinds{Kind::kOr, Kind::kAnd, Kind::kTrue, Kind::kFalse};
  const size_t index = word.size() == 1 ? std::string_view("oatf").find(word) : kKinds.size();
  return index < kKinds.size() ? std::optional(kKinds[index]) : std::nullopt;
}

class D4Reader {
 public:
  D4Reader(LineScanner& in, GraphBuilder& graph) : in_(in), graph_(graph) {}

  // An arc may come before its nodes, so the first pass takes the nodes and the second the arcs.
  NnfGraph read(std::string_view first_word) {
    const LineScanner start = in_;
    std::optional<int32_t> root;
    for (std::string_view word = first_word; !word.empty(); word = next_statement(in_)) {
      if (const std::optional<Kind> kind = kind_named(word)) {
        const int32_t node = read_node(*kind);
        root = root.value_or(node);
      } else {
        in_.integer(word, root ? "a node or an arc" : "a circuit in the format of d4, c2d or SDD");
      }
    }
    if (!root) {
      in_.fail("the file declares no node");
    }
    in_ = start;
    for (std::string_view word = first_word; !word.empty(); word = next_statement(in_)) {
      if (!kind_named(word)) {
        read_arc(in_.integer(word, "an arc"));
      }
    }
    return graph_.finish({*root});
  }

 private:
  int32_t read_node(Kind kind) {
    const int64_t id = in_.next_integer("the node's number");
    if (in_.next_integer("the closing 0") != 0) {
      in_.fail("expected 0 after the node's number");
    }
    in_.expect_end();
    const int32_t node = graph_.add_node(kind);
    if (!node_of_.emplace(id, node).second) {
      in_.fail("node ", id, " is declared twice");
    }
    return node;
  }

  void read_arc(int64_t origin_id) {
    const int32_t from = find_node(origin_id);
    const int32_t to = find_node(in_.next_integer("the node that the arc leads to"));
    if (graph_.kind_of(from) == Kind::kTrue || graph_.kind_of(from) == Kind::kFalse) {
      in_.fail("an arc leaves the constant node ", origin_id);
    }
    literals_.clear();
    while (const int64_t number = in_.next_integer("a literal or the closing 0")) {
      literals_.push_back(graph_.literal(number));
    }
    in_.expect_end();
    graph_.add_arc(from, to, literals_);
  }

  int32_t find_node(int64_t id) const {
    const auto found = node_of_.find(id);
    if (found == node_of_.end()) {
      in_.fail("node ", id, " is not declared");
    }
    return found->second;
  }

  LineScanner& in_;
  GraphBuilder& graph_;
  std::unordered_map<int64_t, int32_t> node_of_;
  std::vector<int32_t> literals_;
};

}  // namespace

NnfGraph read_d4(std::string_view first_word, LineScanner& in, GraphBuilder& graph) {
  return D4Reader(in, graph).read(first_word);
}

}  // namespace cmrf::dnnf
