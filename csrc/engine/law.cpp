#include "csrc/engine/law.h"

#include <cmath>

#include "csrc/engine/log_partition.h"
#include "csrc/engine/moments.h"

namespace cmrf {

using kernels::Query;

Law::Law(const Engine& engine, std::vector<double> logits)
    : engine_(engine), logits_(in_columns(std::move(logits))) {}

methods::Statistics Law::sample(const methods::Strategy& strategy, int64_t samples,
                                const methods::Sink& sink) const {
  return engine_.explaining_failure([&] {
    return methods::sample(engine_.backend(), inputs().problem(samples), strategy, sink);
  });
}

std::vector<double> Law::sampled_means(const methods::Strategy& strategy, int64_t samples) const {
  const DeviceArray<int64_t> counts(engine_.backend(), engine_.formula().num_vars);
  engine_.explaining_failure([&] {
    add_sampled_moments(engine_.backend(), engine_.model(), inputs(), strategy, samples,
                        {counts.data()});
  });
  std::vector<double> means;
  for (const int64_t ones : counts.to_host()) {
    means.push_back(static_cast<double>(ones) / static_cast<double>(samples));
  }
  return means;
}

Measured Law::log_partition(const methods::Strategy& strategy, int64_t samples) const {
  const Estimate estimate = engine_.explaining_failure(
      [&] { return estimate_log_partition(engine_.backend(), inputs(), strategy, samples); });
  return {estimate.value[0], std::sqrt(estimate.variance[0])};
}

double Law::exact_log_partition(const ExactParts& parts) const {
  return query(parts, Query::kLogPartition, nullptr, 1)[0];
}

std::vector<double> Law::exact_means(const ExactParts& parts) const {
  return query(parts, Query::kMeans, nullptr, engine_.formula().num_vars);
}

std::vector<double> Law::exact_covariance(const ExactParts& parts,
                                          std::vector<double> direction) const {
  return query(parts, Query::kCovariance, in_columns(std::move(direction)).data(),
               engine_.formula().num_vars);
}

// There are no soft clauses, so the only other columns are those of hidden variables.
DeviceArray<double> Law::in_columns(std::vector<double> values) const {
  values.resize(engine_.formula().num_vars + engine_.formula().num_hidden);
  return {engine_.backend(), values};
}

std::vector<double> Law::query(const ExactParts& parts, Query query, const double* direction,
                               int results) const {
  const DeviceArray<double> out(engine_.backend(), results);
  engine_.explaining_failure([&] {
    query_exactly(engine_.backend(), inputs(), parts.circuits, query, direction, out.data());
  });
  return out.to_host();
}

}  // namespace cmrf
