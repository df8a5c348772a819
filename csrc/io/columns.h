// Which column of a table is which variable.
#pragma once

#include <unordered_map>

#include "csrc/model/formula.h"

namespace cmrf {

inline constexpr int32_t kIgnoredColumn = -1;

// 0 or 1 in any of the spellings that spreadsheets and data frames write.
std::optional<bool> parse_bit(std::string_view cell);

// A distinct heading for each variable, which a spreadsheet keeps as text: its name, or "x12" if it
// has none. Names that repeat end in "#12".
std::vector<std::string> column_labels(const Formula& formula);

// For each number from 0 to the formula's last, the shown variable that has it in the file, or
// kIgnoredColumn.
std::vector<int32_t> shown_by_number(const Formula& formula);

class ColumnMatcher {
 public:
  explicit ColumnMatcher(const Formula& formula);

  struct Match {
    std::vector<int32_t> variables;  // [column], or kIgnoredColumn
    int64_t recognized = 0;          // headings that name a variable
    std::string problem;             // empty if each variable has one column
  };

  // By the variables' names, or else by their numbers, or else in order if the header numbers its
  // columns from 0.
  Match match(std::span<const std::string_view> cells) const;

  // For a formula without names: any headings, one for each variable in order. Numbered ones that
  // are not in order are a problem.
  std::optional<Match> match_foreign(std::span<const std::string_view> cells) const;

 private:
  using Headings = std::vector<std::string>;

  template <class Find>
  Match match_by(const Headings& headings, Find find) const;
  template <class Fits>
  std::optional<Match> match_in_order(const Headings& headings, Fits fits) const;
  int32_t find_name(const std::string& heading) const;
  int32_t find_number(std::string_view heading) const;

  const Formula& formula_;
  std::vector<std::string> labels_;
  std::vector<int32_t> shown_;
  std::unordered_map<std::string, int32_t> exact_;
  std::unordered_map<std::string, int32_t> loose_;  // Other spellings, where they are unambiguous.
};

}  // namespace cmrf
