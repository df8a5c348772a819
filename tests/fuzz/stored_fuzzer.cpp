// The input is a byte for the length of each of the last three arrays, and then all words. Its
// checksum is put right, so that the checks behind that one are reached.
#include <cstring>

#include "csrc/io/stored_formula.h"
#include "tests/fuzz/fuzz.h"

namespace cmrf::fuzz {
namespace {

StoredFormula arrays_of(std::span<const uint8_t> bytes) {
  StoredFormula arrays;
  std::span<const uint8_t> words = bytes.subspan(kStoredArrays - 1);
  for (int index = kStoredArrays - 1; index >= 0; --index) {
    const size_t left = words.size() / sizeof(int32_t);
    arrays[index].resize(index == kBody ? left : std::min<size_t>(bytes[index - 1], left));
    for (int32_t& word : arrays[index]) {
      std::memcpy(&word, words.data(), sizeof word);
      words = words.subspan(sizeof word);
    }
  }
  return arrays;
}

void check_formula(const Formula& formula) {
  const auto is_within = [](const Ragged& clauses, int num_vars) {
    return std::ranges::all_of(to_dimacs_clauses(clauses), [&](const auto& clause) {
      return std::ranges::all_of(clause,
                                 [&](int64_t l) { return l != 0 && std::abs(l) <= num_vars; });
    });
  };
  check(is_within(formula.clauses, formula.num_vars + formula.num_hidden) &&
            is_within(formula.soft_clauses, formula.num_vars),
        "literals are in range");
  check(formula.names.empty() || std::ssize(formula.names) == formula.num_vars, "names fit");
  if (formula.circuit && formula.num_hidden == 0 && formula.num_vars <= 6) {
    for (uint32_t x = 0; x < 1U << formula.num_vars; ++x) {
      check(times_accepted(*formula.circuit, x) <= (satisfies(formula.clauses, x) ? 1 : 0),
            "the circuit gives only solutions, each in one way");
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < kStoredArrays) {
    return -1;
  }
  StoredFormula arrays = arrays_of({data, size});
  const StoredFormulaView view{arrays[0], arrays[1], arrays[2], arrays[3]};
  if (arrays[kBody].size() > 1) {
    arrays[kBody][1] = checksum(view);
  }
  if (const auto formula = unless_refused([&] { return restore(view); })) {
    check_formula(*formula);
  }
  return 0;
}

}  // namespace cmrf::fuzz
