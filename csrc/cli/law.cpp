#include "csrc/cli/law.h"

#include <cmath>

#include "csrc/engine/log_partition.h"
#include "csrc/engine/moments.h"

namespace cmrf::cli {

using kernels::Query;

Law::Law(const Job& job, std::vector<double> logits)
    : job_(job), logits_(in_columns(std::move(logits))) {}

methods::Statistics Law::sample(const methods::Strategy& strategy, int64_t samples,
                                const methods::Sink& sink) const {
  return job_.explaining_failure(
      [&] { return methods::sample(job_.backend(), inputs().problem(samples), strategy, sink); });
}

std::vector<double> Law::sampled_means(const methods::Strategy& strategy, int64_t samples) const {
  const DeviceArray<int64_t> counts(job_.backend(), job_.formula().num_vars);
  job_.explaining_failure([&] {
    add_sampled_moments(job_.backend(), job_.model(), inputs(), strategy, samples, {counts.data()});
  });
  std::vector<double> means;
  for (const int64_t ones : counts.to_host()) {
    means.push_back(static_cast<double>(ones) / static_cast<double>(samples));
  }
  return means;
}

Measured Law::log_partition(const methods::Strategy& strategy, int64_t samples) const {
  const Estimate estimate = job_.explaining_failure(
      [&] { return estimate_log_partition(job_.backend(), inputs(), strategy, samples); });
  return {estimate.value[0], std::sqrt(estimate.variance[0])};
}

double Law::exact_log_partition(const ExactParts& parts) const {
  return query(parts, Query::kLogPartition, nullptr, 1)[0];
}

std::vector<double> Law::exact_means(const ExactParts& parts) const {
  return query(parts, Query::kMeans, nullptr, job_.formula().num_vars);
}

std::vector<double> Law::exact_covariance(const ExactParts& parts,
                                          std::vector<double> direction) const {
  return query(parts, Query::kCovariance, in_columns(std::move(direction)).data(),
               job_.formula().num_vars);
}

// A file has no soft clauses, so the only other columns are those of hidden variables.
DeviceArray<double> Law::in_columns(std::vector<double> values) const {
  values.resize(job_.formula().num_vars + job_.formula().num_hidden);
  return {job_.backend(), values};
}

std::vector<double> Law::query(const ExactParts& parts, Query query, const double* direction,
                               int results) const {
  const DeviceArray<double> out(job_.backend(), results);
  job_.explaining_failure([&] {
    query_exactly(job_.backend(), inputs(), parts.circuits, query, direction, out.data());
  });
  return out.to_host();
}

}  // namespace cmrf::cli
