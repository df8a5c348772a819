// The cost of logits that differ from row to row, in the core and on one thread.
// Goal: pilots aside, 4,096 rows of one sample cost at most twice as much as 4,096 samples of one
// row.
#include <cstdio>

#include "bench/timing.h"
#include "csrc/plan/plan.h"
#include "examples/random_sat.h"
#include "kernels/cpu/cpu_backend.h"
#include "kernels/sampler.h"

namespace {

using namespace cmrf::kernels;

constexpr int kVars = 1000;
constexpr int kCount = 4096;

class PilotTimer final : public CpuBackend {
 public:
  using CpuBackend::run;

  void run(const TileLaunch& launch) override {
    const double time = seconds([&] { CpuBackend::run(launch); });
    pilot_seconds += launch.kernel == TileKernel::kCftpPilot ? time : 0;
  }

  double pilot_seconds = 0;
};

}  // namespace

int main() try {
  const cmrf::Plan plan(
      {.num_columns = kVars,
       .clauses = cmrf::from_dimacs_clauses(random_sat(5, kVars, kVars, 1), kVars, "clauses")},
      cmrf::Plan::Circuits::kNever, [] {});
  const cmrf::DevicePlan on_host(plan, cmrf::Uploader());
  std::vector<float> logits(size_t{kCount} * kVars);
  std::ranges::generate(
      logits, [random = std::mt19937(1), normal = std::normal_distribution<float>()]() mutable {
        return normal(random);
      });
  std::vector<uint8_t> x(logits.size());

  std::puts(" rows  samples        ms   pilots aside");
  for (const Batch batch : {Batch{1, kCount}, Batch{kCount, 1}}) {
    PilotTimer backend;
    Key calls = 0;
    const double total = median_seconds([&] {
      sample(backend, {on_host.view(), {{logits.data()}, kVars}, batch},
             {Method::kCftp, 0, calls++},
             [&](const Bits& bits) { backend.run(Unpack{bits, kVars, x.data()}); });
    });
    std::printf("%5ld %8ld %9.2f %14.2f\n", batch.rows, batch.samples, total * 1e3,
                (total - backend.pilot_seconds / static_cast<double>(calls)) * 1e3);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
