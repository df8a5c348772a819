// Passes: the work around the tile kernels, as functions of an item and a range of its columns.
//
// A back end calls pass.apply<kSpan>(item, begin, count) with count <= kSpan, in any order. CUDA
// takes one column per thread. The CPU takes many, so the innermost loops run over them and
// vectorize. A pass whose columns are each more than a few operations says so in column_work().
//
// A team pass is for work on an item that comes in phases, each of which needs the last. A back end
// calls pass.run(team, item) with a team as tile.h describes: a block on CUDA, and mostly one
// thread on the CPU. The pass says how many members a phase can use, and how much work an item is.
#pragma once

#include <variant>

#include "kernels/bit_passes.h"
#include "kernels/circuit/check_pass.h"
#include "kernels/covariance_passes.h"
#include "kernels/odds_pass.h"
#include "kernels/rejection_passes.h"
#include "kernels/state_passes.h"
#include "kernels/trees/cycle_popping.h"
#include "kernels/trees/reinsertion.h"

namespace cmrf::kernels {

template <class TypedPass>
concept TeamPass = requires(const TypedPass& pass) {
  pass.phase_width();
  pass.item_work();
};

using Pass = std::variant<PrepareOdds, PinCoins, ResetWords, DiscardOtherRows, StartWords,
                          FindPassedRows, Pack, Unpack, CheckClauses, CheckCircuit, MaskVariables,
                          AccumulateOr, CountBits, AddDotProducts, AddWeightedBits, FindRejected,
                          MoveLanes, BuildArcChoices, PopCycles, Eliminate, ReinsertNodes>;

}  // namespace cmrf::kernels
