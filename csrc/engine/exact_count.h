#pragma once

#include <string>

#include "csrc/methods/plan/plan.h"

namespace cmrf {

// The number of solutions times `factor` in decimal digits, for a plan in which every part has a
// circuit. `log_count` is its logarithm, to within a few units. Gives nothing if the digits would
// take more than some seconds.
std::optional<std::string> exact_count(const Plan& plan, const WholeNumber& factor,
                                       double log_count, const Poll& poll);

}  // namespace cmrf
