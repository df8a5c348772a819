#include "csrc/methods/run/part_run.h"

#include <algorithm>

namespace cmrf::methods {

int PartRun::default_budget() const {
  return static_cast<int>(std::clamp<int64_t>((int64_t{1} << 26) / part().view.size, 512, 1 << 20));
}

TileLaunch PartRun::describe(const Words& words, TileKernel kernel, Key key, int steps) const {
  return {.kernel = kernel,
          .key = key,
          .total_steps = steps,
          .part = part().view,
          .odds = odds.view(),
          .words = words};
}

void PartRun::start(const Words& words) {
  backend.run(ResetWords{words});
  todo_lanes = words.chunk.num_samples();
}

void PartRun::count_finished(std::string_view name, int64_t lanes) {
  if (lanes > 0) {
    statistics.finished_by[name] += lanes;
    todo_lanes -= lanes;
  }
}

void PartRun::require_done(const Words& words, RowFailure::Cause cause, int steps) const {
  if (todo_lanes > 0) {
    throw RowFailure(cause, backend.summarize(words).first_todo_row, steps);
  }
}

bool PartRun::may_run_beside_pilot(const Words& words) const {
  return !strategy.counts_resamples && todo_lanes == words.chunk.num_samples();
}

void PartRun::keep_passed_rows(const Words& words, const Verdict& verdict) const {
  if (!verdict.all_passed) {
    backend.run(DiscardOtherRows{words, verdict.passed_rows.get()});
  }
}

}  // namespace cmrf::methods
