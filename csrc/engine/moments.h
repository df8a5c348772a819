// What means and covariances are made from. All arrays are on the device.
#pragma once

#include <optional>

#include "csrc/base/exact_sum.h"
#include "csrc/engine/inputs.h"

namespace cmrf {

// Sums over samples of their features y. Each array is [rows, features].
struct MomentSums {
  int64_t* counts = nullptr;  // of y
  const double* direction = nullptr;
  double* products = nullptr;  // of y (y . direction), if there is a direction
};

// Draws `samples` for each row and adds them to the sums, or throws RowFailure.
void add_sampled_moments(Backend& backend, const DeviceModel& model, const InputsView& inputs,
                         const methods::Strategy& strategy, int64_t samples,
                         const MomentSums& sums);

// Receives the whole parts of masks from circuits, if the inputs keep them apart.
class MaskDigits {
 public:
  MaskDigits(Backend& backend, const InputsView& inputs);

  double* data() const { return digits_ ? digits_->data() : nullptr; }
  std::vector<ExactSum> to_host() const;  // [rows], or empty

 private:
  std::optional<DeviceArray<double>> digits_;
};

// Answers a query for the columns of the circuits, and for those that are in no clause.
void query_exactly(Backend& backend, const InputsView& inputs,
                   std::span<const kernels::CircuitView* const> circuits, kernels::Query query,
                   const double* direction, double* out, double* digits = nullptr);

}  // namespace cmrf
