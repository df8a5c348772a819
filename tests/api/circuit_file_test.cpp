#include <ATen/ops/zeros.h>
#include <cmrf/constraints.h>
#include <cmrf/functions.h>
#include <gtest/gtest.h>

#include <fstream>

namespace cmrf {
namespace {

TEST(CircuitFile, IsTheRulesOrIsProvedAgainstThem) {
  const std::string path = testing::TempDir() + "cmrf_x1_or_x2.nnf";
  std::ofstream(path) << "o 1 0\nt 2 0\n1 2 1 0\n1 2 -1 2 0\n";
  const auto count = [](const Constraints& rules) {
    const auto [log_z, error] = log_partition(rules, at::zeros({rules.num_vars()}));
    return log_z.exp().item<double>();
  };
  EXPECT_NEAR(count(Constraints::from_circuit(path)), 3, 1e-5);
  EXPECT_NEAR(count(Constraints::from_circuit(path, 4)), 12, 1e-5);
  EXPECT_NEAR(count(Constraints(2, {{1, 2}}).with_circuit(path)), 3, 1e-5);
  EXPECT_THROW(Constraints(2, {}).with_circuit(path), std::invalid_argument);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace cmrf
