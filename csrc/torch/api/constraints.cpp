#include <cmrf/constraints.h>

#include "csrc/torch/ops/constraint_ops.h"
#include "csrc/torch/ops/model_cache.h"

namespace cmrf {

Constraints ConstraintBuilder::build() const { return Constraints(ops::to_plan(*formula_)); }

Constraints::Constraints(int64_t num_vars, const Clauses& clauses)
    : plan_(ops::from_clauses(num_vars, clauses, 0)) {}

Constraints::Constraints(std::vector<Tensor> plan) : plan_(std::move(plan)) {
  [[maybe_unused]] const ops::PlanShape checked(plan_);
}

Constraints Constraints::from_dimacs(const std::filesystem::path& path,
                                     const FileOptions& options) {
  return Constraints(ops::from_dimacs(path.string(), options.weights, options.projection));
}

Constraints Constraints::from_circuit(const std::filesystem::path& path,
                                      std::optional<int64_t> num_vars) {
  return Constraints(ops::from_circuit(path.string(), num_vars));
}

Constraints Constraints::from_dense(const DenseForm& dense) {
  return Constraints(ops::from_dense(dense.w, dense.b,
                                     dense.v.defined() ? OptionalTensor(dense.v) : std::nullopt));
}

Constraints Constraints::independent_sets(const Tensor& edge_index, int64_t num_nodes) {
  return Constraints(ops::independent_sets(edge_index, num_nodes));
}

Constraints Constraints::sink_free(const Tensor& edge_index, int64_t num_nodes) {
  return Constraints(ops::sink_free(edge_index, num_nodes));
}

Constraints Constraints::project(const std::vector<int64_t>& variables) const {
  return Constraints(ops::project(plan_, variables));
}

Constraints Constraints::with_potentials(const OptionalTensor& pairs,
                                         const Clauses& soft_clauses) const {
  return Constraints(ops::with_potentials(plan_, pairs, soft_clauses));
}

Constraints Constraints::with_circuit(const std::filesystem::path& path) const {
  return Constraints(ops::with_circuit(plan_, path.string()));
}

int64_t Constraints::num_vars() const { return ops::PlanShape(plan_).num_vars.expect_int(); }
int64_t Constraints::num_clauses() const { return ops::PlanShape(plan_).num_clauses.expect_int(); }
int64_t Constraints::num_features() const {
  return ops::PlanShape(plan_).num_features.expect_int();
}

std::vector<int64_t> Constraints::variables() const {
  const auto model = ops::model_of(plan_);
  return {model->formula().file_numbers.begin(), model->formula().file_numbers.end()};
}

std::vector<std::string> Constraints::names() const {
  std::vector<std::string> names = ops::model_of(plan_)->formula().names;
  names.resize(num_vars());
  return names;
}

Clauses Constraints::clauses() const { return ops::clauses(plan_); }

DenseForm Constraints::to_dense() const {
  const auto [w, b, v] = ops::to_dense(plan_);
  return {w, b, v};
}

bool Constraints::is_extremal() const { return ops::is_extremal(plan_); }
Tensor Constraints::satisfied(const Tensor& x) const { return ops::satisfied(plan_, x); }
std::string Constraints::explain() const { return ops::explain(plan_); }

}  // namespace cmrf
