// What the operators ask of a GPU. Only the interpreter can see that.
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <cmrf/build_info.h>
#include <cmrf/builder.h>
#include <cmrf/functions.h>
#include <cmrf/trees.h>
#include <gmock/gmock.h>

#include <numeric>

#include "examples/random_sat.h"
#include "tests/support/interpreted_torch.h"
#include "tests/support/ptx/runtime.h"

namespace cmrf {
namespace {

struct Counts {
  int64_t launches = ptx::activity().launches;
  int64_t waits = ptx::activity().waits;
};

// Prints what a second call costs, when its plan is on the device, and holds it to a limit.
void expect_warm_call_within(const char* name, const Counts& most,
                             const std::function<void()>& call) {
  call();
  const Counts before;
  call();
  const Counts after;
  const int64_t launches = after.launches - before.launches;
  const int64_t waits = after.waits - before.waits;
  std::cout << name << ": " << launches << " launches, " << waits << " waits\n";
  EXPECT_LE(launches, most.launches);
  EXPECT_LE(waits, most.waits);
}

// `loss` gives a number for each row. The sum and its gradient are the user's work, so the backward
// pass starts from a tensor that is already there.
void expect_step_within(const char* name, const Counts& most, const at::Tensor& logits,
                        const std::function<at::Tensor(const at::Tensor&)>& loss) {
  const at::Tensor ones = at::ones({logits.size(0)}, logits.options());
  expect_warm_call_within(name, most,
                          [&] { loss(logits.detach().requires_grad_()).backward(ones); });
}

class Calls : public ::testing::Test {
  void SetUp() override { at::manual_seed(1); }
};

TEST_F(Calls, Sample) {
  const Constraints rules(1000, random_sat(5, 1000, 1000, 1));
  const at::Tensor logits = at::randn({1000}).cuda();
  expect_warm_call_within("sample", {31, 10}, [&] { sample(rules, logits, 200); });
}

TEST_F(Calls, CircuitStep) {
  Literals all(100);
  std::iota(all.begin(), all.end(), 1);
  const Constraints rules = ConstraintBuilder(100).exactly(10, all).build();
  const at::Tensor logits = at::randn({256, 100});
  const at::Tensor x = sample(rules, logits, 1)[0].cuda();
  expect_step_within("circuit_step", {47, 10}, logits.cuda(),
                     [&](const at::Tensor& leaf) { return log_prob(rules, leaf, x); });
}

TEST_F(Calls, TreeStep) {
  const Graph graph{at::triu_indices(40, 40, 1)};
  const at::Tensor logits = at::randn({64, graph.edge_index.size(1)});
  const at::Tensor trees = sample_spanning_trees(graph, logits, 1)[0].cuda();
  expect_step_within("tree_step", {21, 5}, logits.cuda(),
                     [&](const at::Tensor& leaf) { return spanning_tree_nll(graph, leaf, trees); });
}

TEST(ConstraintsOnTheGpu, AreCopiedToTheHostOnlyWhenTheyHaveChanged) {
  std::vector<at::Tensor> plan = Constraints(2, {{1, 2}}).plan();
  for (at::Tensor& part : plan) {
    part = part.cuda();
  }
  const at::Tensor x = at::zeros({2}, at::kBool).cuda();
  const auto check = c10::Dispatcher::singleton()
                         .findSchemaOrThrow("cmrf::satisfied", "")
                         .typed<at::Tensor(at::TensorList, const at::Tensor&)>();
  EXPECT_FALSE(check.call(plan, x).item<bool>());
  const Counts before;
  check.call(plan, x);
  EXPECT_EQ(Counts().waits, before.waits);

  const Constraints other(2, {{-1, 2}});
  for (size_t part = 0; part < plan.size(); ++part) {
    plan[part].copy_(other.plan()[part]);
  }
  EXPECT_TRUE(check.call(plan, x).item<bool>());
}

TEST(Streams, APlanIsKeptForEachStreamThatUsesItAndIsFreedWithoutWaiting) {
  const at::Tensor x = at::ones({5, 3}, at::kBool).cuda();
  std::optional<Constraints> rules = Constraints(3, {{1, 2}, {-2, 3}});
  violations(*rules, x);
  {
    const c10::impl::VirtualGuardImpl cuda(at::kCUDA);
    const c10::StreamGuard side(cuda.getStreamFromGlobalPool(cuda.getDevice()));
    const int64_t before = testing::blocks_shared_between_streams();
    violations(*rules, x);
    EXPECT_GT(testing::blocks_shared_between_streams(), before);
    EXPECT_EQ(ptx::activity().last_kernel_stream, side.current_stream().native_handle());
  }
  const Counts before;
  rules.reset();
  for (int call = 0; call < 10; ++call) {  // Later calls drop the plans that nobody holds.
    Constraints(1, {}).explain();
  }
  EXPECT_EQ(Counts().waits, before.waits);
}

TEST(AGpuWithoutCode, GetsAClearError) {
  const auto sample_on_gpu = [] { sample({2, {{1, 2}}}, at::zeros({2}).cuda(), 1); };
  setenv("CMRF_INTERPRETED_SM", "35", 1);
  EXPECT_FALSE(can_use_cuda());
  EXPECT_THAT(sample_on_gpu, ::testing::ThrowsMessage<std::runtime_error>(
                                 ::testing::HasSubstr("no code for this GPU, which is sm_35")));
  unsetenv("CMRF_INTERPRETED_SM");
  EXPECT_TRUE(can_use_cuda());
  EXPECT_NO_THROW(sample_on_gpu());
}

}  // namespace
}  // namespace cmrf
