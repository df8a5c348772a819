#include "csrc/io/name_lines.h"

#include "csrc/base/line_scanner.h"

namespace cmrf {
namespace {

// How sure it is that a line is a name.
enum Evidence : uint8_t { kNone, kProse, kIdentifier, kCounted };

// This many lines of prose that start with a variable's number are no accident.
constexpr int64_t kLinesOfATable = 8;

bool is_disabled_clause(std::string_view text) {
  return text.ends_with('0') && (text.size() == 1 || is_space(text[text.size() - 2])) &&
         std::ranges::all_of(text, [](char c) { return is_digit(c) || is_space(c) || c == '-'; });
}

// One word that is neither a number nor the unit of one, as in "c 50 variables".
bool is_identifier(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_last_not_of(".,:;") + 1);
  const bool is_plural = word.size() > 3 && word.ends_with('s') &&
                         std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  return !word.empty() && std::ranges::none_of(word, is_space) && !is_plural &&
         !parse_number<double>(word);
}

}  // namespace

void NameLines::read(std::string_view first_word, std::string_view rest) {
  if (first_word.ends_with('$')) {  // Marks a variable that the encoding added.
    first_word.remove_suffix(1);
  }
  const auto number = parse_number<int64_t>(first_word);
  const std::string_view text = trimmed(rest);
  if (number && *number > 0 && !text.empty() && !is_disabled_clause(text)) {
    lines_.push_back({*number, text});
  }
}

std::vector<std::string> NameLines::names(int num_vars) const {
  std::vector<Line> lines = lines_;
  std::erase_if(lines, [&](const Line& line) { return line.number > num_vars; });
  if (lines.empty()) {
    return {};
  }

  // The longest run that counts 1, 2, 3, ... is the table that most tools write.
  int64_t run_begin = 0;
  int64_t run_length = 0;
  for (int64_t i = 0, length = 0; i < std::ssize(lines); ++i) {
    length = lines[i].number == length + 1 ? length + 1 : lines[i].number == 1 ? 1 : 0;
    if (length >= std::max<int64_t>(run_length, 2)) {
      run_begin = i + 1 - length;
      run_length = length;
    }
  }
  std::vector<Evidence> evidence(lines.size());
  for (int64_t i = 0; i < std::ssize(lines); ++i) {
    evidence[i] = i >= run_begin && i < run_begin + run_length ? kCounted
                  : is_identifier(lines[i].text)               ? kIdentifier
                                                               : kProse;
  }
  const bool prose_counts = std::ranges::count(evidence, kProse) >= kLinesOfATable ||
                            (num_vars > 1 && std::ssize(lines) == num_vars);

  std::vector<std::string> names(num_vars);
  std::vector<Evidence> best(num_vars, kNone);
  for (int64_t i = 0; i < std::ssize(lines); ++i) {
    const int64_t v = lines[i].number - 1;
    if (evidence[i] > best[v] && (evidence[i] != kProse || prose_counts)) {
      best[v] = evidence[i];
      names[v] = lines[i].text;
    } else if (evidence[i] == best[v] && names[v] != lines[i].text) {
      names[v].clear();  // No name is better than a wrong one.
    }
  }
  if (std::ranges::all_of(names, &std::string::empty)) {
    return {};
  }
  return names;
}

}  // namespace cmrf
