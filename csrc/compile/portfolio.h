#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/compile/budget.h"
#include "csrc/compile/preprocessor.h"
#include "csrc/compile/search.h"

namespace cmrf::dnnf {

// No one order of decisions suits all formulas, so three searches take turns:
// - along a tree decomposition, for feature models and most circuits;
// - as the clauses were written, for counters and matrices, whose wide bags have few states;
// - by occurrences and conflicts alone.
// The most promising one has a head start, and most of the work after it.
class Portfolio {
 public:
  Portfolio(Problem problem, int64_t decompose_work, Budget& budget);
  Portfolio(const Portfolio&) = delete;
  Portfolio& operator=(const Portfolio&) = delete;

  // Returns nothing if no search has finished after about `work` more. Can be called again.
  std::optional<Verdict> run(int64_t work, int64_t max_bytes);

  int64_t bytes() const;

 private:
  static constexpr int kSize = 3;

  Problem problem_;
  Budget& budget_;
  std::array<std::vector<int32_t>, kSize> ranks_;      // The leader's come first.
  std::array<std::optional<Search>, kSize> searches_;  // Each is made at its first turn.
  int64_t turn_ = 0;
  int64_t spent_in_turn_ = 0;
};

}  // namespace cmrf::dnnf
