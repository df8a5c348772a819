#include <unistd.h>

#include <CLI/CLI.hpp>

#include "csrc/base/line_scanner.h"
#include "csrc/cli/checkpoint.h"
#include "csrc/cli/commands.h"
#include "csrc/cli/output_file.h"
#include "csrc/methods/problem.h"

namespace cmrf::cli {
namespace {

constexpr int kMaxThreads = 1024;
constexpr const char* kNameASubcommand =
    "name a subcommand first: sample, inspect, count or train; see cmrf --help";

// CLI11 would read 010 as octal, and a number that is too large as the largest.
template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& names, Target& target, Number least,
                        Number most, const std::string& help) {
  const auto read = [=, &target](const std::string& text) {
    const std::optional<Number> number = parse_number<Number>(text);
    if (!number || !(*number >= least && *number <= most)) {
      reject(names.substr(names.rfind(',') + 1), " must be ",
             std::is_integral_v<Number> ? "a whole number" : "a number", " from ", least, " to ",
             most, ", got ", printable(text));
    }
    target = Number{*number};
  };
  return app.add_option_function<std::string>(names, read, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help, CommonOptions& common) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("FILE", common.file, "DIMACS CNF, plain or gzipped [standard input]")
      ->type_name("");
  return command;
}

void add_annotation_flags(CLI::App& command, DimacsOptions& dimacs) {
  command.add_flag_callback(
      "--no-weights", [&] { dimacs.weights = false; }, "Ignore the file's weights and multiplier");
  command.add_flag_callback(
      "--no-projection", [&] { dimacs.projection = false; }, "Ignore the file's projection");
}

void add_method_options(CLI::App& command, CommonOptions& common) {
  command
      .add_option("--method", common.method,
                  concat("Exact: ", methods::method_names(true),
                         " [auto]\nApproximate: ", methods::method_names(false)))
      ->type_name("NAME");
  command.add_option("--device", common.device, "cpu, cuda or cuda:INDEX [cpu]")->type_name("NAME");
}

void add_common_options(CLI::App& command, CommonOptions& common, const char* default_seed) {
  add_number<int64_t>(command, "--seed", common.seed, INT64_MIN, INT64_MAX,
                      concat("The same seed gives the same result [", default_seed, "]"));
  add_number(command, "--budget", common.budget, 1, methods::kMaxBudget,
             "The most rounds or sweeps [by the formula's size]");
  add_number(command, "--threads", common.threads, 1, kMaxThreads,
             "How many; it changes no result [one for each core]");
  command.add_flag("--json", common.json, "Report as JSON");
}

void add_sample(CLI::App& app, CommonOptions& common, SampleOptions& options) {
  CLI::App& command = add_command(app, "sample", "Draw solutions, one a line", common);
  add_number<int64_t>(command, "-n,--samples", options.samples, 0, methods::kMaxSamples,
                      "How many [1]");
  command.add_option("-o,--output", options.output, "Where to write them [standard output]")
      ->type_name("PATH");
  command.add_option("--format", options.format, "literals or csv [csv if PATH ends in .csv]")
      ->check(CLI::IsMember({"literals", "csv"}).description(""))
      ->type_name("NAME");
  add_annotation_flags(command, common.dimacs);
  add_method_options(command, common);
  add_common_options(command, common, "random");
  command.callback([&] { sample(common, options); });
}

void add_inspect(CLI::App& app, CommonOptions& common) {
  CLI::App& command =
      add_command(app, "inspect", "Say which method will sample a formula, and why", common);
  add_annotation_flags(command, common.dimacs);
  add_common_options(command, common, "0");
  command.callback([&] { inspect(common); });
}

void add_count(CLI::App& app, CommonOptions& common, CountOptions& options) {
  CLI::App& command =
      add_command(app, "count", "Count the solutions, exactly or with a standard error", common);
  add_number<int64_t>(command, "-n,--samples", options.samples, 1, methods::kMaxSamples,
                      concat("For each stage of an estimate [", options.samples, "]"));
  add_annotation_flags(command, common.dimacs);
  add_method_options(command, common);
  add_common_options(command, common, "0");
  command.callback([&] { count(common, options); });
}

void add_train(CLI::App& app, CommonOptions& common, TrainOptions& options) {
  CLI::App& command = add_command(app, "train", "Learn weights from example solutions", common);
  const Settings defaults;
  command.add_option("--data", options.data, "The examples, as literals or CSV")
      ->type_name("PATH")
      ->required();
  command.add_option("-o,--output", options.output, "The model: FILE with the learned weights")
      ->type_name("PATH")
      ->required();
  add_number(command, "--holdout", options.holdout, 0.0, Settings::kMaxHoldout,
             concat("The share of rows kept for testing [", defaults.holdout, "]"));
  add_number(command, "--prior", options.prior, 0.0, Settings::kMaxPrior,
             concat("The prior's strength, in rows of data [", defaults.prior, "]"));
  add_number<int64_t>(command, "--steps", options.steps, 1, Settings::kMaxSteps,
                      concat("The most steps [", defaults.steps, "]"));
  add_number<int64_t>(command, "-n,--samples", options.samples, 1, methods::kMaxSamples,
                      "For each step, without a circuit [by the data's size]");
  command
      .add_option("--checkpoint", options.checkpoint,
                  "Where to save the state [the model's path + .checkpoint]")
      ->type_name("PATH");
  add_number(command, "--checkpoint-every", options.checkpoint_seconds, 0.0, 1e9,
             concat("Seconds between checkpoints [", options.checkpoint_seconds, "]"));
  command.add_flag("--resume", options.resume, "Go on from the checkpoint");
  add_method_options(command, common);
  add_common_options(command, common, "0");
  command.callback([&] { train(common, options); });
}

}  // namespace

void run(int argc, char** argv) {
  CLI::App app("Exact samples, counts and learned weights for DIMACS CNF formulas.", "cmrf");
  app.set_version_flag("--version", "cmrf " CMRF_VERSION);
  app.footer(
      "Exit status: 0 done, 1 failed write or other system error, 2 bad input or usage,\n"
      "3 out of budget, 20 proved unsatisfiable.");
  app.require_subcommand(0, 1);

  CommonOptions common;
  SampleOptions sample_options;
  CountOptions count_options;
  TrainOptions train_options;
  add_sample(app, common, sample_options);
  add_inspect(app, common);
  add_count(app, common, count_options);
  add_train(app, common, train_options);
  // Runs before the subcommand's own callback.
  app.parse_complete_callback([&] {
    require(!app.get_subcommands().empty(), kNameASubcommand);
    require(app.get_subcommands()[0]->count("FILE") > 0 || isatty(STDIN_FILENO) == 0,
            "name a FILE, or pipe one in");
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_report(STDOUT_FILENO, text.str());
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    require(!chosen.empty(), kNameASubcommand);
    reject(error.what(), "; see cmrf ", chosen[0]->get_name(), " --help");
  }
}

}  // namespace cmrf::cli
