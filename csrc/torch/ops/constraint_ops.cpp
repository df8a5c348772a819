#include "csrc/torch/ops/constraint_ops.h"

#include "csrc/base/interrupt.h"
#include "csrc/compile/given_circuit.h"
#include "csrc/io/dimacs.h"
#include "csrc/io/nnf.h"
#include "csrc/io/text_file.h"
#include "csrc/model/graphs.h"
#include "csrc/model/simplify.h"
#include "csrc/torch/ops/checks.h"
#include "csrc/torch/ops/edges.h"
#include "csrc/torch/ops/model_cache.h"

namespace cmrf::ops {
namespace {

constexpr int64_t kMaxDenseEntries = int64_t{1} << 30;

Tensor file_log_multiplier_meta(TensorList plan) {
  [[maybe_unused]] const PlanShape checked(plan);
  return at::empty({}, plan[kBody].options().dtype(at::kDouble));
}

Tensor file_log_multiplier_kernel(TensorList plan) {
  return file_log_multiplier_meta(plan).fill_(model_of(plan)->formula().multiplier.log);
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "file_log_multiplier", file_log_multiplier_kernel,
                   file_log_multiplier_meta);
}

PlanTensors from_clauses(int64_t num_vars, const DimacsClauses& clauses, int64_t num_hidden) {
  check_size(num_vars, 0, 0);
  check_size(num_hidden, 0, 0);
  return to_plan({static_cast<int>(num_vars), static_cast<int>(num_hidden),
                  from_dimacs_clauses(clauses, num_vars + num_hidden, "clauses")});
}

PlanTensors from_dimacs(const std::string& path, bool weights, bool projection) {
  return to_plan(parse_dimacs(read_text(path), path, {weights, projection}));
}

PlanTensors from_circuit(const std::string& path, std::optional<int64_t> num_vars) {
  check_size(num_vars.value_or(0), 0, 0);
  CircuitFile file = parse_circuit(read_text(path), num_vars, path);
  return to_plan(formula_of_circuit(std::move(file.circuit), file.num_vars));
}

PlanTensors from_dense(const Tensor& w, const Tensor& b, const OptionalTensor& v) {
  require(w.dim() == 3 && b.sizes() == w.sizes().slice(0, 2),
          "W must have shape [clauses, literals, variables] and b "
          "[clauses, literals], got ",
          w.sizes(), " and ", b.sizes());
  const Tensor host = w.detach().cpu();
  reject_entries(host, (host != 0) & (host.abs() != 1), "W", "but must be 1, -1 or 0");
  const Tensor count = (host != 0).sum(2);
  reject_entries(count, count > 1, "the number of entries in W", "but a literal has at most 1");
  reject_entries(b, b.cpu() != (host < 0).any(2), "b",
                 "but must be 1 where W has a -1 and 0 elsewhere");
  if (v) {
    const Tensor expected = (host != 0).any(1);
    require(v->sizes() == expected.sizes(), "V must have shape ", expected.sizes(), ", got ",
            v->sizes());
    reject_entries(*v, v->cpu() != expected, "V",
                   "but must be 1 where the clause has the variable and 0 elsewhere");
  }
  const Tensor places = host.nonzero();
  const Tensor literals = (places.select(1, 2) + 1) * host.masked_select(host != 0).to(at::kLong);
  DimacsClauses lists(w.size(0));
  for (int64_t k = 0; k < places.size(0); ++k) {
    lists[places.accessor<int64_t, 2>()[k][0]].push_back(literals.accessor<int64_t, 1>()[k]);
  }
  return from_clauses(w.size(2), lists, 0);
}

PlanTensors independent_sets(const Tensor& edge_index, int64_t num_nodes) {
  return with_edges(edge_index, "edge_index", [&](const Edges& edges) {
    return to_plan({.num_vars = static_cast<int>(num_nodes),
                    .clauses = not_both_clauses(edges, num_nodes, "edge_index")});
  });
}

PlanTensors sink_free(const Tensor& edge_index, int64_t num_nodes) {
  return with_edges(edge_index, "edge_index", [&](const Edges& edges) {
    return to_plan(sink_free_orientations(edges, num_nodes));
  });
}

PlanTensors project(TensorList plan, at::IntArrayRef variables) {
  const auto model = model_of(plan);
  std::vector<int32_t> shown;
  for (const int64_t number : variables) {
    require(number >= 1 && number <= model->formula().num_vars, "cannot project on variable ",
            number, ": variables are 1 to ", model->formula().num_vars);
    shown.push_back(static_cast<int32_t>(number - 1));
  }
  return to_plan(projected(model->formula(), shown));
}

PlanTensors with_potentials(TensorList plan, const OptionalTensor& pairs,
                            const DimacsClauses& soft_clauses) {
  Formula formula = model_of(plan)->formula();
  require(formula.soft_clauses.size() == 0, "these constraints already have pairs or soft clauses");
  if (pairs && pairs->defined()) {
    formula.soft_clauses = with_edges(*pairs, "pairs", [&](const Edges& edges) {
      return not_both_clauses(edges, formula.num_vars, "pairs");
    });
  }
  const Ragged more = from_dimacs_clauses(soft_clauses, formula.num_vars, "soft_clauses");
  for (int j = 0; j < more.size(); ++j) {
    require(!more[j].empty(), "soft_clauses[", j, "] is empty");
    formula.soft_clauses.push_back(more[j]);
  }
  return to_plan(formula);
}

PlanTensors with_circuit(TensorList plan, const std::string& path) {
  Formula formula = model_of(plan)->formula();
  attach_circuit(formula, parse_circuit(read_text(path), formula.num_vars, path).circuit, path);
  return to_plan(formula);
}

DimacsClauses clauses(TensorList plan) {
  return to_dimacs_clauses(model_of(plan)->formula().clauses);
}

Tensor names(TensorList plan) {
  const std::string text = name_list(model_of(plan)->formula());
  return at::tensor(at::ArrayRef(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
}

std::tuple<Tensor, Tensor, Tensor> to_dense(TensorList plan) {
  const auto model = model_of(plan);
  const Formula& formula = model->formula();
  require_all_shown(formula, "to_dense");
  int64_t longest = 0;
  for (int j = 0; j < formula.clauses.size(); ++j) {
    longest = std::max(longest, std::ssize(formula.clauses[j]));
  }
  require(formula.clauses.size() * longest <= kMaxDenseEntries / std::max(formula.num_vars, 1),
          "a dense W of shape [", formula.clauses.size(), ", ", longest, ", ", formula.num_vars,
          "] is past the limit of ", kMaxDenseEntries, " entries");
  const Tensor w = at::zeros({formula.clauses.size(), longest, formula.num_vars}, at::kFloat);
  auto entries = w.accessor<float, 3>();
  for (int j = 0; j < formula.clauses.size(); ++j) {
    for (int k = 0; const Literal literal : formula.clauses[j]) {
      entries[j][k++][variable_of(literal)] = is_negative(literal) ? -1 : 1;
    }
  }
  return {w, (w < 0).any(2).to(at::kFloat), (w != 0).any(1).to(at::kFloat)};
}

bool is_extremal(TensorList plan) {
  const auto model = model_of(plan);
  const Formula& formula = model->formula();
  return cmrf::is_extremal(formula.num_vars + formula.num_hidden, normalized(formula.clauses));
}

std::string explain(TensorList plan) {
  return model_of(plan)->plan(PlanKind::kHelpers).describe(poll_interrupt);
}

}  // namespace cmrf::ops
