#pragma once

#include <string>
#include <string_view>

#include "csrc/model/circuit.h"

namespace cmrf {

struct CircuitFile {
  int num_vars;
  Circuit circuit;
};

// Reads a circuit in the format of d4, of c2d or of the SDD package. The result passes
// validate_structure(), and its branches exclude each other. Without `num_vars`, the variables end
// at the count in c2d's header, or else at the highest one in the file.
//
// Throws std::invalid_argument, with `source` and the line, if the text is damaged, is not
// decomposable, has a disjunction whose arms may overlap, or has no solution. The format of d4
// states no size, so a file that has lost whole arcs can pass for another circuit.
CircuitFile parse_circuit(std::string_view text, std::optional<int> num_vars,
                          const std::string& source);

}  // namespace cmrf
