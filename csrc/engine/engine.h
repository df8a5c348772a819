#pragma once

#include "csrc/engine/failure.h"

namespace cmrf {

// A formula on a device, with a method and its budget. The model and the back end must outlive it.
class Engine {
 public:
  Engine(const DeviceModel& model, kernels::Backend& backend, const methods::Method& method,
         int budget)
      : model_(model), backend_(backend), method_(method), budget_(budget) {}

  const Formula& formula() const { return model_.formula(); }
  const DeviceModel& model() const { return model_; }
  const DevicePlan& plan() const { return model_.plan(plan_kind(method_)); }
  kernels::Backend& backend() const { return backend_; }

  const methods::Method& method() const { return method_; }
  methods::Strategy strategy(int64_t seed) const {
    return {&method_, budget_, static_cast<kernels::Key>(seed)};
  }

  // Runs `work`, and turns the failure of a method into the error that users see.
  template <class Work>
  auto explaining_failure(Work work) const {
    try {
      return work();
    } catch (const methods::RowFailure& failure) {
      explain_failure(failure, model_, method_);
    }
  }

 private:
  const DeviceModel& model_;
  kernels::Backend& backend_;
  const methods::Method& method_;
  int budget_;
};

}  // namespace cmrf
