#include "csrc/io/sample_table.h"

#include "csrc/base/interrupt.h"
#include "csrc/io/csv_records.h"
#include "csrc/io/table_layout.h"

namespace cmrf {
namespace {

constexpr uint8_t kUnset = 2;
constexpr int64_t kMostRepeats = 1 << 16;

// Of SAT solvers and samplers.
bool is_remark(std::string_view word) {
  return word.empty() || word == "c" || word == "s" || word == "SAT";
}

// UniGen 2 says how often it drew a sample.
bool is_counted_end(std::string_view word) {
  return word.starts_with("0:") && parse_number<int64_t>(word.substr(2));
}

std::string_view without_prefix(std::string_view word) {
  return word.substr(word.starts_with('v') ? 1 : 0);
}

// Judging by the first line, which could also be a row or a header with spaces between its cells.
bool holds_literals(LineScanner in, int num_vars) {
  std::string_view word;
  while (is_remark(word) && in.next_line()) {
    word = in.next_word();
  }
  word = word == "v" ? in.next_word() : without_prefix(word);
  int64_t count = 0;
  bool only_bits = true;
  bool has_sign_or_end = false;
  for (; !word.empty(); word = in.next_word(), ++count) {
    const auto number = parse_number<int64_t>(is_counted_end(word) ? "0" : word);
    if (!number) {
      return false;
    }
    only_bits = only_bits && (*number == 0 || *number == 1);
    has_sign_or_end = has_sign_or_end || *number < 0 || (*number == 0 && count > 0);
  }
  return num_vars == 0 || (has_sign_or_end && (!only_bits || (num_vars == 1 && count == 2)));
}

class SampleReader {
 public:
  SampleReader(std::string_view text, const std::string& source, const Formula& formula)
      : in_(text, source), formula_(formula) {
    // A value takes at least two bytes. Pages that are never written cost nothing.
    table_.values.reserve(text.size() / 2);
  }

  SampleTable read() {
    if (holds_literals(in_, formula_.num_vars)) {
      read_literals();
    } else {
      read_rows(read_layout(in_, formula_));
    }
    if (table_.rows == 0) {
      in_.fail("the file ends without a sample");
    }
    return std::move(table_);
  }

 private:
  std::span<uint8_t> add_row(int64_t line) {
    ++table_.rows;
    if (table_.rows > kMaxSampleRows || table_.rows * formula_.num_vars > kMaxSampleValues) {
      in_.fail("the samples are past the limit of ", kMaxSampleRows, " rows and ", kMaxSampleValues,
               " values");
    }
    if (table_.rows % 4096 == 0) {
      poll_interrupt();
    }
    table_.lines.push_back(line);
    table_.values.resize(table_.values.size() + formula_.num_vars, kUnset);
    return std::span(table_.values).last(formula_.num_vars);
  }

  void read_literals() {
    const std::vector<int32_t> shown = shown_by_number(formula_);
    std::span<uint8_t> row;
    bool in_sample = false;
    const auto take = [&](int64_t literal) {
      if (!in_sample) {
        row = add_row(in_.line_number());
      }
      in_sample = literal != 0;
      if (literal <= -std::ssize(shown) || literal >= std::ssize(shown)) {
        in_.fail("the formula has no variable for the literal ", literal);
      }
      if (const int32_t v = shown[std::abs(literal)]; v != kIgnoredColumn) {
        if (row[v] != kUnset) {
          in_.fail("variable ", std::abs(literal),
                   " occurs twice in the sample that starts on line ", table_.lines.back());
        }
        row[v] = literal > 0 ? 1 : 0;
      } else if (literal == 0) {
        check_complete(row);
      }
    };
    while (in_.next_line()) {
      for (bool is_first = true; !in_.at_line_end(); is_first = false) {
        if (int64_t literal = 0; in_.take_short_integer(literal)) {
          take(literal);
        } else if (const std::string_view word = in_.next_word(); is_first && is_remark(word)) {
          break;
        } else if (is_counted_end(word)) {
          take(0);
          repeat_row(in_.integer(word.substr(2), "the count of the sample"));
        } else if (!is_first || word != "v") {
          take(in_.integer(is_first ? without_prefix(word) : word, "a literal"));
        }
      }
    }
    if (in_sample) {
      in_.fail("the file ends before the closing 0 of a sample");
    }
  }

  void check_complete(std::span<const uint8_t> row) const {
    if (const auto unset = std::ranges::find(row, kUnset); unset != row.end()) {
      in_.fail("the sample has no value for variable ",
               formula_.file_number(static_cast<int>(unset - row.begin())));
    }
  }

  void repeat_row(int64_t count) {
    if (count < 1 || count > kMostRepeats) {
      in_.fail("the count of a sample must be 1 to ", kMostRepeats, ", found ", count);
    }
    while (--count > 0) {
      const std::span<uint8_t> row = add_row(table_.lines.back());
      std::copy_n(row.data() - row.size(), row.size(), row.data());
    }
  }

  void read_rows(const TableLayout& layout) {
    table_.ignored_columns = layout.ignored_columns;
    std::vector<std::string_view> cells;
    while (in_.next_line()) {
      const std::string_view line = in_.rest_of_line();
      const int64_t line_number = in_.line_number();
      if (is_compact(line, layout)) {
        const std::span<uint8_t> row = add_row(line_number);
        for (size_t column = 0; const int32_t v : layout.variables) {
          if (v != kIgnoredColumn) {
            row[v] = line[column] - '0';
          }
          column += 2;
        }
      } else if (line != layout.header && !is_comment(line, layout)) {
        if (!split_record(in_, layout.delimiter, cells)) {
          in_.fail_at(line_number, "a quote is never closed");
        }
        if (!std::ranges::all_of(cells, &std::string_view::empty)) {
          read_cells(cells, layout, line_number);
        }
      }
    }
  }

  // A row could start the same way, in a column of labels.
  static bool is_comment(std::string_view line, const TableLayout& layout) {
    return line.starts_with("# ") &&
           (layout.variables.empty() || layout.variables[0] != kIgnoredColumn ||
            line.find(layout.delimiter) == std::string_view::npos);
  }

  // Whether each cell is one byte, 0 or 1.
  static bool is_compact(std::string_view line, const TableLayout& layout) {
    if (line.size() + 1 != 2 * layout.variables.size()) {
      return false;
    }
    int wrong = (line.back() & ~1) ^ '0';
    for (size_t at = 0; at + 1 < line.size(); at += 2) {
      wrong |= ((line[at] & ~1) ^ '0') | (line[at + 1] ^ layout.delimiter);
    }
    return wrong == 0;
  }

  void read_cells(std::span<const std::string_view> cells, const TableLayout& layout,
                  int64_t line) {
    if (layout.has_row_names && cells.size() < layout.variables.size()) {
      in_.fail_at(line, "expected a row name and ", layout.variables.size() - 1, " cells, found ",
                  cells.size(), " in all");
    }
    const std::span<uint8_t> row = add_row(line);
    for (size_t column = 0; column < std::max(cells.size(), layout.variables.size()); ++column) {
      const std::string_view cell = column < cells.size() ? cells[column] : "";
      if (column >= layout.variables.size()) {
        if (!cell.empty()) {
          in_.fail_at(line, "the row has a cell in column ", column + 1, ", but the table has ",
                      layout.variables.size(), " columns");
        }
      } else if (const int32_t v = layout.variables[column]; v != kIgnoredColumn) {
        const std::optional<bool> bit = parse_bit(cell);
        if (!bit) {
          in_.fail_at(line, "expected 0 or 1 in column ", column + 1, " (",
                      printable(column_labels(formula_)[v]), "), found ",
                      column >= cells.size() ? "the end of the row"
                      : cell.empty()         ? "an empty cell"
                                             : printable(cell));
        }
        row[v] = *bit ? 1 : 0;
      }
    }
  }

  LineScanner in_;
  const Formula& formula_;
  SampleTable table_;
};

}  // namespace

SampleTable read_samples(std::string_view text, const std::string& source, const Formula& formula) {
  return SampleReader(text, source, formula).read();
}

std::string csv_header(const Formula& formula) {
  std::string header;
  for (const std::string& label : column_labels(formula)) {
    header.append(header.empty() ? 0 : 1, ',').append(csv_cell(label));
  }
  return header;
}

}  // namespace cmrf
