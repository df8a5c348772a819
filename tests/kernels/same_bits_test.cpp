// One key gives the same bits at every vector width and thread count, and on CUDA.
#include <gtest/gtest.h>

#include <numeric>

#include "csrc/engine/validity.h"
#include "csrc/methods/run/chunking.h"
#include "csrc/methods/trees/tree_graph.h"
#include "csrc/model/encodings.h"
#include "examples/random_sat.h"
#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

// Short and long clauses, a unit, loose variables, and evidence and infinite logits in some rows.
std::unique_ptr<Harness> mixed_problem(int rows, Plan::Circuits circuits) {
  constexpr int kVars = 60;
  Cnf clauses = random_sat(4, 50, 22, 2);
  clauses.push_back({1, -3, 5, 7, -9, 11, 13, 15, 17, 19, 21});
  clauses.push_back({-51});
  clauses.push_back({52, 53});
  auto harness =
      std::make_unique<Harness>(kVars, clauses, normal_logits(rows * kVars, 1, rows), circuits);
  harness->evidence.assign(harness->logits.size(), kFree);
  for (int row = 0; row < rows; row += 2) {
    harness->evidence[row * kVars + 51] = 0;
    harness->logits[row * kVars + row % 50] = row % 4 == 0 ? HUGE_VAL : -HUGE_VAL;
  }
  return harness;
}

class SameBits : public ::testing::TestWithParam<const Method*> {
 protected:
  static Plan::Circuits circuits() {
    return GetParam() == &kCircuit ? Plan::Circuits::kCompile : Plan::Circuits::kNever;
  }
};

TEST_P(SameBits, OnEveryBackend) {
  for (const auto& [rows, samples] :
       {std::pair{1, 1}, {1, 200}, {1, 2100}, {3, 70}, {33, 9}, {600, 1}}) {
    SCOPED_TRACE(std::to_string(rows) + " rows of " + std::to_string(samples));
    const auto harness = mixed_problem(rows, circuits());
    const Strategy strategy{GetParam(), 0, 11};
    const std::vector<uint8_t> expected = harness->sample(strategy, samples);
    ASSERT_LE(std::ranges::max(expected), 1);
    on_every_backend([&, count = samples](Backend& backend) {
      EXPECT_EQ(harness->sample(backend, strategy, count), expected);
    });
    EXPECT_NE(harness->sample({GetParam(), 0, 12}, samples), expected);
  }
}

TEST_P(SameBits, WhenStreamedInPieces) {
  for (const int rows : {1, 5, 40}) {
    const auto harness = mixed_problem(rows, circuits());
    const Strategy strategy{GetParam(), 0, 11};
    std::vector<uint8_t> pieces;
    for (const auto& [first, count] : {std::pair{0, 1}, {1, 30}, {31, 0}, {31, 70}}) {
      std::ranges::copy(harness->sample(strategy, count, first), std::back_inserter(pieces));
    }
    EXPECT_EQ(pieces, harness->sample(strategy, 101));
  }
}

INSTANTIATE_TEST_SUITE_P(Methods, SameBits, ::testing::ValuesIn(kAllMethods),
                         [](const auto& method) { return std::string(method.param->name); });

TEST(SameNumbers, FromCircuitsOnEveryBackend) {
  const auto harness = mixed_problem(45, Plan::Circuits::kCompile);
  const std::vector<double> direction = normal_logits(harness->logits.size(), 1, 9);
  CpuBackend reference;
  for (const Query query : {Query::kLogPartition, Query::kMeans, Query::kCovariance}) {
    const std::vector<double> expected = harness->query(reference, query, direction.data());
    on_every_backend([&](Backend& backend) {
      EXPECT_EQ(harness->query(backend, query, direction.data()), expected);
    });
  }
}

TEST(SameNumbers, OfResampledClausesOnEveryBackend) {
  const auto harness = mixed_problem(3, Plan::Circuits::kNever);
  for (const Method* method : {&kPrs, &kNelson, &kMoserTardos}) {
    harness->sample({method, 0, 1, true}, 300);
    const int64_t expected = harness->statistics.resamples;
    ASSERT_GT(expected, 0);
    on_every_backend([&](Backend& backend) {
      harness->sample(backend, {method, 0, 1, true}, 300);
      EXPECT_EQ(harness->statistics.resamples, expected);
    });
  }
}

TEST(SameNumbers, FromSpanningTreesOnEveryBackend) {
  constexpr int kNodes = 20;
  constexpr int kEdges = 60;
  constexpr int kRows = 5;
  constexpr int kSamples = 30;
  std::vector<int64_t> tails(kEdges);
  std::vector<int64_t> heads(kEdges);
  for (int e = 0; e < kEdges; ++e) {
    tails[e] = e % kNodes;
    heads[e] = (e < kNodes ? e + 1 : e * e) % kNodes;
  }
  const std::vector<double> host_logits = normal_logits(kRows * kEdges, 2, 1);
  const auto results = [&](Backend& backend) {
    const TreeGraph graph({tails, heads}, std::nullopt, std::nullopt, uploader_of(backend));
    const DeviceArray<double> logits(backend, host_logits);
    const TreeProblem problem = graph.problem({logits.data(), true}, kRows);
    const DeviceArray<uint8_t> trees(backend, kSamples * kRows * kEdges);
    const DeviceArray<double> moments(backend, 2 * kRows * kEdges);
    const DeviceArray<double> log_z(backend, kRows);
    sample_trees(backend, problem, kSamples, TreeMethod::kWilsonFirst, 8, 1, trees.data());
    tree_marginals(backend, problem, nullptr, moments.data());
    tree_marginals(backend, problem, logits.data(), moments.data() + kRows * kEdges);
    tree_log_partition(backend, problem, log_z.data());
    // Each device has its own logarithm, so the last digits of log Z may differ.
    const std::vector<double> all_digits = log_z.to_host();
    return std::tuple(trees.to_host(), moments.to_host(),
                      std::vector<float>(all_digits.begin(), all_digits.end()));
  };
  CpuBackend reference;
  const auto expected = results(reference);
  EXPECT_EQ(std::ranges::count(std::get<0>(expected), 1), kRows * kSamples * (kNodes - 1));
  on_every_backend([&](Backend& backend) { EXPECT_EQ(results(backend), expected); });
}

// The phases are wide enough for all threads of a CPU to share the one row, and take several
// launches.
TEST(SameNumbers, FromOneDenseGraphOnEveryBackend) {
  constexpr int kNodes = 140;
  std::vector<int64_t> tails;
  std::vector<int64_t> heads;
  for (int head = 0; head < kNodes; ++head) {
    for (int tail = 0; tail < head; ++tail) {
      tails.push_back(tail);
      heads.push_back(head);
    }
  }
  on_every_backend([&](Backend& backend) {
    const TreeGraph graph({tails, heads}, std::nullopt, std::nullopt, uploader_of(backend));
    const DeviceArray<double> zeros(backend, std::ssize(tails));
    const DeviceArray<double> marginals(backend, std::ssize(tails));
    tree_marginals(backend, graph.problem({zeros.data(), true}, 1), nullptr, marginals.data());
    for (const double marginal : marginals.to_host()) {
      ASSERT_NEAR(marginal, 2.0 / kNodes, 1e-12);  // by symmetry
    }
  });
}

// The rows differ so much that the pilot passes some and not others.
TEST(SameSamples, BesideAPilotOnEveryBackend) {
  constexpr int kVars = 100;
  std::vector<double> logits = normal_logits(40 * kVars, 1, 1);
  for (double& logit : std::span(logits).subspan(3 * kVars, kVars)) {
    logit *= 5;
  }
  Harness harness(kVars, random_sat(3, kVars, 70, 1), logits);
  const std::vector<uint8_t> expected = harness.sample({&kCftp}, 2);
  *harness.part().recent_sweeps = 20;
  on_every_backend(
      [&](Backend& backend) { EXPECT_EQ(harness.sample(backend, {&kCftp}, 2), expected); });
}

TEST(Validity, OfACountAgreesWithCountingOnEveryBackend) {
  constexpr int kVars = 20;
  constexpr int kRows = 100;
  std::vector<Literal> all(kVars);
  std::ranges::generate(all, [v = 0]() mutable { return positive(v++); });
  Formula formula{.num_vars = kVars};
  add_cardinality(formula, all, 8, 11);
  const auto model = std::make_shared<Model>(formula);

  std::vector<uint8_t> x(kRows * kVars);
  std::ranges::generate(x, [random = std::mt19937(1)]() mutable { return random() % 2; });
  std::vector<uint8_t> expected;
  for (auto row = x.begin(); row != x.end(); row += kVars) {
    const int ones = std::accumulate(row, row + kVars, 0);
    expected.push_back(ones < 8 || ones > 11 ? 1 : 0);
  }
  on_every_backend([&](Backend& backend) {
    const DeviceArray<uint8_t> invalid(backend, kRows);
    check_assignments(backend, DeviceModel(model, uploader_of(backend)),
                      DeviceArray<uint8_t>(backend, x).data(), {1, kRows}, invalid.data());
    EXPECT_EQ(invalid.to_host(), expected);
  });
}

// Bytes in, through the poster's first two steps, and out again as bytes and as counts.
TEST(Passes, AgreeWithPlainLoopsOnEveryBackend) {
  constexpr int kVars = 300;
  constexpr int kClauses = 40;
  const Cnf cnf = random_sat(2, kVars, kClauses, 3);
  const Ragged lists = from_dimacs_clauses(cnf, kVars, "clauses");
  for (const Batch batch : {Batch{1, 4500}, Batch{5, 37}, Batch{70, 2}}) {
    const int64_t count = batch.rows * batch.samples;
    std::vector<uint8_t> x(count * kVars);
    std::ranges::generate(x, [random = std::mt19937(1)]() mutable { return random() % 2; });
    const std::vector<double> g = normal_logits(batch.rows * kVars, 1, 2);

    std::vector<uint8_t> expected_mask(x.size());
    std::vector<int64_t> expected_ones(batch.rows * kVars);
    std::vector<double> expected_sums(batch.rows * kVars);
    for (int64_t i = 0; i < count; ++i) {
      const uint8_t* values = &x[i * kVars];
      const int64_t row_start = i % batch.rows * kVars;
      for (const auto& clause : cnf) {
        if (std::ranges::none_of(
                clause, [&](int64_t l) { return (values[std::abs(l) - 1] == 1) == (l > 0); })) {
          std::ranges::for_each(clause,
                                [&](int64_t l) { expected_mask[i * kVars + std::abs(l) - 1] = 1; });
        }
      }
      const double dot = std::inner_product(values, values + kVars, &g[row_start], 0.0);
      for (int v = 0; v < kVars; ++v) {
        expected_ones[row_start + v] += values[v];
        expected_sums[row_start + v] += values[v] * dot;
      }
    }

    on_every_backend([&](Backend& backend) {
      const Uploader upload = uploader_of(backend);
      const ClauseView clauses = upload(lists);
      const uint8_t* bools = upload(x);
      const double* direction = upload(g);
      const DeviceArray<uint8_t> mask(backend, std::vector<uint8_t>(x.size(), 0xFF));
      const DeviceArray<int64_t> ones(backend, std::ssize(expected_ones));
      const DeviceArray<double> sums(backend, std::ssize(expected_sums));
      Chunking(backend.capacity(), batch, kVars).for_each([&](const Chunk& chunk) {
        const DeviceArray<Lanes> memory(backend, chunk.slots() * (2 * kVars + kClauses));
        const DeviceArray<double> dots(backend, chunk.slots() * kLanes);
        const Bits packed{chunk, kVars, memory.data()};
        const Bits marked{chunk, kVars, packed[chunk.slots()]};
        const Bits violated{chunk, kClauses, marked[chunk.slots()]};
        backend.run(Pack{bools, kVars, packed});
        backend.run(CheckClauses{clauses, packed, violated});
        backend.run(MaskVariables{clauses, violated, marked});
        backend.run(Unpack{marked, kVars, mask.data()});
        backend.run(CountBits{packed, kVars, ones.data(), kVars});
        backend.run(AddDotProducts{packed, kVars, direction, kVars, dots.data()});
        backend.run(AddWeightedBits{packed, kVars, dots.data(), sums.data(), kVars});
      });
      EXPECT_EQ(mask.to_host(), expected_mask);
      EXPECT_EQ(ones.to_host(), expected_ones);
      EXPECT_TRUE(std::ranges::equal(sums.to_host(), expected_sums,
                                     [](double a, double b) { return std::abs(a - b) < 1e-7; }));
    });
  }
}

TEST(Passes, AccumulateAsAPlainLoopDoesOnEveryBackend) {
  const Chunk chunk{.batch = {1, 64}, .groups = 1, .words = 2};
  for (const int columns : {1, 2, 31, 32, 33, 100, 5000}) {
    // Bits are so rare that words keep changing until the last column.
    std::vector<Lanes> words(2 * columns);
    std::ranges::generate(words, [columns, random = std::mt19937(1)]() mutable {
      return random() % columns < 20 ? Lanes{1} << random() % kLanes : 0;
    });
    std::vector<Lanes> expected = words;
    for (const auto slot : {expected.begin(), expected.begin() + columns}) {
      std::inclusive_scan(slot, slot + columns, slot, std::bit_or());
    }
    on_every_backend([&](Backend& backend) {
      const DeviceArray<Lanes> memory(backend, words);
      backend.run(AccumulateOr{{chunk, columns, memory.data()}});
      EXPECT_EQ(memory.to_host(), expected) << columns;
    });
  }
}

TEST(WorkingMemory, DoesNotGrowWithTheBatch) {
  const auto peak_bytes = [](int rows, int64_t samples) {
    size_t live = 0;
    size_t peak = 0;
    const Allocator counting = [&](size_t bytes) {
      peak = std::max(peak, live += bytes);
      const Memory memory = allocate_on_heap(bytes);
      return Memory(memory.get(), [memory, bytes, &live](void* /*pointer*/) { live -= bytes; });
    };
    const Harness harness(200, random_sat(5, 200, 150, 1), std::vector<double>(size_t{200} * rows));
    CpuBackend backend(counting, {}, *supported_instruction_sets().front());
    sample(backend, harness.problem(samples), {}, [](const Bits&) {});
    return static_cast<double>(peak);
  };
  EXPECT_LT(peak_bytes(1, 1'000'000), 1.01 * peak_bytes(1, 50'000));
  EXPECT_LT(peak_bytes(60'000, 1), 1.5 * peak_bytes(6000, 1));
  EXPECT_LT(peak_bytes(1, 1'000'000), 4 << 20);
}

}  // namespace
}  // namespace cmrf::testing
