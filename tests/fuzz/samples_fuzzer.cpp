// Reads the input as samples of several formulas, and its first lines as the names of a header.
#include "csrc/base/line_scanner.h"
#include "csrc/io/sample_table.h"
#include "tests/fuzz/fuzz.h"

namespace cmrf::fuzz {
namespace {

void check_table(const SampleTable& table, const Formula& formula) {
  check(table.rows > 0 && std::ssize(table.lines) == table.rows &&
            std::ssize(table.values) == table.rows * formula.num_vars,
        "the sizes agree");
  check(std::ranges::all_of(table.values, [](uint8_t value) { return value <= 1; }),
        "every value is set");
  check(std::ranges::is_sorted(table.lines), "rows are in order");
}

void check_header(std::string_view text) {
  Formula formula;
  std::string row;
  std::vector<uint8_t> values;
  for (; formula.num_vars < 4 && !text.empty(); ++formula.num_vars) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    formula.names.emplace_back(trimmed(line));
    values.push_back(line.size() % 2);
    row += (row.empty() ? '\n' : ',') + std::to_string(values.back());
  }
  check(
      values.empty() || read_samples(csv_header(formula) + row, "d.csv", formula).values == values,
      "a header reads back");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::vector<Formula> kFormulas{
      {.num_vars = 3, .names = {"A", "b c", "=D"}},
      {.num_vars = 3, .names = {"A", "", "A"}},
      {.num_vars = 2, .num_hidden = 1, .file_numbers = {1, 3}},
      {.num_vars = 1},
      {.num_hidden = 3}};
  const std::string_view text = text_of(data, size);
  for (const Formula& formula : kFormulas) {
    if (const auto table = unless_refused([&] { return read_samples(text, "d.csv", formula); })) {
      check_table(*table, formula);
    }
  }
  check_header(text);
  return 0;
}

}  // namespace cmrf::fuzz
