// All that sampling needs and that does not depend on the logits.
#pragma once

#include <deque>

#include "csrc/methods/plan/part_plan.h"

namespace cmrf {

// Hard clauses over the columns that the kernels work on.
struct HardFormula {
  int num_columns = 0;
  int first_hidden = num_columns;  // the columns from here on are summed out
  Ragged clauses;
  const Circuit* circuit = nullptr;  // one that is given, over all columns that are not hidden
};

class Plan {
 public:
  enum class Circuits : uint8_t { kCompile, kNever };

  // Throws UnsatisfiableError if planning proves that.
  Plan(const HardFormula& formula, Circuits circuits, const Poll& poll);

  int num_columns() const { return static_cast<int>(forced_.size()); }
  const std::deque<PartPlan>& parts() const { return parts_; }
  const std::vector<int32_t>& loose_columns() const { return loose_columns_; }

  // Of the loose columns: those that unit clauses fix, and the others.
  int64_t num_fixed() const;
  int64_t num_unconstrained() const { return std::ssize(loose_columns_) - num_fixed(); }

  // What the parts without hidden variables and the forced shown variables ask, as clauses.
  Ragged shown_clauses() const;

  // Whether a search of bounded work proves that no solution has all of the `pinned` literals.
  bool refutes(std::span<const Literal> pinned, const Poll& poll) const;

  // For users: what `auto` will do with each part.
  std::string describe(const Poll& poll) const;

 private:
  friend class DevicePlan;

  void plan_parts(Labels labels, const Poll& poll);

  int first_hidden_;
  Circuits circuits_;
  std::vector<int8_t> forced_;
  Ragged clauses_;  // after unit propagation
  std::vector<int32_t> loose_columns_;
  Part loose_{{}, {}};
  std::deque<PartPlan> parts_;
};

// A plan's arrays on one device. Circuits get there on first use.
class DevicePlan {
 public:
  DevicePlan(const Plan& plan, Uploader upload);
  DevicePlan(const DevicePlan&) = delete;
  DevicePlan& operator=(const DevicePlan&) = delete;
  ~DevicePlan() = default;

  const Plan& host() const { return plan_; }
  const methods::FormulaView& view() const { return view_; }

  // The circuit without constraints over the shown variables that are in no part.
  const kernels::CircuitView& loose_circuit() const;

 private:
  const Plan& plan_;
  Uploader upload_;
  methods::FormulaView view_;
  Lazy<LevelledCircuit> loose_circuit_;
  Lazy<kernels::CircuitView> loose_circuit_view_;
};

}  // namespace cmrf
