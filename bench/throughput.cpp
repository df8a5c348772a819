// Samples a second through the C++ API, on the CPU and on a GPU if there is one.
#include <ATen/ops/randn.h>
#include <cmrf/build_info.h>
#include <cmrf/functions.h>
#include <torch/cuda.h>

#include <cstdio>

#include "bench/timing.h"
#include "examples/random_sat.h"

namespace {

void report(int num_vars, int num_clauses, const std::vector<int64_t>& batches, at::Device device) {
  const cmrf::Constraints rules(num_vars, random_sat(5, num_vars, num_clauses, 1));
  const at::Tensor logits = at::randn({num_vars}).to(device);
  for (const int64_t batch : batches) {
    for (const char* method : {"nelson", "auto"}) {
      const double seconds = median_seconds([&] {
        cmrf::sample(rules, logits, batch, {.method = method});
        if (device.is_cuda()) {
          torch::cuda::synchronize();
        }
      });
      std::printf("%-5s %9d %8d %8ld %-7s %10.3f %12.0f\n", device.str().c_str(), num_vars,
                  num_clauses, batch, method, seconds * 1e3, static_cast<double>(batch) / seconds);
    }
  }
}

}  // namespace

int main() try {
  std::puts("      variables  clauses    batch method          ms    samples/s");
  std::vector<at::Device> devices{at::kCPU};
  if (cmrf::has_cuda_kernels() && torch::cuda::is_available()) {
    devices.emplace_back(at::kCUDA);
  }
  for (const at::Device device : devices) {
    report(20, 20, {1, 200, 1 << 20}, device);
    report(1000, 1000, {1, 200, 16'384, device.is_cuda() ? 1 << 21 : 1 << 17}, device);
    report(100'000, 80'000, {1, 1024}, device);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
