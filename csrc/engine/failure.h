// From a kernel's RowFailure to the error that users see.
#pragma once

#include "csrc/methods/plan/model.h"

namespace cmrf {

struct FailedRow {
  std::string where;          // such as " in row 3"; empty if there is only one
  std::vector<Literal> pins;  // by its evidence and infinite logits
};

[[noreturn]] void throw_infeasible(const std::string& where);

// Throws UnsatisfiableError if a bounded search proves that, and else BudgetError with advice.
[[noreturn]] void explain_failure(const methods::RowFailure& failure, const DeviceModel& model,
                                  const methods::Method& method, const FailedRow& row = {});

}  // namespace cmrf
