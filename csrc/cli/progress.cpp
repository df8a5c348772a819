#include "csrc/cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "csrc/base/text.h"

namespace cmrf::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kQuietStart(500);

struct Line {
  Clock::time_point start = Clock::now();
  bool on_terminal = isatty(STDERR_FILENO) != 0;
  const char* stage = nullptr;
  int64_t done = 0;
  int64_t total = 0;
  size_t drawn = 0;  // characters
} line;

// Spaces erase on every terminal, where an escape sequence does not.
void replace_line(const std::string& text) {
  std::fprintf(stderr, "\r%-*s\r", static_cast<int>(line.drawn), text.c_str());
  line.drawn = text.size();
}

}  // namespace

void set_progress(const char* stage, int64_t done, int64_t total) {
  line.stage = stage;
  line.done = done;
  line.total = total;
}

void draw_progress() {
  const Clock::duration elapsed = Clock::now() - line.start;
  if (line.on_terminal && line.stage != nullptr && elapsed > kQuietStart) {
    replace_line(concat(line.stage,
                        line.total > 0 ? concat(" ", line.done, " of ", line.total) : "", " (",
                        elapsed / std::chrono::seconds(1), " s)"));
  }
}

void clear_progress() {
  line.stage = nullptr;
  if (line.drawn > 0) {
    replace_line("");
  }
}

void print_message(std::string_view message) {
  clear_progress();
  std::string text;
  for (const unsigned char byte : message) {
    // In UTF-8, the second range of control characters is 0xC2 and then 0x80 to 0x9F.
    if (text.ends_with('\xC2') && byte >= 0x80 && byte < 0xA0) {
      text.back() = '?';
    } else {
      text += byte < ' ' || byte == 0x7F ? '?' : static_cast<char>(byte);
    }
  }
  std::fprintf(stderr, "%s\n", text.c_str());
}

}  // namespace cmrf::cli
