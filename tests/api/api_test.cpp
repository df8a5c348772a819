// The C++ API. What it shares with Python is tested there, in more depth.
#include <ATen/ATen.h>
#include <cmrf/cmrf.h>
#include <gmock/gmock.h>
#include <torch/serialize.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <latch>
#include <sstream>
#include <thread>

#include "examples/random_sat.h"
#include "tests/support/oracle.h"

namespace cmrf::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Constraints poster_rules() { return {3, {{1, 2}, {-1, 3}}}; }

at::Tensor floats(std::initializer_list<float> values, at::IntArrayRef shape = {-1}) {
  return at::tensor(values).view(shape);
}

TEST(Poster, WorkedExample) {
  const DenseForm dense{floats({1, 0, 0, 0, 1, 0, -1, 0, 0, 0, 0, 1}, {2, 2, 3}),
                        floats({0, 0, 1, 0}, {2, 2}), floats({1, 1, 0, 1, 0, 1}, {2, 3})};
  const Constraints rules = Constraints::from_dense(dense);
  EXPECT_EQ(rules.clauses(), poster_rules().clauses());
  EXPECT_TRUE(rules.is_extremal());
  const DenseForm exported = rules.to_dense();
  EXPECT_TRUE(exported.w.equal(dense.w) && exported.b.equal(dense.b) && exported.v.equal(dense.v));

  const at::Tensor x = floats({0, 0, 1});
  const at::Tensor s = violations(rules, x);
  const at::Tensor a = variable_mask(rules, s);
  EXPECT_TRUE(s.equal(floats({1, 0})));
  EXPECT_TRUE(a.equal(floats({1, 1, 0})));
  // These logits fix the coins that the poster draws, and one that it must not use.
  const at::Tensor next = resample(x, a, floats({-INFINITY, INFINITY, -INFINITY}));
  EXPECT_TRUE(next.equal(floats({0, 1, 1})));
  EXPECT_TRUE(rules.satisfied(next).item<bool>());
}

TEST(Functions, AgreeWithEnumeration) {
  const Cnf clauses = grid_independent_sets(3);
  const std::vector<double> values = normal_logits(9, 1, 1);
  const Law law = enumerate(clauses, values);
  const Constraints rules(9, clauses);
  const at::Tensor logits = at::tensor(values).requires_grad_();

  const LogPartition exact = log_partition(rules, logits);
  EXPECT_NEAR(exact.value.item<double>(), law.log_z, 1e-12);
  EXPECT_EQ(exact.standard_error.item<double>(), 0);
  const LogPartition estimate = log_partition(rules, logits, 10'000, {.method = "cftp", .seed = 1});
  EXPECT_NEAR(estimate.value.item<double>(), law.log_z, 5 * estimate.standard_error.item<double>());

  const at::Tensor empty_set = at::zeros({1, 9});
  EXPECT_NEAR(log_prob(rules, logits, empty_set).item<double>(), -law.log_z, 1e-12);
  contrastive_loss(rules, logits, empty_set, 200'000, {.method = "cftp", .seed = 1}).backward();
  for (int v = 0; v < 9; ++v) {
    EXPECT_NEAR(marginals(rules, logits)[v].item<double>(), law.mean(v), 1e-12);
    EXPECT_NEAR(logits.grad()[v].item<double>(), law.mean(v), 0.006);
  }
}

TEST(Functions, ThrowTheErrorOfTheCause) {
  EXPECT_THAT([] { sample(poster_rules(), floats({0, NAN, 0}), 1); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("logits[1] is NaN")));
  EXPECT_THROW(sample(poster_rules(), floats({-INFINITY, -INFINITY, 0}), 1), UnsatisfiableError);
  EXPECT_THAT(
      [] { sample({500, random_sat(5, 500, 1500, 1)}, at::zeros({500}), 1, {.budget = 64}); },
      ThrowsMessage<BudgetError>(HasSubstr("gibbs")));
}

TEST(Functions, CanBeInterrupted) {
  set_interrupt_check([] { throw std::runtime_error("stop"); });
  EXPECT_THAT(
      [] {
        sample({500, random_sat(5, 500, 1500, 1)}, at::zeros({500}), 1,
               {.method = "prs", .budget = 1 << 24});
      },
      ThrowsMessage<std::runtime_error>("stop"));
  set_interrupt_check(nullptr);
}

// The serial results come afterwards, so the threads race to plan and to compile.
TEST(Functions, ThreadsMayShareNewConstraints) {
  constexpr int kThreads = 6;
  // A part for sweeps, and a chain for a circuit.
  Clauses clauses = random_sat(5, 300, 200, 5);
  for (int64_t v = 301; v < 340; ++v) {
    clauses.push_back({-v, v + 1});
  }
  const at::Tensor logits = at::linspace(-1, 1, 340);
  const auto draw = [&](const Constraints& rules, int thread) {
    return sample(rules, logits, 2000,
                  {.method = thread % 3 == 0 ? "gibbs" : "auto", .seed = thread});
  };
  std::vector<at::Tensor> results(kThreads);
  {
    const Constraints shared(340, clauses);
    std::latch start(kThreads);
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] {
        start.arrive_and_wait();
        results[thread] = draw(shared, thread);
      });
    }
  }
  clauses.push_back({1, -1});  // Changes no sample, and gets a plan of its own.
  const Constraints serial(340, clauses);
  for (int thread = 0; thread < kThreads; ++thread) {
    EXPECT_TRUE(results[thread].equal(draw(serial, thread))) << thread;
  }
}

TEST(Files, GiveNamesWeightsAndProjection) {
  const std::string path = ::testing::TempDir() + "cmrf_api_" + std::to_string(getpid());
  std::ofstream(path) << "c 1 Base\nc 2 Dark mode\np cnf 3 1\nw 2 0.25\nc ind 2 3 0\n1 2 0\n";
  const Constraints rules = Constraints::from_dimacs(path);
  std::filesystem::remove(path);
  EXPECT_THAT(rules.names(), ElementsAre("Dark mode", ""));
  EXPECT_THAT(poster_rules().names(), ElementsAre("", "", ""));
  EXPECT_TRUE(marginals(rules, at::zeros({2})).allclose(floats({0.25, 0.5})));

  // Checkpoints from before there were names hold a shorter plan.
  std::stringstream file;
  torch::save(ConstrainedMRF(Constraints(2, {{1}})), file);
  ConstrainedMRF model(rules);
  torch::load(model, file);
  EXPECT_THAT(model->rules().clauses(), ElementsAre(ElementsAre(1)));
}

TEST(Trees, FollowCayleysFormula) {
  const Graph complete{at::triu_indices(6, 6, 1)};
  const at::Tensor logits = at::zeros({15}, at::kDouble);
  const at::Tensor trees = sample_spanning_trees(complete, logits, 10);
  EXPECT_NEAR(spanning_tree_log_partition(complete, logits).item<double>(), 4 * std::log(6), 1e-12);
  EXPECT_NEAR(spanning_tree_nll(complete, logits, trees).max().item<double>(), 4 * std::log(6),
              1e-12);
  EXPECT_NEAR(spanning_tree_marginals(complete, logits).max().item<double>(), 1.0 / 3, 1e-12);
}

// The poster's formula has q = 1/4 for each clause, and 1/2 for none.
TEST(Diagnostics, OfThePostersFormula) {
  const Diagnostics found = diagnose(poster_rules(), at::zeros({3}), 100'000, 1);
  EXPECT_TRUE(found.is_extremal && found.meets_local_lemma && !found.meets_k_cnf_condition);
  EXPECT_NEAR(found.expected_resamples.value_or(0), 1, 0.03);
  const Statistics statistics =
      sample_with_statistics(poster_rules(), at::zeros({3}), 100'000, {"prs", 1}).second;
  EXPECT_EQ(static_cast<double>(statistics.resamples) / 100'000, found.expected_resamples);
  EXPECT_EQ(diagnose({3, {{1, 2}, {2, 3}}}, at::zeros({3})).witness,
            (std::array<int64_t, 2>{0, 1}));
}

TEST(Builder, HidesItsHelpers) {
  const Constraints rules =
      ConstraintBuilder(8).exactly(3, {1, 2, 3, 4, 5, 6}).implies(7, 8).build();
  EXPECT_EQ(rules.num_vars(), 8);
  EXPECT_NEAR(log_partition(rules, at::zeros({8}, at::kDouble)).value.item<double>(),
              std::log(20 * 3), 1e-12);
  EXPECT_THAT(rules.project({8, 2}).variables(), ElementsAre(8, 2));
}

TEST(Modules, SurviveCastsClonesAndCheckpoints) {
  ConstrainedMRF model(poster_rules(), at::tensor({0, 2}).view({2, 1}), Clauses{{2, 3}});
  model->couplings.data().fill_(1.5);
  model->penalties.data().fill_(0.5);
  const at::Tensor expected = model->sample(500, {.seed = 1});
  // The solutions 010, 011, 101 and 111 weigh 1, 1, e^1.5 and e^1.5.
  EXPECT_NEAR(model->marginals()[0].item<double>(), 1 / (1 + std::exp(-1.5)), 1e-6);

  std::stringstream file;
  torch::save(model, file);
  ConstrainedMRF loaded(Constraints(3, {}), at::tensor({0, 1}).view({2, 1}), Clauses{{1}});
  torch::load(loaded, file);
  EXPECT_TRUE(loaded->sample(500, {.seed = 1}).equal(expected));

  model->to(at::kDouble);
  const auto clone = std::dynamic_pointer_cast<ConstrainedMRFImpl>(model->clone());
  EXPECT_TRUE(clone->sample(500, {.seed = 1}).equal(expected));
}

TEST(Modules, AFailedLoadChangesNothing) {
  ConstrainedMRF damaged(Constraints(2, {{1, 2}}));
  damaged->named_buffers()["plan_2"][1] = 1;
  std::stringstream file;
  torch::save(damaged, file);

  ConstrainedMRF model(poster_rules());
  model->logits.detach().fill_(0.5);
  const at::Tensor expected = model->sample(100, {.seed = 1});
  EXPECT_THROW(torch::load(model, file), std::invalid_argument);
  EXPECT_TRUE(model->sample(100, {.seed = 1}).equal(expected));
  EXPECT_TRUE(model->logits.requires_grad());
}

TEST(Modules, TheSamplerPassesTheCovarianceBack) {
  ConstrainedSampler layer(poster_rules(), 1);
  layer->to(at::kDouble);
  const at::Tensor logits = at::zeros({3}, at::kDouble).requires_grad_();
  layer(logits).select(1, 0).sum().backward();
  EXPECT_TRUE(logits.grad().allclose(at::tensor({0.25, -0.125, 0.125})));
}

}  // namespace
}  // namespace cmrf::testing
