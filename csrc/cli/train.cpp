#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"
#include "csrc/cli/checkpoint_file.h"
#include "csrc/cli/commands.h"
#include "csrc/cli/job.h"
#include "csrc/cli/output_file.h"
#include "csrc/cli/progress.h"
#include "csrc/cli/reports.h"
#include "csrc/cli/training_data.h"
#include "csrc/engine/fit/trainer.h"
#include "csrc/io/dimacs_writer.h"

namespace cmrf::cli {
namespace {

using fitting::Trainer;
using fitting::Vector;

// An option sets a new run's setting, and must agree with that of a resumed one.
void apply_options(const CommonOptions& common, const TrainOptions& options,
                   const std::string& checkpoint, Settings& settings) {
  const auto apply = [&](const char* name, const auto& given, auto& setting) {
    if (given) {
      require(!options.resume || *given == setting, checkpoint, " is of a run with ", name, " ",
              setting, ", not ", *given);
      setting = *given;
    }
  };
  apply("--seed", common.seed, settings.seed);
  apply("--steps", options.steps, settings.steps);
  apply("--samples", options.samples, settings.samples);
  apply("--prior", options.prior, settings.prior);
  apply("--holdout", options.holdout, settings.holdout);
}

struct Run {
  Checkpoint checkpoint;
  Tally held_out;
};

Run start_or_resume(const Job& job, const CommonOptions& common, const TrainOptions& options,
                    const CheckpointFile& file) {
  Checkpoint checkpoint = options.resume ? file.load() : Checkpoint{store(job.formula())};
  require(!options.resume || checkpoint.constraints == store(job.formula()), file.path(),
          " is of a run on another formula");
  Settings& settings = checkpoint.settings;
  apply_options(common, options, file.path(), settings);
  TrainingData data = read_training_data(job, options.data, settings.holdout, settings.seed);
  if (options.resume) {
    require(checkpoint.data == data.training, file.path(), " is of a run on other data");
  } else {
    settings.samples = options.samples.value_or(fitting::default_samples(data.training.rows));
    checkpoint.data = std::move(data.training);
    checkpoint.state = Trainer::first_state(job.formula());
  }
  return {std::move(checkpoint), std::move(data.held_out)};
}

TrainReport take_steps(const Job& job, Checkpoint& checkpoint, const CheckpointFile& file,
                       std::chrono::duration<double> between_saves) {
  const Trainer trainer(job, checkpoint.data, checkpoint.settings);
  TrainingState& state = checkpoint.state;
  auto last_save = std::chrono::steady_clock::now();
  while (!trainer.is_finished(state)) {
    set_progress("step", state.step + 1, checkpoint.settings.steps);
    state = trainer.after_step(state);
    if (std::chrono::steady_clock::now() - last_save >= between_saves) {
      file.save(checkpoint);
      last_save = std::chrono::steady_clock::now();
    }
  }
  TrainReport report{.training_rows = checkpoint.data.rows,
                     .steps = state.step,
                     .samples_per_step = trainer.uses_samples() ? checkpoint.settings.samples : 0,
                     .has_converged = trainer.has_converged(state),
                     .is_exact = state.approximate_steps == 0};
  for (const double logit : state.logits) {
    report.largest_logit = std::max(report.largest_logit, std::abs(logit));
  }
  return report;
}

// Saves the state after the last whole step if the run is stopped or out of budget.
TrainReport optimize(const Job& job, Checkpoint& checkpoint, const CheckpointFile& file,
                     const TrainOptions& options) {
  const DeferredStop until_saved;
  const auto saved = [&] {
    file.save(checkpoint);
    return concat("The first ", checkpoint.state.step, " steps are saved in ", file.path(),
                  "; --resume goes on from there");
  };
  try {
    return take_steps(job, checkpoint, file,
                      std::chrono::duration<double>(options.checkpoint_seconds));
  } catch (const BudgetError& error) {
    throw BudgetError(concat(error.what(), ". ", saved()));
  } catch (const Stopped&) {
    if (checkpoint.state.step > 0) {
      print_message("cmrf: stopped. " + saved());
    }
    throw;
  }
}

// The model is complete by now, so a log Z that is out of reach costs only these two figures.
void add_likelihoods(const Job& job, const Run& run, TrainReport& report) {
  const Vector& logits = run.checkpoint.state.logits;
  set_progress("finding the held-out NLL");
  try {
    const Measured log_z =
        Law(job, logits)
            .log_partition(job.strategy(run.checkpoint.settings.seed), kDefaultStageSamples);
    const auto nll = [&](const Tally& data) {
      const double total = std::inner_product(logits.begin(), logits.end(), data.ones.begin(), 0.0);
      return Measured{log_z.value - total / static_cast<double>(data.rows), log_z.standard_error};
    };
    report.training_nll = nll(run.checkpoint.data);
    report.held_out_nll = nll(run.held_out);
  } catch (const BudgetError& error) {
    print_message(concat(error.what(), ". The model is written, but its NLL is unknown"));
  }
}

}  // namespace

void train(const CommonOptions& common, const TrainOptions& options) {
  require(common.file != kStandardStream || options.data != kStandardStream,
          "only one of FILE and --data can be standard input");
  refuse_to_replace(options.output, common.file, "the formula");
  refuse_to_replace(options.output, options.data, "the data");
  std::string text;
  const Job job(common, &text);
  OutputFile model(options.output);
  const CheckpointFile file(common, options, model.is_stream());
  Run run = start_or_resume(job, common, options, file);

  TrainReport report = optimize(job, run.checkpoint, file, options);
  try {
    clear_progress();
    model.write(with_logits(text, job.formula(), run.checkpoint.state.logits));
    model.commit();
  } catch (const ClosedPipe& error) {
    throw std::runtime_error(error.what());  // Part of a model is no result.
  }
  file.finish(run.checkpoint);

  report.held_out_rows = run.held_out.rows;
  if (report.held_out_rows > 0) {
    add_likelihoods(job, run, report);
  }
  if (!report.has_converged) {
    print_message(
        "cmrf: training has not converged; give more --steps, or go on with the model as FILE");
  }
  write_report(model.is_standard_output() ? STDERR_FILENO : STDOUT_FILENO,
               common.json ? as_json(report) : as_text(report));
}

}  // namespace cmrf::cli
