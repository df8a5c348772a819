// The methods by name. ladder.cpp has the choice that `auto` and `cftp` make.
#include "csrc/methods/run/part_sampler.h"

#include <algorithm>
#include <utility>

namespace cmrf::kernels {
namespace {

using Cause = RowFailure::Cause;

constexpr int kDefaultGibbsSweeps = 8;

// After this many rounds, one unfinished word shows whether the budget is hopeless.
constexpr int kRoundsBeforeProbe = 256;

}  // namespace

// About the same work for every formula of moderate size.
int PartSampler::default_budget() const {
  return static_cast<int>(std::clamp<int64_t>((int64_t{1} << 26) / part_.view.size, 512, 1 << 20));
}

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
    strategy_.budget = strategy.method == Method::kGibbs ? kDefaultGibbsSweeps : default_budget();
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
Summary PartSampler::resample_all(const Words& words, TileKernel kernel, int rounds,
                                  const Lanes* rows) {
  Summary summary = resample(words, kernel, std::min(rounds, kRoundsBeforeProbe), 0, rows);
  if (summary.running_words > 0 && rounds > kRoundsBeforeProbe) {
    summary =
        resample(words, kernel, rounds, kRoundsBeforeProbe, rows, summary.first_todo_slot + 1);
    if (summary.running_words == 0) {
      summary = resample(words, kernel, rounds, kRoundsBeforeProbe, rows);
    }
  }
  return summary;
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
  const int rounds = std::max(strategy_.budget, default_budget());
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
