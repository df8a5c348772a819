#pragma once

#include "csrc/methods/run/pilot.h"

namespace cmrf::methods {

// What a method works with while it samples one part of the formula for one range of rows.
class PartRun {
 public:
  Backend& backend;
  const Problem& problem;
  int index;  // of the part
  const Odds& odds;
  const Strategy& strategy;
  Statistics& statistics;
  int64_t todo_lanes = 0;  // of the current chunk

  const PlannedPart& part() const { return problem.formula.parts[index]; }

  // In rounds or sweeps. The default is about the same work for every formula of moderate size.
  int default_budget() const;
  int budget() const { return strategy.budget > 0 ? strategy.budget : default_budget(); }

  TileLaunch describe(const Words& words, TileKernel kernel, Key key, int steps) const;

  // Marks all lanes of a chunk as lacking a sample.
  void start(const Words& words);

  // Notes that the algorithm of this name has finished so many more lanes.
  void count_finished(std::string_view name, int64_t lanes);

  // Throws RowFailure for the first row that still lacks a sample.
  void require_done(const Words& words, RowFailure::Cause cause, int steps) const;

  // Samples may run beside their pilot, and save waiting for it. They are kept only in the rows
  // that the pilot passes, so the result is the same. Only the counts of work would differ.
  bool may_run_beside_pilot(const Words& words) const;
  void keep_passed_rows(const Words& words, const Verdict& verdict) const;
};

}  // namespace cmrf::methods
