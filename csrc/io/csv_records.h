// Splits delimited text into cells, with the quoting of RFC 4180.
#pragma once

#include <vector>

#include "csrc/base/line_scanner.h"

namespace cmrf {

// The cells of the record that starts on the scanner's line, without their quotes and the blanks
// around them. A quoted cell may go on over further lines, which the scanner then passes; only its
// first line is kept. A space as the delimiter stands for any run of blanks. Returns false if a
// quote is never closed.
bool split_record(LineScanner& in, char delimiter, std::vector<std::string_view>& cells);

// A cell's text, with each doubled quote made single.
std::string unescaped(std::string_view cell);

// In quotes if a reader could split it.
std::string csv_cell(std::string_view text);

}  // namespace cmrf
