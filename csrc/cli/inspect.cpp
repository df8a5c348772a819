// The method depends on the weights too, so each part is tried as `sample` would try it.
#include <unistd.h>

#include <algorithm>

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"
#include "csrc/cli/commands.h"
#include "csrc/cli/job.h"
#include "csrc/cli/output_file.h"
#include "csrc/cli/progress.h"
#include "csrc/cli/reports.h"

namespace cmrf::cli {
namespace {

constexpr int64_t kTrialSamples = 128;

methods::Statistics try_part(const Job& job, const Law& law, int index, int64_t seed) {
  const methods::Problem whole = law.inputs().problem(kTrialSamples);
  const methods::FormulaView alone{whole.formula.forced, {}, {whole.formula.parts[index]}};
  methods::Strategy strategy = job.strategy(seed);
  strategy.counts_resamples = true;
  return job.explaining_failure([&] {
    return methods::sample(job.backend(), {alone, whole.potentials, whole.batch}, strategy,
                           [](const kernels::Bits&) {});
  });
}

std::string why_circuit(const PartPlan& part) {
  const LevelledCircuit& circuit = *part.compiled(Effort::kFull, poll_interrupt);
  return concat(part.has_hidden() ? "Only a circuit can sum out hidden variables. " : "",
                "The clauses compile to a circuit of size ",
                circuit.num_nodes() + circuit.num_edges(), ", which gives a sample in one pass.");
}

std::string why_not_circuit(const PartPlan& part) {
  return part.compiled(Effort::kPlanned, poll_interrupt) != nullptr
             ? "Their circuit would be slower. "
             : "No small circuit was found. ";
}

std::string why_nothing(const PartPlan& part) {
  return part.has_hidden()
             ? "Hidden variables need a circuit, and it is past the compiler's limits."
             : "The circuit is past the compiler's limits, and no other exact method finished. "
               "Raise "
               "--budget, or sample with --method gibbs, which is approximate.";
}

PartReport examine_part(const Job& job, const Law& law, int index, int64_t seed) {
  const PartPlan& part = job.plan().host().parts()[index];
  PartReport report{std::ssize(part.piece().columns), part.piece().clauses.size()};
  try {
    const methods::Statistics trial = try_part(job, law, index, seed);
    report.method = std::ranges::max_element(trial.finished_by, {}, [](const auto& entry) {
                      return entry.second;
                    })->first;
    if (report.method == methods::kCircuit.name) {
      report.reason = why_circuit(part);
    } else if (report.method == methods::kCftp.name) {
      report.reason = concat(why_not_circuit(part),
                             "Coupling from the past suits loose constraints: in a trial, every "
                             "start led to the same sample within ",
                             trial.sweeps, " sweeps.");
    } else if (report.method == methods::kRejectionName) {
      report.reason =
          concat(why_not_circuit(part),
                 "Without the clauses that these weights rarely break, the rest is easy "
                 "to sample. Samples that break one of those are thrown away.");
    } else {
      report.reason = concat(why_not_circuit(part),
                             "Partial rejection sampling suits clauses that rarely break: in a "
                             "trial, redrawing them ended within ",
                             trial.rounds, " rounds.");
    }
  } catch (const BudgetError&) {
    report.reason = why_nothing(part);
  }
  return report;
}

}  // namespace

void inspect(const CommonOptions& common) {
  const Job job(common);
  const Formula& formula = job.formula();
  InspectReport report{formula.num_vars, formula.num_hidden, formula.clauses.size(),
                       std::ssize(formula.names) - std::ranges::count(formula.names, ""),
                       job.formula().is_weighted()};
  const auto print = [&] {
    write_report(STDOUT_FILENO, common.json ? as_json(report) : as_text(report));
  };
  try {
    const Plan& plan = job.plan().host();
    report.fixed_variables = plan.num_fixed();
    report.unconstrained_variables = plan.num_unconstrained();
    const Law law(job, FileWeights(formula).logits);
    for (int index = 0; index < std::ssize(plan.parts()); ++index) {
      set_progress("trying part", index + 1, std::ssize(plan.parts()));
      report.parts.push_back(examine_part(job, law, index, common.seed.value_or(0)));
    }
  } catch (const UnsatisfiableError&) {
    report.is_satisfiable = false;
    print();
    throw;
  }
  if (std::ranges::any_of(report.parts,
                          [](const PartReport& part) { return part.method.empty(); })) {
    print();
    throw BudgetError("cmrf: no exact method fits the budget");
  }
  report.is_satisfiable = true;
  print();
}

}  // namespace cmrf::cli
