// Reads text as lines of words, and words errors with the place at which they arose.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "csrc/base/text.h"

namespace cmrf {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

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

inline std::string escaped_byte(unsigned char byte) {
  constexpr std::string_view kHex = "0123456789abcdef";
  return {'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
}

// The length of the visible character that `text` starts with, or 0. Of UTF-8 it takes the ranges
// with the world's letters, and not those with spaces, marks of direction and look-alikes.
inline size_t visible_bytes(std::string_view text) {
  const auto byte = [&](size_t at) { return at < text.size() ? text[at] & 0xFF : 0; };
  const auto continues = [&](size_t at) { return (byte(at) & 0xC0) == 0x80; };
  if (byte(0) < 0xC3) {
    return byte(0) >= ' ' && byte(0) <= '~' ? 1 : 0;
  }
  if (byte(0) < 0xE0) {
    return continues(1) ? 2 : 0;
  }
  const int start = byte(0) << 8 | byte(1);
  const bool is_letter = start >= 0xE0A0 && start < 0xEDA0 && byte(0) != 0xE2;
  return is_letter && continues(1) && continues(2) ? 3 : 0;
}

// A word from a file, made safe to print: short, and with all but visible characters spelled out.
inline std::string printable(std::string_view word) {
  constexpr size_t kShown = 40;
  std::string text = "'";
  for (size_t shown = 0; shown < kShown && !word.empty(); ++shown) {
    const size_t bytes = visible_bytes(word);
    text += bytes > 0 ? std::string(word.substr(0, bytes)) : escaped_byte(word[0]);
    word.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return text + (word.empty() ? "'" : "...'");
}

inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_digits(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, is_digit);
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

template <class... Pieces>
[[noreturn]] void reject_line(const std::string& source, int64_t line, const Pieces&... pieces) {
  reject(source, ", line ", line, ": ", pieces...);
}

class LineScanner {
 public:
  LineScanner(std::string_view text, std::string source)
      : text_(text),
        source_(std::move(source)),
        next_feed_(text.find('\n')),
        next_return_(text.find('\r')) {
    if (is_utf16(text)) {
      fail("the file is in UTF-16; save it as UTF-8");
    }
  }

  bool next_line() {
    if (position_ == text_.size()) {
      return false;
    }
    const size_t end = std::min({ahead(next_feed_, '\n'), ahead(next_return_, '\r'), text_.size()});
    line_ = text_.substr(position_, end - position_);
    position_ = std::min(end + (text_.substr(end).starts_with("\r\n") ? 2 : 1), text_.size());
    // Files that were joined have marks on later lines too.
    if (line_.starts_with(kByteOrderMark)) {
      line_.remove_prefix(kByteOrderMark.size());
    }
    ++line_number_;
    return true;
  }

  // Empty at the end of the line.
  std::string_view next_word() {
    skip_spaces();
    const std::string_view word(line_.begin(), std::ranges::find_if(line_, is_space));
    line_.remove_prefix(word.size());
    return word;
  }

  // Takes the next word only if it is a plain integer of up to nine digits. Large files are made of
  // those, and this reads each byte once, with no branch on the sign.
  bool take_short_integer(int64_t& number) {
    skip_spaces();
    const size_t first = line_.starts_with('-') ? 1 : 0;
    size_t end = first;
    uint64_t magnitude = 0;
    for (; end < line_.size() && is_digit(line_[end]); ++end) {
      magnitude = 10 * magnitude + (line_[end] - '0');
    }
    if (end == first || end - first > 9 || (end < line_.size() && !is_space(line_[end]))) {
      return false;
    }
    number = static_cast<int64_t>(magnitude) * (1 - 2 * static_cast<int64_t>(first));
    line_.remove_prefix(end);
    return true;
  }

  bool at_line_end() {
    skip_spaces();
    return line_.empty();
  }

  std::string_view rest_of_line() const { return line_; }
  void set_rest_of_line(std::string_view rest) { line_ = rest; }
  int64_t line_number() const { return line_number_; }
  // Where the next line starts in the text.
  size_t position() const { return position_; }

  template <class... Pieces>
  [[noreturn]] void fail_at(int64_t line, const Pieces&... pieces) const {
    reject_line(source_, line, pieces...);
  }

  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    fail_at(std::max<int64_t>(line_number_, 1), pieces...);
  }

  [[noreturn]] void fail_expecting(const char* what, std::string_view word) const {
    fail("expected ", what, ", found ", word.empty() ? "the end of the line" : printable(word));
  }

  int64_t integer(std::string_view word, const char* what) const {
    const auto number = parse_number<int64_t>(word);
    if (!number) {
      fail_expecting(what, word);
    }
    return *number;
  }

  int64_t next_integer(const char* what) {
    int64_t number = 0;
    return take_short_integer(number) ? number : integer(next_word(), what);
  }

  void expect_end() {
    if (const std::string_view word = next_word(); !word.empty()) {
      fail("expected the end of the line, found ", printable(word));
    }
  }

 private:
  void skip_spaces() {
    while (!line_.empty() && is_space(line_.front())) {
      line_.remove_prefix(1);
    }
  }

  // Each kind of line end is searched for once over the whole text.
  size_t ahead(size_t& found, char byte) const {
    return found = found < position_ ? text_.find(byte, position_) : found;
  }

  std::string_view text_;
  std::string_view line_;
  std::string source_;
  size_t position_ = 0;
  size_t next_feed_;
  size_t next_return_;
  int64_t line_number_ = 0;
};

}  // namespace cmrf
