// A circuit as its file has it, whatever the format: a graph that nothing has checked yet.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/base/line_scanner.h"
#include "csrc/base/ragged.h"

namespace cmrf::dnnf {

// With these, a circuit has 32-bit indices.
inline constexpr int64_t kMaxNodesAndArcs = int64_t{1} << 27;
inline constexpr int64_t kMaxArcLiterals = int64_t{1} << 29;

// An arc stands for the conjunction of its literals and the node that it leads to.
struct NnfGraph {
  enum class Kind : uint8_t {
    kOr,
    kExclusiveOr,  // a disjunction whose reader has shown that no two arcs can hold together
    kAnd,
    kTrue,
    kFalse,
  };

  struct Node {
    Kind kind;
    int64_t line;
  };

  int num_vars = 0;
  int32_t root = 0;
  std::vector<Node> nodes;
  Ragged arcs;                   // [node]
  std::vector<int32_t> targets;  // [arc]
  Ragged literals;               // [arc]
};

// Collects a graph while `in` passes over its file, and reports errors at the current line.
class GraphBuilder {
 public:
  // What the formats with nodes for literals refer to: a node, or a literal and the true node.
  struct Operand {
    int32_t node;
    std::optional<int32_t> literal;
  };

  // Without `num_vars`, the variables end at the highest one that the file declares or holds.
  GraphBuilder(const LineScanner& in, std::optional<int> num_vars);

  void declare_variables(int64_t count);
  // From its DIMACS number.
  int32_t literal(int64_t number);
  Operand literal_operand(int64_t number) { return {kTrue, literal(number)}; }

  int32_t add_node(NnfGraph::Kind kind);
  NnfGraph::Kind kind_of(int32_t node) const { return graph_.nodes[node].kind; }
  void add_arc(int32_t from, int32_t to, std::span<const int32_t> literals);
  void add_arc(int32_t from, const Operand& to);

  NnfGraph finish(const Operand& root);

 private:
  static constexpr int32_t kTrue = 0;

  void check_room() const;

  const LineScanner& in_;
  bool has_given_variables_;
  int64_t most_variables_;
  std::vector<int32_t> origins_;  // [arc]
  NnfGraph graph_;
};

// Moves to the next line that is neither blank nor a comment, and gives its first word. That is
// empty at the end of the file.
std::string_view next_statement(LineScanner& in);

// For the formats whose header counts the nodes. The last one is the root, so there must be one.
void check_node_count(const LineScanner& in, int64_t declared, int64_t found);

// A reader for each format. The scanner is past the file's first word, which tells them apart.
NnfGraph read_d4(std::string_view first_word, LineScanner& in, GraphBuilder& graph);
NnfGraph read_c2d(LineScanner& in, GraphBuilder& graph);
NnfGraph read_sdd(LineScanner& in, GraphBuilder& graph);

}  // namespace cmrf::dnnf
