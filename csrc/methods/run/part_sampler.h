// Chooses and runs the methods for one part of the formula and one range of rows.
#pragma once

#include <optional>
#include <vector>

#include "csrc/methods/relaxation/rejection.h"
#include "csrc/methods/run/circuit_sampler.h"
#include "csrc/methods/run/pilot.h"

namespace cmrf::kernels {

class PartSampler {
 public:
  PartSampler(Backend& backend, const Problem& problem, int part_index, const Odds& odds,
              const Strategy& strategy, Statistics& statistics);

  // Fills the part's columns in every lane, or throws RowFailure.
  void sample(const Words& words);

 private:
  enum class Way : uint8_t { kPrs, kCftp, kRejection };

  // A way with an allowance of steps. It serves the rows whose pilot lanes finish within that.
  struct Rung {
    Way way;
    int steps;
    Verdict verdict = {};  // once the pilot has run
  };

  int default_budget() const;
  void build_ladder();
  bool circuit_is_cheaper(const Rung& rung) const;
  void climb_ladder(const Words& words);
  void last_resort(const Words& words);

  Pilot pilot_of(const Words& words, const Rung& rung) const;
  bool may_run_beside(const Words& words) const;
  void keep_passed_rows(const Words& words, const Verdict& verdict);

  void couple(const Words& words, Rung& rung);
  void partially_resample(const Words& words, Rung& rung);
  void reject(const Words& words, double cost, int budget,
              const std::function<void(int, Lanes)>& otherwise);
  Summary resample(const Words& words, TileKernel kernel, int rounds, int rounds_before,
                   const Lanes* rows = nullptr, int end_slot = INT32_MAX);
  Summary resample_all(const Words& words, TileKernel kernel, int rounds,
                       const Lanes* rows = nullptr);
  bool use_circuit(const Words& words);
  void sweep(const Words& words);

  TileLaunch describe(const Words& words, TileKernel kernel, Key key, int steps) const;
  void require_done(const Words& words, RowFailure::Cause cause, int steps) const;

  Backend& backend_;
  const Problem& problem_;
  int part_index_;
  const PlannedPart& part_;
  const Odds& odds_;
  Strategy strategy_;
  Statistics& statistics_;
  std::vector<Rung> ladder_;
  std::optional<CircuitSampler> circuit_sampler_;
  std::map<int, RejectionSampler> rejection_samplers_;  // by the budget of their search
  int64_t todo_lanes_ = 0;
};

}  // namespace cmrf::kernels
