// Reads text as lines of words, and words errors with the place at which they arose.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "csrc/text.h"

namespace cmrf {

template <class Number>
std::optional<Number> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) {
    word.remove_prefix(1);
  }
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(number)
                                                                  : std::nullopt;
}

// A word from a file, made safe to print: short, and with bytes other than ASCII spelled out.
inline std::string printable(std::string_view word) {
  constexpr size_t kShown = 40;
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text = "'";
  for (const unsigned char byte : word.substr(0, kShown)) {
    text += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte))
                                       : std::string{'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
  }
  return text + (word.size() > kShown ? "...'" : "'");
}

class LineScanner {
 public:
  LineScanner(std::string_view text, std::string source) : rest_(text), source_(std::move(source)) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (rest_.starts_with(kByteOrderMark)) {
      rest_.remove_prefix(kByteOrderMark.size());
    }
  }

  bool next_line() {
    if (rest_.empty()) {
      return false;
    }
    line_ = take_until(rest_, [](char c) { return c == '\n' || c == '\r'; });
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
    ++line_number_;
    return true;
  }

  // Empty at the end of the line.
  std::string_view next_word() {
    take_until(line_, [](char c) { return !is_space(c); });
    return take_until(line_, is_space);
  }

  int64_t line_number() const { return line_number_; }

  template <class... Pieces>
  [[noreturn]] void fail_at(int64_t line, const Pieces&... pieces) const {
    reject(source_, ", line ", line, ": ", pieces...);
  }

  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    fail_at(std::max<int64_t>(line_number_, 1), pieces...);
  }

  int64_t integer(std::string_view word, const char* what) const {
    const auto number = parse_number<int64_t>(word);
    if (!number) {
      fail("expected ", what, ", found ", word.empty() ? "the end of the line" : printable(word));
    }
    return *number;
  }

 private:
  static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

  template <class Stops>
  static std::string_view take_until(std::string_view& text, Stops stops) {
    const std::string_view head(text.begin(), std::ranges::find_if(text, stops));
    text.remove_prefix(head.size());
    return head;
  }

  std::string_view rest_;
  std::string_view line_;
  std::string source_;
  int64_t line_number_ = 0;
};

}  // namespace cmrf
