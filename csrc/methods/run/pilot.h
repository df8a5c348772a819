// A pilot tries a method on coins of its own. What it decides is independent of every sample.
#pragma once

#include "csrc/methods/run/runner.h"

namespace cmrf::methods {

// A pilot is first allowed this many steps. After each failure, the next one is allowed more.
inline constexpr int kFirstAllowance = 64;
inline constexpr int kAllowanceGrowth = 4;

// Whether a chunk is so small that one more tile, for a pilot or a second try, matters.
inline bool has_few_tiles(const Chunk& chunk) { return chunk.slots() < 128; }

// A row gets at least this many lanes, since one lucky lane could commit `cftp` to a very long run.
inline constexpr int kPilotLanes = 4;

// The words for each group that give them.
inline int pilot_words(const Chunk& chunk) {
  return ceil_div(kPilotLanes * chunk.group_rows(), kLanes);
}

struct Verdict {
  std::shared_ptr<Lanes> passed_rows;  // [group]
  bool any_passed = false;             // a lane, if not its row
  bool all_passed = false;
  double typical_steps = 0;  // of a word
};

// Its words follow those of a chunk, which need the room.
class Pilot {
 public:
  // A thin pilot has one word for each group, and `cftp` takes a group only if all its lanes pass.
  Pilot(Backend& backend, const Words& samples, bool is_thin);

  // A short run cannot commit a row to much work, so many rows may then have one lane each.
  static bool may_be_thin(const Batch& batch, int allowance) {
    return batch.rows > kLanes && allowance <= kFirstAllowance;
  }

  // Runs `launch` on the samples, and on the pilot beside them. That may take fewer steps than the
  // pilot is allowed, since a lane that finishes in those does so in more. Returns their mean.
  double run_beside(TileLaunch launch) const;

  // Takes one step, and gives up on the groups in which that finishes no lane.
  void screen(TileLaunch launch);

  // Runs `launch` on the lanes that have not finished yet.
  Verdict run(TileLaunch launch) const;

 private:
  std::shared_ptr<Lanes> passed_rows(FindPassedRows::Rule rule) const;

  Backend& backend_;
  bool is_thin_;
  Words own_;
  std::shared_ptr<Lanes> screened_rows_;
};

}  // namespace cmrf::methods
