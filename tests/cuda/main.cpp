// cuda_tests compares the CUDA back end with the CPU. It is linked once with the CUDA runtime, and
// once with the interpreter. Unless tests are chosen by a filter, it fails if a kernel never ran.
#include "tests/cuda/runtime_spy.h"
#include "tests/support/backends.h"

namespace cmrf::testing {

void on_every_backend(const std::function<void(Backend&)>& check) {
  {
    SCOPED_TRACE("the whole GPU");
    check(*make_gpu());
  }
  SCOPED_TRACE("tiny chunks and launches, in global memory");
  const auto gpu = make_gpu(kTinyGpu);
  WatchedBackend tiny(*gpu, kTinyCapacity);
  check(tiny);
}

namespace {

class EveryKernelRuns : public ::testing::Environment {
  void TearDown() override {
    ASSERT_FALSE(kernel_uses().empty());
    for (const KernelUse& use : kernel_uses()) {
      EXPECT_GT(use.launches, 0) << "no test launched " << use.name;
    }
    if (!::testing::Test::HasFailure()) {
      std::printf("All %zu kernels of the library ran.\n", kernel_uses().size());
    }
  }
};

}  // namespace
}  // namespace cmrf::testing

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  ::testing::InitGoogleTest(&argc, argv);
  if (!cmrf::kernels::can_run_on_current_device()) {
    std::puts("skipped: there is no GPU that this build can use");
    return std::getenv("CMRF_REQUIRE_GPU") != nullptr ? 1 : kSkipped;
  }
  if (GTEST_FLAG_GET(filter) == "*") {
    GTEST_FLAG_SET(filter, "*OnEveryBackend*:CudaBackend.*");
    ::testing::AddGlobalTestEnvironment(new cmrf::testing::EveryKernelRuns());
  }
  return RUN_ALL_TESTS();
}
