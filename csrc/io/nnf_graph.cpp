#include "csrc/io/nnf_graph.h"

#include "csrc/model/circuit.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {

GraphBuilder::GraphBuilder(const LineScanner& in, std::optional<int> num_vars)
    : in_(in),
      has_given_variables_(num_vars.has_value()),
      most_variables_(num_vars.value_or(kMaxVariables)),
      graph_{.num_vars = num_vars.value_or(0), .nodes = {{NnfGraph::Kind::kTrue, 1}}} {}

void GraphBuilder::declare_variables(int64_t count) {
  if (count < 0 || count > kMaxVariables) {
    in_.fail(count, " variables are outside the limits of 0 to ", kMaxVariables);
  }
  if (!has_given_variables_) {
    most_variables_ = graph_.num_vars = static_cast<int>(count);
  }
}

int32_t GraphBuilder::literal(int64_t number) {
  if (number == 0) {
    in_.fail("expected a literal, found 0");
  }
  if (number < -most_variables_ || number > most_variables_) {
    in_.fail("literal ", number, " is beyond the ", most_variables_, " variables");
  }
  const auto variable = static_cast<int32_t>(std::abs(number) - 1);
  graph_.num_vars = std::max(graph_.num_vars, variable + 1);
  return positive(variable) + (number < 0);
}

void GraphBuilder::check_room() const {
  if (std::ssize(graph_.nodes) + std::ssize(origins_) > kMaxNodesAndArcs ||
      std::ssize(graph_.literals.items) > kMaxArcLiterals) {
    in_.fail("the circuit is past the limits of ", kMaxNodesAndArcs, " nodes and arcs and ",
             kMaxArcLiterals, " literals");
  }
}

int32_t GraphBuilder::add_node(NnfGraph::Kind kind) {
  graph_.nodes.push_back({kind, in_.line_number()});
  check_room();
  return static_cast<int32_t>(graph_.nodes.size()) - 1;
}

void GraphBuilder::add_arc(int32_t from, int32_t to, std::span<const int32_t> literals) {
  origins_.push_back(from);
  graph_.targets.push_back(to);
  graph_.literals.push_back(literals);
  check_room();
}

void GraphBuilder::add_arc(int32_t from, const Operand& to) {
  add_arc(from, to.node, to.literal ? std::span(&*to.literal, 1) : std::span<const int32_t>());
}

NnfGraph GraphBuilder::finish(const Operand& root) {
  graph_.root = root.node;
  if (root.literal) {
    graph_.root = add_node(NnfGraph::Kind::kAnd);
    add_arc(graph_.root, root);
  }
  graph_.arcs = Ragged::grouped(static_cast<int>(graph_.nodes.size()), [&](auto emit) {
    for (int32_t arc = 0; arc < std::ssize(origins_); ++arc) {
      emit(origins_[arc], arc);
    }
  });
  return std::move(graph_);
}

std::string_view next_statement(LineScanner& in) {
  while (in.next_line()) {
    if (const std::string_view word = in.next_word(); !word.empty() && word != "c") {
      return word;
    }
  }
  return {};
}

void check_node_count(const LineScanner& in, int64_t declared, int64_t found) {
  if (found != declared) {
    in.fail(declared, " nodes declared, ", found, " found");
  }
  if (found == 0) {
    in.fail("the file declares no node");
  }
}

}  // namespace cmrf::dnnf
