// A file that parses must also survive being stored, and being written with new weights.
#include <cmath>

#include "csrc/base/line_scanner.h"
#include "csrc/io/dimacs.h"
#include "csrc/io/dimacs_writer.h"
#include "csrc/io/stored_formula.h"
#include "tests/fuzz/fuzz.h"

namespace cmrf::fuzz {
namespace {

// Millions of unused variables are within the limits, and only slow the search.
bool declares_many_variables(std::string_view text) {
  const auto many = unless_refused([&] {
    for (LineScanner in(text, "f.cnf"); in.next_line();) {
      if (in.next_word() == "p" && in.next_word() == "cnf") {
        const int64_t count = in.next_integer("a count");
        return count > 200 && count <= kMaxVariables;
      }
    }
    return false;
  });
  return many.value_or(false);
}

bool is_forbidden_both_ways(const Formula& formula, int v) {
  const DimacsClauses clauses = to_dimacs_clauses(formula.clauses);
  return std::ranges::count(clauses, std::vector<int64_t>{v + 1}) > 0 &&
         std::ranges::count(clauses, std::vector<int64_t>{-v - 1}) > 0;
}

void check_round_trips(std::string_view text, const Formula& formula,
                       const DimacsOptions& options) {
  const StoredFormula stored = store(formula);
  check(store(restore({stored[0], stored[1], stored[2], stored[3]})) == stored,
        "it is stored whole");

  if (!options.weights) {
    return;
  }
  std::vector<double> logits(formula.num_vars);
  for (int v = 0; v < formula.num_vars; ++v) {
    logits[v] = std::pow(-3.0, (v + text.size()) % 23) / 7;  // up to half of the limit on weights
  }
  const Formula again = parse_dimacs(with_logits(text, formula, logits), "again.cnf",
                                     {.projection = options.projection});
  check(again.num_vars == formula.num_vars && again.num_hidden == formula.num_hidden &&
            again.file_numbers == formula.file_numbers && again.names == formula.names,
        "new weights keep the variables");
  check(again.multiplier == formula.multiplier, "new weights keep the multiplier");
  check(formula.num_vars == 0 || (again.clauses.begin == formula.clauses.begin &&
                                  again.clauses.items == formula.clauses.items),
        "new weights keep the clauses");
  for (int v = 0; v < formula.num_vars; ++v) {
    const double logit = again.log_weights[2 * v] - again.log_weights[2 * v + 1];
    check(std::abs(logit - logits[v]) <= 1e-14 * std::abs(logits[v]) ||
              is_forbidden_both_ways(formula, v),
          "new weights give the logits");
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = text_of(data, size);
  if (declares_many_variables(text)) {
    return -1;
  }
  const DimacsOptions options{.weights = size % 5 != 0, .projection = size % 7 != 0};
  if (const auto formula = unless_refused([&] { return parse_dimacs(text, "f.cnf", options); })) {
    check_round_trips(text, *formula, options);
  }
  return 0;
}

}  // namespace cmrf::fuzz
