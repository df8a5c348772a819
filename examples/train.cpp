// Learns hidden logits from samples: the poster's largest workload, or any DIMACS file.
//
//   train [FILE]
#include <ATen/ATen.h>
#include <cmrf/cmrf.h>
#include <torch/optim/adam.h>

#include <chrono>
#include <cstdio>
#include <iostream>

#include "examples/random_sat.h"

namespace {

constexpr int64_t kDataRows = 20'000;
constexpr int64_t kSamplesPerStep = 200;
constexpr int64_t kRowsPerStep = 2'000;
constexpr int64_t kCheckSamples = 200'000;
constexpr int kSteps = 1'000;
constexpr double kFirstLearningRate = 0.05;

double rms(const at::Tensor& values) { return values.square().mean().sqrt().item<double>(); }

bool torch_has_code_for_the_gpu() try {
  return at::ones({1}, at::kCUDA).item<float>() == 1;
} catch (const c10::Error&) {
  return false;
}

void train(cmrf::ConstrainedMRF& model, const at::Tensor& data, const at::Tensor& hidden) {
  torch::optim::Adam optimizer(model->parameters(), kFirstLearningRate);
  const auto start = std::chrono::steady_clock::now();
  std::puts(" step   logit error (rms)   seconds");
  for (int step = 0; step <= kSteps; ++step) {
    if (step % 100 == 0) {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      std::printf("%5d %19.4f %9.2f\n", step, rms(model->logits - hidden), elapsed.count());
      std::fflush(stdout);
    }
    // A rate that falls to 0 averages out the noise of the few samples.
    const double remaining = 1 - static_cast<double>(step) / kSteps;
    optimizer.param_groups()[0].options().set_lr(kFirstLearningRate * remaining * remaining);
    optimizer.zero_grad();
    model(data.narrow(0, step * kRowsPerStep % kDataRows, kRowsPerStep), kSamplesPerStep)
        .backward();
    optimizer.step();
  }
}

// Constraints can tie logits together, so that the data does not determine each. The marginals are
// always determined, and the error of a mean of so many rows is known.
bool report_recovery(const cmrf::Constraints& rules, const at::Tensor& learned,
                     const at::Tensor& hidden) {
  const at::Tensor truth = cmrf::marginals(rules, hidden, kCheckSamples);
  const at::Tensor variance = truth * (1 - truth);
  const at::Tensor varies = variance * kDataRows > 10;
  if (!varies.any().item<bool>()) {
    std::puts("The constraints fix every variable, so there is nothing to learn.");
    return true;
  }
  const auto in_errors = [&](const at::Tensor& errors) {
    return rms(errors.masked_select(varies));
  };
  const at::Tensor scale = (variance * kDataRows).sqrt();
  const double logit_error = in_errors((learned - hidden) * scale);
  const double marginal_error =
      in_errors((cmrf::marginals(rules, learned, kCheckSamples) - truth) / variance * scale);
  std::printf(
      "Error in units of the data's sampling error (rms; about 1 is the best possible):\n"
      "  logits    %.2f%s\n  marginals %.2f\n",
      logit_error, logit_error < 2 ? "" : "  (these constraints leave some logits undetermined)",
      marginal_error);
  return marginal_error < 2;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2) {
    std::cerr << "usage: train [DIMACS_FILE]\n";
    return 2;
  }
  const auto rules = argc == 2 ? cmrf::Constraints::from_dimacs(argv[1])
                               : cmrf::Constraints(1000, random_sat(5, 1000, 1000, 1));
  const bool on_gpu = cmrf::can_use_cuda() && torch_has_code_for_the_gpu();
  const at::Device device(on_gpu ? at::kCUDA : at::kCPU);
  std::cout << rules.num_vars() << " variables, " << rules.num_clauses() << " clauses, on "
            << (on_gpu ? "the GPU" : "the CPU (" + cmrf::cpu_instruction_set() + ")") << "\n"
            << rules.explain() << "\n\n";

  at::manual_seed(0);
  const at::Tensor hidden = at::randn({rules.num_vars()}).to(device);
  const at::Tensor data = cmrf::sample(rules, hidden, kDataRows);
  cmrf::ConstrainedMRF model(rules);
  model->to(device);
  train(model, data, hidden);

  const bool recovered = report_recovery(rules, model->logits.detach(), hidden);
  std::puts(recovered ? "The law is recovered to within sampling error."
                      : "The law is not recovered to within sampling error.");
  return recovered ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
