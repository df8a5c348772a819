// A formula with all that is derived from it, each piece on first use.
#pragma once

#include <map>

#include "csrc/plan/plan.h"

namespace cmrf {

// What the columns after the shown variables are. soft_clauses.h describes both.
enum class Columns : uint8_t { kHelpers, kFeatures };

class Model {
 public:
  explicit Model(Formula formula) : formula_(std::move(formula)) {}

  const Formula& formula() const { return formula_; }
  const Plan& plan(Columns columns) const;

 private:
  Formula formula_;
  std::array<Lazy<std::unique_ptr<Plan>>, 2> plans_;
};

// A model's arrays on one device.
class DeviceModel {
 public:
  DeviceModel(std::shared_ptr<const Model> model, Uploader upload)
      : model_(std::move(model)), upload_(std::move(upload)) {}

  const Formula& formula() const { return model_->formula(); }
  const DevicePlan& plan(Columns columns) const;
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
  std::array<Lazy<std::unique_ptr<DevicePlan>>, 2> plans_;
  Lazy<kernels::ClauseView> clauses_;
  Lazy<kernels::ClauseView> soft_clauses_;
  Lazy<std::unique_ptr<DeviceModel>> hard_only_;
  Lazy<Ragged> shown_clauses_;
  Lazy<Checks> checks_;
};

}  // namespace cmrf
