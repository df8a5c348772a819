// Why the choice of method adds no bias:
//  - A pilot has its own coins, so what it decides is independent of every sample.
//  - The output of `prs` is independent of its running time, so lanes that it has not finished may
//    go to another method.
//  - The output of `cftp` is not. A lane that starts it is taken back in time until it coalesces.
//  - Any relaxation gives the same law.
#include <algorithm>

#include "csrc/methods/run/part_sampler.h"
#include "kernels/coins.h"
#include "kernels/device_array.h"

namespace cmrf::kernels {
namespace {

using Cause = RowFailure::Cause;

constexpr int kFirstPrsRounds = 3;
constexpr int kFirstCftpSweeps = 64;
constexpr int kRungGrowth = 4;

// A pilot of this many sweeps takes about as long as one row's search for a relaxation.
constexpr int kSweepsLikeASearch = 256;

// Rejection fills every lane with candidates, so it may cost more for each sample than the budget.
constexpr double kRejectionAllowance = 16;

// Samples outnumber pilot lanes, so the slowest of them takes longer.
constexpr int kPrsAllowance = 8;

// With no more than these, fair coins violate so few clauses that `prs` is likely to finish.
constexpr int kFewDenseRounds = 5;

// A circuit of at most this many times the part's size beats any rung, pilot included.
constexpr int kAlwaysCheaperCircuit = 32;

// A chunk of fewer words is only a few tiles.
constexpr int kFewSlots = 128;

// Going further back for a word costs a whole tile, which a small chunk shares with few others.
int starting_sweeps(double typical, const Chunk& chunk) {
  return static_cast<int>(typical * (chunk.slots() < kFewSlots ? 1.27 : 1.17)) + 1;
}

// A few words are a noisy measure.
double refined(double estimate, double measured, const Chunk& chunk) {
  return estimate + (measured - estimate) * chunk.slots() / (chunk.slots() + 4);
}

}  // namespace

// The methods race with growing allowances, so the pilots cost a small multiple of the better one.
void PartSampler::build_ladder() {
  const bool is_auto = strategy_.method == Method::kAuto;
  const int limit = strategy_.budget;
  // Rows share the sweeps of a pilot and of their samples, but each has its own search for a
  // relaxation. That is worth one rung.
  const bool waits_a_rung = problem_.batch.rows > 1 && kSweepsLikeASearch * kRungGrowth < limit;
  const int sweeps_before_relaxing = kSweepsLikeASearch * (waits_a_rung ? kRungGrowth : 1);
  int rounds = part_.view.extremal ? kFirstCftpSweeps : kFirstPrsRounds;
  for (int sweeps = kFirstCftpSweeps;; sweeps *= kRungGrowth, rounds *= kRungGrowth) {
    if (is_auto) {
      ladder_.push_back({Way::kPrs, std::min(rounds, limit)});
    }
    ladder_.push_back({Way::kCftp, std::min(sweeps, limit)});
    if (sweeps >= limit) {
      return;
    }
    if (is_auto && sweeps >= sweeps_before_relaxing) {
      ladder_.push_back({Way::kRejection, std::min(sweeps * kRungGrowth, limit)});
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
  for (Rung& rung : ladder_) {
    if (todo_lanes_ == 0 || (strategy_.method == Method::kAuto && circuit_is_cheaper(rung))) {
      return;
    }
    if (rung.way == Way::kCftp) {
      couple(words, rung);
    } else if (rung.way == Way::kPrs) {
      partially_resample(words, rung);
    } else {
      // A larger budget would lengthen the search, and only the last resort could gain from that.
      reject(words, rung.steps, std::min(strategy_.budget, default_budget()), nullptr);
    }
  }
}

// `prs` may stop at its first failed word, which suits only a method that has nothing after it.
void PartSampler::last_resort(const Words& words) {
  if (todo_lanes_ == 0 || use_circuit(words)) {
    return;
  }
  reject(words, kInfinity, strategy_.budget, [&](int group, Lanes row) {
    std::vector<Lanes> rows(words.chunk.groups);
    rows[group] = row;
    const DeviceArray<Lanes> chosen(backend_, rows);
    if (resample_all(words, TileKernel::kPrs, strategy_.budget, chosen.data()).running_words > 0) {
      require_done(words, Cause::kOutOfSteps, strategy_.budget);
    }
  });
}

// On the first rungs many rows get one lane each.
Pilot PartSampler::pilot_of(const Words& words, const Rung& rung) const {
  return {
      backend_, words,
      problem_.batch.rows > kLanes && rung.steps <= kFirstCftpSweeps && &rung != &ladder_.back()};
}

// Samples that run beside their pilot are kept in the rows that it passes, so it is as if they had
// waited for it. Only the counts of work would differ.
bool PartSampler::may_run_beside(const Words& words) const {
  return !strategy_.counts_resamples && todo_lanes_ == words.chunk.num_samples();
}

void PartSampler::keep_passed_rows(const Words& words, const Verdict& verdict) {
  if (!verdict.all_passed) {
    backend_.run(DiscardOtherRows{words, verdict.passed_rows.get()});
  }
}

// The same times get the same coins, so the starting point affects the cost and not the result.
void PartSampler::couple(const Words& words, Rung& rung) {
  const Key key = fork_key(strategy_.key, Stream::kCftp);
  Verdict& verdict = rung.verdict;
  int sweeps = 0;
  const auto learn = [&](double estimate, double measured) {
    *part_.recent_sweeps = verdict.typical_steps = refined(estimate, measured, words.chunk);
  };
  if (!verdict.passed_rows) {
    const Pilot pilot = pilot_of(words, rung);
    const TileLaunch alone = describe(words, TileKernel::kCftpPilot, key, rung.steps);
    if (const double recent = *part_.recent_sweeps;
        recent > 0 && recent <= rung.steps && may_run_beside(words)) {
      sweeps = std::min(starting_sweeps(recent, words.chunk), rung.steps);
      const double measured = pilot.run_beside(describe(words, TileKernel::kCftp, key, sweeps));
      verdict = pilot.run(alone);
      keep_passed_rows(words, verdict);
      learn(recent, measured);
    } else {
      verdict = pilot.run(alone);
    }
  }
  if (!verdict.any_passed) {
    if (sweeps > 0) {
      *part_.recent_sweeps = 0;
    }
    return;
  }
  Summary summary;
  do {
    if (sweeps > kMaxSteps / 2) {
      throw RowFailure(Cause::kOutOfSteps, summary.first_todo_row, sweeps);
    }
    const bool is_first = sweeps == 0;
    sweeps =
        is_first ? starting_sweeps(verdict.typical_steps, words.chunk) : sweeps + sweeps / 3 + 1;
    summary = run_tiles(backend_, describe(words, TileKernel::kCftp, key, sweeps),
                        verdict.passed_rows.get());
    if (is_first && summary.steps_count > 0 && !strategy_.counts_resamples) {
      learn(verdict.typical_steps, summary.mean_steps());
    }
  } while (summary.running_words > 0);
  if (summary.todo_lanes < todo_lanes_) {
    statistics_.sweeps =
        std::max<int64_t>(statistics_.sweeps, strategy_.counts_resamples ? sweeps : rung.steps);
  }
  statistics_.coupled += todo_lanes_ - summary.todo_lanes;
  todo_lanes_ = summary.todo_lanes;
}

void PartSampler::partially_resample(const Words& words, Rung& rung) {
  const int rounds = std::min(rung.steps * kPrsAllowance, strategy_.budget);
  if (!rung.verdict.passed_rows) {
    Pilot pilot = pilot_of(words, rung);
    const TileLaunch launch =
        describe(words, TileKernel::kPrs, fork_key(strategy_.key, Stream::kResampling), rung.steps);
    const bool is_first = &rung == ladder_.data();
    const bool looks_likely = part_.view.extremal || part_.view.dense_rounds <= kFewDenseRounds;
    if (is_first && !looks_likely) {
      pilot.screen(launch);
    }
    const bool runs_beside =
        is_first && looks_likely && words.chunk.slots() < kFewSlots && may_run_beside(words);
    if (runs_beside) {
      pilot.run_beside(launch);
    }
    rung.verdict = pilot.run(launch);
    if (runs_beside) {
      keep_passed_rows(words, rung.verdict);
    }
  }
  if (rung.verdict.any_passed) {
    const int64_t todo_before = todo_lanes_;
    const int64_t rounds_before = statistics_.rounds;
    resample(words, TileKernel::kPrs, rounds, 0, rung.verdict.passed_rows.get());
    if (!strategy_.counts_resamples) {
      statistics_.rounds = std::max<int64_t>(rounds_before, todo_lanes_ < todo_before ? rounds : 0);
    }
  }
}

void PartSampler::reject(const Words& words, double cost, int budget,
                         const std::function<void(int, Lanes)>& otherwise) {
  const Key key = fork_key(strategy_.key, Stream::kRejection, part_index_);
  RejectionSampler& sampler =
      rejection_samplers_
          .try_emplace(budget, backend_, part_, odds_, key, kRejectionAllowance * budget)
          .first->second;
  const auto done = [&](int64_t lanes) {
    statistics_.resampled += lanes;
    todo_lanes_ -= lanes;
  };
  sampler.sample(words, cost, done, otherwise);
}

}  // namespace cmrf::kernels
