#include "csrc/ops/staged_estimate.h"

#include "csrc/ops/device.h"
#include "csrc/ops/packed.h"

namespace cmrf::ops {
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
  Stage(const Call& call, Inputs inputs, const Ragged& clauses, int done, int candidates)
      : call_(call),
        upload_(make_uploader(inputs.logits.device())),
        plan_({.num_columns = static_cast<int>(inputs.logits.size(1)),
               .clauses = slice(clauses, 0, done)},
              Plan::Circuits::kNever, call.backend().poll),
        device_plan_(plan_, upload_),
        inputs_(std::move(inputs)),
        next_(slice(clauses, done, done + candidates)),
        next_view_(upload_(next_)) {
    inputs_.plan = &device_plan_;
  }

  // [rows, count] on the host: how many samples satisfy each prefix of the next `count` clauses.
  Tensor hits(int count, const kernels::Strategy& strategy, int64_t samples) const {
    Backend& backend = call_.backend();
    const Tensor misses = call_.zeros({call_.rows(), count}, at::kLong);
    const auto sink = [&](const Bits& x) {
      const OwnedBits violated =
          check_clauses(backend, {count, next_view_.begin, next_view_.literals}, x);
      backend.run(kernels::AccumulateOr{violated.bits});
      backend.run(kernels::CountBits{violated.bits, count, misses.data_ptr<int64_t>(), count});
    };
    kernels::sample(backend, inputs_.problem(samples), strategy, sink, count);
    return samples - misses.cpu();
  }

 private:
  const Call& call_;
  Uploader upload_;
  Plan plan_;
  DevicePlan device_plan_;
  Inputs inputs_;
  Ragged next_;
  kernels::ClauseView next_view_;
};

struct Group {
  int clauses;
  double share;  // in the worst row
};

// The most clauses that keep the target share in every row, and at least one.
Group choose_group(const Stage& stage, int candidates, const kernels::Strategy& pilot,
                   int64_t most_samples) {
  for (int64_t samples = kFirstPilotSamples;; samples *= kPilotGrowth) {
    const Tensor hits = stage.hits(candidates, pilot, samples);
    const Tensor worst = hits.amin(0);
    const int clauses =
        std::max((worst >= kTargetShare * static_cast<double>(samples)).sum().item<int>(), 1);
    if (const auto count = worst[clauses - 1].item<int64_t>(); count >= kFewestHits) {
      return {clauses, static_cast<double>(count) / static_cast<double>(samples)};
    }
    if (samples >= most_samples) {
      throw kernels::RowFailure(kernels::RowFailure::Cause::kRareClause,
                                hits.select(1, 0).argmin().item<int64_t>());
    }
    candidates = 1;
  }
}

}  // namespace

Estimate estimate_log_share(const Call& call, const Inputs& inputs, const Ragged& clauses,
                            const kernels::Strategy& strategy, int64_t samples) {
  Estimate total{at::zeros({call.rows()}, at::kDouble), at::zeros({call.rows()}, at::kDouble)};
  const int64_t most_pilot_samples = std::clamp(
      kPilotWork / (call.rows() * std::ssize(clauses.items)), kMinPilotLimit, kMaxPilotSamples);
  uint32_t index = 0;
  for (int done = 0, candidates = kMaxGroupClauses; done < clauses.size(); ++index) {
    candidates = std::min({candidates, kMaxGroupClauses, clauses.size() - done});
    const Stage stage(call, inputs, clauses, done, candidates);
    const Group group = choose_group(
        stage, candidates, strategy.on(Stream::kLogPartitionPilot, index), most_pilot_samples);

    // A rare group gets more samples, so that every stage has about as many hits.
    const double wanted_hits = std::max(
        std::min(kTargetShare, kMaxStageGrowth * group.share) * static_cast<double>(samples),
        2.0 * kFewestHits);
    const auto size =
        std::clamp(static_cast<int64_t>(wanted_hits / group.share), samples, kernels::kMaxSamples);
    const Tensor hits =
        stage.hits(group.clauses, strategy.on(Stream::kLogPartitionStage, index), size)
            .select(1, -1)
            .to(at::kDouble);
    // The halves cancel the logarithm's bias of order 1 / size, and keep the error of a stage in
    // which every sample passed from being reported as 0.
    const auto trials = static_cast<double>(size);
    total.value += ((hits + 0.5) / (trials + 0.5)).log();
    total.variance += (trials - hits + 0.5) / ((hits + 0.5) * (trials + 1));
    done += group.clauses;
    candidates = 8 * group.clauses + 64;
  }
  return {total.value.to(inputs.logits.device()), total.variance.to(inputs.logits.device())};
}

}  // namespace cmrf::ops
