// The stored form of a formula: four arrays of int32. docs/formats.md describes it.
//
// It holds the constraints and nothing derived from them, so a later release can plan them its own
// way. The lengths of the last three give the shapes of results without reading any data.
#pragma once

#include <array>

#include "csrc/model/formula.h"

namespace cmrf {

// Version 2 adds names. Version 3 adds the multiplier, and a circuit that is itself the rules. A
// formula is written in the first version that can hold it.
inline constexpr int32_t kFormatVersion = 3;

enum StoredArray : uint8_t {
  kBody,
  kVariableNumbers,
  kClauseBegin,
  kSoftClauseBegin,
  kStoredArrays
};

using StoredFormula = std::array<std::vector<int32_t>, kStoredArrays>;
using StoredFormulaView = std::array<std::span<const int32_t>, kStoredArrays>;

StoredFormula store(const Formula& formula);

// Throws invalid_argument if the arrays are damaged, or of a later version.
Formula restore(const StoredFormulaView& arrays);

// The checksum that the arrays should have.
int32_t checksum(const StoredFormulaView& arrays);

// The checksum that the arrays claim, unchecked.
int32_t stated_checksum(const StoredFormulaView& arrays);

}  // namespace cmrf
