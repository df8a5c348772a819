#include <unistd.h>

#include <random>
#include <utility>

#include "csrc/base/text.h"
#include "csrc/cli/commands.h"
#include "csrc/cli/job.h"
#include "csrc/cli/progress.h"
#include "csrc/cli/reports.h"
#include "csrc/cli/sample_writer.h"
#include "csrc/engine/law.h"
#include "csrc/io/sample_table.h"

namespace cmrf::cli {
namespace {

constexpr int64_t kMaxOutputBytes = int64_t{1} << 40;

// Every reader of JSON keeps a number below 2^53 as it is.
int64_t random_seed() {
  std::random_device random;
  return std::uniform_int_distribution<int64_t>(0, (int64_t{1} << 53) - 1)(random);
}

Format chosen_format(const SampleOptions& options) {
  const bool is_csv = options.format.empty()
                          ? options.output.ends_with(".csv") || options.output.ends_with(".CSV")
                          : options.format == "csv";
  return is_csv ? Format::kCsv : Format::kLiterals;
}

}  // namespace

void sample(const CommonOptions& common, const SampleOptions& options) {
  refuse_to_replace(options.output, common.file, "the formula");
  const Job job(common);
  const Format format = chosen_format(options);
  const int64_t line_bytes = longest_line(job.formula(), format);
  require(options.samples <= kMaxOutputBytes / line_bytes, options.samples, " samples of up to ",
          line_bytes, " bytes are past the limit of 1 TiB of output; ask for at most ",
          kMaxOutputBytes / line_bytes);
  OutputFile file(options.output);
  const Law law(job, FileWeights(job.formula()).logits);
  job.plan();

  // The header waits for the first samples, so that a failure leaves a stream empty.
  std::string header = format == Format::kCsv ? csv_header(job.formula()) + "\n" : "";
  SampleWriter writer(job, format, file);
  SampleReport report{options.samples, job.formula().num_vars,
                      common.seed ? *common.seed : random_seed(), &job.method()};
  int64_t done = 0;
  set_progress("sampling", done, options.samples);
  report.statistics =
      law.sample(job.strategy(report.seed), options.samples, [&](const kernels::Bits& chunk) {
        done += chunk.chunk.num_samples();
        set_progress("sampling", done, options.samples);
        if (file.is_terminal()) {
          clear_progress();
        }
        file.write(std::exchange(header, ""));
        writer.write(chunk);
      });
  file.write(header);
  file.commit();
  write_report(file.is_standard_output() ? STDERR_FILENO : STDOUT_FILENO,
               common.json ? as_json(report) : "");
}

}  // namespace cmrf::cli
