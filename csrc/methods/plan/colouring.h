#pragma once

#include "csrc/model/formula.h"

namespace cmrf {

// Groups the variables into colours, so that no two of a colour share a clause. Takes linear time.
Ragged colour_variables(int num_vars, const Ragged& clauses);

}  // namespace cmrf
