#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Which replacements of a variable's clauses by their resolvents are made.
enum class Resolvents {
  kNone,   // Only if none is left: for pure literals, and gates that nothing reads.
  kFewer,  // Also if they are short, and fewer than the clauses that they replace.
};

// Projects `hidden` variables out of the formula, for at most `work`. The solutions stay the same
// over the variables that are left.
Ragged resolve_hidden(const Ragged& clauses, const std::vector<bool>& hidden, Resolvents allowed,
                      int64_t work, Budget& budget);

}  // namespace cmrf::dnnf
