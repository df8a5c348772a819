#include "csrc/methods/run/pilot.h"

namespace cmrf::methods {

using Rule = FindPassedRows::Rule;

Pilot::Pilot(Backend& backend, const Words& samples, bool is_thin)
    : backend_(backend), is_thin_(is_thin) {
  const int64_t first = samples.chunk.slots();
  own_ = {
      samples.chunk.with_fresh_words(0).with_pilot_words(is_thin ? 1 : pilot_words(samples.chunk)),
      samples.states + first, samples.values + first * samples.columns,
      samples.carry + first * samples.columns, samples.columns};
  backend.run(ResetWords{own_});
}

double Pilot::run_beside(TileLaunch launch) const {
  launch.words.chunk.pilot_words = own_.chunk.pilot_words;
  return run_tiles(backend_, launch).mean_steps();
}

void Pilot::screen(TileLaunch launch) {
  launch.words = own_;
  launch.total_steps = 1;
  run_tiles(backend_, launch);
  screened_rows_ = passed_rows(Rule::kGroupWithAnyLane);
}

Verdict Pilot::run(TileLaunch launch) const {
  launch.words = own_;
  const Summary summary = run_tiles(backend_, launch, screened_rows_.get());
  const Chunk& chunk = own_.chunk;
  return {passed_rows(is_thin_ && launch.runs_chain() ? Rule::kGroupWithAllLanes
                                                      : Rule::kRowWithAllLanes),
          summary.todo_lanes < chunk.num_rows() * chunk.word_samples() * chunk.pilot_words,
          summary.todo_lanes == 0, summary.mean_steps()};
}

std::shared_ptr<Lanes> Pilot::passed_rows(Rule rule) const {
  auto rows = backend_.allocate<Lanes>(own_.chunk.groups);
  backend_.run(FindPassedRows{own_, rows.get(), rule});
  return rows;
}

}  // namespace cmrf::methods
