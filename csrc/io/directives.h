// The lines of a DIMACS file that are neither its header nor its clauses. Most of them look like
// comments and yet change the answer, so each one that a counter or a sampler reads is listed here.
#pragma once

#include "csrc/base/line_scanner.h"

namespace cmrf {

enum class Directive : uint8_t {
  kNone,            // a header, a clause or a blank line
  kComment,         // also a hint for another program, which cannot change an answer
  kWeight,          // c p weight
  kShortWeight,     // w
  kMultiplier,      // c MUST MULTIPLY BY
  kShift,           // c MUST SHIFT BY
  kShow,            // c p show, c ind, vp
  kOptionallyShow,  // c p optshow
};

// `word` is the first of the scanner's line. Leaves the scanner at the directive's arguments, or
// after `word` if the line is none or a comment. Throws, and names the directive, if it asks for
// something that cmrf does not compute.
Directive read_directive(std::string_view word, LineScanner& in);

}  // namespace cmrf
