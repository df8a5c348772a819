#include "csrc/engine/staged_estimate.h"

#include <cmath>

#include "csrc/engine/packed.h"

namespace cmrf {
namespace {

using kernels::Stream;

// The work for a given error is least near 0.2, and flat around it. Pilots err, so aim higher.
constexpr double kTargetShare = 0.3;
constexpr int kMaxGroupClauses = 4096;
constexpr int64_t kFirstPilotSamples = 128;
constexpr int64_t kPilotGrowth = 8;

// A rare clause gets more samples, within these limits.
constexpr int64_t kPilotWork = int64_t{1} << 29;  // in samples times rows times literals
constexpr int64_t kMaxPilotSamples = int64_t{1} << 22;
constexpr int64_t kMinPilotLimit = 8192;
constexpr double kMaxStageGrowth = 16;

// A count that is expected to reach this is never 0, and its logarithm is close to normal.
constexpr int64_t kFewestHits = 24;

Ragged slice(const Ragged& clauses, int begin, int end) {
  Ragged result;
  for (int j = begin; j < end; ++j) {
    result.push_back(clauses[j]);
  }
  return result;
}

// The clauses so far as a formula to sample from, and the next ones to test its samples against.
class Stage {
 public:
  Stage(Backend& backend, const InputsView& inputs, const Ragged& clauses, int done, int candidates)
      : backend_(backend),
        upload_(uploader_of(backend)),
        plan_({.num_columns = inputs.columns(), .clauses = slice(clauses, 0, done)},
              Plan::Circuits::kNever, backend.poll),
        device_plan_(plan_, upload_),
        inputs_(inputs),
        next_(slice(clauses, done, done + candidates)),
        next_view_(upload_(next_)) {
    inputs_.plan = &device_plan_;
  }

  // [rows, count]: how many samples break a clause in each prefix of the next `count`.
  std::vector<int64_t> misses(int count, const methods::Strategy& strategy, int64_t samples) const {
    const DeviceArray<int64_t> counts(backend_, inputs_.rows * count);
    const auto sink = [&](const Bits& x) {
      const OwnedBits violated =
          check_clauses(backend_, {count, next_view_.begin, next_view_.literals}, x);
      backend_.run(kernels::AccumulateOr{violated.bits});
      backend_.run(kernels::CountBits{violated.bits, count, counts.data(), count});
    };
    methods::sample(backend_, inputs_.problem(samples), strategy, sink, count);
    return counts.to_host();
  }

 private:
  Backend& backend_;
  Uploader upload_;
  Plan plan_;
  DevicePlan device_plan_;
  InputsView inputs_;
  Ragged next_;
  kernels::ClauseView next_view_;
};

struct Group {
  int clauses;
  double share;  // in the worst row
};

// The most clauses that keep the target share in every row, and at least one.
Group choose_group(const Stage& stage, int candidates, const methods::Strategy& pilot,
                   int64_t most_samples) {
  for (int64_t samples = kFirstPilotSamples;; samples *= kPilotGrowth) {
    const std::vector<int64_t> misses = stage.misses(candidates, pilot, samples);
    std::vector<int64_t> worst_hits(candidates, samples);
    int64_t rarest = 0;  // the start of the row in which the first clause holds least often
    for (int64_t row = 0; row < std::ssize(misses); row += candidates) {
      for (int j = 0; j < candidates; ++j) {
        worst_hits[j] = std::min(worst_hits[j], samples - misses[row + j]);
      }
      rarest = misses[row] > misses[rarest] ? row : rarest;
    }
    const auto keeps_share = [&](int64_t hits) {
      return static_cast<double>(hits) >= kTargetShare * static_cast<double>(samples);
    };
    const int clauses =
        std::max(static_cast<int>(std::ranges::count_if(worst_hits, keeps_share)), 1);
    if (const int64_t hits = worst_hits[clauses - 1]; hits >= kFewestHits) {
      return {clauses, static_cast<double>(hits) / static_cast<double>(samples)};
    }
    if (samples >= most_samples) {
      throw methods::RowFailure(methods::RowFailure::Cause::kRareClause, rarest / candidates);
    }
    candidates = 1;
  }
}

}  // namespace

Estimate estimate_log_share(Backend& backend, const InputsView& inputs, const Ragged& clauses,
                            const methods::Strategy& strategy, int64_t samples) {
  Estimate total(inputs.rows);
  const int64_t most_pilot_samples = std::clamp(
      kPilotWork / (inputs.rows * std::ssize(clauses.items)), kMinPilotLimit, kMaxPilotSamples);
  uint32_t index = 0;
  for (int done = 0, candidates = kMaxGroupClauses; done < clauses.size(); ++index) {
    candidates = std::min({candidates, kMaxGroupClauses, clauses.size() - done});
    const Stage stage(backend, inputs, clauses, done, candidates);
    const Group group = choose_group(
        stage, candidates, strategy.on(Stream::kLogPartitionPilot, index), most_pilot_samples);

    // A rare group gets more samples, so that every stage has about as many hits.
    const double wanted_hits = std::max(
        std::min(kTargetShare, kMaxStageGrowth * group.share) * static_cast<double>(samples),
        2.0 * kFewestHits);
    const auto size =
        std::clamp(static_cast<int64_t>(wanted_hits / group.share), samples, methods::kMaxSamples);
    const std::vector<int64_t> misses =
        stage.misses(group.clauses, strategy.on(Stream::kLogPartitionStage, index), size);
    // The halves cancel the logarithm's bias of order 1 / size, and keep the error of a stage in
    // which every sample passed from being reported as 0.
    const auto trials = static_cast<double>(size);
    for (int64_t row = 0; row < inputs.rows; ++row) {
      const auto hits = static_cast<double>(size - misses[(row + 1) * group.clauses - 1]);
      total.value[row] += std::log((hits + 0.5) / (trials + 0.5));
      total.variance[row] += (trials - hits + 0.5) / ((hits + 0.5) * (trials + 1));
    }
    done += group.clauses;
    candidates = 8 * group.clauses + 64;
  }
  return total;
}

}  // namespace cmrf
