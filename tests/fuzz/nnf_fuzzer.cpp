// A decision-DNNF must be attached if and only if it has exactly the formula's solutions.
#include "csrc/compile/given_circuit.h"
#include "csrc/io/nnf.h"
#include "tests/fuzz/fuzz.h"

namespace cmrf::fuzz {

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr int kVariables = 5;
  const auto circuit = unless_refused(
      [&] { return parse_circuit(text_of(data, size), kVariables, "f.nnf").circuit; });
  if (!circuit) {
    return 0;
  }
  check(fits_clauses(formula_of_circuit(*circuit, kVariables), *circuit), "it can be the rules");
  Formula formula{.num_vars = kVariables,
                  .clauses = from_dimacs_clauses({{1, 2}, {4}, {-1, 3, 5}}, kVariables, "clauses")};
  bool is_equivalent = true;
  for (uint32_t x = 0; x < 1U << kVariables; ++x) {
    const int ways = times_accepted(*circuit, x);
    check(ways <= 1, "branches exclude each other");
    is_equivalent = is_equivalent && (ways == 1) == satisfies(formula.clauses, x);
  }
  const auto attached = unless_refused([&] {
    attach_circuit(formula, *circuit, "f.nnf");
    return true;
  });
  check(attached.has_value() == (is_equivalent && !find_undecided_choice(*circuit, kVariables)),
        "just the right circuits are attached");
  return 0;
}

}  // namespace cmrf::fuzz
