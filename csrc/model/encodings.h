// Constraints as clauses. Helper variables are hidden, and each is a function of the shown ones.
#pragma once

#include "csrc/model/formula.h"

namespace cmrf {

// Between `least` and `most` of the literals are true. A repeated literal counts each time.
void add_cardinality(Formula& formula, std::span<const Literal> literals, int64_t least,
                     int64_t most);

// The XOR of the literals is `parity`.
void add_xor(Formula& formula, std::span<const Literal> literals, bool parity);

}  // namespace cmrf
