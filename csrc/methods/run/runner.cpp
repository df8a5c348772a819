#include "csrc/methods/run/runner.h"

#include <algorithm>

namespace cmrf::methods {
namespace {

// Propagation only speeds up the samplers and finds conflicts early, so it may stop short.
constexpr int kPropagationSweeps = 256;

// Finished words are dropped after this many rounds, and then each time that the count doubles.
constexpr int kRoundsBeforeCompaction = 16;

// In the units of Capacity::launch_work. Fewer words than keep the device busy take as long as that
// many.
int64_t work_of_a_step(const Capacity& capacity, const TileLaunch& launch) {
  return std::max(launch.num_active, capacity.min_chunk_slots) * launch.part.size *
         (launch.is_serial() ? capacity.serial_slowdown : 1);
}

int steps_in_launch(const Capacity& capacity, const TileLaunch& launch) {
  int64_t steps = std::max<int64_t>(capacity.launch_work / work_of_a_step(capacity, launch), 1);
  if (launch.resamples() && launch.num_active > capacity.min_chunk_slots) {
    steps = std::min<int64_t>(steps, std::max(launch.begin_step, kRoundsBeforeCompaction));
  }
  return static_cast<int>(std::min<int64_t>(steps, launch.total_steps - launch.begin_step));
}

// That is all of them, unless one serial step is more work than a launch should be.
int clauses_in_launch(const Capacity& capacity, const TileLaunch& launch) {
  const int64_t launches =
      launch.is_serial() ? ceil_div(work_of_a_step(capacity, launch), capacity.launch_work) : 1;
  return static_cast<int>(ceil_div<int64_t>(launch.part.clauses.count, launches));
}

// Turns the description of one launch into that of the next, which starts where it ended.
void advance(const Capacity& capacity, TileLaunch& launch) {
  if (launch.ends_within_step()) {
    launch.begin_clause = launch.end_clause;
  } else {
    launch.begin_clause = 0;
    launch.begin_step = launch.end_step;
    launch.end_step += steps_in_launch(capacity, launch);
  }
  launch.end_clause = launch.begin_clause + clauses_in_launch(capacity, launch);
}

}  // namespace

Odds::Odds(Backend& backend, const Potentials& potentials, const Chunk& groups)
    : groups_(groups.with_fresh_words(1)), states_(backend.allocate<WordState>(groups.groups)) {
  const int64_t entries = int64_t{groups.groups} * potentials.columns;
  coins_ = backend.allocate<CoinOdds>(entries);
  pins_ = backend.allocate<Lanes>(2 * entries);
  view_ = {coins_.get(), pins_.get(), pins_.get() + entries, potentials.logits, potentials.columns};
  backend.run(ResetWords{pins(), 0});
  backend.run(PrepareOdds{groups_, potentials, view_, states_.get()});
}

void Odds::propagate(Backend& backend, const FormulaView& formula) {
  view_.has_pins = checked_summary(backend, pins()).todo_lanes > 0;
  if (!view_.has_pins) {
    return;
  }
  for (const PlannedPart& part : formula.parts) {
    if (part.view.clauses.count == 0) {  // as a relaxation that is only a circuit
      continue;
    }
    backend.run(ResetWords{pins()});
    run_tiles(backend, {.kernel = TileKernel::kPropagate,
                        .total_steps = kPropagationSweeps,
                        .part = part.view,
                        .odds = view_,
                        .words = pins()});
  }
  backend.run(PinCoins{groups_.groups, view_});
}

Summary checked_summary(Backend& backend, const Words& words) {
  const Summary summary = backend.summarize(words);
  backend.poll();
  if (summary.first_infeasible_row != kNoRow) {
    throw RowFailure(RowFailure::Cause::kInfeasible, summary.first_infeasible_row);
  }
  return summary;
}

Summary run_tiles(Backend& backend, TileLaunch launch, const Lanes* rows, int end_slot) {
  backend.run(StartWords{launch.words, rows, end_slot});
  launch.num_active = launch.words.chunk.slots();
  std::shared_ptr<int32_t> active;
  Summary summary = checked_summary(backend, launch.words);
  while (summary.running_words > 0 && !launch.is_last()) {
    if (summary.running_words < launch.num_active) {
      active = backend.allocate<int32_t>(summary.running_words);
      backend.list_running(launch.words, active.get());
      launch.active = active.get();
      launch.num_active = summary.running_words;
    }
    advance(backend.capacity(), launch);
    backend.run(launch);
    summary = checked_summary(backend, launch.words);
  }
  return summary;
}

}  // namespace cmrf::methods
