// The schemas. Saved archives depend on them, so only arguments with defaults may be added.
#include "csrc/torch/ops/composite.h"
#include "csrc/torch/ops/constraint_ops.h"
#include "csrc/torch/ops/diagnostics.h"
#include "csrc/torch/ops/tree_operators.h"
#include "csrc/torch/ops/whole_jobs.h"

namespace cmrf::ops {
namespace {

using Tags = std::vector<at::Tag>;

// torch.compile cannot trace an operator whose result, or its shape, depends on the contents of a
// file or a tensor. Those belong before the compiled code.
const Tags kTraceable{at::Tag::pt2_compliant_tag};
const Tags kUntraceable;

// TorchScript and torch.compile merge equal calls of an operator that looks pure, and freezing
// folds one into a constant. Conservative aliasing stops TorchScript; a compiler sees through the
// composite to the random draw of the key.
template <class Function>
void define_random(torch::Library& library, const std::string& schema, Function* function,
                   Tags tags = kTraceable) {
  tags.insert(tags.begin(), at::Tag::nondeterministic_seeded);
  library.def(torch::schema(schema.c_str(), c10::AliasAnalysisKind::CONSERVATIVE),
              reporting_errors(function), tags);
}

template <class Function>
void define(torch::Library& library, const std::string& schema, Function* function,
            const Tags& tags = kUntraceable) {
  library.def(schema.c_str(), reporting_errors(function), tags);
}

// The host waits for a status word or checks an input, which a CUDA graph cannot record.
void define_kernel(torch::Library& library, const std::string& schema) {
  library.def(schema.c_str(), {at::Tag::cudagraph_unsafe, at::Tag::pt2_compliant_tag});
}

}  // namespace

TORCH_LIBRARY(cmrf, library) {
  const std::string options =
      R"(str method="auto", SymInt? seed=None, Tensor? evidence=None, int? budget=None)";
  const std::string inputs = "(Tensor[] plan, Tensor logits, ";
  define_random(library, "sample" + inputs + "SymInt num_samples, " + options + ") -> Tensor",
                sample);
  define_random(library,
                "float_sample" + inputs + "SymInt num_samples, " + options +
                    ", SymInt? gradient_samples=None) -> Tensor",
                float_sample);
  define_random(library,
                "marginals" + inputs + "SymInt num_samples=4096, " + options + ") -> Tensor",
                marginals);
  define_random(
      library,
      "log_partition" + inputs + "SymInt num_samples=4096, " + options + ") -> (Tensor, Tensor)",
      log_partition);
  define_random(
      library,
      "contrastive_loss" + inputs + "Tensor data, SymInt num_samples, " + options + ") -> Tensor",
      contrastive_loss);
  define_random(
      library,
      "log_prob" + inputs + "Tensor x, SymInt num_samples=4096, " + options + ") -> Tensor",
      log_prob);
  define_random(library, "entropy" + inputs + "SymInt num_samples=4096, " + options + ") -> Tensor",
                entropy);
  define_random(library,
                "resample(Tensor x, Tensor mask, Tensor logits, SymInt? seed=None) -> Tensor",
                resample);
  define(library, "linear_log_weight(Tensor[] plan, Tensor logits, Tensor features) -> Tensor",
         linear_log_weight, kTraceable);
  define(library,
         "log_weight(Tensor[] plan, Tensor logits, Tensor x, Tensor? evidence=None) -> Tensor",
         log_weight, kTraceable);

  define_random(library,
                "sample_with_statistics" + inputs + "SymInt num_samples, " + options +
                    ") -> (Tensor, Tensor)",
                sample_with_statistics);
  define_random(
      library,
      "diagnose" + inputs +
          "int num_samples=4096, SymInt? seed=None) -> (int[], float, int, bool, bool, float?)",
      diagnose, kUntraceable);
  define_random(
      library,
      "fit(Tensor[] plan, Tensor data, float prior=1.0, int steps=200, int? num_samples=None, "
      R"(str method="auto", SymInt? seed=None, int? budget=None) -> (Tensor, int, bool))",
      fit, kUntraceable);
  define(library, "count(Tensor[] plan) -> str", count);

  const std::string edges = "(Tensor edge_index, Tensor logits, ";
  const std::string nodes = "int? num_nodes=None, int? root=None";
  const std::string graph = edges + "int? num_nodes, int? root, ";
  define_random(library,
                "sample_spanning_trees" + edges + "SymInt num_samples, SymInt? seed=None, " +
                    nodes + R"(, str method="auto", int? budget=None) -> Tensor)",
                sample_spanning_trees);
  define(library, "spanning_tree_nll" + edges + "Tensor data, " + nodes + ") -> Tensor",
         spanning_tree_nll, kTraceable);
  define_kernel(library, "spanning_tree_log_partition" + edges + nodes + ") -> Tensor");
  define_kernel(library, "spanning_tree_marginals" + edges + nodes + ") -> Tensor");
  define_kernel(library, "spanning_tree_covariance" + graph + "Tensor direction) -> Tensor");
  define_kernel(library, "spanning_tree_log_prob" + graph + "Tensor trees) -> Tensor");
  define_kernel(library, "checked_spanning_trees" + graph + "Tensor data) -> Tensor");
  define_kernel(library, "spanning_trees_keyed" + graph +
                             "Tensor key, SymInt num_samples, str method, int? budget) -> Tensor");

  const std::string keyed =
      "_keyed" + inputs +
      "Tensor? evidence, Tensor key, SymInt num_samples, str method, int? budget";
  define_kernel(library, "sample" + keyed +
                             ", SymInt offset, bool count_resamples=False) -> (Tensor, Tensor)");
  define_kernel(library, "float_sample" + keyed + ", SymInt gradient_samples) -> Tensor");
  define_kernel(library, "marginals" + keyed + ") -> Tensor");
  define_kernel(library, "covariance" + keyed + ", Tensor direction) -> Tensor");
  define_kernel(library, "log_partition" + keyed + ") -> (Tensor, Tensor)");
  define_kernel(library, "log_prob" + keyed + ", Tensor features) -> Tensor");
  define_kernel(library, "contrast" + keyed + ", Tensor data) -> (Tensor, Tensor)");
  define_kernel(library, "entropy" + keyed + ") -> Tensor");
  define_kernel(library, "entropy_gradient" + keyed + ") -> Tensor");
  define_kernel(library, "coins_keyed(Tensor logits, Tensor key, SymInt num_samples) -> Tensor");
  define_kernel(library, "violations(Tensor[] plan, Tensor x) -> Tensor");
  define_kernel(library, "violations_backward(Tensor[] plan, Tensor x, Tensor gradient) -> Tensor");
  define_kernel(library, "variable_mask(Tensor[] plan, Tensor violated) -> Tensor");
  define_kernel(library, "satisfied(Tensor[] plan, Tensor x) -> Tensor");
  define_kernel(library, "features(Tensor[] plan, Tensor x) -> Tensor");
  define_kernel(library,
                "data_mean(Tensor[] plan, Tensor logits, Tensor? evidence, Tensor data) -> Tensor");
  define_kernel(library, "file_log_weights(Tensor[] plan) -> Tensor");
  define_kernel(library, "file_log_multiplier(Tensor[] plan) -> Tensor");

  define(library, "from_clauses(int num_vars, int[][] clauses, int num_hidden=0) -> Tensor[]",
         from_clauses);
  define(library, "from_dimacs(str path, bool weights=True, bool projection=True) -> Tensor[]",
         from_dimacs);
  define(library, "from_circuit(str path, int? num_vars=None) -> Tensor[]", from_circuit);
  define(library, "from_dense(Tensor W, Tensor b, Tensor? V=None) -> Tensor[]", from_dense);
  define(library, "independent_sets(Tensor edge_index, int num_nodes) -> Tensor[]",
         independent_sets);
  define(library, "sink_free(Tensor edge_index, int num_nodes) -> Tensor[]", sink_free);
  define(library, "project(Tensor[] plan, int[] variables) -> Tensor[]", project);
  define(library, "with_potentials(Tensor[] plan, Tensor? pairs, int[][] soft_clauses) -> Tensor[]",
         with_potentials);
  define(library, "with_circuit(Tensor[] plan, str path) -> Tensor[]", with_circuit);
  define(library, "clauses(Tensor[] plan) -> int[][]", clauses);
  define(library, "names(Tensor[] plan) -> Tensor", names);
  define(library, "to_dense(Tensor[] plan) -> (Tensor, Tensor, Tensor)", to_dense);
  define(library, "is_extremal(Tensor[] plan) -> bool", is_extremal);
  define(library, "explain(Tensor[] plan) -> str", explain);
}

}  // namespace cmrf::ops
