#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

#include "csrc/base/line_scanner.h"
#include "tests/support/ptx/fault.h"

namespace cmrf::ptx {

// Cuts PTX into words and single characters of punctuation. Names, numbers, directives and
// mnemonics are all words.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  std::string_view peek() {
    skip_spaces_and_comments();
    if (rest_.empty()) {
      fault("the PTX ends too soon");
    }
    const auto end = std::find_if_not(rest_.begin(), rest_.end(), is_in_word);
    return rest_.substr(0, std::max<size_t>(end - rest_.begin(), 1));
  }

  std::string_view take() {
    const std::string_view token = peek();
    rest_.remove_prefix(token.size());
    return token;
  }

  bool take_if(std::string_view token) { return peek() == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!take_if(token)) {
      fault("expected `", token, "` in the PTX, before `", take_line(), "`");
    }
  }

  int take_integer() {
    const std::optional<int> value = parse_number<int>(peek());
    if (!value) {
      fault("expected a number in the PTX, before `", take_line(), "`");
    }
    take();
    return *value;
  }

  std::string_view take_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(line.size());
    return line;
  }

 private:
  static bool is_in_word(unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_$%.-").find(c) != std::string_view::npos;
  }

  void skip_spaces_and_comments() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with("//")) {
        return;
      }
      take_line();
    }
  }

  std::string_view rest_;
};

}  // namespace cmrf::ptx
