// Files of samples: lines of literals, or a table of 0 and 1. docs/formats.md describes both.
#pragma once

#include <string_view>

#include "csrc/model/formula.h"

namespace cmrf {

inline constexpr int64_t kMaxSampleRows = int64_t{1} << 28;
inline constexpr int64_t kMaxSampleValues = int64_t{1} << 32;

struct SampleTable {
  int64_t rows = 0;
  std::vector<uint8_t> values;               // [rows, num_vars] 0 or 1
  std::vector<int64_t> lines;                // [rows] where each starts in the file
  std::vector<std::string> ignored_columns;  // the headings that name no shown variable
};

// At least one row. Errors are invalid_argument, and name `source`, the line and the cause. Rows
// are not checked against the clauses.
SampleTable read_samples(std::string_view text, const std::string& source, const Formula& formula);

// The CSV header that read_samples() reads back, without a line end.
std::string csv_header(const Formula& formula);

}  // namespace cmrf
