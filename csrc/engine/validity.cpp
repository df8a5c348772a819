#include "csrc/engine/validity.h"

#include "csrc/engine/packed.h"

namespace cmrf {
namespace {

int widest_check(const DeviceModel::Checks& checks) {
  int widest = 0;
  for (const kernels::CircuitView* circuit : checks.circuits) {
    widest = std::max(widest, circuit->num_nodes);
  }
  return widest;
}

void find_invalid(Backend& backend, const DeviceModel::Checks& checks, const Bits& x,
                  uint8_t* invalid) {
  const OwnedBits rejected(backend, x.chunk, 1);
  rejected.clear(backend);
  backend.run(kernels::FindRejected{checks.clauses, x, rejected.bits.data});
  for (const kernels::CircuitView* circuit : checks.circuits) {
    const OwnedBits node_values(backend, x.chunk, circuit->num_nodes);
    backend.run(kernels::CheckCircuit{*circuit, x, node_values.bits, rejected.bits.data});
  }
  backend.run(kernels::Unpack{rejected.bits, 1, invalid});
}

}  // namespace

void check_assignments(Backend& backend, const DeviceModel& model, const uint8_t* x,
                       const kernels::Batch& batch, uint8_t* invalid, int64_t* counts) {
  const Formula& formula = model.formula();
  const DeviceModel::Checks& checks = model.checks();
  const int widest = std::max(widest_check(checks), formula.num_features());
  for_each_packed(backend, x, batch, formula.num_vars, widest, [&](const Bits& bits) {
    find_invalid(backend, checks, bits, invalid);
    if (counts != nullptr) {
      FeatureBits(backend, model, bits).count_into(counts);
    }
  });
}

std::optional<int> first_broken_clause(const Formula& formula, const uint8_t* assignment) {
  const auto may_hold = [&](Literal literal) {
    return variable_of(literal) >= formula.num_vars ||
           (assignment[variable_of(literal)] != 0) != is_negative(literal);
  };
  for (int j = 0; j < formula.clauses.size(); ++j) {
    if (std::ranges::none_of(formula.clauses[j], may_hold)) {
      return j;
    }
  }
  return std::nullopt;
}

}  // namespace cmrf
