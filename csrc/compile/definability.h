#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Flags the shown variables, and the hidden ones proved to have one value in all solutions that
// agree on the shown ones. Deciding on a flagged variable splits the projected solutions in two.
// Each of its two stages stops after `work`.
std::vector<bool> find_determined(const Ragged& clauses, const std::vector<bool>& hidden,
                                  int64_t work, Budget& budget);

}  // namespace cmrf::dnnf
