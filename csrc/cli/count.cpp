#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numbers>

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"
#include "csrc/cli/commands.h"
#include "csrc/cli/job.h"
#include "csrc/cli/output_file.h"
#include "csrc/cli/progress.h"
#include "csrc/cli/reports.h"
#include "csrc/engine/exact_count.h"

namespace cmrf::cli {
namespace {

using Kind = CountReport::Kind;

constexpr int kMaxDigits = 12;

// A bound on the rounding error of a circuit's log Z. A solution's weight passes through a few
// operations for each variable, and no intermediate logarithm exceeds the sum of the weights'.
double rounding_error(const Formula& formula) {
  constexpr double kOperationsEach = 4;
  double magnitude = formula.num_vars + 1 + std::abs(formula.multiplier.log);
  for (const double log_weight : formula.log_weights) {
    magnitude += std::abs(log_weight);
  }
  return kOperationsEach * (formula.num_vars + formula.num_hidden + 1) * magnitude *
         std::numeric_limits<double>::epsilon();
}

// The last decimal place whose unit is larger than `error`.
int decimals_above(double error) { return static_cast<int>(std::floor(-std::log10(error))); }

// exp(logarithm), which may be far outside a double's range.
std::string exponential(double logarithm, int digits) {
  constexpr double kInRange = 700;
  if (digits >= 1 && std::abs(logarithm) < kInRange) {
    return concat(std::setprecision(digits), std::exp(logarithm));
  }
  const long double log10 = logarithm / std::numbers::ln10_v<long double>;
  if (digits < 1) {
    return concat("10^", std::llround(log10));
  }
  const int64_t exponent = std::llround(std::floor(log10));
  const long double unit = std::pow(10.0L, 1 - digits);
  const long double mantissa = std::round(std::pow(10.0L, log10 - exponent) / unit) * unit;
  const bool carries = mantissa > 10 - unit / 2;
  return concat(std::setprecision(digits), carries ? 1 : mantissa, "e", std::showpos,
                exponent + (carries ? 1 : 0));
}

CountReport count_solutions(const Job& job, const methods::Strategy& strategy, int64_t samples) {
  const FileWeights weights(job.formula());
  const Plan& plan = job.plan().host();
  set_progress("counting");
  Measured log_count = Law(job, weights.logits).log_partition(strategy, samples);
  log_count.value += weights.log_offset;
  CountReport report{.is_weighted = job.formula().is_weighted(), .log_count = log_count};

  if (log_count.standard_error > 0) {
    const int certain = std::max(decimals_above(log_count.standard_error), 0);
    report.kind = job.method().is_exact ? Kind::kEstimate : Kind::kApproximate;
    report.count = exponential(log_count.value, certain + 2);
    report.log_decimals = certain + 2;
    return report;
  }
  // The error of the logarithm is the relative error of the count, whose first digit may be a 9.
  const int digits = std::min(decimals_above(2 * rounding_error(job.formula())), kMaxDigits);
  const std::optional<WholeNumber>& factor = job.formula().multiplier.whole;
  const std::optional<std::string> integer =
      report.is_weighted || !factor ? std::nullopt
                                    : exact_count(plan, *factor, log_count.value, poll_interrupt);
  report.kind = integer ? Kind::kInteger : Kind::kRounded;
  report.count = integer.value_or(exponential(log_count.value, digits));
  report.log_decimals = std::max(digits, 0);
  if (integer == "1") {
    report.log_count = Measured{};  // Rounding could make it negative.
  }
  return report;
}

}  // namespace

void count(const CommonOptions& common, const CountOptions& options) {
  const Job job(common);
  const auto print = [&](const CountReport& report) {
    write_report(STDOUT_FILENO, common.json ? as_json(report) : as_text(report));
  };
  try {
    print(count_solutions(job, job.strategy(common.seed.value_or(0)), options.samples));
  } catch (const UnsatisfiableError&) {
    print({.is_weighted = job.formula().is_weighted()});
    throw;
  }
}

}  // namespace cmrf::cli
