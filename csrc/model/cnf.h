// Small tools over literals and clause lists.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "csrc/base/ragged.h"
#include "kernels/formula_view.h"

namespace cmrf::dnnf {

using kernels::negated;
using kernels::positive;
using kernels::variable_of;

// The bits at which `literal` holds, if its variable takes the bits of `values`.
constexpr uint64_t where_true(int32_t literal, uint64_t values) {
  return (literal & 1) != 0 ? ~values : values;
}

// A bijection with the avalanche of SplitMix64: the source of hashes and of repeatable coins.
constexpr uint64_t scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// 0, 1, ..., count - 1.
inline std::vector<int32_t> indices(int count) {
  std::vector<int32_t> result(count);
  std::iota(result.begin(), result.end(), 0);
  return result;
}

// For each literal, the literals that it implies through a binary clause.
inline Ragged binary_implications(int num_vars, const Ragged& clauses) {
  return Ragged::grouped(2 * num_vars, [&](auto emit) {
    for (int c = 0; c < clauses.size(); ++c) {
      if (const auto clause = clauses[c]; clause.size() == 2) {
        emit(negated(clause[0]), clause[1]);
        emit(negated(clause[1]), clause[0]);
      }
    }
  });
}

// For each variable, the clauses that hold it.
inline Ragged clauses_by_variable(int num_vars, const Ragged& clauses) {
  return Ragged::grouped(num_vars, [&](auto emit) {
    for (int c = 0; c < clauses.size(); ++c) {
      for (const int32_t literal : clauses[c]) {
        emit(variable_of(literal), c);
      }
    }
  });
}

}  // namespace cmrf::dnnf
