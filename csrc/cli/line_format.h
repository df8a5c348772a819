// From packed samples to lines of text, by table: the values of a few variables pick their text.
#pragma once

#include <array>

#include "csrc/model/formula.h"

namespace cmrf::cli {

enum class Format : uint8_t { kLiterals, kCsv };

// The bytes of a line in which every variable is false.
int64_t longest_line(const Formula& formula, Format format);

class LineFormat {
 public:
  // write() may overwrite this many bytes after the end that it returns.
  static constexpr int kOverrun = 32;

  LineFormat(const Formula& formula, Format format);

  // Writes the lines of lanes `begin` to `end` of `words`, one word for each variable, and returns
  // their end.
  char* write(const kernels::Lanes* words, int begin, int end, std::vector<kernels::Lanes>& scratch,
              char* out) const;

 private:
  static constexpr int kMaxGroup = 4;

  struct alignas(kOverrun) Piece {
    std::array<char, kOverrun - 1> text;
    uint8_t length;
  };

  void gather_values(const kernels::Lanes* words, int lane, kernels::Lanes* values) const;

  int num_vars_;
  int group_;  // variables for each piece
  int groups_;
  std::vector<Piece> pieces_;  // [group, its values as bits]
};

}  // namespace cmrf::cli
