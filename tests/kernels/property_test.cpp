// Random small formulas with weights, pins and projection, against enumeration.
#include <cmrf/errors.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/support/harness.h"

namespace cmrf::testing {
namespace {

struct Case {
  explicit Case(uint64_t seed) {
    std::mt19937_64 random(seed);
    num_vars = 2 + static_cast<int>(random() % 9);
    num_hidden = seed % 3 == 0 ? 1 + static_cast<int>(random() % 3) : 0;
    const int columns = num_vars + num_hidden;
    clauses = messy_cnf(columns, static_cast<int>(random() % (columns + 4)), random);
    const int rows = 1 + static_cast<int>(random() % 3);
    logits = normal_logits(rows * columns, seed % 10 == 0 ? 1000 : 1, seed);
    evidence.assign(logits.size(), kFree);
    for (size_t i = 0; i < logits.size() && seed % 2 == 0; ++i) {
      const uint64_t pin = static_cast<int>(i) % columns < num_vars ? random() % 30 : 30;
      evidence[i] = static_cast<int8_t>(pin < 2 ? pin : kFree);
      logits[i] = pin == 2 ? HUGE_VAL : pin == 3 ? -HUGE_VAL : logits[i];
    }
    for (size_t start = 0; start < logits.size(); start += columns) {
      laws.push_back(enumerate(clauses, std::span(logits).subspan(start, num_vars),
                               std::span(evidence).subspan(start, num_vars), num_hidden));
    }
  }

  bool is_feasible() const { return std::ranges::none_of(laws, &Law::is_empty); }

  // Null where planning proves that there is no solution.
  std::unique_ptr<Harness> harness(Plan::Circuits circuits) const {
    try {
      auto result = std::make_unique<Harness>(num_vars, clauses, logits, circuits, num_hidden);
      result->evidence = evidence;
      return result;
    } catch (const UnsatisfiableError&) {
      EXPECT_TRUE(enumerate(clauses, std::vector<double>(num_vars), {}, num_hidden).is_empty());
      return nullptr;
    }
  }

  int num_vars;
  int num_hidden;
  Cnf clauses;
  std::vector<double> logits;
  std::vector<int8_t> evidence;
  std::vector<Law> laws;
};

// The worst row's statistic, or nothing if the method does not finish.
std::optional<double> sigmas(const Case& test, Plan::Circuits circuits, const Strategy& strategy) {
  const auto harness = test.harness(circuits);
  try {
    const std::vector<uint8_t> x =
        harness ? harness->sample(strategy, 4096) : std::vector<uint8_t>();
    double worst = -HUGE_VAL;
    for (size_t row = 0; harness && row < test.laws.size(); ++row) {
      worst = std::max(worst, chi_square_sigmas(harness->as_numbers(x, row), test.laws[row]));
    }
    return harness ? std::optional(worst) : std::nullopt;
  } catch (const RowFailure& failure) {
    EXPECT_TRUE(failure.cause != RowFailure::Cause::kInfeasible ||
                test.laws[failure.row].is_empty());
    return std::nullopt;
  }
}

TEST(Property, EveryExactMethodThatFinishesAgreesWithEnumeration) {
  constexpr int kCases = 3000;
  std::map<const Method*, int> finished;
  int nelson_rejected = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    const Case test(seed);
    const auto key = static_cast<Key>(seed);
    for (const Method* method : {&kPrs, &kCftp, &kAuto}) {
      if (const auto result = sigmas(test, Plan::Circuits::kNever, {method, 200, key})) {
        ASSERT_LT(*result, 5.5) << method->name;
        ++finished[method];
      }
    }
    for (const Method* method : {&kCircuit, &kAuto}) {
      const auto result = sigmas(test, Plan::Circuits::kCompile, {method, 0, key});
      ASSERT_EQ(result.has_value(), test.is_feasible());
      ASSERT_LT(result.value_or(0), 5.5);
    }
    nelson_rejected +=
        sigmas(test, Plan::Circuits::kNever, {&kNelson, 200, key}).value_or(0) > 5.5 ? 1 : 0;
  }
  for (const Method* method : {&kPrs, &kCftp, &kAuto}) {
    EXPECT_GT(finished[method], kCases / 2);
  }
  EXPECT_GT(nelson_rejected, kCases / 20);
}

double covariance_times(const Law& law, int variable, std::span<const double> direction) {
  double joint = 0;
  double along = 0;
  for (uint64_t x = 0; x < law.probability.size(); ++x) {
    double dot = 0;
    for (size_t i = 0; i < direction.size(); ++i) {
      dot += direction[i] * static_cast<double>((x >> i) & 1U);
    }
    along += law.probability[x] * dot;
    joint += law.probability[x] * dot * static_cast<double>((x >> variable) & 1U);
  }
  return joint - along * law.mean(variable);
}

TEST(Property, CircuitsGiveExactLogPartitionMeansAndCovariance) {
  CpuBackend backend;
  for (int seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    const Case test(seed);
    const auto harness = test.harness(Plan::Circuits::kCompile);
    if (!harness) {
      continue;
    }
    if (!test.is_feasible()) {
      ASSERT_THROW(harness->query(backend, Query::kLogPartition), RowFailure);
      continue;
    }
    const std::vector<double> direction = normal_logits(test.logits.size(), 1, seed + 1);
    const std::vector<double> log_z = harness->query(backend, Query::kLogPartition);
    const std::vector<double> mean = harness->query(backend, Query::kMeans);
    const std::vector<double> product =
        harness->query(backend, Query::kCovariance, direction.data());
    for (size_t row = 0; row < test.laws.size(); ++row) {
      const Law& law = test.laws[row];
      const size_t start = row * (test.num_vars + test.num_hidden);
      ASSERT_NEAR(log_z[row], law.log_z, 1e-10);
      for (int v = 0; v < test.num_vars; ++v) {
        ASSERT_NEAR(mean[start + v], law.mean(v), 1e-10);
        ASSERT_NEAR(product[start + v],
                    covariance_times(law, v, std::span(direction).subspan(start, test.num_vars)),
                    1e-10);
      }
    }
  }
}

}  // namespace
}  // namespace cmrf::testing
