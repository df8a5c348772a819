// Why the choice of method adds no bias:
//  - A pilot has its own coins, so what it decides is independent of every sample.
//  - The output of `prs` is independent of its running time, so lanes that it has not finished may
//    go to another method.
//  - The output of `cftp` is not. A lane that starts it is taken back in time until it coalesces.
#include "kernels/part_sampler.h"

#include <algorithm>
#include <utility>

#include "kernels/coins.h"

namespace cmrf::kernels {
namespace {

using Cause = RowFailure::Cause;

constexpr int kDefaultGibbsSweeps = 8;
constexpr int kPilotWords = 4;
constexpr int kFirstPrsRounds = 3;
constexpr int kFirstCftpSweeps = 64;
constexpr int kRungGrowth = 4;

// Samples outnumber pilot lanes, so the slowest of them takes longer.
constexpr int kPrsAllowance = 8;

// After this many rounds, one unfinished word shows whether the budget is hopeless.
constexpr int kRoundsBeforeProbe = 256;

// A circuit of at most this many times the part's size beats any rung, pilot included.
constexpr int kAlwaysCheaperCircuit = 32;

// About the same work for every formula of moderate size.
int default_budget(const PartView& part) {
  return static_cast<int>(std::clamp<int64_t>((int64_t{1} << 26) / part.size, 512, 1 << 20));
}

}  // namespace

PartSampler::PartSampler(Backend& backend, const Problem& problem, int part_index, const Odds& odds,
                         const Strategy& strategy, Statistics& statistics)
    : backend_(backend),
      problem_(problem),
      part_index_(part_index),
      part_(problem.formula.parts[part_index]),
      odds_(odds),
      strategy_(strategy),
      statistics_(statistics) {
  if (strategy_.budget == 0) {
    strategy_.budget =
        strategy.method == Method::kGibbs ? kDefaultGibbsSweeps : default_budget(part_.view);
  }
  if (part_.has_hidden && (strategy.method == Method::kPrs || strategy.method == Method::kCftp)) {
    throw RowFailure(Cause::kHiddenVariables, 0);
  }
  if (part_.has_hidden && strategy.method == Method::kAuto) {
    strategy_.method = Method::kCircuit;
  }
  if (strategy_.method == Method::kAuto || strategy_.method == Method::kCftp) {
    build_ladder();
  }
}

void PartSampler::sample(const Words& words) {
  backend_.run(ResetWords{words});
  todo_lanes_ = words.chunk.num_samples();
  switch (strategy_.method) {
    case Method::kAuto:
      climb_ladder(words);
      return last_resort(words);
    case Method::kCftp:
      climb_ladder(words);
      return require_done(words, Cause::kOutOfSteps, strategy_.budget);
    case Method::kPrs:
      resample_all(words, TileKernel::kPrs, strategy_.budget);
      return require_done(words, Cause::kOutOfSteps, strategy_.budget);
    case Method::kCircuit:
      use_circuit(words);
      return require_done(words, Cause::kNoCircuit, 0);
    case Method::kNelson:
      resample_all(words, TileKernel::kNelson, strategy_.budget);
      return require_done(words, Cause::kOutOfSteps, strategy_.budget);
    case Method::kMoserTardos:
      resample_all(words, TileKernel::kMoserTardos, strategy_.budget);
      return require_done(words, Cause::kOutOfSteps, strategy_.budget);
    case Method::kGibbs:
      return sweep(words);
  }
}

// The methods race with growing allowances, so the pilots cost a small multiple of the better one.
void PartSampler::build_ladder() {
  const bool is_auto = strategy_.method == Method::kAuto;
  const int limit = strategy_.budget;
  int rounds = part_.view.extremal ? kFirstCftpSweeps : kFirstPrsRounds;
  for (int sweeps = kFirstCftpSweeps;; rounds = sweeps, sweeps *= kRungGrowth) {
    if (is_auto) {
      ladder_.push_back({Method::kPrs, std::min(rounds, limit)});
    }
    ladder_.push_back({Method::kCftp, std::min(sweeps, limit)});
    if (sweeps >= limit) {
      return;
    }
  }
}

// A circuit always finishes, so no rung runs that allows more work than it takes. Once the first
// rungs have failed, a longer compile is worth a try.
bool PartSampler::circuit_is_cheaper(const Rung& rung) const {
  const CircuitView* circuit = part_.circuit(
      rung.steps > kFirstCftpSweeps ? Effort::kModerate : Effort::kPlanned, backend_.poll);
  return circuit != nullptr &&
         circuit->size / part_.view.size <= std::max(rung.steps / 2, kAlwaysCheaperCircuit);
}

void PartSampler::climb_ladder(const Words& words) {
  for (uint32_t index = 0; index < ladder_.size() && todo_lanes_ > 0; ++index) {
    Rung& rung = ladder_[index];
    if (strategy_.method == Method::kAuto && circuit_is_cheaper(rung)) {
      return;
    }
    if (!rung.passed_rows) {
      run_pilot(rung, index);
    }
    if (rung.typical_steps > 0 && rung.method == Method::kCftp) {
      couple(words, rung);
    } else if (rung.typical_steps > 0) {
      resample(words, TileKernel::kPrs, std::min(rung.steps * kPrsAllowance, strategy_.budget), 0,
               rung.passed_rows.get());
    }
  }
}

// A row has at least kPilotWords lanes, since one lucky lane could commit `cftp` to a very long
// run. On the first rungs many rows get one lane each, and `cftp` then takes a group only if all
// pass.
void PartSampler::run_pilot(Rung& rung, uint32_t index) const {
  const Chunk& groups = odds_.groups();
  const bool is_thin =
      groups.batch.rows > kLanes && rung.steps <= kFirstCftpSweeps && index + 1 < ladder_.size();
  const Chunk chunk = groups.with_fresh_words(is_thin ? 1 : kPilotWords);
  const WordsBuffer buffer(backend_, chunk.slots(), problem_.potentials.columns);
  const Words pilot = buffer.view(chunk);
  const TileKernel kernel =
      rung.method == Method::kCftp ? TileKernel::kCftpPilot : TileKernel::kPrs;

  backend_.run(ResetWords{pilot});
  const Summary summary = run_tiles(
      backend_,
      describe(pilot, kernel, fork_key(strategy_.key, Stream::kPilot, index), rung.steps));
  rung.passed_rows = backend_.allocate<Lanes>(chunk.groups);
  backend_.run(
      FindPassedRows{pilot, rung.passed_rows.get(), is_thin && rung.method == Method::kCftp});
  rung.typical_steps = static_cast<int>(summary.steps_sum / std::max(summary.steps_count, 1));
}

// The circuit comes before the rest of the budget of `prs`. That may stop at its first failed word,
// which suits only a method that has nothing after it.
void PartSampler::last_resort(const Words& words) {
  if (todo_lanes_ > 0 && !use_circuit(words)) {
    resample_all(words, TileKernel::kPrs, strategy_.budget);
    require_done(words, Cause::kOutOfSteps, strategy_.budget);
  }
}

// The same times get the same coins, so the starting point affects the cost and not the result.
void PartSampler::couple(const Words& words, const Rung& rung) {
  const Key key = fork_key(strategy_.key, Stream::kCftp);
  for (int sweeps = rung.typical_steps + rung.typical_steps / 6 + 1;; sweeps += sweeps / 2) {
    const Summary summary = run_tiles(backend_, describe(words, TileKernel::kCftp, key, sweeps),
                                      rung.passed_rows.get());
    statistics_.coupled += todo_lanes_ - summary.todo_lanes;
    statistics_.sweeps = std::max<int64_t>(statistics_.sweeps, summary.steps_max);
    todo_lanes_ = summary.todo_lanes;
    if (summary.running_words == 0) {
      return;
    }
    if (sweeps > kMaxSteps / 2) {
      throw RowFailure(Cause::kOutOfSteps, summary.first_todo_row, sweeps);
    }
  }
}

// Unfinished lanes start again with the same coins. Their first `rounds_before` are counted
// already.
Summary PartSampler::resample(const Words& words, TileKernel kernel, int rounds, int rounds_before,
                              const Lanes* rows, int end_slot) {
  const Key key = kernel == TileKernel::kMoserTardos
                      ? fork_key(strategy_.key, Stream::kMoserTardos, part_index_)
                      : fork_key(strategy_.key, Stream::kResampling);
  TileLaunch launch = describe(words, kernel, key, rounds);
  if (strategy_.counts_resamples) {
    launch.first_counted_step = rounds_before;
  }
  const Summary summary = run_tiles(backend_, launch, rows, end_slot);
  statistics_.resamples += summary.resamples;
  statistics_.resampled += todo_lanes_ - summary.todo_lanes;
  statistics_.rounds = std::max<int64_t>(statistics_.rounds, summary.steps_max);
  todo_lanes_ = summary.todo_lanes;
  return summary;
}

// One unfinished lane fails the call, so a hopeless budget is spent on one word and not on all.
void PartSampler::resample_all(const Words& words, TileKernel kernel, int rounds) {
  const Summary summary = resample(words, kernel, std::min(rounds, kRoundsBeforeProbe), 0);
  if (todo_lanes_ > 0 && rounds > kRoundsBeforeProbe &&
      resample(words, kernel, rounds, kRoundsBeforeProbe, nullptr, summary.first_todo_slot + 1)
              .running_words == 0) {
    resample(words, kernel, rounds, kRoundsBeforeProbe);
  }
}

bool PartSampler::use_circuit(const Words& words) {
  if (!circuit_sampler_) {
    const CircuitView* circuit = part_.circuit(Effort::kFull, backend_.poll);
    if (circuit == nullptr) {
      return false;
    }
    circuit_sampler_.emplace(backend_, problem_.potentials, *circuit,
                             fork_key(strategy_.key, Stream::kCircuit, part_index_));
  }
  circuit_sampler_->sample(words);
  statistics_.from_circuit += std::exchange(todo_lanes_, 0);
  return true;
}

void PartSampler::sweep(const Words& words) {
  const int rounds = std::max(strategy_.budget, default_budget(part_.view));
  resample_all(words, TileKernel::kNelson, rounds);
  require_done(words, Cause::kOutOfSteps, rounds);
  backend_.run(ResetWords{words});
  run_tiles(backend_, describe(words, TileKernel::kGibbs, fork_key(strategy_.key, Stream::kGibbs),
                               strategy_.budget));
  statistics_.sweeps = strategy_.budget;
}

TileLaunch PartSampler::describe(const Words& words, TileKernel kernel, Key key, int steps) const {
  // On an extremal formula the set never grows, and `prs` is `nelson`.
  if (kernel == TileKernel::kPrs && part_.view.extremal) {
    kernel = TileKernel::kNelson;
  }
  return {.kernel = kernel,
          .key = key,
          .total_steps = steps,
          .part = part_.view,
          .odds = odds_.view(),
          .words = words};
}

void PartSampler::require_done(const Words& words, Cause cause, int steps) const {
  if (todo_lanes_ > 0) {
    throw RowFailure(cause, backend_.summarize(words).first_todo_row, steps);
  }
}

}  // namespace cmrf::kernels
