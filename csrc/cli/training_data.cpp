#include "csrc/cli/training_data.h"

#include <algorithm>
#include <random>

#include "csrc/base/line_scanner.h"
#include "csrc/cli/progress.h"
#include "csrc/engine/validity.h"
#include "csrc/io/sample_table.h"

namespace cmrf::cli {
namespace {

constexpr int64_t kBytesCheckedAtOnce = int64_t{1} << 24;

// In the file's numbers, which a projection changes.
std::string broken_constraint(const Formula& formula, const uint8_t* row) {
  const std::optional<int> broken = first_broken_clause(formula, row);
  if (!broken) {
    return "an XOR, or no values of the variables outside the projection complete it";
  }
  std::vector<Literal> clause;
  for (const Literal literal : formula.clauses[*broken]) {
    clause.push_back(with_variable(literal, formula.file_number(variable_of(literal)) - 1));
  }
  return "the clause " + describe_clause(clause);
}

void require_valid(const Job& job, const SampleTable& table, const std::string& source) {
  const int64_t num_vars = job.formula().num_vars;
  const int64_t step = std::max<int64_t>(kBytesCheckedAtOnce / std::max<int64_t>(num_vars, 1), 1);
  for (int64_t first = 0; first < table.rows; first += step) {
    const int64_t rows = std::min(step, table.rows - first);
    const std::span values = std::span(table.values).subspan(first * num_vars, rows * num_vars);
    const DeviceArray<uint8_t> on_device(job.backend(), values);
    const DeviceArray<uint8_t> flags(job.backend(), rows);
    check_assignments(job.backend(), job.model(), on_device.data(), {1, rows}, flags.data());
    const std::vector<uint8_t> invalid = flags.to_host();
    if (const int64_t row = std::ranges::find(invalid, 1) - invalid.begin(); row < rows) {
      reject(source, ", line ", table.lines[first + row], ": the row breaks ",
             broken_constraint(job.formula(), values.data() + row * num_vars));
    }
  }
}

std::string listed(const std::vector<std::string>& columns) {
  constexpr size_t kListed = 5;
  std::string text = columns.size() == 1 ? "the column " : "the columns ";
  for (size_t i = 0; i < std::min(columns.size(), kListed); ++i) {
    text += (i > 0 ? ", " : "") + printable(columns[i]);
  }
  return text +
         (columns.size() > kListed ? concat(" and ", columns.size() - kListed, " more") : "");
}

SampleTable read_valid_rows(const Job& job, const std::string& path) {
  const InputFile file(path);
  SampleTable table = read_samples(file.text, file.name, job.formula());
  if (!table.ignored_columns.empty()) {
    print_message(concat("cmrf: ", file.name, ": ignoring ", listed(table.ignored_columns)));
  }
  job.plan();  // An unsatisfiable formula is not the data's fault.
  require_valid(job, table, file.name);
  return table;
}

}  // namespace

// Selection sampling, on a generator whose output the standard fixes.
TrainingData read_training_data(const Job& job, const std::string& path, double holdout,
                                int64_t seed) {
  const SampleTable table = read_valid_rows(job, path);
  const int num_vars = job.formula().num_vars;
  const Tally none{0, std::vector<int64_t>(num_vars)};
  TrainingData data{none, none};
  const int64_t wanted =
      std::min<int64_t>(std::llround(holdout * static_cast<double>(table.rows)), table.rows - 1);
  std::mt19937_64 random(seed);
  for (int64_t row = 0; row < table.rows; ++row) {
    const auto place = static_cast<int64_t>(random() % static_cast<uint64_t>(table.rows - row));
    Tally& tally = place < wanted - data.held_out.rows ? data.held_out : data.training;
    ++tally.rows;
    std::ranges::transform(tally.ones, std::span(table.values).subspan(row * num_vars, num_vars),
                           tally.ones.begin(), std::plus());
  }
  return data;
}

}  // namespace cmrf::cli
