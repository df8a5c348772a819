// Drives the torch-free core on any back end.
#pragma once

#include <thread>

#include "csrc/methods/plan/plan.h"
#include "csrc/methods/run/circuit_sampler.h"
#include "csrc/methods/sampler.h"
#include "kernels/cpu/cpu_backend.h"
#include "tests/support/oracle.h"

namespace cmrf::testing {

using namespace methods;

inline Threads plain_threads(int count) {
  return {count, [](int workers, const std::function<void(int)>& work) {
            std::vector<std::jthread> threads;
            threads.reserve(workers);
            for (int worker = 0; worker < workers; ++worker) {
              threads.emplace_back(work, worker);
            }
          }};
}

// Rows of logits and evidence on a planned formula.
class Harness {
 public:
  Harness(int num_vars, const Cnf& clauses, std::vector<double> row_logits,
          Plan::Circuits circuits = Plan::Circuits::kNever, int num_hidden = 0)
      : logits(std::move(row_logits)),
        num_vars_(num_vars),
        columns_(num_vars + num_hidden),
        plan_({columns_, num_vars, from_dimacs_clauses(clauses, columns_, "clauses")}, circuits,
              [] {}),
        device_plan_(plan_, Uploader()) {}

  const Plan& plan() const { return plan_; }
  const PlannedPart& part() const { return device_plan_.view().parts.back(); }
  int64_t rows() const { return std::ssize(logits) / columns_; }

  // In the host's memory.
  Problem problem(int64_t samples, int64_t first_sample = 0) const {
    return problem_in(device_plan_, logits.data(), evidence.data(), samples, first_sample);
  }

  // [samples, rows, variables]
  std::vector<uint8_t> sample(Backend& backend, const Strategy& strategy, int64_t samples,
                              int64_t first_sample = 0) {
    const OnDevice copy(*this, backend);
    return sample(backend, copy.problem(samples, first_sample), strategy);
  }

  std::vector<uint8_t> sample(const Strategy& strategy, int64_t samples, int64_t first_sample = 0) {
    CpuBackend backend;
    return sample(backend, problem(samples, first_sample), strategy);
  }

  // One row's samples, as the oracle numbers assignments.
  std::vector<uint64_t> as_numbers(const std::vector<uint8_t>& x, int64_t row = 0) const {
    std::vector<uint64_t> numbers;
    for (int64_t start = row * num_vars_; start < std::ssize(x); start += rows() * num_vars_) {
      uint64_t& number = numbers.emplace_back(0);
      for (int v = 0; v < num_vars_; ++v) {
        number |= uint64_t{x[start + v]} << v;
      }
    }
    return numbers;
  }

  std::vector<double> query(Backend& backend, Query kind, const double* direction = nullptr) const {
    const OnDevice copy(*this, backend);
    const DeviceArray<double> along(backend, {direction, direction != nullptr ? logits.size() : 0});
    const DeviceArray<double> out(backend, kind == Query::kLogPartition ? rows() : logits.size());
    const auto ask = [&](const CircuitView& circuit) {
      query_circuit(backend, copy.problem(1), circuit, kind,
                    direction != nullptr ? along.data() : nullptr, out.data());
    };
    ask(copy.plan.loose_circuit());
    for (const PlannedPart& part : copy.plan.view().parts) {
      ask(*part.circuit(Effort::kFull, [] {}));
    }
    return out.to_host();
  }

  std::vector<double> logits;    // [rows, columns]
  std::vector<int8_t> evidence;  // likewise, or empty
  Statistics statistics;         // of the last call

 private:
  // The plan and the inputs in the memory of a back end.
  struct OnDevice {
    OnDevice(const Harness& source, Backend& backend)
        : harness(source),
          plan(source.plan_, uploader_of(backend)),
          logits(backend, source.logits),
          evidence(backend, source.evidence) {
      for (size_t part = 0; part < plan.view().parts.size(); ++part) {
        *plan.view().parts[part].recent_sweeps =
            source.device_plan_.view().parts[part].recent_sweeps->load();
      }
    }

    Problem problem(int64_t samples, int64_t first_sample = 0) const {
      return harness.problem_in(plan, logits.data(), evidence.data(), samples, first_sample);
    }

    const Harness& harness;
    DevicePlan plan;
    DeviceArray<double> logits;
    DeviceArray<int8_t> evidence;
  };

  Problem problem_in(const DevicePlan& plan, const double* own_logits, const int8_t* own_evidence,
                     int64_t samples, int64_t first_sample) const {
    return {plan.view(),
            {{own_logits, true},
             columns_,
             evidence.empty() ? nullptr : own_evidence,
             plan.view().forced},
            {rows(), samples, first_sample}};
  }

  // An entry that is not written stays 0xFF.
  std::vector<uint8_t> sample(Backend& backend, const Problem& problem, const Strategy& strategy) {
    const DeviceArray<uint8_t> x(
        backend, std::vector<uint8_t>(problem.batch.samples * rows() * num_vars_, 0xFF));
    statistics = methods::sample(backend, problem, strategy, [&](const Bits& bits) {
      backend.run(Unpack{bits, num_vars_, x.data()});
    });
    return x.to_host();
  }

  int num_vars_;
  int columns_;
  Plan plan_;
  DevicePlan device_plan_;
};

}  // namespace cmrf::testing
