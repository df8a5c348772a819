#pragma once

#include <string_view>

#include "csrc/model/formula.h"

namespace cmrf {

// Which of a file's annotations take effect. The multiplier counts as a weight. Weights that are
// off are not read at all, since other programs allow negative and complex ones.
struct DimacsOptions {
  bool weights = true;
  bool projection = true;
};

// The first word of a line at which the formula ends: SATLIB's mark, or that of DOS.
inline bool ends_dimacs(std::string_view word) { return word == "%" || word == "\x1A"; }

// Errors are invalid_argument, and name `source`, the line and the cause.
Formula parse_dimacs(std::string_view text, const std::string& source,
                     const DimacsOptions& options = {});

}  // namespace cmrf
