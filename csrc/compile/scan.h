#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/compile/budget.h"
#include "csrc/compile/builder.h"
#include "csrc/compile/schedule.h"

namespace cmrf::dnnf {

// Builds an ordered decision diagram, one layer for each shown variable, whose states are the
// values that the schedule's flags can take. Unlike the search, it never looks past the clauses in
// progress, so a node costs the same however long the formula is.
//
// Returns nothing once the states are on course to pass `max_states`, or to outgrow `max_bytes`.
std::optional<Verdict> scan(const Schedule& schedule, const std::vector<bool>& hidden,
                            int64_t max_states, int64_t max_bytes, Budget& budget);

}  // namespace cmrf::dnnf
