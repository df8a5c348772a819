// A formula with all that is derived from it, each piece on first use.
#pragma once

#include <map>

#include "csrc/methods/plan/plan.h"

namespace cmrf {

// soft_clauses.h describes the two kinds of extra columns.
enum class PlanKind : uint8_t {
  kHelpers,
  kHelpersWithoutCircuits,  // for methods that would not use them
  kFeatures,
};

inline constexpr int kPlanKinds = 3;

inline PlanKind plan_kind(const methods::Method& method) {
  return method.may_use_circuits() ? PlanKind::kHelpers : PlanKind::kHelpersWithoutCircuits;
}

class Model {
 public:
  explicit Model(Formula formula) : formula_(std::move(formula)) {}

  const Formula& formula() const { return formula_; }
  const Plan& plan(PlanKind kind) const;

 private:
  Formula formula_;
  std::array<Lazy<std::unique_ptr<Plan>>, kPlanKinds> plans_;
};

// A model's arrays on one device.
class DeviceModel {
 public:
  DeviceModel(std::shared_ptr<const Model> model, Uploader upload)
      : model_(std::move(model)), upload_(std::move(upload)) {}

  const Formula& formula() const { return model_->formula(); }
  const DevicePlan& plan(PlanKind kind) const;
  const kernels::ClauseView& clauses() const;
  const kernels::ClauseView& soft_clauses() const;

  // An assignment of the shown variables is valid if it satisfies all of these.
  struct Checks {
    kernels::ClauseView clauses;
    std::vector<const kernels::CircuitView*> circuits;
  };

  // Throws BudgetError if hidden variables cannot be summed out.
  const Checks& checks() const;

 private:
  std::shared_ptr<const Model> model_;
  Uploader upload_;
  std::array<Lazy<std::unique_ptr<DevicePlan>>, kPlanKinds> plans_;
  Lazy<kernels::ClauseView> clauses_;
  Lazy<kernels::ClauseView> soft_clauses_;
  Lazy<std::unique_ptr<DeviceModel>> hard_only_;
  Lazy<Ragged> shown_clauses_;
  Lazy<Checks> checks_;
};

}  // namespace cmrf
