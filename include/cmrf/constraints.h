#pragma once

#include <ATen/core/Tensor.h>
#include <cmrf/builder.h>

#include <filesystem>
#include <optional>
#include <string>

namespace cmrf {

/// The poster's tensors: W is [clauses, longest clause, variables], b is [clauses, longest clause]
/// and V is [clauses, variables]. Shorter clauses are padded with zeros.
struct DenseForm {
  at::Tensor w;
  at::Tensor b;
  at::Tensor v;
};

/// Which of a DIMACS file's annotations take effect. The multiplier counts as a weight.
struct FileOptions {
  bool weights = true;
  bool projection = true;
};

/// Hard constraints on Boolean variables. Immutable, cheap to copy, and safe to share among
/// threads.
class CMRF_API Constraints {
 public:
  Constraints(int64_t num_vars, const Clauses& clauses);

  /// From what plan() gave.
  explicit Constraints(std::vector<at::Tensor> plan);

  /// Plain or gzipped.
  static Constraints from_dimacs(const std::filesystem::path& path,
                                 const FileOptions& options = {});
  /// The models of a circuit that d4, c2d or the SDD package wrote, plain or gzipped. Only c2d
  /// states the number of variables. For the others, the default is the highest one in the file.
  static Constraints from_circuit(const std::filesystem::path& path,
                                  std::optional<int64_t> num_vars = std::nullopt);
  /// V follows from W. It may be undefined, and is checked otherwise.
  static Constraints from_dense(const DenseForm& dense);
  /// A variable for each node. `edge_index` is [2, E], with each edge once.
  static Constraints independent_sets(const at::Tensor& edge_index, int64_t num_nodes);
  /// A variable for each edge: 1 if it points from its node in row 0 to that in row 1.
  static Constraints sink_free(const at::Tensor& edge_index, int64_t num_nodes);

  /// Shows only `variables`, which become 1, 2, ... in that order. Each of their assignments that
  /// extends to a solution counts once.
  Constraints project(const std::vector<int64_t>& variables) const;

  /// Adds features: x_i x_j for each column of `pairs` [2, E], then the violation of each soft
  /// clause. Logits then have one more entry for each, its weight.
  Constraints with_potentials(const std::optional<at::Tensor>& pairs,
                              const Clauses& soft_clauses = {}) const;

  /// Uses the .nnf file that d4, Ganak or c2d compiled from these constraints. Throws unless it can
  /// prove that the circuit has exactly their solutions.
  Constraints with_circuit(const std::filesystem::path& path) const;

  int64_t num_vars() const;
  int64_t num_clauses() const;
  /// The length of a row of logits: the variables, pairs and soft clauses.
  int64_t num_features() const;
  /// For each column, its variable's number before projection.
  std::vector<int64_t> variables() const;
  /// For each column, its variable's name in the DIMACS file, or "". The bytes are the file's.
  std::vector<std::string> names() const;
  Clauses clauses() const;
  DenseForm to_dense() const;

  /// Whether no two clauses that share a variable can be violated together. Then `nelson` is exact.
  bool is_extremal() const;
  /// From [..., num_vars] to bool [...].
  at::Tensor satisfied(const at::Tensor& x) const;
  /// The plan of `auto` in words, a line for each part of the formula.
  std::string explain() const;

  /// What the operators in torch.ops.cmrf take, and what checkpoints store.
  const std::vector<at::Tensor>& plan() const { return plan_; }

 private:
  std::vector<at::Tensor> plan_;
};

}  // namespace cmrf
