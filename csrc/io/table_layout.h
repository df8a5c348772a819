// Finds where a table of samples starts, below any titles, and how its rows are laid out.
#pragma once

#include "csrc/base/line_scanner.h"
#include "csrc/io/columns.h"

namespace cmrf {

struct TableLayout {
  char delimiter = ',';
  std::vector<int32_t> variables;  // [column], or kIgnoredColumn
  std::string_view header;         // Its line; empty if there is none.
  std::vector<std::string> ignored_columns;
  bool has_row_names = false;  // The first column has no heading, not even an empty one.
};

// Leaves the scanner so that the next line is the first after the header.
TableLayout read_layout(LineScanner& in, const Formula& formula);

}  // namespace cmrf
