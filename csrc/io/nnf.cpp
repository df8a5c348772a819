#include "csrc/io/nnf.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "csrc/base/line_scanner.h"
#include "csrc/compile/builder.h"
#include "csrc/io/nnf_graph.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// Beside kTrueNode, the states of a node of the file that are not a node of the circuit.
constexpr int32_t kFalseNode = -2;
constexpr int32_t kUnvisited = -3;
constexpr int32_t kOnPath = -4;

constexpr int64_t kMaxEdges = kMaxArcLiterals + 2 * kMaxNodesAndArcs;

class Converter {
 public:
  Converter(const NnfGraph& graph, const std::string& source)
      : graph_(graph),
        source_(source),
        converted_(graph.nodes.size(), kUnvisited),
        counts_(2 * static_cast<size_t>(graph.num_vars)) {}

  Circuit run() {
    convert_children_first();
    if (converted_[graph_.root] == kFalseNode) {
      reject("the circuit has no solution");
    }
    if (const std::optional<Overlap> overlap = find_overlap(circuit_)) {
      line_ = lines_[overlap->node];
      reject_overlap(overlap->variable);
    }
    return extract(circuit_, converted_[graph_.root]);
  }

 private:
  [[noreturn]] void reject(const std::string& cause) const { reject_line(source_, line_, cause); }

  [[noreturn]] void reject_overlap(int32_t variable) const {
    reject(concat("not decomposable: variable ", variable + 1, " occurs twice in a conjunction"));
  }

  void convert_children_first() {
    std::vector<std::pair<int32_t, size_t>> path{{graph_.root, 0}};  // A node and its next arc.
    converted_[graph_.root] = kOnPath;
    while (!path.empty()) {
      const int32_t node = path.back().first;
      const size_t next = path.back().second++;
      line_ = graph_.nodes[node].line;
      if (next == graph_.arcs[node].size()) {
        converted_[node] = convert(node);
        path.pop_back();
        continue;
      }
      const int32_t target = graph_.targets[graph_.arcs[node][next]];
      if (converted_[target] == kOnPath) {
        reject("the node is its own descendant");
      }
      if (converted_[target] == kUnvisited) {
        converted_[target] = kOnPath;
        path.emplace_back(target, 0);
      }
    }
  }

  int32_t convert(int32_t node) {
    const NnfGraph::Kind kind = graph_.nodes[node].kind;
    if (kind == NnfGraph::Kind::kTrue || kind == NnfGraph::Kind::kFalse) {
      return kind == NnfGraph::Kind::kTrue ? kTrueNode : kFalseNode;
    }
    if (graph_.arcs[node].empty()) {
      reject("the node has no arcs; is the file cut short?");
    }
    std::vector<Branch> branches(kind == NnfGraph::Kind::kAnd ? 1 : 0);
    for (const int32_t arc : graph_.arcs[node]) {
      const int32_t child = converted_[graph_.targets[arc]];
      if (child != kFalseNode) {
        Branch& branch = kind == NnfGraph::Kind::kAnd ? branches[0] : branches.emplace_back();
        std::ranges::copy(graph_.literals[arc], std::back_inserter(branch.literals));
        branch.add_child(child);
      } else if (kind == NnfGraph::Kind::kAnd) {
        return kFalseNode;
      }
    }
    if (branches.size() <= 1) {
      return branches.empty() ? kFalseNode : add_conjunction(branches[0]);
    }
    return kind == NnfGraph::Kind::kOr ? add_decisions(branches) : add_exclusive(branches);
  }

  // Every node that is stored thus has a variable below it.
  int32_t add_conjunction(const Branch& branch) {
    if (branch.literals.empty() && branch.children.size() <= 1) {
      return branch.children.empty() ? kTrueNode : branch.children[0];
    }
    return add_node({&branch, 1});
  }

  // A balanced tree, since a pass over a circuit takes a step for each level.
  int32_t add_exclusive(std::span<const Branch> branches) {
    const auto joined = [&](std::span<const Branch> half) {
      return half.size() == 1 ? half[0] : Branch{{}, {add_exclusive(half)}};
    };
    const size_t middle = branches.size() / 2;
    const Branch sides[2] = {joined(branches.first(middle)), joined(branches.subspan(middle))};
    return add_node(sides);
  }

  int32_t add_node(std::span<const Branch> branches) {
    for (const Branch& branch : branches) {
      circuit_.literals.push_back(branch.literals);
      circuit_.children.push_back(branch.children);
    }
    if (std::ssize(circuit_.literals.items) + std::ssize(circuit_.children.items) > kMaxEdges) {
      reject(concat("with each decision next to its literal, the circuit is past the limit of ",
                    kMaxEdges, " edges"));
    }
    lines_.push_back(line_);
    return circuit_.end_node();
  }

  // A literal that some of the branches hold, and all the others negate.
  std::optional<int32_t> opposed_literal(std::span<const Branch> branches) {
    const auto count = [&](int step) {
      for (const Branch& branch : branches) {
        for (const int32_t literal : branch.literals) {
          counts_[literal] += step;
        }
      }
    };
    count(1);
    const auto decision = std::ranges::find_if(branches[0].literals, [&](int32_t literal) {
      const int32_t against = counts_[negated(literal)];
      return against > 0 && counts_[literal] + against == std::ssize(branches);
    });
    count(-1);
    return decision == branches[0].literals.end() ? std::nullopt : std::optional(*decision);
  }

  void sort_literals(Branch& branch) const {
    std::ranges::sort(branch.literals);
    const auto twice = std::ranges::adjacent_find(branch.literals, {}, variable_of);
    if (twice != branch.literals.end()) {
      reject_overlap(variable_of(*twice));
    }
  }

  // Replaces each child that is a conjunction by its parts. Returns whether there was one.
  bool open_conjunctions(Branch& branch) const {
    bool has_opened = false;
    for (const int32_t child : std::exchange(branch.children, {})) {
      if (circuit_.is_choice(child)) {
        branch.children.push_back(child);
        continue;
      }
      const int32_t only = circuit_.branch_begin[child];
      std::ranges::copy(circuit_.literals[only], std::back_inserter(branch.literals));
      std::ranges::copy(circuit_.children[only], std::back_inserter(branch.children));
      has_opened = true;
      // Without this, conjunctions that hold a child twice could double the branch in each round.
      if (branch.size() > graph_.num_vars) {
        reject("not decomposable: a conjunction has more parts than there are variables");
      }
    }
    sort_literals(branch);
    return has_opened;
  }

  // d4 writes the decided literal on the arc, and c2d in a conjunction below it.
  int32_t find_decision(std::span<Branch> branches) {
    while (true) {
      if (const std::optional<int32_t> decision = opposed_literal(branches)) {
        return *decision;
      }
      bool has_opened = false;
      for (Branch& branch : branches) {
        has_opened |= open_conjunctions(branch);
      }
      if (!has_opened) {
        reject("not a decision: no variable tells the arcs of the disjunction apart");
      }
    }
  }

  // Splits the branches in two on a decision, and each half again, down to single branches.
  int32_t add_decisions(std::span<Branch> branches) {
    struct Split {
      std::span<Branch> halves[2];
      int32_t decision;
    };
    for (Branch& branch : branches) {
      sort_literals(branch);
    }
    std::vector<Split> splits;
    for (std::vector<std::span<Branch>> pending{branches}; !pending.empty();) {
      const std::span<Branch> group = pending.back();
      pending.pop_back();
      if (group.size() > 1) {
        const int32_t decision = find_decision(group);
        const auto rest =
            std::stable_partition(group.begin(), group.end(), [&](const Branch& branch) {
              return std::ranges::binary_search(branch.literals, decision);
            });
        for (Branch& branch : group) {
          std::erase_if(branch.literals,
                        [&](int32_t l) { return variable_of(l) == variable_of(decision); });
        }
        splits.push_back(
            {{std::span(group.begin(), rest), std::span(rest, group.end())}, decision});
        pending.insert(pending.end(), splits.back().halves, splits.back().halves + 2);
      }
    }
    // From the innermost split outwards, the first branch of a group comes to stand for all of it.
    for (const auto& split : std::views::reverse(splits)) {
      Branch sides[2] = {std::move(split.halves[0][0]), std::move(split.halves[1][0])};
      sides[0].literals.push_back(split.decision);
      sides[1].literals.push_back(negated(split.decision));
      split.halves[0][0] = {{}, {add_node(sides)}};
    }
    return branches[0].children[0];
  }

  const NnfGraph& graph_;
  const std::string& source_;
  int64_t line_ = 0;
  std::vector<int32_t> converted_;  // [node of the file]
  std::vector<int32_t> counts_;     // [literal], zero between calls
  Circuit circuit_;
  std::vector<int64_t> lines_;  // [node of the circuit]
};

NnfGraph read_graph(std::string_view text, std::optional<int> num_vars, const std::string& source) {
  LineScanner in(text, source);
  GraphBuilder graph(in, num_vars);
  const std::string_view word = next_statement(in);
  if (word == "vtree") {
    in.fail("this is the vtree of an SDD; the .sdd file alone holds the circuit");
  }
  return word == "nnf"   ? read_c2d(in, graph)
         : word == "sdd" ? read_sdd(in, graph)
                         : read_d4(word, in, graph);
}

}  // namespace
}  // namespace cmrf::dnnf

namespace cmrf {

CircuitFile parse_circuit(std::string_view text, std::optional<int> num_vars,
                          const std::string& source) {
  const dnnf::NnfGraph graph = dnnf::read_graph(text, num_vars, source);
  return {graph.num_vars, dnnf::Converter(graph, source).run()};
}

}  // namespace cmrf
