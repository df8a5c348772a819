// Splits clauses into independent subformulas.
#pragma once

#include "csrc/model/formula.h"

namespace cmrf {

struct Subformula {
  std::vector<int32_t> columns;  // ascending; variable v here is columns[v] of the whole
  Ragged clauses;
};

// Appends the piece's clauses, with the numbering of the whole.
void append_in_columns(const Subformula& piece, Ragged& clauses);

// A label for each variable, the same within each clause, or -1 for a variable in no clause.
struct Labels {
  int count = 0;
  std::vector<int> of_variable;
};

Labels label_components(int num_vars, const Ragged& clauses);

std::vector<Subformula> split(const Ragged& clauses, const Labels& labels);

}  // namespace cmrf
