#include "csrc/compile/node_variables.h"

#include "csrc/compile/component_cache.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {

NodeVariables::NodeVariables(const Circuit& circuit, int num_vars, int64_t max_bytes,
                             Budget& budget) {
  ComponentCache known_sets;
  std::vector<int32_t> last_holder(num_vars, -1);
  std::vector<int32_t> set;
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    set.clear();
    Fingerprint key;
    const auto add = [&](int32_t variable) {
      if (std::exchange(last_holder[variable], node) != node) {
        set.push_back(variable);
        key += {scramble(positive(variable)), scramble(negated(positive(variable)))};
      }
    };
    for (int b = circuit.branch_begin[node]; b < circuit.branch_begin[node + 1]; ++b) {
      for (const int32_t literal : circuit.literals[b]) {
        add(variable_of(literal));
      }
      for (const int32_t child : circuit.children[b]) {
        std::ranges::for_each((*this)[child], add);
      }
    }
    budget.spend(32 + 6 * std::ssize(set));
    const std::optional<int32_t> known = known_sets.find(key);
    set_of_.push_back(known.value_or(sets_.size()));
    if (!known) {
      known_sets.insert(key, sets_.size());
      sets_.push_back(set);
    }
    if (bytes() > max_bytes) {
      throw OutOfBudget{};
    }
  }
}

}  // namespace cmrf::dnnf
