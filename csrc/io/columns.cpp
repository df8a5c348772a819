#include "csrc/io/columns.h"

#include "csrc/io/csv_records.h"

namespace cmrf {
namespace {

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return result;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, lowered(text)) != words.end();
}

// Without case, the apostrophe that marks text, NumPy's "# ", and differences among separators.
std::string loosened(std::string_view text) {
  text.remove_prefix(text.starts_with("# ") ? 2 : 0);
  text.remove_prefix(text.starts_with('\'') ? 1 : 0);
  std::string result = lowered(trimmed(text));
  std::ranges::replace_if(result, [](char c) { return c == '_' || c == '.'; }, ' ');
  return result;
}

std::string as_text(std::string_view name) {
  const bool is_value = name.find_first_of("=+-@'.0123456789") == 0 || parse_bit(name);
  // At the start of a file, these would read as a byte-order mark and as a line of literals.
  const bool is_syntax = name.starts_with(kByteOrderMark) || is_utf16(name) ||
                         (name.find_first_not_of("v+-:0123456789 ") == std::string_view::npos &&
                          name.find_first_of("- ") != std::string_view::npos);
  std::string text = is_value || is_syntax ? "'" : "";
  for (const char byte : name) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
    text += is_control ? escaped_byte(byte) : std::string(1, byte);
  }
  return text;
}

// The 12 of "12", "x12", "V12" or "var_12", or else -1.
int64_t number_in(std::string_view heading) {
  const std::string text = loosened(heading);
  const size_t digits = std::min(text.find_first_of("0123456789"), text.size());
  const bool is_numbered = is_one_of(trimmed(text.substr(0, digits)), {"", "x", "v", "var"});
  return is_numbered ? parse_number<int64_t>(text.substr(digits)).value_or(-1) : -1;
}

bool is_index(std::string_view heading) {
  return is_one_of(heading, {"unnamed: 0", "index", "id", "row", "sample", "#"});
}

bool is_multiplicity(std::string_view heading) {
  return is_one_of(heading,
                   {"count", "counts", "weight", "weights", "freq", "frequency", "quantity"});
}

// As "f10" is before "f2" once a tool has sorted them.
bool are_out_of_order(std::string_view first, std::string_view second) {
  const size_t stem = first.find_last_not_of("0123456789") + 1;
  if (!second.starts_with(first.substr(0, stem))) {
    return false;
  }
  const auto earlier = parse_number<int64_t>(first.substr(stem));
  const auto later = parse_number<int64_t>(second.substr(stem));
  return earlier && later && *later < *earlier;
}

std::vector<std::string> headings_of(std::span<const std::string_view> cells) {
  std::vector<std::string> headings(cells.size());
  std::ranges::transform(cells, headings.begin(), unescaped);
  return headings;
}

}  // namespace

std::optional<bool> parse_bit(std::string_view cell) {
  if (cell == "0" || cell == "1" || cell == "0.0" || cell == "1.0") {
    return cell[0] == '1';
  }
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  if (const auto number = parse_number<double>(text)) {
    return *number == 0 || *number == 1 ? std::optional(*number == 1) : std::nullopt;
  }
  if (is_one_of(cell, {"true", "yes"})) {
    return true;
  }
  return is_one_of(cell, {"false", "no"}) ? std::optional(false) : std::nullopt;
}

std::vector<std::string> column_labels(const Formula& formula) {
  std::vector<std::string> labels(formula.num_vars);
  for (int v = 0; v < formula.num_vars; ++v) {
    const bool has_name = !formula.names.empty() && !formula.names[v].empty();
    labels[v] = has_name ? as_text(formula.names[v]) : 'x' + std::to_string(formula.file_number(v));
  }
  if (formula.names.empty()) {
    return labels;
  }
  std::unordered_map<std::string, int> uses;
  for (const std::string& label : labels) {
    ++uses[label];
  }
  for (int v = 0; v < formula.num_vars; ++v) {
    if (uses[labels[v]] > 1) {
      do {
        labels[v] += '#' + std::to_string(formula.file_number(v));
      } while (uses.contains(labels[v]));
    }
  }
  return labels;
}

std::vector<int32_t> shown_by_number(const Formula& formula) {
  std::vector<int32_t> shown(1 + formula.num_vars + formula.num_hidden, kIgnoredColumn);
  for (int v = 0; v < formula.num_vars; ++v) {
    shown.at(formula.file_number(v)) = v;
  }
  return shown;
}

ColumnMatcher::ColumnMatcher(const Formula& formula)
    : formula_(formula), labels_(column_labels(formula)), shown_(shown_by_number(formula)) {
  const auto add_loose = [&](std::string_view spelling, int32_t v) {
    int32_t& known = loose_.emplace(loosened(spelling), v).first->second;
    known = known == v ? v : kIgnoredColumn;
  };
  for (int v = 0; v < std::ssize(formula.names); ++v) {
    exact_.emplace(labels_[v], v);
    add_loose(labels_[v], v);
    if (!formula.names[v].empty()) {
      add_loose(formula.names[v], v);
    }
  }
}

int32_t ColumnMatcher::find_name(const std::string& heading) const {
  if (const auto found = exact_.find(heading); found != exact_.end()) {
    return found->second;
  }
  const auto found = loose_.find(loosened(heading));
  return found != loose_.end() && !heading.empty() ? found->second : kIgnoredColumn;
}

int32_t ColumnMatcher::find_number(std::string_view heading) const {
  const int64_t number = number_in(heading);
  return number > 0 && number < std::ssize(shown_) ? shown_[number] : kIgnoredColumn;
}

template <class Find>
ColumnMatcher::Match ColumnMatcher::match_by(const Headings& headings, Find find) const {
  Match match;
  std::vector<int64_t> column_of(formula_.num_vars, -1);
  const std::string* unknown = nullptr;
  for (const std::string& heading : headings) {
    const int32_t v = find(heading);
    if (v != kIgnoredColumn) {
      ++match.recognized;
      if (column_of[v] >= 0 && match.problem.empty()) {
        match.problem = concat("columns ", column_of[v] + 1, " and ", match.variables.size() + 1,
                               " are both ", printable(labels_[v]));
      }
      column_of[v] = std::ssize(match.variables);
    } else if (is_multiplicity(heading)) {
      match.problem = concat("each row counts once, so the column ", printable(heading),
                             " would be ignored; remove it, and repeat rows instead");
    } else if (!heading.empty()) {
      unknown = &heading;
    }
    match.variables.push_back(v);
  }
  if (const auto missing = std::ranges::find(column_of, -1); missing != column_of.end()) {
    match.problem =
        concat("the header has no column ", printable(labels_[missing - column_of.begin()]),
               unknown ? ", and " + printable(*unknown) + " names no variable" : "");
  }
  return match;
}

template <class Fits>
std::optional<ColumnMatcher::Match> ColumnMatcher::match_in_order(const Headings& headings,
                                                                  Fits fits) const {
  Match match;
  for (const std::string& heading : headings) {
    const auto v = static_cast<int32_t>(match.recognized);
    if (heading.empty() || (match.variables.empty() && is_index(heading))) {
      match.variables.push_back(kIgnoredColumn);
    } else if (v < formula_.num_vars && fits(heading, v)) {
      match.variables.push_back(v);
      ++match.recognized;
    } else {
      return std::nullopt;
    }
  }
  return match.recognized == formula_.num_vars ? std::optional(match) : std::nullopt;
}

ColumnMatcher::Match ColumnMatcher::match(std::span<const std::string_view> cells) const {
  const Headings headings = headings_of(cells);
  Match named = match_by(headings, [&](const std::string& text) { return find_name(text); });
  if (named.problem.empty()) {
    return named;
  }
  if (named.recognized > 0) {  // Names that repeat are told apart by their order.
    const auto is_name = [&](const std::string& text, int v) { return text == formula_.names[v]; };
    return match_in_order(headings, is_name).value_or(named);
  }
  if (std::ranges::find(headings, 0, number_in) != headings.end()) {
    const auto is_column = [](const std::string& text, int v) { return number_in(text) == v; };
    return match_in_order(headings, is_column).value_or(named);
  }
  Match numbered = match_by(headings, [&](const std::string& text) { return find_number(text); });
  if (numbered.recognized == 0 && formula_.names.empty()) {
    named.problem +=
        "; without names in the formula, number the columns or have one for each variable";
  }
  return numbered.recognized > 0 ? numbered : named;
}

std::optional<ColumnMatcher::Match> ColumnMatcher::match_foreign(
    std::span<const std::string_view> cells) const {
  const Headings headings = headings_of(cells);
  std::optional<Match> match = match_in_order(headings, [&](const std::string& text, int) {
    return formula_.names.empty() && number_in(text) < 0 && !parse_bit(text) &&
           !is_multiplicity(text);
  });
  if (const auto pair = std::ranges::adjacent_find(headings, are_out_of_order);
      match && pair != headings.end()) {
    match->problem = concat(printable(pair[0]), " comes before ", printable(pair[1]),
                            ", so it is unclear which variable a column is; head them x1, x2, ...");
  }
  return match;
}

}  // namespace cmrf
