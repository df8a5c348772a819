#include "csrc/io/csv_records.h"

namespace cmrf {
namespace {

size_t closing_quote(std::string_view text) {
  size_t at = text.find('"');
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) {
    at = text.find('"', at + 2);
  }
  return at;
}

}  // namespace

bool split_record(LineScanner& in, char delimiter, std::vector<std::string_view>& cells) {
  const auto is_padding = [&](char c) { return is_space(c) && (c != delimiter || c == ' '); };
  const auto is_delimiter = [&](char c) { return delimiter == ' ' ? is_space(c) : c == delimiter; };
  cells.clear();
  for (std::string_view rest = in.rest_of_line();; rest.remove_prefix(1)) {
    rest = {std::ranges::find_if_not(rest, is_padding), rest.end()};
    const std::string_view cell = rest;
    const int64_t first_line = in.line_number();
    std::optional<std::string_view> quoted;
    if (rest.starts_with('"')) {
      rest.remove_prefix(1);
      size_t end = closing_quote(rest);
      quoted = rest.substr(0, end);
      for (; end == std::string_view::npos; end = closing_quote(rest)) {
        if (!in.next_line()) {
          return false;
        }
        rest = in.rest_of_line();
      }
      rest.remove_prefix(end + 1);
    }
    const std::string_view plain(rest.begin(), std::ranges::find_if(rest, is_delimiter));
    rest.remove_prefix(plain.size());
    // With text after the closing quote, the quotes are part of the cell.
    const bool is_quoted = quoted && trimmed(plain).empty();
    if (!is_quoted && in.line_number() != first_line) {  // Two stray ones would swallow rows.
      return false;
    }
    cells.push_back(trimmed(is_quoted ? *quoted : std::string_view(cell.begin(), rest.begin())));
    if (rest.empty()) {
      return true;
    }
  }
}

std::string unescaped(std::string_view cell) {
  std::string text;
  for (size_t at = 0; at < cell.size(); at += cell.substr(at).starts_with("\"\"") ? 2 : 1) {
    text += cell[at];
  }
  return text;
}

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;|\"") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = "\"";
  for (const char c : text) {
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell + '"';
}

}  // namespace cmrf
