#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Distinct orders of the shown variables, in which a long formula may have few clauses open at
// once: as the clauses mention them, by number, and breadth first from one end.
std::vector<std::vector<int32_t>> scan_orders(const Ragged& clauses,
                                              const std::vector<bool>& hidden, Budget& budget);

}  // namespace cmrf::dnnf
