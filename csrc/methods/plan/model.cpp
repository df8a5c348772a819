#include "csrc/methods/plan/model.h"

#include "csrc/base/interrupt.h"
#include "csrc/methods/plan/soft_clauses.h"

namespace cmrf {

const Plan& Model::plan(PlanKind kind) const {
  return *plans_[static_cast<int>(kind)].get([&] {
    const HardFormula hard = kind != PlanKind::kFeatures ? with_helper_columns(formula_)
                                                         : with_feature_columns(formula_);
    return std::make_unique<Plan>(hard,
                                  kind == PlanKind::kHelpersWithoutCircuits
                                      ? Plan::Circuits::kNever
                                      : Plan::Circuits::kCompile,
                                  poll_interrupt);
  });
}

const DevicePlan& DeviceModel::plan(PlanKind kind) const {
  return *plans_[static_cast<int>(kind)].get(
      [&] { return std::make_unique<DevicePlan>(model_->plan(kind), upload_); });
}

const kernels::ClauseView& DeviceModel::clauses() const {
  return clauses_.get([&] { return upload_(formula().clauses); });
}

const kernels::ClauseView& DeviceModel::soft_clauses() const {
  return soft_clauses_.get([&] { return upload_(formula().soft_clauses); });
}

const DeviceModel::Checks& DeviceModel::checks() const {
  if (formula().num_hidden == 0) {
    return checks_.get([&] { return Checks{clauses()}; });
  }
  // The circuits of this model would also ask for values of the soft clauses' helpers.
  if (formula().soft_clauses.size() > 0) {
    return hard_only_
        .get([&] {
          Formula hard = formula();
          hard.soft_clauses = {};
          return std::make_unique<DeviceModel>(std::make_shared<Model>(std::move(hard)), upload_);
        })
        ->checks();
  }
  return checks_.get([&] {
    Checks checks;
    try {
      const DevicePlan& planned = plan(PlanKind::kHelpers);
      for (const methods::PlannedPart& part : planned.view().parts) {
        if (part.has_hidden() &&
            checks.circuits.emplace_back(part.circuit(Effort::kFull, poll_interrupt)) == nullptr) {
          throw BudgetError(
              "cmrf: checking an assignment against hidden variables needs a circuit, and it is "
              "past the compiler's limits");
        }
      }
      checks.clauses = upload_(shown_clauses_.get([&] { return planned.host().shown_clauses(); }));
    } catch (const UnsatisfiableError&) {
      checks = {
          upload_(shown_clauses_.get([] { return Ragged{{0, 0}, {}}; }))};  // the empty clause
    }
    return checks;
  });
}

}  // namespace cmrf
