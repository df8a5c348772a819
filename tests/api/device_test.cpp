// A device against the CPU, bit for bit. Each test also runs with the CPU as that device, so that
// it keeps working on machines without a GPU. Those with "Large" in their names are too slow for
// compute-sanitizer and for the interpreter.
#include <ATen/ATen.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <cmrf/build_info.h>
#include <cmrf/builder.h>
#include <cmrf/functions.h>
#include <cmrf/trees.h>
#include <gtest/gtest.h>
#include <torch/cuda.h>

#include "examples/random_sat.h"

namespace cmrf {
namespace {

class OnDevice : public ::testing::TestWithParam<at::DeviceType> {
 protected:
  void SetUp() override {
    if (device().is_cuda() && !can_use_cuda()) {
      ASSERT_EQ(std::getenv("CMRF_REQUIRE_GPU"), nullptr) << "no GPU, or a build without CUDA";
      GTEST_SKIP() << "needs a GPU";
    }
    at::manual_seed(1);
  }

  static Constraints mixed_rules() {
    Clauses clauses = random_sat(4, 50, 22, 2);
    clauses.push_back({1, -3, 5, 7, -9, 11, 13, 15, 17, 19, 21});
    clauses.push_back({-51});
    return {60, clauses};
  }

  static at::Device device() { return GetParam(); }

  static Options on_device(Options options) {
    options.evidence =
        options.evidence ? std::optional(options.evidence->to(device())) : std::nullopt;
    return options;
  }

  static void expect_same_samples(const Constraints& rules, const at::Tensor& logits,
                                  int64_t samples, const Options& options) {
    const at::Tensor x = sample(rules, logits.to(device()), samples, on_device(options));
    EXPECT_EQ(x.device().type(), GetParam());
    EXPECT_TRUE(x.cpu().equal(sample(rules, logits, samples, options)))
        << options.method << ", " << samples << " samples of " << logits.sizes();
  }
};

TEST_P(OnDevice, EveryMethodMatchesTheCpu) {
  for (const char* method : {"auto", "prs", "cftp", "circuit", "nelson", "moser_tardos", "gibbs"}) {
    for (const auto& [rows, samples] : {std::pair{1, 1}, {1, 200}, {1, 5000}, {3, 70}, {70, 3}}) {
      const at::Tensor evidence = at::full({rows, 60}, -1, at::kChar);
      evidence.select(1, 0).random_(-1, 2);
      expect_same_samples(mixed_rules(), at::randn({rows, 60}), samples, {method, 7, evidence});
    }
  }
}

TEST_P(OnDevice, GradientsAndLogPartitionMatchTheCpu) {
  const Constraints rules =
      mixed_rules().with_potentials(at::tensor({0, 1, 2, 3}).view({2, 2}), {{5, -6, 7}});
  const at::Tensor weights = at::randn({3, rules.num_features()}, at::kDouble);
  const at::Tensor data = sample(rules, weights, 50);
  for (const char* method : {"cftp", "circuit"}) {
    const auto results = [&](at::Device where) {
      const at::Tensor logits = weights.to(where).clone().requires_grad_();
      const Options options{method, 3};
      const at::Tensor total = log_partition(rules, logits, 256, options).value.sum() +
                               marginals(rules, logits, 256, options).square().sum() +
                               contrastive_loss(rules, logits, data.to(where), 256, options);
      total.backward();
      return at::cat({total.view(1), logits.grad().view(-1)}).cpu();
    };
    EXPECT_TRUE(results(device()).allclose(results(at::kCPU), 1e-9, 1e-9)) << method;
  }
}

// Part of the arithmetic of masks is done on the host, so these calls move between the two the
// most.
TEST_P(OnDevice, MasksAndPinsMatchTheCpu) {
  const Constraints plain = ConstraintBuilder(6).exactly_one({1, 2, 3}).clause({3, 4, -5}).build();
  const Graph graph{at::triu_indices(4, 4, 1)};
  for (const Constraints& rules :
       {plain, plain.with_potentials(at::tensor({0, 3}).view({2, 1}), {{4, 6}})}) {
    const at::Tensor weights = at::randn({3, rules.num_features()}, at::kDouble);
    weights[0].narrow(0, 0, 3).fill_(-1e30);
    weights[1][-1] = 1e9;
    weights[2][3] = -INFINITY;
    const at::Tensor data = sample(rules, weights, 4);
    const at::Tensor trees = sample_spanning_trees(graph, weights.narrow(1, 0, 6), 1)[0];
    const auto results = [&](at::Device where) {
      const at::Tensor logits = weights.to(where).clone().requires_grad_();
      const Options options{.seed = 3};
      const at::Tensor values =
          at::stack({log_prob(rules, logits, data.to(where), 64, options).sum(),
                     marginals(rules, logits, 64, options).square().sum(),
                     contrastive_loss(rules, logits, data.to(where), 64, options),
                     spanning_tree_nll(graph, logits.narrow(1, 0, 6), trees.to(where)).sum()});
      values.sum().backward();
      return at::cat({values, logits.grad().view(-1)}).cpu();
    };
    EXPECT_TRUE(results(device()).allclose(results(at::kCPU), 1e-9, 1e-9));
    expect_same_samples(rules, weights, 100, {.seed = 1});
  }
}

TEST_P(OnDevice, StepsAndChecksMatchTheCpu) {
  const Constraints rules = mixed_rules();
  const Constraints counted = ConstraintBuilder(60).at_most(3, {1, 2, 3, 4, 5, 6, 7}).build();
  const at::Tensor x = at::randint(2, {300, 60}).to(at::kBool);
  const at::Tensor logits = at::randn({60});
  const at::Tensor mask = variable_mask(rules, violations(rules, x));
  EXPECT_TRUE(variable_mask(rules, violations(rules, x.to(device()))).cpu().equal(mask));
  EXPECT_TRUE(resample(x.to(device()), mask.to(device()), logits.to(device()), 1)
                  .cpu()
                  .equal(resample(x, mask, logits, 1)));
  EXPECT_TRUE(counted.satisfied(x.to(device())).cpu().equal(counted.satisfied(x)));
}

// The input is written after slow work on a side stream, so a kernel on any other would run too
// soon.
TEST_P(OnDevice, WaitsForLargeWorkOnTheCurrentStream) {
  const Constraints rules = mixed_rules();
  const at::Tensor x = at::ones({64, 60}, at::kBool);
  const at::Tensor input = at::zeros_like(x).to(device());
  violations(rules, input);

  c10::OptionalStreamGuard side_stream;
  if (device().is_cuda()) {
    torch::cuda::synchronize();
    const c10::impl::VirtualGuardImpl cuda(at::kCUDA);
    side_stream.reset_stream(cuda.getStreamFromGlobalPool(cuda.getDevice()));
  }
  const at::Tensor slow = at::zeros({1 << 24}, device());
  for (int step = 0; step < 100; ++step) {
    slow.sin_();
  }
  input.fill_(true);
  EXPECT_TRUE(violations(rules, input).cpu().equal(violations(rules, x)));
}

TEST_P(OnDevice, SpanningTreesMatchTheCpu) {
  const Graph graph{at::triu_indices(12, 12, 1)};
  const at::Tensor logits = 2 * at::randn({3, 66}, at::kDouble);
  const TreeOptions both_methods{.seed = 1, .budget = 3};
  EXPECT_TRUE(sample_spanning_trees(graph, logits.to(device()), 100, both_methods)
                  .cpu()
                  .equal(sample_spanning_trees(graph, logits, 100, both_methods)));
  EXPECT_TRUE(spanning_tree_marginals(graph, logits.to(device()))
                  .cpu()
                  .equal(spanning_tree_marginals(graph, logits)));
  EXPECT_TRUE(spanning_tree_log_partition(graph, logits.to(device()))
                  .cpu()
                  .allclose(spanning_tree_log_partition(graph, logits)));
}

TEST_P(OnDevice, AFitMatchesTheCpu) {
  const at::Tensor data = sample(mixed_rules(), at::randn({60}), 300);
  for (const char* method : {"circuit", "cftp"}) {
    const FitOptions options{.steps = 5, .num_samples = 100, .method = method, .seed = 1};
    const Fit found = fit(mixed_rules(), data.to(device()), options);
    EXPECT_GT(found.logits.abs().max().item<double>(), 1);
    EXPECT_TRUE(found.logits.cpu().equal(fit(mixed_rules(), data, options).logits)) << method;
  }
  EXPECT_EQ(count({3, {{1, 2}, {-1, 3}}}), "4");
}

TEST_P(OnDevice, ReportsInfeasibleRows) {
  const at::Tensor logits = at::zeros({40, 3});
  logits[37].fill_(-INFINITY);
  for (const char* method : {"cftp", "circuit"}) {
    EXPECT_THROW(sample({3, {{1, 2}, {-1, 3}}}, logits.to(device()), 5, {method}),
                 UnsatisfiableError);
  }
}

// Its largest component has over 50,000 variables, past the shared memory of any GPU. One word
// takes the whole grid, and 50 words a block each. The clauses are long so that `prs` finishes.
TEST_P(OnDevice, ALargeFormulaMatchesTheCpu) {
  constexpr int kVars = 60'000;
  const Constraints rules(kVars, random_sat(12, kVars, kVars / 6, 1));
  const at::Tensor logits = at::randn({kVars});
  logits[0] = INFINITY;
  for (const char* method : {"cftp", "prs", "nelson"}) {
    for (const int samples : {32, 1600}) {
      expect_same_samples(rules, logits, samples, {method, 1});
    }
  }
}

TEST_P(OnDevice, LargeBatchesMatchTheCpu) {
  const Constraints poster(1000, random_sat(5, 1000, 1000, 1));
  const Constraints huge(100'000, random_sat(5, 100'000, 50'000, 1));
  for (const char* method : {"auto", "nelson", "gibbs"}) {
    expect_same_samples(poster, at::randn({1000}), 200, {method, 1});
    expect_same_samples(poster, at::randn({1000}), 600'000, {method, 1});
    expect_same_samples(poster, at::randn({4096, 1000}), 1, {method, 1});
    expect_same_samples(huge, at::randn({100'000}), 5000, {method, 1});
  }
}

INSTANTIATE_TEST_SUITE_P(Devices, OnDevice, ::testing::Values(at::kCPU, at::kCUDA),
                         [](const auto& device) {
                           return c10::DeviceTypeName(device.param, true);
                         });

}  // namespace
}  // namespace cmrf
