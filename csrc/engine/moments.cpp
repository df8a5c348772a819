#include "csrc/engine/moments.h"

#include "csrc/engine/packed.h"
#include "csrc/methods/run/circuit_sampler.h"

namespace cmrf {

void add_sampled_moments(Backend& backend, const DeviceModel& model, const InputsView& inputs,
                         const methods::Strategy& strategy, int64_t samples,
                         const MomentSums& sums) {
  const int64_t width = model.formula().num_features();
  methods::sample(backend, inputs.problem(samples), strategy, [&](const Bits& x) {
    const FeatureBits features(backend, model, x);
    features.count_into(sums.counts);
    if (sums.direction == nullptr) {
      return;
    }
    const DeviceArray<double> dots(backend, int64_t{x.chunk.slots()} * kernels::kLanes);
    features.for_each_block([&](const Bits& bits, int columns, int first) {
      backend.run(
          kernels::AddDotProducts{bits, columns, sums.direction + first, width, dots.data()});
    });
    features.for_each_block([&](const Bits& bits, int columns, int first) {
      backend.run(
          kernels::AddWeightedBits{bits, columns, dots.data(), sums.products + first, width});
    });
  });
}

MaskDigits::MaskDigits(Backend& backend, const InputsView& inputs) {
  if (inputs.keeps_masks_apart) {
    digits_.emplace(backend, inputs.rows * kernels::kPlaces);
  }
}

std::vector<ExactSum> MaskDigits::to_host() const {
  const std::vector<double> digits = digits_ ? digits_->to_host() : std::vector<double>();
  std::vector<ExactSum> sums;
  for (std::span left(digits); !left.empty(); left = left.subspan(kernels::kPlaces)) {
    sums.emplace_back(left.first<kernels::kPlaces>());
  }
  return sums;
}

void query_exactly(Backend& backend, const InputsView& inputs,
                   std::span<const kernels::CircuitView* const> circuits, kernels::Query query,
                   const double* direction, double* out, double* digits) {
  const methods::Problem problem = inputs.problem(1);
  if (const kernels::CircuitView& loose = inputs.plan->loose_circuit(); loose.num_vars > 0) {
    methods::query_circuit(backend, problem, loose, query, direction, out, digits);
  }
  for (const kernels::CircuitView* circuit : circuits) {
    methods::query_circuit(backend, problem, *circuit, query, direction, out, digits);
  }
}

}  // namespace cmrf
