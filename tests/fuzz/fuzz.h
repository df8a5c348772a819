// What the fuzzers share. A parser may throw invalid_argument; all else is a finding.
#pragma once

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwctype>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "csrc/model/formula.h"

namespace cmrf::fuzz {

inline void check(bool condition, const char* claim) {
  if (!condition) {
    std::fprintf(stderr, "not true: %s\n", claim);
    std::abort();
  }
}

inline std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Valid UTF-8 without control characters, by the C library.
inline bool is_safe_to_print(std::string_view text) {
  static const bool has_utf8 = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  std::wstring wide(text.size(), L' ');
  const size_t length = std::mbstowcs(wide.data(), std::string(text).c_str(), wide.size());
  return has_utf8 && length <= wide.size() &&
         std::ranges::none_of(wide.substr(0, length),
                              [](wchar_t c) { return std::iswcntrl(c) != 0; });
}

template <class Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const std::invalid_argument& error) {
    check(is_safe_to_print(error.what()), "a message is safe to print");
    return std::nullopt;
  }
}

// Variable v is bit v of an assignment.
inline bool holds(Literal literal, uint32_t x) {
  return ((x >> variable_of(literal)) & 1U) != (is_negative(literal) ? 1 : 0);
}

inline bool satisfies(const Ragged& clauses, uint32_t x) {
  for (int j = 0; j < clauses.size(); ++j) {
    if (std::ranges::none_of(clauses[j], [&](Literal literal) { return holds(literal, x); })) {
      return false;
    }
  }
  return true;
}

// How many ways the circuit has of accepting the assignment. More than one would bias samples.
inline int times_accepted(const Circuit& circuit, uint32_t x) {
  std::vector<int> ways(circuit.num_nodes());
  for (int node = 0; node < circuit.num_nodes(); ++node) {
    for (int b = circuit.branch_begin[node]; b < circuit.branch_begin[node + 1]; ++b) {
      int product =
          std::ranges::all_of(circuit.literals[b], [&](Literal l) { return holds(l, x); });
      for (const int child : circuit.children[b]) {
        product *= ways[child];
      }
      ways[node] += product;
    }
  }
  return ways.back();
}

}  // namespace cmrf::fuzz
