#include "csrc/io/table_layout.h"

#include "csrc/io/csv_records.h"

namespace cmrf {
namespace {

constexpr int kMostTitleLines = 100;

// A line, as one delimiter splits it.
struct Record {
  LineScanner after;
  int64_t line_number;
  std::string_view line;
  char delimiter;
  std::vector<std::string_view> cells;

  int64_t filled() const {
    return std::ssize(cells) - std::ranges::count(cells, std::string_view());
  }

  int64_t bits() const {
    return std::ranges::count_if(cells, [](auto cell) { return parse_bit(cell).has_value(); });
  }

  // Without the empty cells at the end.
  int64_t width() const {
    return cells.rend() -
           std::ranges::find_if_not(cells.rbegin(), cells.rend(), &std::string_view::empty);
  }

  bool starts_with_quote() const { return trimmed(line).starts_with('"'); }
};

// A semicolon comes before a comma, which may be a decimal one.
std::vector<Record> ways_to_split(const LineScanner& in) {
  std::vector<Record> records;
  const std::string_view line = in.rest_of_line();
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    Record record{in, in.line_number(), line, delimiter};
    if ((delimiter == ',' || line.find(delimiter) != std::string_view::npos) &&
        split_record(record.after, delimiter, record.cells)) {
      records.push_back(std::move(record));
    }
  }
  return records;
}

// R's write.table gives the names of the rows no heading, so each row has one cell more than the
// header. So does a table whose last heading is missing, and reading that as R's would shift every
// column. The first cell must therefore be no value: either it is in quotes and others are not, or
// it is not 0 or 1 where a variable would need that. R's own names are 1, 2 and on, which shows by
// the second row. Gives the rows' delimiter, which a header of one cell cannot tell.
std::optional<char> delimiter_of_named_rows(const Record& header, bool starts_with_variable) {
  LineScanner in = header.after;
  for (int rows = 0; rows < 2 && in.next_line(); rows += in.at_line_end() ? 0 : 1) {
    for (const Record& row : ways_to_split(in)) {
      // Except among spaces, an empty cell at the header's end is a heading.
      const bool has_one_more = row.width() == header.width() + 1 &&
                                (row.cells.size() > header.cells.size() || row.delimiter == ' ');
      const bool is_quoted_apart =
          row.starts_with_quote() && std::ranges::count(row.line, '"') < 2 * row.filled();
      if ((row.delimiter == header.delimiter || header.width() == 1) && has_one_more &&
          (is_quoted_apart || (starts_with_variable && !parse_bit(row.cells[0])))) {
        return row.delimiter;
      }
    }
  }
  return std::nullopt;
}

class LayoutReader {
 public:
  LayoutReader(LineScanner& in, const Formula& formula)
      : in_(in), num_vars_(formula.num_vars), matcher_(formula) {}

  TableLayout read() {
    int titles = 0;
    for (LineScanner before = in_; titles <= kMostTitleLines && in_.next_line(); before = in_) {
      std::vector<Record> records = ways_to_split(in_);
      if (std::ranges::any_of(records, [](const Record& record) { return record.filled() == 0; })) {
        continue;
      }
      ++titles;
      if (auto layout = as_header(records)) {
        return *layout;
      }
      const auto row = std::ranges::max_element(records, {}, &Record::bits);
      if (row != records.end() && is_row(*row)) {
        return without_known_header(*row, before);
      }
      std::ranges::move(records, std::back_inserter(titles_));
    }
    blame_the_header(std::nullopt);
    in_.fail_at(titles_.empty() ? 1 : titles_.front().line_number,
                "found no samples; expected lines of literals that end in 0, or a table of 0 and 1 "
                "with a column for each of the ",
                num_vars_, " variables");
  }

 private:
  // Mostly values, even if it is too short or holds a wrong one.
  bool is_row(const Record& record) const {
    const int64_t bits = record.bits();
    return bits >= num_vars_ || bits == record.filled() ||
           (bits > 0 && 2 * bits >= record.filled() && record.delimiter != ' ');
  }

  // The fewest cells first, since the wrong delimiter could find headings inside a long name.
  std::optional<TableLayout> as_header(std::vector<Record> records) {
    std::ranges::stable_sort(records, {}, &Record::filled);
    for (const Record& record : records) {
      if (auto layout = as_header(record)) {
        return layout;
      }
    }
    return std::nullopt;
  }

  std::optional<TableLayout> as_header(const Record& record) {
    // Words of a title are no header, and neither are values, unless above an index as ",0,1" is.
    const bool is_prose =
        record.delimiter == ' ' && record.filled() > num_vars_ + 1 && !record.starts_with_quote();
    const bool is_values = record.bits() == record.filled() && !record.cells[0].empty();
    if (record.filled() < num_vars_ || is_prose || is_values) {
      return std::nullopt;
    }
    const ColumnMatcher::Match match = matcher_.match(record.cells);
    return match.problem.empty() ? std::optional(below(record, match)) : std::nullopt;
  }

  TableLayout below(const Record& header, const ColumnMatcher::Match& match) {
    in_ = header.after;
    TableLayout layout{header.delimiter, match.variables, header.line};
    for (size_t column = 0; column < header.cells.size(); ++column) {
      if (match.variables[column] == kIgnoredColumn && !header.cells[column].empty()) {
        layout.ignored_columns.push_back(unescaped(header.cells[column]));
      }
    }
    if (const auto delimiter =
            delimiter_of_named_rows(header, match.variables[0] != kIgnoredColumn)) {
      layout.delimiter = *delimiter;
      layout.variables.resize(header.width());
      layout.variables.insert(layout.variables.begin(), kIgnoredColumn);
      layout.has_row_names = true;
    }
    return layout;
  }

  TableLayout without_known_header(const Record& row, const LineScanner& before) {
    const auto last =
        std::ranges::find(titles_.rbegin(), titles_.rend(), row.delimiter, &Record::delimiter);
    if (last != titles_.rend()) {
      if (const auto match = matcher_.match_foreign(last->cells)) {
        if (!match->problem.empty()) {
          in_.fail_at(last->line_number, match->problem);
        }
        return below(*last, *match);
      }
    }
    blame_the_header(row.delimiter);
    if (row.filled() != num_vars_) {
      in_.fail("the row has ", row.filled(), " values, but there are ", num_vars_,
               " variables and no header that says which is which");
    }
    TableLayout layout{row.delimiter};
    for (int32_t v = 0; const std::string_view cell : row.cells) {
      layout.variables.push_back(cell.empty() ? kIgnoredColumn : v++);
    }
    in_ = before;
    return layout;
  }

  // Throws if a line so far was meant as a header: it names variables, or is as wide as a row.
  void blame_the_header(std::optional<char> row_delimiter) const {
    std::optional<ColumnMatcher::Match> best;
    int64_t line = 0;
    for (const Record& title : titles_) {
      ColumnMatcher::Match match = matcher_.match(title.cells);
      const bool splits_as_rows = title.delimiter == row_delimiter.value_or(title.delimiter);
      const bool is_meant = 2 * match.recognized > title.filled() ||
                            (splits_as_rows && (title.filled() >= num_vars_ ||
                                                (title.delimiter != ' ' && match.recognized > 0)));
      if (is_meant && !match.problem.empty() && (!best || match.recognized >= best->recognized)) {
        best = std::move(match);
        line = title.line_number;
      }
    }
    if (best) {
      in_.fail_at(line, best->problem);
    }
  }

  LineScanner& in_;
  int num_vars_;
  ColumnMatcher matcher_;
  std::vector<Record> titles_;
};

}  // namespace

TableLayout read_layout(LineScanner& in, const Formula& formula) {
  return LayoutReader(in, formula).read();
}

}  // namespace cmrf
